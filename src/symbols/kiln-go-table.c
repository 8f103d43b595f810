#include "symbols/kiln-go-table.h"

#include "symbols/kiln-cursor.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define MAX_INLINE_DEPTH 256

/* Fields of the runtime's _func, in units of 4 bytes. */
typedef enum
{
  FUNCTION_ENTRY,
  FUNCTION_NAME,
  FUNCTION_FRAME_SIZES = 4,
  FUNCTION_FILES,
  FUNCTION_LINES,
  FUNCTION_N_PCDATA,
  FUNCTION_UNIT,
  FUNCTION_START_LINE, /* from 1.20 */
} FunctionField;
#define PCDATA_INLINE_INDEX 2
#define FUNCDATA_INLINE_TREE 3

/* Fields of its moduledata, in words. */
#define MODULE_NAMES 1
#define MODULE_TEXT 22
#define MODULE_FUNCDATA_1_18 38
#define MODULE_FUNCDATA_1_20 40

struct _KilnGoTable
{
  bool big_endian, has_start_lines;
  uint8_t quantum; /* the unit of steps between instructions */
  uint64_t n_functions, text;
  KilnBytes names, unit_files, files, values, functions, funcdata;
};

static uint32_t
get (const KilnGoTable *table, KilnBytes bytes, uint64_t index)
{
  return kiln_bytes_get (bytes, 4 * index, 4, table->big_endian);
}

/* The runtime's moduledata starts with pointers to the table and to its names. It tells where the
 * code and the inline trees start. */
static void
read_module_data (KilnGoTable *table, KilnElf *elf, uint64_t address, uint64_t names_address)
{
  static const char *const homes[] = { ".go.module", ".noptrdata" };
  unsigned word = kiln_elf_get_word_size (elf);
  unsigned funcdata = table->has_start_lines ? MODULE_FUNCDATA_1_20 : MODULE_FUNCDATA_1_18;

  for (size_t i = 0; i < G_N_ELEMENTS (homes); i++)
    {
      KilnBytes data = kiln_elf_read_relocated_section (elf, homes[i]);

      for (size_t at = 0; at < data.size; at += word)
        if (kiln_bytes_get (data, at, word, table->big_endian) == address
            && kiln_bytes_get (data, at + MODULE_NAMES * word, word, table->big_endian)
                   == names_address)
          {
            table->text = kiln_bytes_get (data, at + MODULE_TEXT * word, word, table->big_endian);
            table->funcdata = kiln_elf_read_address (
                elf, kiln_bytes_get (data, at + funcdata * word, word, table->big_endian));
            return;
          }
    }
}

static bool
is_header (const KilnElf *elf, KilnBytes bytes)
{
  return (kiln_bytes_get (bytes, 0, 4, kiln_elf_is_big_endian (elf)) | 1) == MAGIC_1_20
         && kiln_bytes_get (bytes, 4, 2, false) == 0
         && kiln_bytes_get (bytes, 7, 1, false) == kiln_elf_get_word_size (elf);
}

static KilnGoTable *
read_table (KilnElf *elf, uint64_t address)
{
  KilnBytes all = kiln_elf_read_address (elf, address);
  unsigned word = kiln_elf_get_word_size (elf);
  KilnCursor header = { all, kiln_elf_is_big_endian (elf) };
  KilnGoTable table = { header.big_endian, kiln_cursor_number (&header, 4) == MAGIC_1_20 };
  KilnBytes *parts[] = { &table.names, &table.unit_files, &table.files, &table.values,
                         &table.functions };

  table.quantum = kiln_bytes_get (kiln_cursor_take (&header, 4), 2, 1, false);
  table.n_functions = kiln_cursor_number (&header, word);
  kiln_cursor_take (&header, 2 * word);
  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
    *parts[i] = kiln_bytes_slice (all, kiln_cursor_number (&header, word), SIZE_MAX);
  if (table.names.size > 0 && table.n_functions < table.functions.size / 8)
    read_module_data (&table, elf, address, address + (table.names.data - all.data));
  return table.text ? g_memdup2 (&table, sizeof table) : NULL;
}

KilnGoTable *
kiln_go_table_new (KilnElf *elf)
{
  /* An external linker merges the second of these into the third. */
  static const char *const homes[] = { ".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro" };
  KilnGoTable *table = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (homes) && kiln_elf_find_section (elf, ".noptrdata"); i++)
    {
      const KilnSection *section = kiln_elf_find_section (elf, homes[i]);
      KilnBytes bytes = kiln_elf_read_section (elf, homes[i]);

      for (size_t at = 0; at < bytes.size && !table; at += 4)
        if (is_header (elf, kiln_bytes_slice (bytes, at, 8)))
          table = read_table (elf, section->header.sh_addr + at);
    }
  return table;
}

void
kiln_go_table_free (KilnGoTable *table)
{
  g_free (table);
}

static const char *
get_name (const KilnGoTable *table, uint32_t offset)
{
  const char *name = kiln_bytes_get_string (table->names, offset);

  return name && g_utf8_validate (name, -1, NULL) ? name : "?";
}

/* The list of functions has a row more than there are, whose start is the end of the last. */
static KilnSymbol
get_function (const KilnGoTable *table, uint64_t index, KilnBytes *fields)
{
  uint32_t start = get (table, table->functions, 2 * index);

  *fields =
      kiln_bytes_slice (table->functions, get (table, table->functions, 2 * index + 1), SIZE_MAX);
  return (KilnSymbol){ table->text + start, get (table, table->functions, 2 * index + 2) - start,
                       get_name (table, get (table, *fields, FUNCTION_NAME)) };
}

void
kiln_go_table_add_symbols (const KilnGoTable *table, KilnSymbolTable *symbols)
{
  for (uint64_t i = 0; i < table->n_functions; i++)
    {
      KilnBytes fields;
      KilnSymbol function = get_function (table, i, &fields);

      kiln_symbol_table_add (symbols, function.address, function.size, function.name,
                             KILN_RANK_SIZED);
    }
}

/* An instruction of a function. */
typedef struct
{
  KilnSymbol function;
  KilnBytes fields;
  uint64_t offset; /* from the function's start */
} Place;

static bool
find_place (const KilnGoTable *table, uint64_t address, Place *place)
{
  uint64_t low = 0, high = table->n_functions;

  while (low < high)
    {
      uint64_t middle = low + (high - low) / 2;

      if (table->text + get (table, table->functions, 2 * middle) <= address)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return false;
  place->function = get_function (table, low - 1, &place->fields);
  place->offset = address - place->function.address;
  return place->offset < place->function.size;
}

/* The list that @field points to has pairs of a change of the value, and how long it then lasts.
 * Returns: the value at @place, or KILN_NONE. */
static uint32_t
get_value (const KilnGoTable *table, const Place *place, uint64_t field)
{
  uint32_t start = get (table, place->fields, field), value = KILN_NONE;
  KilnCursor cursor = { kiln_bytes_slice (table->values, start, SIZE_MAX) };

  for (uint64_t end = 0; start > 0 && cursor.rest.size > 0;)
    {
      uint32_t change = kiln_cursor_leb128 (&cursor, false);

      if (change == 0 && end > 0)
        break;
      value += change & 1 ? ~(change >> 1) : change >> 1;
      end += kiln_cursor_leb128 (&cursor, false) * table->quantum;
      if (place->offset < end)
        return value;
    }
  return KILN_NONE;
}

static const char *
get_file (const KilnGoTable *table, const Place *place)
{
  uint64_t number = get_value (table, place, FUNCTION_FILES);

  if (number == KILN_NONE)
    return NULL;
  return kiln_bytes_get_string (
      table->files,
      get (table, table->unit_files, get (table, place->fields, FUNCTION_UNIT) + number));
}

bool
kiln_go_table_find_function (const KilnGoTable *table, uint64_t address, KilnSymbol *function)
{
  Place place;

  if (!find_place (table, address, &place))
    return false;
  *function = place.function;
  return true;
}

bool
kiln_go_table_get_frame_size (const KilnGoTable *table, uint64_t address, uint32_t *size)
{
  Place place;

  return find_place (table, address, &place)
         && (*size = get_value (table, &place, FUNCTION_FRAME_SIZES)) <= INT32_MAX;
}

bool
kiln_go_table_get_line (const KilnGoTable *table,
                        uint64_t address,
                        const char **file,
                        uint32_t *line)
{
  Place place;

  return find_place (table, address, &place) && (*file = get_file (table, &place))
         && (*line = get_value (table, &place, FUNCTION_LINES)) != KILN_NONE;
}

/* Returns: the runtime's inlinedCall for the innermost call at @place; empty if there is none. */
static KilnBytes
find_inlined_call (const KilnGoTable *table, const Place *place)
{
  uint64_t pcdata = FUNCTION_START_LINE + table->has_start_lines + 1;
  uint64_t n_pcdata = get (table, place->fields, FUNCTION_N_PCDATA);
  uint64_t size = table->has_start_lines ? 16 : 20;

  if (n_pcdata <= PCDATA_INLINE_INDEX
      || kiln_bytes_get (place->fields, 4 * pcdata - 1, 1, false) <= FUNCDATA_INLINE_TREE)
    return (KilnBytes){ 0 };

  uint64_t tree = get (table, place->fields, pcdata + n_pcdata + FUNCDATA_INLINE_TREE);
  uint64_t index = get_value (table, place, pcdata + PCDATA_INLINE_INDEX);
  return kiln_bytes_slice (table->funcdata, tree + index * size, index == KILN_NONE ? 0 : size);
}

bool
kiln_go_table_get_scopes (const KilnGoTable *table, uint64_t address, GArray *scopes)
{
  unsigned name_field = table->has_start_lines ? 1 : 3;
  Place place;
  KilnBytes call;

  if (!find_place (table, address, &place) || !get_file (table, &place))
    return false;
  while ((call = find_inlined_call (table, &place)).size > 0 && scopes->len < MAX_INLINE_DEPTH)
    {
      KilnScope scope = { get_name (table, get (table, call, name_field)), get_file (table, &place),
                          table->has_start_lines ? get (table, call, name_field + 2) : 0 };

      place.offset = get (table, call, name_field + 1);
      scope.call_file = get_file (table, &place);
      scope.call_line = scope.call_file ? get_value (table, &place, FUNCTION_LINES) : 0;
      g_array_prepend_val (scopes, scope);
    }

  KilnScope outer = { place.function.name, get_file (table, &place),
                      table->has_start_lines ? get (table, place.fields, FUNCTION_START_LINE) : 0 };
  g_array_prepend_val (scopes, outer);
  return true;
}
