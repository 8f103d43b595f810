#include <glib/gi18n-lib.h>

#include "symbols/kiln-debug-reader.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-module-load.h"
#include "symbols/kiln-split-dwarf.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

/* All that is read from files; a module and its forks share it. */
typedef struct
{
  GRecMutex lock;
  bool sought_code, sought_debug, prepared;
  bool with_lines;
  KilnFiles files;
  KilnElf *mini_debug;
  KilnSymbolTable *symbols;
  KilnSymbolTable *offered;
  uint64_t offered_shift;
  bool by_segments; /* else an address is its offset plus shift */
  uint64_t shift;
  KilnDebugData *debug_data;
  KilnFound found;
} Contents;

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
  Contents *contents;
  bool is_fork;
  Origin *origin;
  KilnDebugReader *reader;
  GHashTable *names[2]; /* KilnSymbol to its name, as it is and whole */
};

static KilnModule *
new_view (Contents *contents)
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
  Contents *contents = g_new0 (Contents, 1);

  g_rec_mutex_init (&contents->lock);
  kiln_files_init (&contents->files, identity, site);
  return new_view (contents);
}

KilnModule *
kiln_module_fork (KilnModule *module)
{
  KilnModule *fork = new_view (module->contents);

  fork->is_fork = true;
  return fork;
}

static void
free_contents (Contents *contents)
{
  g_clear_pointer (&contents->debug_data, kiln_debug_data_free);
  g_clear_pointer (&contents->symbols, kiln_symbol_table_free);
  g_clear_pointer (&contents->offered, kiln_symbol_table_free);
  g_clear_pointer (&contents->mini_debug, kiln_elf_free);
  kiln_files_clear (&contents->files);
  g_rec_mutex_clear (&contents->lock);
  g_free (contents);
}

void
kiln_module_free (KilnModule *module)
{
  g_clear_pointer (&module->reader, kiln_debug_reader_free);
  for (size_t i = 0; i < G_N_ELEMENTS (module->names); i++)
    g_hash_table_unref (module->names[i]);
  if (!module->is_fork)
    free_contents (module->contents);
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

static KilnFiles *
seek_code (Contents *contents)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&contents->lock);
  KilnFiles *files = &contents->files;
  KilnBinaryKind kind = files->identity->kind;

  if (contents->sought_code)
    return files;
  contents->sought_code = true;
  if (kind == KILN_BINARY_USER || (kind == KILN_BINARY_KERNEL_MODULE && files->identity->build_id))
    kiln_files_find_code (files);
  else if (kind == KILN_BINARY_VDSO)
    kiln_files_find_vdso (files);
  else if (kind == KILN_BINARY_KERNEL)
    kiln_files_find_vmlinux (files);
  else if (kind == KILN_BINARY_JIT && g_str_has_suffix (files->identity->path, ".dump"))
    kiln_files_find_dump (files);
  return files;
}

KilnElf *
kiln_module_get_code_file (KilnModule *module)
{
  return seek_code (module->contents)->code;
}

const KilnJitDump *
kiln_module_get_jit_dump (KilnModule *module)
{
  return seek_code (module->contents)->dump;
}

KilnElf *
kiln_module_get_debug_file (KilnModule *module)
{
  Contents *contents = module->contents;
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&contents->lock);
  KilnFiles *files = seek_code (contents);

  if (!contents->sought_debug && (files->code || files->identity->kind == KILN_BINARY_USER))
    kiln_files_find_debug (files);
  contents->sought_debug = true;
  return files->debug;
}

/* A debug file keeps its segments' addresses but not their offsets. Those follow from the
 * mapping, if that is as long as the one executable segment. */
static bool
place_by_mapping (Contents *contents, const KilnElf *elf)
{
  const KilnIdentity *identity = contents->files.identity;

  for (uint32_t i = 0; i < elf->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, i);

      for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE && segment->p_flags & PF_X;
           page *= 4)
        {
          uint64_t start = segment->p_vaddr / page * page;

          if ((segment->p_vaddr + segment->p_memsz + page - 1) / page * page - start
              == identity->map_length)
            {
              contents->shift = start - identity->map_offset;
              return true;
            }
        }
    }
  return false;
}

static bool
place_kernel (Contents *contents)
{
  const KilnIdentity *identity = contents->files.identity;
  const KilnSymbol *symbols = contents->symbols->symbols;

  if (!identity->kernel_symbol || !identity->map_offset)
    return contents->files.site->paths->vmlinux;
  for (uint32_t i = 0; i < contents->symbols->n_symbols; i++)
    if (g_str_equal (symbols[i].name, identity->kernel_symbol))
      {
        contents->shift = symbols[i].address - identity->map_offset;
        return true;
      }
  return false;
}

/* Returns: whether it is known how the recorded offsets relate to the ELF files' addresses. */
static bool
place_elf (Contents *contents)
{
  const KilnFiles *files = &contents->files;

  if (files->identity->kind == KILN_BINARY_KERNEL)
    return place_kernel (contents);
  if (files->identity->kind == KILN_BINARY_KERNEL_MODULE)
    {
      contents->shift = -files->identity->map_start;
      return true;
    }
  contents->by_segments = files->code;
  return files->code || place_by_mapping (contents, files->debug);
}

static KilnFound
read_elf_symbols (Contents *contents)
{
  KilnFiles *files = &contents->files;
  KilnSymbolTable *table = contents->symbols;
  KilnElf *code = files->code;
  bool complete = (files->debug && kiln_symbol_table_add_elf (table, files->debug, SHT_SYMTAB))
                  || (code && kiln_symbol_table_add_elf (table, code, SHT_SYMTAB));

  if (!complete && code)
    {
      kiln_symbol_table_add_elf (table, code, SHT_DYNSYM);
      if ((contents->mini_debug = kiln_elf_open_mini_debug_info (code)))
        complete = kiln_symbol_table_add_elf (table, contents->mini_debug, SHT_SYMTAB);
    }
  if (code)
    kiln_symbol_table_add_plt (table, code);
  if (place_elf (contents))
    return complete ? KILN_FOUND_SYMBOLS : KILN_FOUND_STRIPPED;

  kiln_files_refuse (files, code ? code->path : files->debug->path,
                     _ ("The recording does not show where its code was in memory."));
  g_clear_pointer (&contents->symbols, kiln_symbol_table_free);
  contents->symbols = kiln_symbol_table_new ();
  g_clear_pointer (&files->code, kiln_elf_free);
  g_clear_pointer (&files->debug, kiln_elf_free);
  return KILN_FOUND_NOTHING;
}

static void
read_symbols (Contents *contents)
{
  KilnFiles *files = &contents->files;
  KilnBinaryKind kind = files->identity->kind;
  bool is_map = kind == KILN_BINARY_JIT && !g_str_has_suffix (files->identity->path, ".dump");
  bool listed = false;

  contents->symbols = kiln_symbol_table_new ();
  if (files->code || files->debug)
    contents->found = read_elf_symbols (contents);
  if (files->dump)
    kiln_jit_dump_add_symbols (files->dump, contents->symbols);
  else if (is_map)
    listed = kiln_files_read_jit_map (files, contents->symbols);
  else if (!files->code && (kind == KILN_BINARY_KERNEL || kind == KILN_BINARY_KERNEL_MODULE))
    listed = kiln_files_read_kallsyms (files, contents->symbols);

  if (!listed && !files->dump && contents->found == KILN_FOUND_NOTHING)
    listed = kiln_files_read_packed_names (files, contents->symbols);

  if (is_map)
    kiln_symbol_table_finish_layered (contents->symbols);
  else
    kiln_symbol_table_finish (contents->symbols);

  if (listed || files->dump)
    contents->found = KILN_FOUND_SYMBOLS;
  else if (contents->found < KILN_FOUND_SYMBOLS && contents->offered)
    {
      kiln_symbol_table_free (contents->symbols);
      contents->symbols = g_steal_pointer (&contents->offered);
      contents->shift = contents->offered_shift;
      contents->found = KILN_FOUND_SYMBOLS;
    }
  else if (contents->found == KILN_FOUND_NOTHING)
    contents->found = files->addresses_hidden  ? KILN_FOUND_HIDDEN
                      : files->saw_other_build ? KILN_FOUND_CHANGED
                                               : KILN_FOUND_NOTHING;
}

static void
find_split_files (Contents *contents, const KilnElf *elf)
{
  const KilnFiles *files = &contents->files;
  const KilnSearchPaths *search = files->site->paths;
  KilnDebugData *data = contents->debug_data;
  g_autoptr (GStrvBuilder) dirs = g_strv_builder_new ();
  g_autoptr (GPtrArray) packages = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *dir = g_path_get_dirname (elf->path);
  g_autofree char *recorded = g_strconcat (files->identity->path, ".dwp", NULL);

  g_strv_builder_add (dirs, dir);
  if (search->debug_dirs)
    g_strv_builder_addv (dirs, (const char **) search->debug_dirs);
  data->split_dirs = g_strv_builder_end (dirs);
  data->symfs = g_strdup (search->symfs);

  kiln_site_add_user_paths (files->site, recorded, false, packages);
  g_ptr_array_add (packages, g_strconcat (elf->path, ".dwp", NULL));
  g_ptr_array_add (packages, g_build_filename (dir, KILN_PORTABLE_PACKAGE_NAME, NULL));
  g_ptr_array_add (packages, kiln_site_root_path (files->site, recorded));
  for (uint32_t i = 0; i < packages->len && !data->package; i++)
    data->package = kiln_elf_open (packages->pdata[i], NULL);
}

static void
read_debug_data (Contents *contents)
{
  KilnFiles *files = &contents->files;
  KilnElf *elf = files->debug ? files->debug : files->code;

  /* The DWARF of a kernel module would have to be relocated first. */
  if (!elf || elf->header.e_type == ET_REL || !kiln_elf_find_section (elf, ".debug_info")
      || !kiln_files_find_shared (files, elf))
    return;
  contents->debug_data = kiln_debug_data_new (elf, files->shared);
  if (!contents->debug_data)
    {
      kiln_files_refuse (files, elf->path, _ ("Its debug information is damaged."));
      return;
    }
  find_split_files (contents, elf);
  contents->found = KILN_FOUND_DEBUG_INFO;
}

bool
kiln_module_prepare (KilnModule *module)
{
  Contents *contents = module->contents;
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&contents->lock);

  if (!contents->prepared)
    {
      kiln_module_get_debug_file (module);
      read_symbols (contents);
      read_debug_data (contents);
      contents->prepared = true;
    }
  return contents->debug_data;
}

bool
kiln_module_offset_to_address (KilnModule *module, uint64_t offset, uint64_t *address)
{
  const Contents *contents = module->contents;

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
  const Contents *contents = module->contents;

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
