#include "symbols/kiln-debug-reader.h"

#include <dwarf.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-die-name.h"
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
  KilnRangeIndex inlined; /* the instances that are inlined directly into it, once opened */
  bool opened, described;
  const char *symbol_name; /* that the scope of a function was made with */
  KilnScope scope;
} Instance;

typedef struct
{
  Dwarf_Die die;
  uint64_t start;
  uint32_t instance;        /* KILN_NONE until it is asked about */
  const KilnSymbol *symbol; /* the one chosen among several, or NULL */
} Function;

typedef struct
{
  Dwarf_Die die;
  KilnSplitUnit split;
  Dwarf_Die root; /* die, or that of its split half */
  int language;
  bool has_namespaces;
  Scan scan;         /* the last that was made */
  GArray *functions; /* NULL while the unit is closed; then all below are empty */
  GArray *instances;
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
  uint32_t last_unit; /* or KILN_NONE */
  KilnDieScanner *scanner;
  GHashTable *demangled; /* units repeat the names of the templates that they share */
  GStringChunk *names;
};

static void
clear_instance (gpointer instance)
{
  kiln_range_index_clear (&((Instance *) instance)->inlined);
}

KilnDebugReader *
kiln_debug_reader_new (KilnDebugData *data, const KilnSymbolTable *symbols)
{
  KilnDebugReader *reader = g_new0 (KilnDebugReader, 1);

  reader->data = data;
  reader->symbols = symbols;
  kiln_source_files_init (&reader->files, data);
  reader->units = g_new0 (Unit *, data->unit_offsets->len);
  reader->last_unit = KILN_NONE;
  reader->scanner = kiln_die_scanner_new ();
  reader->demangled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  reader->names = g_string_chunk_new (16384);
  reader->dwarf = kiln_debug_data_open (data);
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
close_unit (Unit *unit)
{
  unit->scan = SCAN_NONE;
  g_clear_pointer (&unit->functions, g_array_unref);
  g_clear_pointer (&unit->instances, g_array_unref);
  kiln_range_index_clear (&unit->index);
  kiln_id_map_clear (&unit->known);
  kiln_id_map_clear (&unit->by_declaration);
  g_clear_pointer (&unit->origins, g_hash_table_unref);
}

static void
free_unit (Unit *unit)
{
  close_unit (unit);
  kiln_split_unit_clear (&unit->split);
  g_free (unit);
}

void
kiln_debug_reader_free (KilnDebugReader *reader)
{
  for (uint32_t i = 0; i < reader->data->unit_offsets->len; i++)
    g_clear_pointer (&reader->units[i], free_unit);
  g_free (reader->units);
  kiln_die_scanner_free (reader->scanner);
  g_hash_table_unref (reader->demangled);
  g_string_chunk_free (reader->names);
  g_clear_pointer (&reader->dwarf, kiln_dwarf_image_close);
  g_clear_pointer (&reader->shared, kiln_dwarf_image_close);
  kiln_source_files_clear (&reader->files);
  g_free (reader);
}

static void
add_function (const KilnDebugData *data, Unit *unit, Dwarf_Die *die)
{
  uint32_t number = unit->functions->len;

  if (kiln_id_map_intern (&unit->known, (uintptr_t) die->addr, 0, number) != number)
    return;

  uint32_t first_range = unit->index.count;
  Function function = { *die, 0, KILN_NONE };
  if (kiln_debug_data_add_ranges (data, &unit->index, die, unit->split.bias, number))
    function.start = unit->index.ranges[first_range].start;
  g_array_append_val (unit->functions, function);
  /* This decides names, which must not depend on which later scans have happened. */
  if (unit->has_namespaces && unit->scan == SCAN_TOP && function.start
      && dwarf_hasattr (die, DW_AT_abstract_origin))
    kiln_id_map_intern (&unit->by_declaration, (uintptr_t) kiln_die_find_declaration (die).addr, 0,
                        number);
}

static void
scan_functions (const KilnDebugReader *reader, Unit *unit, const Dwarf_Die *parent, int depth)
{
  KilnDieIter child;

  for (bool more = kiln_die_scanner_first_child (reader->scanner, parent, &child);
       more && depth < MAX_DIE_DEPTH; more = kiln_die_iter_next (&child))
    {
      int tag = child.tag;

      if (tag == DW_TAG_subprogram && child.has_code)
        add_function (reader->data, unit, &child.die);
      if ((unit->scan == SCAN_NAMESPACES && (tag == DW_TAG_namespace || tag == DW_TAG_module))
          || (unit->scan == SCAN_ALL && tag != DW_TAG_inlined_subroutine && child.has_children))
        scan_functions (reader, unit, &child.die, depth + 1);
    }
}

/* Returns: (transfer full) (nullable): the unit, closed. */
static Unit *
new_unit (const KilnDebugReader *reader, uint32_t number)
{
  Dwarf_Die die;

  if (!dwarf_offdie (reader->dwarf, g_array_index (reader->data->unit_offsets, Dwarf_Off, number),
                     &die))
    return NULL;

  Unit *unit = g_new0 (Unit, 1);
  unit->die = die;
  unit->root = kiln_split_unit_open (&unit->split, reader->data, &die) ? unit->split.root : die;

  int language = unit->language = dwarf_srclang (&unit->root);
  unit->has_namespaces = language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99
                         && language != DW_LANG_C11 && language != DW_LANG_Go;
  return unit;
}

/* Addresses mostly come in rising order, so a unit that they have passed makes room for the next.
 */
static void
leave_last_unit (KilnDebugReader *reader, uint64_t address)
{
  if (reader->last_unit == KILN_NONE || address < reader->data->unit_ends[reader->last_unit])
    return;

  Unit *unit = reader->units[reader->last_unit];
  close_unit (unit);
  kiln_die_scanner_forget (reader->scanner, &unit->root);
  kiln_elf_release_pages (reader->data->sections.elf, kiln_dwarf_image_get_unit (&unit->die).rest);
  reader->last_unit = KILN_NONE;
}

static Unit *
find_unit (KilnDebugReader *reader, uint64_t address)
{
  uint32_t number = kiln_range_index_find (&reader->data->unit_index, address);

  leave_last_unit (reader, address);
  if (number == KILN_NONE
      || (!reader->units[number] && !(reader->units[number] = new_unit (reader, number))))
    return NULL;

  Unit *unit = reader->units[reader->last_unit = number];
  if (!unit->functions)
    {
      unit->functions = g_array_new (FALSE, FALSE, sizeof (Function));
      unit->instances = g_array_new (FALSE, FALSE, sizeof (Instance));
      g_array_set_clear_func (unit->instances, clear_instance);
      unit->origins = g_hash_table_new_full (NULL, NULL, NULL, g_free);
    }
  return unit;
}

static Instance *
get_instance (const Unit *unit, uint32_t number)
{
  return &g_array_index (unit->instances, Instance, number);
}

static uint32_t
add_instance (const Unit *unit, const Dwarf_Die *die)
{
  g_array_append_vals (unit->instances, &(Instance){ .die = *die }, 1);
  return unit->instances->len - 1;
}

static void
scan_inlined (KilnDebugReader *reader,
              const Unit *unit,
              const Dwarf_Die *parent,
              KilnRangeIndex *inlined,
              int depth)
{
  KilnDieIter child;

  for (bool more = kiln_die_scanner_first_child (reader->scanner, parent, &child);
       more && depth < MAX_DIE_DEPTH; more = kiln_die_iter_next (&child))
    {
      int tag = child.tag;

      if (tag == DW_TAG_inlined_subroutine)
        kiln_debug_data_add_ranges (reader->data, inlined, &child.die, unit->split.bias,
                                    add_instance (unit, &child.die));
      else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        scan_inlined (reader, unit, &child.die, inlined, depth + 1);
    }
}

/* Most of a C++ function's inlines are never sampled, so each level waits until it is reached.
 * Returns: the instance inlined directly into @host that holds @address, or KILN_NONE. */
static uint32_t
find_inlined (KilnDebugReader *reader, const Unit *unit, uint32_t host, uint64_t address)
{
  if (!get_instance (unit, host)->opened)
    {
      Dwarf_Die die = get_instance (unit, host)->die;
      KilnRangeIndex inlined = { 0 };

      scan_inlined (reader, unit, &die, &inlined, 0);
      kiln_range_index_sort (&inlined);
      get_instance (unit, host)->inlined = inlined;
      get_instance (unit, host)->opened = true;
    }
  return kiln_range_index_find (&get_instance (unit, host)->inlined, address);
}

static Function *
find_function (const KilnDebugReader *reader, Unit *unit, uint64_t address)
{
  uint32_t number = kiln_range_index_find (&unit->index, address);

  while (number == KILN_NONE && unit->scan < SCAN_ALL)
    {
      unit->scan++;
      scan_functions (reader, unit, &unit->root, 0);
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
  const char *plain = kiln_die_get_name (die);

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

/* @name: (transfer full) (nullable). */
static const char *
keep_name (KilnDebugReader *reader, char *name)
{
  g_autofree char *owned = name;
  g_autofree char *valid = name ? g_utf8_make_valid (name, -1) : NULL;

  return valid ? g_string_chunk_insert_const (reader->names, valid) : NULL;
}

static bool
is_fortran (int language)
{
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90
         || language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03
         || language == DW_LANG_Fortran08;
}

static const char *
make_name (KilnDebugReader *reader, const Unit *unit, Dwarf_Die *die)
{
  const char *mangled = kiln_die_get_mangled_name (die), *plain = kiln_die_get_name (die);
  Dwarf_Die parent;

  if (mangled)
    return demangle (reader, mangled);
  if (plain && (unit->language == DW_LANG_Ada83 || unit->language == DW_LANG_Ada95))
    return keep_name (reader, kiln_demangle_in (plain, true, KILN_MANGLING_ADA));

  char *name = is_fortran (unit->language) ? NULL : name_after_called_copy (reader, unit, die);
  if (!name)
    name = unit->has_namespaces ? kiln_die_qualify_name (die, reader->scanner, &parent)
                                : g_strdup (plain);
  return keep_name (reader, name);
}

/* Rust's older mangling numbers no closure and leaves out type arguments; the DIE's name has both.
 * Pascal's symbols are in capitals. */
static void
refine_name (KilnDebugReader *reader, const Unit *unit, Dwarf_Die *die, KilnScope *scope)
{
  const char *plain = kiln_die_get_name (die), *name = scope->name;
  int stem;

  if (!plain || !name)
    return;
  if (unit->language == DW_LANG_Rust)
    {
      const char *mangled = kiln_die_get_mangled_name (die);
      int length = (int) strcspn (plain, "<");

      if (!mangled || mangled[1] != 'Z')
        return;
      scope->type_arguments = plain[length] ? plain + length : NULL;
      if (plain[0] == '{' && g_str_has_suffix (name, "{{closure}}"))
        scope->name = keep_name (
            reader, g_strdup_printf ("%.*s%.*s", (int) (strlen (name) - strlen ("{{closure}}")),
                                     name, length, plain));
    }
  else if ((stem = (int) strcspn (name, "(") - (int) strlen (plain)) >= 0
           && g_ascii_strncasecmp (name + stem, plain, strlen (plain)) == 0)
    scope->name = keep_name (
        reader, g_strdup_printf ("%.*s%s%s", stem, name, plain, name + stem + strlen (plain)));
}

/* @name (nullable) is that of its symbol. */
static KilnScope
describe_function (KilnDebugReader *reader, Unit *unit, Dwarf_Die *die, const char *name)
{
  Dwarf_Attribute attribute;
  Dwarf_Die parent;
  KilnScope scope = { .name = name && !is_fortran (unit->language)
                                  ? name
                                  : make_name (reader, unit, die) };

  /* GCC gives the place of a lambda only for its type. */
  Dwarf_Die *placed = die;
  if (unit->has_namespaces && kiln_die_get_number (die, DW_AT_decl_line) == 0 && scope.name
      && strstr (scope.name, "operator()"))
    {
      g_free (kiln_die_qualify_name (die, reader->scanner, &parent));
      placed = &parent;
    }
  if (unit->language == DW_LANG_Rust || unit->language == DW_LANG_Pascal83)
    refine_name (reader, unit, die, &scope);
  scope.file = kiln_source_files_get (&reader->files, &unit->die,
                                      kiln_die_get_attribute (placed, DW_AT_decl_file, &attribute));
  scope.line = kiln_die_get_number (placed, DW_AT_decl_line);
  return scope;
}

static KilnScope
describe_inlined (KilnDebugReader *reader, Unit *unit, Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die origin;

  if (!kiln_die_follow (die, DW_AT_abstract_origin, &origin))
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
  scope.call_line = kiln_die_get_number (die, DW_AT_call_line);
  return scope;
}

/* Returns: whether @symbol is that of a function which the source calls @plain. */
static bool
is_symbol_of (const char *symbol, const char *mangled, const char *plain)
{
  g_autofree char *word = mangled ? NULL : g_strdup_printf ("%zu%s", strlen (plain), plain);
  size_t length = strlen (mangled ? mangled : plain);

  if (word && kiln_name_is_mangled (symbol))
    return strstr (symbol, word);
  return strncmp (symbol, mangled ? mangled : plain, length) == 0 && strchr (".@", symbol[length]);
}

const KilnSymbol *
kiln_debug_reader_choose_symbol (KilnDebugReader *reader,
                                 uint64_t address,
                                 const KilnSymbol *symbol)
{
  uint32_t count;
  const KilnSymbol *aliases = kiln_symbol_table_get_aliases (reader->symbols, symbol, &count);
  Unit *unit = aliases ? find_unit (reader, address) : NULL;
  Function *function = unit ? find_function (reader, unit, address) : NULL;

  if (!function || unit->language == DW_LANG_Mips_Assembler)
    return symbol;
  if (function->symbol && function->symbol->address == symbol->address)
    return function->symbol;

  const char *mangled = kiln_die_get_mangled_name (&function->die);
  const char *plain = kiln_die_get_name (&function->die);
  function->symbol = symbol;
  /* Libraries give a function such as __libc_malloc a public name, which is the better one. */
  if (!plain || (!mangled && plain[0] == '_') || is_symbol_of (symbol->name, mangled, plain))
    return symbol;
  for (uint32_t i = 0; i < count; i++)
    if (is_symbol_of (aliases[i].name, mangled, plain))
      return function->symbol = &aliases[i];
  return symbol;
}

/* GCC may split off part of a function and then inline it again. It puts the call at the function's
 * own name. */
static bool
is_part_of (Instance *instance, const KilnScope *host)
{
  const KilnScope *scope = &instance->scope;

  return scope->call_line == host->line && scope->line == host->line
         && g_str_equal (scope->name, host->name)
         && kiln_die_get_number (&instance->die, DW_AT_call_column)
                == kiln_die_get_number (&instance->die, DW_AT_decl_column);
}

void
kiln_debug_reader_get_scopes (KilnDebugReader *reader,
                              uint64_t address,
                              const char *outer_name,
                              GArray *scopes)
{
  Unit *unit = find_unit (reader, address);
  Function *function = unit ? find_function (reader, unit, address) : NULL;

  if (!function)
    return;
  if (function->instance == KILN_NONE)
    function->instance = add_instance (unit, &function->die);
  for (uint32_t i = function->instance, depth = 0; i != KILN_NONE && depth < MAX_DIE_DEPTH;
       i = find_inlined (reader, unit, i, address), depth++)
    {
      Instance *instance = get_instance (unit, i);

      if (!instance->described || instance->symbol_name != (depth ? NULL : outer_name))
        instance->scope = depth ? describe_inlined (reader, unit, &instance->die)
                                : describe_function (reader, unit, &instance->die, outer_name);
      instance->described = true;
      instance->symbol_name = depth ? NULL : outer_name;
      if (instance->scope.name
          && (scopes->len == 0
              || !is_part_of (instance, &g_array_index (scopes, KilnScope, scopes->len - 1))))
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
  Function *function = unit ? find_function (reader, unit, address) : NULL;

  return unit
         && (*file = kiln_source_files_find_line (
                 &reader->files, &unit->die, address,
                 function ? kiln_die_get_number (&function->die, DW_AT_decl_line) : 0, line));
}

KilnSourceFacts
kiln_debug_reader_describe_source (KilnDebugReader *reader, uint64_t address, const char *file)
{
  Unit *unit = find_unit (reader, address);

  return unit ? kiln_source_files_describe (&reader->files, &unit->die, file)
              : (KilnSourceFacts){ 0 };
}

const char *
kiln_debug_reader_get_producer (KilnDebugReader *reader, uint64_t address)
{
  Unit *unit = find_unit (reader, address);
  Dwarf_Attribute attribute;

  return unit ? dwarf_formstring (dwarf_attr (&unit->root, DW_AT_producer, &attribute)) : NULL;
}

const char *
kiln_debug_reader_get_split_file (KilnDebugReader *reader, uint64_t address, const char **name)
{
  const Unit *unit = find_unit (reader, address);

  *name = unit ? unit->split.portable_name : NULL;
  return unit ? unit->split.path : NULL;
}
