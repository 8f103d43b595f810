#include "symbols/kiln-symbolizer.h"

#include <inttypes.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-debug-reader.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-runtime-name.h"

/* Larger string tables would take long to search, and belong to programs in other languages. */
#define MAX_SEARCHED_STRINGS (4 << 20)

/* Everything is made when first needed. */
struct _KilnSymbolizer
{
  KilnDso *dso;
  KilnDebugReader *reader;
  GHashTable *names[2]; /* KilnSymbol to its name, as it is and whole */
  GHashTable *nameless; /* the start of a function that only the unwind tables know, to it */
  GStringChunk *strings;
  KilnSymbolTable *data;       /* the variables */
  GArray *references;          /* KilnReference, of a kernel module */
  KilnIdMap reference_numbers; /* by place */
  bool knows_schemes;
  KilnMangling schemes;
};

KilnSymbolizer *
kiln_symbolizer_new (KilnDso *dso)
{
  KilnSymbolizer *self = g_new0 (KilnSymbolizer, 1);

  self->dso = dso;
  return self;
}

KilnSymbolizer *
kiln_dso_get_symbolizer (KilnDso *dso)
{
  if (!dso->symbolizer)
    dso->symbolizer = kiln_symbolizer_new (dso);
  return dso->symbolizer;
}

void
kiln_symbolizer_free (KilnSymbolizer *self)
{
  g_clear_pointer (&self->reader, kiln_debug_reader_free);
  for (size_t i = 0; i < G_N_ELEMENTS (self->names); i++)
    g_clear_pointer (&self->names[i], g_hash_table_unref);
  g_clear_pointer (&self->nameless, g_hash_table_unref);
  g_clear_pointer (&self->strings, g_string_chunk_free);
  g_clear_pointer (&self->data, kiln_symbol_table_free);
  g_clear_pointer (&self->references, g_array_unref);
  kiln_id_map_clear (&self->reference_numbers);
  g_free (self);
}

const KilnSymbol *
kiln_symbolizer_find_symbol (KilnSymbolizer *self, uint64_t address)
{
  KilnDso *dso = self->dso;
  const KilnSymbol *named = dso->symbols ? kiln_symbol_table_find (dso->symbols, address) : NULL;
  KilnFrameEntry entry;

  /* A symbol without a size reaches to the next one, but not over other functions. */
  if (!dso->by_segments || (named && kiln_symbol_table_is_sized (dso->symbols, named))
      || !kiln_dso_find_frame_entry (dso, address, &entry)
      || (named && entry.start <= named->address))
    return named;
  if (!self->nameless)
    self->nameless = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);

  KilnSymbol *symbol = g_hash_table_lookup (self->nameless, &entry.start);
  if (!symbol)
    {
      symbol = g_memdup2 (&(KilnSymbol){ entry.start, entry.end - entry.start }, sizeof *symbol);
      g_hash_table_insert (self->nameless, &symbol->address, symbol);
    }
  return symbol;
}

static bool
mentions (KilnElf *elf, const char *word)
{
  static const char *const tables[] = { ".dynstr", ".strtab" };

  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      KilnBytes strings = kiln_elf_read_section (elf, tables[i]);

      if (strings.size > 0 && strings.size <= MAX_SEARCHED_STRINGS
          && memmem (strings.data, strings.size, word, strlen (word)))
        return true;
    }
  return false;
}

/* Programs in Ada and Fortran are known by their calls into those languages' run-time libraries. */
static KilnMangling
get_schemes (KilnSymbolizer *self, const char *symbol)
{
  KilnElf *elf = self->dso->code;

  if (!self->knows_schemes && elf && kiln_mangling_guess (symbol))
    {
      self->knows_schemes = true;
      self->schemes = (mentions (elf, "__gnat_") ? KILN_MANGLING_ADA : 0)
                      | (mentions (elf, "_gfortran_") ? KILN_MANGLING_FORTRAN : 0);
    }
  return self->schemes;
}

static char *
make_symbol_name (KilnSymbolizer *self, const KilnSymbol *symbol, bool whole)
{
  const KilnDsoId *id = &self->dso->id;

  if (!symbol->name)
    {
      g_autofree char *binary = kiln_dso_id_get_name (id);

      return g_strdup_printf ("%s+0x%" PRIx64, binary, symbol->address);
    }
  if (kiln_dso_id_is_generated (id) && !kiln_name_is_mangled (symbol->name))
    return g_utf8_make_valid (symbol->name, -1);
  return kiln_demangle_in (symbol->name, whole, get_schemes (self, symbol->name));
}

const char *
kiln_symbolizer_get_symbol_name (KilnSymbolizer *self, const KilnSymbol *symbol, bool whole)
{
  if (!self->names[whole])
    self->names[whole] = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  char *name = g_hash_table_lookup (self->names[whole], symbol);
  if (!name)
    g_hash_table_insert (self->names[whole], (gpointer) symbol,
                         name = make_symbol_name (self, symbol, whole));
  return name;
}

char *
kiln_symbolizer_name_data (KilnSymbolizer *self, uint64_t address)
{
  const KilnDso *dso = self->dso;

  if (!dso->code)
    return NULL;
  if (!self->data)
    {
      self->data = kiln_symbol_table_new ();
      if (!kiln_symbol_table_add_elf_data (self->data, dso->debug ? dso->debug : dso->code,
                                           SHT_SYMTAB))
        kiln_symbol_table_add_elf_data (self->data, dso->code, SHT_DYNSYM);
      kiln_symbol_table_add_got (self->data, dso->code);
      kiln_symbol_table_finish (self->data);
    }

  const KilnSymbol *symbol = kiln_symbol_table_find (self->data, address);
  if (!symbol && !(symbol = kiln_symbolizer_find_symbol (self, address)))
    return NULL;

  const char *name = kiln_symbolizer_get_symbol_name (self, symbol, false);
  return address == symbol->address
             ? g_strdup (name)
             : g_strdup_printf ("%s+0x%" PRIx64, name, address - symbol->address);
}

char *
kiln_symbolizer_name_relocation (KilnSymbolizer *self, uint64_t address, uint32_t size)
{
  const KilnElf *elf = self->dso->code;

  if (!elf || !elf->has_relocations)
    return NULL;
  if (!self->references)
    {
      self->references = kiln_elf_list_references (elf);
      for (uint32_t i = 0; i < self->references->len; i++)
        kiln_id_map_intern (&self->reference_numbers,
                            g_array_index (self->references, KilnReference, i).place, 0, i);
    }
  for (uint32_t i = 0; i < size; i++)
    {
      uint32_t number = kiln_id_map_lookup (&self->reference_numbers, address + i, 0);

      if (number == KILN_NONE)
        continue;

      const KilnReference *reference = &g_array_index (self->references, KilnReference, number);
      char *name = reference->import
                       ? kiln_demangle (reference->import, false)
                       : kiln_symbolizer_name_data (
                           self, reference->target + (reference->is_from_end ? size - i : 0));
      return name ? name : g_strdup ("?");
    }
  return NULL;
}

static KilnDebugReader *
get_reader (KilnSymbolizer *self)
{
  if (!self->reader && self->dso->debug_data)
    self->reader = kiln_debug_reader_new (self->dso->debug_data, self->dso->symbols);
  return self->reader;
}

const KilnSymbol *
kiln_symbolizer_get_scopes (KilnSymbolizer *self, uint64_t address, GArray *scopes)
{
  const KilnSymbol *symbol = kiln_symbolizer_find_symbol (self, address);
  const KilnGoTable *go_table = self->dso->by_segments ? self->dso->go_table : NULL;

  g_array_set_size (scopes, 0);
  if (go_table && kiln_go_table_get_scopes (go_table, address, scopes))
    return symbol;

  KilnDebugReader *reader = kiln_dso_id_is_generated (&self->dso->id) ? NULL : get_reader (self);
  bool is_named = symbol && symbol->name;
  if (reader && is_named)
    symbol = kiln_debug_reader_choose_symbol (reader, address, symbol);

  KilnScope outer = { symbol ? kiln_symbolizer_get_symbol_name (self, symbol, true) : NULL };
  if (reader)
    kiln_debug_reader_get_scopes (reader, address, is_named ? outer.name : NULL, scopes);
  if (scopes->len > 0)
    return is_named ? symbol : NULL;
  if (symbol)
    g_array_append_val (scopes, outer);
  return symbol;
}

/* A runtime's name for a function tells its file more reliably than its line records do. */
static const char *
choose_script (KilnSymbolizer *self, uint64_t address, const char *recorded)
{
  const KilnSymbol *symbol = kiln_symbolizer_find_symbol (self, address);
  g_auto (KilnRuntimeName) parsed = { 0 };

  if (!symbol || !symbol->name || !kiln_runtime_name_parse (symbol->name, &parsed) || !parsed.file
      || (recorded && g_utf8_validate (recorded, -1, NULL)
          && g_file_test (recorded, G_FILE_TEST_IS_REGULAR)))
    return recorded;
  if (recorded && parsed.language == KILN_LANGUAGE_JAVA
      && !g_str_has_suffix (parsed.file, recorded))
    return recorded;
  if (!self->strings)
    self->strings = g_string_chunk_new (4096);
  return g_string_chunk_insert_const (self->strings, parsed.file);
}

bool
kiln_symbolizer_get_line (KilnSymbolizer *self, uint64_t address, const char **file, uint32_t *line)
{
  const KilnDso *dso = self->dso;

  if (dso->go_table && kiln_go_table_get_line (dso->go_table, address, file, line))
    return true;
  if (dso->dump
          ? !kiln_jit_dump_get_line (dso->dump, address, file, line)
          : !get_reader (self) || !kiln_debug_reader_get_line (self->reader, address, file, line))
    return false;
  if (kiln_dso_id_is_generated (&dso->id))
    *file = choose_script (self, address, *file);
  return *file;
}

KilnSourceFacts
kiln_symbolizer_describe_source (KilnSymbolizer *self, uint64_t address, const char *file)
{
  KilnDebugReader *reader = get_reader (self);

  return reader ? kiln_debug_reader_describe_source (reader, address, file)
                : (KilnSourceFacts){ 0 };
}

const char *
kiln_symbolizer_get_producer (KilnSymbolizer *self, uint64_t address)
{
  KilnDebugReader *reader = get_reader (self);

  return reader ? kiln_debug_reader_get_producer (reader, address) : NULL;
}

const char *
kiln_symbolizer_get_split_file (KilnSymbolizer *self, uint64_t address, const char **name)
{
  KilnDebugReader *reader = get_reader (self);

  return reader ? kiln_debug_reader_get_split_file (reader, address, name) : NULL;
}
