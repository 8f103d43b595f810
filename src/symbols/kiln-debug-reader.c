#include "symbols/kiln-debug-reader.h"

#include <dwarf.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-die-name.h"
#include "symbols/kiln-source-files.h"
#include "symbols/kiln-split-dwarf.h"

#define MAX_DIE_DEPTH 512

/* GCC defines nearly all functions at the top of a unit, and other compilers in namespaces. Each
 * scan costs many times the one before, so it waits until an address is not found. */
typedef enum
{
  SCAN_NONE,
  SCAN_TOP,
  SCAN_NAMESPACES,
  SCAN_ALL
} Scan;

/* A function's code: the function itself, or a copy inlined into it. */
typedef struct
{
  Dwarf_Die die;
  KilnRangeIndex guests; /* the instances that are inlined directly into it, once opened */
  bool opened, described;
  KilnScope scope;
} Instance;

typedef struct
{
  Dwarf_Die die;
  uint64_t start;
  uint32_t instance; /* KILN_NONE until it is asked about */
} Function;

typedef struct
{
  Dwarf_Die die;
  KilnSplitUnit split;
  Dwarf_Die root; /* die, or that of its split half */
  bool has_namespaces;
  Scan scan; /* the last that was made */
  GArray *functions;
  KilnRangeIndex index;
  KilnIdMap known; /* the DIEs of functions */
  KilnIdMap by_declaration;
  GHashTable *origins; /* the DIE that inlined copies refer to, to its KilnScope */
} Unit;

struct _KilnDebugReader
{
  const KilnDebugData *data;
  const KilnSymbolTable *symbols;
  Dwarf *dwarf;
  Dwarf *shared;
  KilnSourceFiles files;
  Unit **units;
  GArray *instances;
  GHashTable *children_cache;
  GHashTable *demangled; /* units repeat the names of the templates that they share */
  GStringChunk *names;
};

static void
clear_instance (gpointer instance)
{
  kiln_range_index_clear (&((Instance *) instance)->guests);
}

KilnDebugReader *
kiln_debug_reader_new (const KilnDebugData *data, const KilnSymbolTable *symbols, bool with_lines)
{
  KilnDebugReader *reader = g_new0 (KilnDebugReader, 1);
  KilnDwarfSections sections = data->sections;

  reader->data = data;
  reader->symbols = symbols;
  kiln_source_files_init (&reader->files, &sections, with_lines);
  reader->units = g_new0 (Unit *, data->unit_offsets->len);
  reader->instances = g_array_new (FALSE, FALSE, sizeof (Instance));
  g_array_set_clear_func (reader->instances, clear_instance);
  reader->children_cache = kiln_die_children_cache_new ();
  reader->demangled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  reader->names = g_string_chunk_new (16384);
  reader->dwarf = kiln_dwarf_image_open (&sections);
  if (!reader->dwarf)
    {
      kiln_debug_reader_free (reader);
      return NULL;
    }
  if (data->shared.elf && (reader->shared = kiln_dwarf_image_open (&data->shared)))
    dwarf_setalt (reader->dwarf, reader->shared);
  return reader;
}

static void
free_unit (Unit *unit)
{
  g_array_unref (unit->functions);
  kiln_range_index_clear (&unit->index);
  kiln_id_map_clear (&unit->known);
  kiln_id_map_clear (&unit->by_declaration);
  g_hash_table_unref (unit->origins);
  kiln_split_unit_clear (&unit->split);
  g_free (unit);
}

void
kiln_debug_reader_free (KilnDebugReader *reader)
{
  for (uint32_t i = 0; i < reader->data->unit_offsets->len; i++)
    g_clear_pointer (&reader->units[i], free_unit);
  g_free (reader->units);
  g_array_unref (reader->instances);
  g_hash_table_unref (reader->children_cache);
  g_hash_table_unref (reader->demangled);
  g_string_chunk_free (reader->names);
  g_clear_pointer (&reader->dwarf, kiln_dwarf_image_close);
  g_clear_pointer (&reader->shared, kiln_dwarf_image_close);
  kiln_source_files_clear (&reader->files);
  g_free (reader);
}

static void
add_function (Unit *unit, Dwarf_Die *die)
{
  uint32_t number = unit->functions->len;

  if ((!dwarf_hasattr (die, DW_AT_low_pc) && !dwarf_hasattr (die, DW_AT_ranges))
      || kiln_id_map_intern (&unit->known, (uintptr_t) die->addr, 0, number) != number)
    return;

  Function function = { *die,
                        kiln_range_index_add_die (&unit->index, die, unit->split.bias, number),
                        KILN_NONE };
  g_array_append_val (unit->functions, function);
  /* This decides names, which must not depend on which later scans have happened. */
  if (unit->has_namespaces && unit->scan == SCAN_TOP && function.start
      && dwarf_hasattr (die, DW_AT_abstract_origin))
    kiln_id_map_intern (&unit->by_declaration, (uintptr_t) kiln_die_find_declaration (die).addr, 0,
                        number);
}

static void
scan_functions (Unit *unit, Dwarf_Die *parent, int depth)
{
  Dwarf_Die die;

  for (int status = dwarf_child (parent, &die); status == 0 && depth < MAX_DIE_DEPTH;
       status = dwarf_siblingof (&die, &die))
    {
      int tag = dwarf_tag (&die);

      if (tag == DW_TAG_subprogram)
        add_function (unit, &die);
      if ((unit->scan == SCAN_NAMESPACES && (tag == DW_TAG_namespace || tag == DW_TAG_module))
          || (unit->scan == SCAN_ALL && tag != DW_TAG_inlined_subroutine
              && dwarf_haschildren (&die)))
        scan_functions (unit, &die, depth + 1);
    }
}

static Unit *
find_unit (KilnDebugReader *reader, uint64_t address)
{
  uint32_t number = kiln_range_index_find (&reader->data->unit_index, address);
  Dwarf_Die die;

  if (number == KILN_NONE)
    return NULL;
  if (reader->units[number]
      || !dwarf_offdie (reader->dwarf,
                        g_array_index (reader->data->unit_offsets, Dwarf_Off, number), &die))
    return reader->units[number];

  Unit *unit = reader->units[number] = g_new0 (Unit, 1);
  unit->die = die;
  unit->root = kiln_split_unit_open (&unit->split, reader->data, &die) ? unit->split.root : die;

  int language = dwarf_srclang (&unit->root);
  unit->has_namespaces = language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99
                         && language != DW_LANG_C11 && language != DW_LANG_Go;
  unit->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  unit->origins = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return unit;
}

static Instance *
get_instance (const KilnDebugReader *reader, uint32_t number)
{
  return &g_array_index (reader->instances, Instance, number);
}

static uint32_t
add_instance (KilnDebugReader *reader, const Dwarf_Die *die)
{
  g_array_append_vals (reader->instances, &(Instance){ .die = *die }, 1);
  return reader->instances->len - 1;
}

static void
scan_guests (
    KilnDebugReader *reader, const Unit *unit, Dwarf_Die *parent, KilnRangeIndex *guests, int depth)
{
  Dwarf_Die die;

  for (int status = dwarf_child (parent, &die); status == 0 && depth < MAX_DIE_DEPTH;
       status = dwarf_siblingof (&die, &die))
    {
      int tag = dwarf_tag (&die);

      if (tag == DW_TAG_inlined_subroutine)
        kiln_range_index_add_die (guests, &die, unit->split.bias, add_instance (reader, &die));
      else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        scan_guests (reader, unit, &die, guests, depth + 1);
    }
}

/* Most of a C++ function's inlines are never sampled, so each level waits until it is reached.
 * Returns: the instance inlined directly into @host that holds @address, or KILN_NONE. */
static uint32_t
find_guest (KilnDebugReader *reader, const Unit *unit, uint32_t host, uint64_t address)
{
  if (!get_instance (reader, host)->opened)
    {
      Dwarf_Die die = get_instance (reader, host)->die;
      KilnRangeIndex guests = { 0 };

      scan_guests (reader, unit, &die, &guests, 0);
      kiln_range_index_sort (&guests);
      get_instance (reader, host)->guests = guests;
      get_instance (reader, host)->opened = true;
    }
  return kiln_range_index_find (&get_instance (reader, host)->guests, address);
}

static Function *
find_function (Unit *unit, uint64_t address)
{
  uint32_t number = kiln_range_index_find (&unit->index, address);

  while (number == KILN_NONE && unit->scan < SCAN_ALL)
    {
      unit->scan++;
      scan_functions (unit, &unit->root, 0);
      kiln_range_index_sort (&unit->index);
      number = kiln_range_index_find (&unit->index, address);
    }
  return number == KILN_NONE ? NULL : &g_array_index (unit->functions, Function, number);
}

/* A static C++ function that is also called is named after its symbol, so that its inlined and
 * called copies are one function. The linker may have folded that copy into another function. */
static char *
name_after_called_copy (const KilnDebugReader *reader, const Unit *unit, Dwarf_Die *die)
{
  uint32_t number = kiln_id_map_lookup (&unit->by_declaration,
                                        (uintptr_t) kiln_die_find_declaration (die).addr, 0);
  const char *plain = dwarf_diename (die);

  if (number == KILN_NONE || !plain)
    return NULL;

  const KilnSymbol *symbol = kiln_symbol_table_find (
      reader->symbols, g_array_index (unit->functions, Function, number).start);
  g_autofree char *stem = g_strndup (plain, strcspn (plain, "<"));
  g_autofree char *name = symbol ? kiln_demangle (symbol->name, true) : NULL;
  return name && strstr (name, stem) ? g_steal_pointer (&name) : NULL;
}

static const char *
demangle (KilnDebugReader *reader, const char *mangled)
{
  char *name = g_hash_table_lookup (reader->demangled, mangled);

  if (!name)
    g_hash_table_insert (reader->demangled, g_strdup (mangled),
                         name = kiln_demangle (mangled, true));
  return name;
}

static const char *
make_name (KilnDebugReader *reader, const Unit *unit, Dwarf_Die *die)
{
  const char *mangled = kiln_die_get_mangled_name (die);

  if (mangled)
    return demangle (reader, mangled);

  g_autofree char *name = name_after_called_copy (reader, unit, die);

  if (!name)
    name = unit->has_namespaces ? kiln_die_qualify_name (die, reader->children_cache)
                                : g_strdup (dwarf_diename (die));
  if (!name)
    return NULL;

  g_autofree char *valid = g_utf8_make_valid (name, -1);
  return g_string_chunk_insert_const (reader->names, valid);
}

static uint32_t
read_line_number (Dwarf_Attribute *attribute)
{
  Dwarf_Word line;

  return dwarf_formudata (attribute, &line) == 0 ? line : 0;
}

static KilnScope
describe_function (KilnDebugReader *reader, Unit *unit, Dwarf_Die *die, const char *name)
{
  Dwarf_Attribute attribute;
  KilnScope scope = { .name = name ? name : make_name (reader, unit, die) };

  scope.file = kiln_source_files_get (&reader->files, &unit->die,
                                      dwarf_attr_integrate (die, DW_AT_decl_file, &attribute));
  scope.line = read_line_number (dwarf_attr_integrate (die, DW_AT_decl_line, &attribute));
  return scope;
}

static KilnScope
describe_inlined (KilnDebugReader *reader, Unit *unit, Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die origin;

  if (!dwarf_formref_die (dwarf_attr (die, DW_AT_abstract_origin, &attribute), &origin))
    origin = *die;

  KilnScope *known = g_hash_table_lookup (unit->origins, origin.addr);
  if (!known)
    {
      known = g_new (KilnScope, 1);
      *known = describe_function (reader, unit, &origin, NULL);
      g_hash_table_insert (unit->origins, origin.addr, known);
    }

  KilnScope scope = *known;
  scope.call_file = kiln_source_files_get (&reader->files, &unit->die,
                                           dwarf_attr (die, DW_AT_call_file, &attribute));
  scope.call_line = read_line_number (dwarf_attr (die, DW_AT_call_line, &attribute));
  return scope;
}

void
kiln_debug_reader_get_scopes (KilnDebugReader *reader,
                              uint64_t address,
                              const char *outer_name,
                              GArray *scopes)
{
  Unit *unit = find_unit (reader, address);
  Function *function = unit ? find_function (unit, address) : NULL;

  if (!function)
    return;
  if (function->instance == KILN_NONE)
    function->instance = add_instance (reader, &function->die);
  for (uint32_t i = function->instance, depth = 0; i != KILN_NONE && depth < MAX_DIE_DEPTH;
       i = find_guest (reader, unit, i, address), depth++)
    {
      Instance *instance = get_instance (reader, i);

      if (!instance->described)
        instance->scope = depth ? describe_inlined (reader, unit, &instance->die)
                                : describe_function (reader, unit, &instance->die, outer_name);
      instance->described = true;
      if (depth == 0 && outer_name)
        instance->scope.name = outer_name;
      if (instance->scope.name)
        g_array_append_val (scopes, instance->scope);
    }
}

bool
kiln_debug_reader_get_line (KilnDebugReader *reader,
                            uint64_t address,
                            const char **file,
                            uint32_t *line)
{
  Unit *unit = find_unit (reader, address);
  Dwarf_Line *row = unit && !reader->files.headers ? dwarf_getsrc_die (&unit->die, address) : NULL;
  const char *name = row ? dwarf_linesrc (row, NULL, NULL) : NULL;
  int number;

  if (!name || dwarf_lineno (row, &number) != 0 || number <= 0)
    return false;
  *file = kiln_source_files_resolve (&reader->files, &unit->die, name);
  *line = number;
  return true;
}

const char *
kiln_debug_reader_get_split_file (KilnDebugReader *reader, uint64_t address, const char **name)
{
  const Unit *unit = find_unit (reader, address);

  *name = unit ? unit->split.portable_name : NULL;
  return unit ? unit->split.path : NULL;
}
