#include <glib/gi18n-lib.h>

#include "symbols/kiln-contents.h"
#include "symbols/kiln-debug-reader.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-module-load.h"

/* What a reopened module has in place of a load. */
typedef struct
{
  KilnSearchPaths paths;
  KilnIdentity identity;
  KilnSite site;
  GStringChunk *strings;
} Origin;

struct _KilnModule
{
  KilnContents *contents;
  bool is_fork;
  Origin *origin;
  KilnDebugReader *reader;
  GHashTable *names[2]; /* KilnSymbol to its name, as it is and whole */
};

static KilnModule *
new_view (KilnContents *contents)
{
  KilnModule *module = g_new0 (KilnModule, 1);

  module->contents = contents;
  for (size_t i = 0; i < G_N_ELEMENTS (module->names); i++)
    module->names[i] = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return module;
}

KilnModule *
kiln_module_new (const KilnIdentity *identity, KilnSite *site)
{
  return new_view (kiln_contents_new (identity, site));
}

KilnModule *
kiln_module_fork (KilnModule *module)
{
  KilnModule *fork = new_view (module->contents);

  fork->is_fork = true;
  return fork;
}

void
kiln_module_free (KilnModule *module)
{
  g_clear_pointer (&module->reader, kiln_debug_reader_free);
  for (size_t i = 0; i < G_N_ELEMENTS (module->names); i++)
    g_hash_table_unref (module->names[i]);
  if (!module->is_fork)
    kiln_contents_free (module->contents);
  if (module->origin)
    {
      kiln_search_paths_clear (&module->origin->paths);
      kiln_site_clear (&module->origin->site);
      g_string_chunk_free (module->origin->strings);
      g_free (module->origin);
    }
  g_free (module);
}

void
kiln_module_offer_symbols (KilnModule *module, KilnSymbolTable *table, uint64_t shift)
{
  module->contents->offered = table;
  module->contents->offered_shift = shift;
}

KilnElf *
kiln_module_get_code_file (KilnModule *module)
{
  return kiln_contents_seek_code (module->contents)->code;
}

const KilnJitDump *
kiln_module_get_jit_dump (KilnModule *module)
{
  return kiln_contents_seek_code (module->contents)->dump;
}

KilnElf *
kiln_module_get_debug_file (KilnModule *module)
{
  return kiln_contents_seek_debug (module->contents);
}

bool
kiln_module_prepare (KilnModule *module)
{
  return kiln_contents_prepare (module->contents);
}

bool
kiln_module_offset_to_address (KilnModule *module, uint64_t offset, uint64_t *address)
{
  const KilnContents *contents = module->contents;

  if (contents->by_segments)
    return kiln_elf_offset_to_address (contents->files.code, offset, address);
  *address = offset + contents->shift;
  return true;
}

void
kiln_module_describe (KilnModule *module, KilnBinary *binary)
{
  const KilnFiles *files = &module->contents->files;

  binary->found = module->contents->found;
  binary->build_id =
      files->code && files->code->build_id ? files->code->build_id : files->identity->build_id;
  binary->code_path = files->code ? files->code->path : files->dump ? files->list_path : NULL;
  binary->debug_path = files->debug ? files->debug->path : files->list_path;
  binary->shared_path = files->shared ? files->shared->path : NULL;
  binary->code_time = files->code ? files->code->status.st_mtime : 0;
  binary->refusals = (const KilnRefusal *) files->refusals->data;
  binary->n_refusals = files->refusals->len;
}

static Origin *
new_origin (const KilnBinary *binary, const KilnSearchPaths *paths)
{
  Origin *origin = g_new0 (Origin, 1);
  GStringChunk *strings = origin->strings = g_string_chunk_new (256);

  if (paths)
    kiln_search_paths_copy (paths, &origin->paths);
  origin->identity = (KilnIdentity){
    .kind = binary->kind,
    .path = g_string_chunk_insert (strings, binary->path),
    .build_id = binary->build_id ? g_string_chunk_insert (strings, binary->build_id) : NULL,
    .map_start = binary->map_start,
    .map_offset = binary->map_offset,
    .kernel_symbol =
        binary->kernel_symbol ? g_string_chunk_insert (strings, binary->kernel_symbol) : NULL,
  };
  origin->site = (KilnSite){
    .paths = &origin->paths, .recording_path = "", .recording_dir = "", .same_release = true
  };
  return origin;
}

KilnModule *
kiln_module_reopen (const KilnBinary *binary, const KilnSearchPaths *paths, GError **error)
{
  Origin *origin = new_origin (binary, paths);
  g_autoptr (KilnModule) module = kiln_module_new (&origin->identity, &origin->site);
  KilnFiles *files = &module->contents->files;

  module->origin = origin;
  module->contents->sought_code = module->contents->sought_debug = module->contents->with_lines =
      true;
  if (!binary->code_path)
    {
      g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT, _ ("The code of %s was not found."),
                   binary->name);
      return NULL;
    }

  if (binary->kind == KILN_BINARY_JIT)
    files->dump = kiln_jit_dump_open (binary->code_path, NULL);
  else if (g_str_equal (binary->code_path, "[vdso]"))
    kiln_files_find_vdso (files);
  else
    files->code = kiln_files_try (files, binary->code_path, binary->build_id);
  if (files->code && !binary->build_id && files->code->status.st_mtime != binary->code_time)
    g_clear_pointer (&files->code, kiln_elf_free);
  if (!files->code && !files->dump)
    {
      g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                   _ ("%s has changed or gone since the recording was opened."), binary->name);
      return NULL;
    }
  if (files->code && binary->debug_path)
    files->debug = kiln_files_try (files, binary->debug_path, binary->build_id);
  if (binary->shared_path)
    files->shared = kiln_elf_open (binary->shared_path, NULL);
  kiln_module_prepare (module);
  return g_steal_pointer (&module);
}

uint16_t
kiln_module_get_machine (KilnModule *module)
{
  const KilnFiles *files = &module->contents->files;

  return files->code   ? files->code->header.e_machine
         : files->dump ? kiln_jit_dump_get_machine (files->dump)
                       : EM_NONE;
}

const uint8_t *
kiln_module_get_code (KilnModule *module, uint64_t address, size_t *available)
{
  const KilnFiles *files = &module->contents->files;
  KilnBytes code = { 0 };

  if (files->dump)
    code = kiln_bytes_slice (kiln_jit_dump_get_contents (files->dump), address, SIZE_MAX);
  else if (files->code && kiln_elf_has_code (files->code))
    code = kiln_elf_read_address (files->code, address);
  *available = code.size;
  return code.data;
}

const KilnSymbol *
kiln_module_get_symbols (KilnModule *module, size_t *n_symbols)
{
  *n_symbols = module->contents->symbols->n_symbols;
  return module->contents->symbols->symbols;
}

const KilnSymbol *
kiln_module_find_symbol (KilnModule *module, uint64_t address)
{
  return kiln_symbol_table_find (module->contents->symbols, address);
}

const char *
kiln_module_get_symbol_name (KilnModule *module, const KilnSymbol *symbol, bool whole)
{
  char *name = g_hash_table_lookup (module->names[whole], symbol);

  if (!name)
    {
      bool is_free_text = module->contents->files.identity->kind == KILN_BINARY_JIT
                          && !kiln_name_is_mangled (symbol->name);

      name =
          is_free_text ? g_utf8_make_valid (symbol->name, -1) : kiln_demangle (symbol->name, whole);
      g_hash_table_insert (module->names[whole], (gpointer) symbol, name);
    }
  return name;
}

static KilnDebugReader *
get_reader (KilnModule *module)
{
  const KilnContents *contents = module->contents;

  if (!module->reader && contents->debug_data)
    module->reader =
        kiln_debug_reader_new (contents->debug_data, contents->symbols, contents->with_lines);
  return module->reader;
}

void
kiln_module_get_scopes (KilnModule *module, uint64_t address, GArray *scopes)
{
  const KilnSymbol *symbol = kiln_module_find_symbol (module, address);
  KilnScope outer = { .name = symbol ? kiln_module_get_symbol_name (module, symbol, true) : NULL };
  KilnDebugReader *reader = get_reader (module);

  g_array_set_size (scopes, 0);
  if (reader)
    kiln_debug_reader_get_scopes (reader, address, outer.name, scopes);
  if (scopes->len == 0 && symbol)
    g_array_append_val (scopes, outer);
}

bool
kiln_module_get_line (KilnModule *module, uint64_t address, const char **file, uint32_t *line)
{
  KilnDebugReader *reader = get_reader (module);

  return reader && kiln_debug_reader_get_line (reader, address, file, line);
}

const char *
kiln_module_get_split_file (KilnModule *module, uint64_t address, const char **name)
{
  KilnDebugReader *reader = get_reader (module);

  return reader ? kiln_debug_reader_get_split_file (reader, address, name) : NULL;
}
