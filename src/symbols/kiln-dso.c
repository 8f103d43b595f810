#include <glib/gi18n-lib.h>

#include "symbols/kiln-locate.h"
#include "symbols/kiln-split-dwarf.h"
#include "symbols/kiln-symbolizer.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

#define LOCK(dso)                                                                                  \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&(dso)->lock)

/* What a reopened DSO has in place of a load. */
typedef struct _KilnDsoOrigin
{
  KilnSearchPaths paths;
  KilnLocator locator;
  GStringChunk *strings;
} Origin;

KilnDso *
kiln_dso_new (const KilnDsoId *id, KilnLocator *locator)
{
  KilnDso *dso = g_new0 (KilnDso, 1);

  dso->id = *id;
  dso->binary = KILN_NONE;
  dso->locator = locator;
  g_rec_mutex_init (&dso->lock);
  return dso;
}

void
kiln_dso_free (KilnDso *dso)
{
  g_clear_pointer (&dso->symbolizer, kiln_symbolizer_free);
  g_clear_pointer (&dso->debug_data, kiln_debug_data_free);
  g_clear_pointer (&dso->go_table, kiln_go_table_free);
  g_clear_pointer (&dso->frame_index, kiln_frame_index_free);
  g_clear_pointer (&dso->symbols, kiln_symbol_table_free);
  g_clear_pointer (&dso->offered, kiln_symbol_table_free);
  g_clear_pointer (&dso->mini_debug, kiln_elf_free);
  g_clear_pointer (&dso->code, kiln_elf_free);
  g_clear_pointer (&dso->debug, kiln_elf_free);
  g_clear_pointer (&dso->shared, kiln_elf_free);
  g_clear_pointer (&dso->dump, kiln_jit_dump_free);
  g_free (dso->list_path);
  for (uint32_t i = 0; dso->refusals && i < dso->refusals->len; i++)
    {
      g_free ((char *) g_array_index (dso->refusals, KilnRefusal, i).path);
      g_free ((char *) g_array_index (dso->refusals, KilnRefusal, i).reason);
    }
  g_clear_pointer (&dso->refusals, g_array_unref);
  if (dso->origin)
    {
      kiln_search_paths_clear (&dso->origin->paths);
      kiln_locator_clear (&dso->origin->locator);
      g_string_chunk_free (dso->origin->strings);
      g_free (dso->origin);
    }
  g_rec_mutex_clear (&dso->lock);
  g_free (dso);
}

void
kiln_dso_offer_symbols (KilnDso *dso, KilnSymbolTable *table, uint64_t shift)
{
  dso->offered = table;
  dso->offered_shift = shift;
}

KilnElf *
kiln_dso_get_code_file (KilnDso *dso)
{
  LOCK (dso);
  KilnBinaryKind kind = dso->id.kind;

  if (dso->sought_code)
    return dso->code;
  dso->sought_code = true;
  if (kind == KILN_BINARY_USER || (kind == KILN_BINARY_KERNEL_MODULE && dso->id.build_id))
    kiln_dso_find_code (dso);
  else if (kind == KILN_BINARY_VDSO)
    kiln_dso_find_vdso (dso);
  else if (kind == KILN_BINARY_KERNEL)
    kiln_dso_find_vmlinux (dso);
  else if (kind == KILN_BINARY_JIT && g_str_has_suffix (dso->id.path, ".dump"))
    kiln_dso_find_dump (dso);
  return dso->code;
}

const KilnJitDump *
kiln_dso_get_jit_dump (KilnDso *dso)
{
  kiln_dso_get_code_file (dso);
  return dso->dump;
}

KilnElf *
kiln_dso_get_debug_file (KilnDso *dso)
{
  LOCK (dso);

  if (!dso->sought_debug
      && (kiln_dso_get_code_file (dso) || dso->id.kind == KILN_BINARY_USER
          || dso->id.kind == KILN_BINARY_KERNEL_MODULE))
    kiln_dso_find_debug (dso);
  dso->sought_debug = true;
  return dso->debug;
}

const KilnGoTable *
kiln_dso_get_go_table (KilnDso *dso)
{
  LOCK (dso);

  if (!dso->sought_go_table && kiln_dso_get_code_file (dso))
    dso->go_table = kiln_go_table_new (dso->code);
  dso->sought_go_table = true;
  return dso->go_table;
}

bool
kiln_dso_find_frame_entry (KilnDso *dso, uint64_t address, KilnFrameEntry *entry)
{
  KilnSymbol function;

  if (!g_atomic_pointer_get (&dso->frame_index))
    {
      LOCK (dso);

      kiln_dso_get_go_table (dso);
      if (!dso->code)
        return false;
      if (!dso->frame_index)
        g_atomic_pointer_set (&dso->frame_index, kiln_frame_index_new (dso->code));
    }
  if (!dso->go_table || !kiln_go_table_find_function (dso->go_table, address, &function))
    return kiln_frame_index_find (dso->frame_index, address, entry);
  *entry = (KilnFrameEntry){ function.address, function.address + function.size };
  return true;
}

/* A debug file keeps its segments' addresses but not their offsets. Those follow from the
 * mapping, if that is as long as the one executable segment. */
static bool
place_by_mapping (KilnDso *dso, const KilnElf *elf)
{
  const KilnDsoId *id = &dso->id;

  for (uint32_t i = 0; i < elf->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, i);

      for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE && segment->p_flags & PF_X;
           page *= 4)
        {
          uint64_t start = segment->p_vaddr / page * page;

          if ((segment->p_vaddr + segment->p_memsz + page - 1) / page * page - start
              == id->map_length)
            {
              dso->shift = start - id->map_offset;
              return true;
            }
        }
    }
  return false;
}

/* Returns: whether it is known how the recorded offsets relate to the ELF files' addresses. */
static bool
place_elf (KilnDso *dso)
{
  if (dso->id.kind == KILN_BINARY_KERNEL)
    return dso->origin || kiln_dso_place_vmlinux (dso);
  if (dso->id.kind == KILN_BINARY_KERNEL_MODULE)
    {
      dso->shift = (dso->code ? dso->code : dso->debug)->text_address - dso->id.map_start;
      return true;
    }
  dso->by_segments = dso->code;
  return dso->code || place_by_mapping (dso, dso->debug);
}

static KilnFound
read_elf_symbols (KilnDso *dso)
{
  KilnSymbolTable *table = dso->symbols;
  KilnElf *code = dso->code;
  bool complete = (dso->debug && kiln_symbol_table_add_elf (table, dso->debug, SHT_SYMTAB))
                  || (code && kiln_symbol_table_add_elf (table, code, SHT_SYMTAB));

  if (!complete && code)
    {
      kiln_symbol_table_add_elf (table, code, SHT_DYNSYM);
      if ((dso->mini_debug = kiln_elf_open_mini_debug_info (code)))
        complete = kiln_symbol_table_add_elf (table, dso->mini_debug, SHT_SYMTAB);
    }
  if (code)
    kiln_symbol_table_add_plt (table, code, dso->debug ? dso->debug : code);
  if (kiln_dso_get_go_table (dso) && !complete)
    kiln_go_table_add_symbols (dso->go_table, table);
  if (place_elf (dso))
    return complete ? KILN_FOUND_SYMBOLS : KILN_FOUND_STRIPPED;

  kiln_dso_refuse (dso, code ? code->path : dso->debug->path,
                   _ ("The recording does not show where its code was in memory."));
  g_clear_pointer (&dso->symbols, kiln_symbol_table_free);
  dso->symbols = kiln_symbol_table_new ();
  dso->shift = 0;
  g_clear_pointer (&dso->go_table, kiln_go_table_free);
  g_clear_pointer (&dso->code, kiln_elf_free);
  g_clear_pointer (&dso->debug, kiln_elf_free);
  return KILN_FOUND_NOTHING;
}

static void
read_symbols (KilnDso *dso)
{
  KilnBinaryKind kind = dso->id.kind;
  bool is_map = kind == KILN_BINARY_JIT && !g_str_has_suffix (dso->id.path, ".dump");
  bool listed = false;

  dso->symbols = kiln_symbol_table_new ();
  if (dso->code || dso->debug)
    dso->found = read_elf_symbols (dso);
  if (dso->dump)
    kiln_jit_dump_add_symbols (dso->dump, dso->symbols);
  else if (is_map)
    listed = kiln_dso_read_jit_map (dso, dso->symbols);
  else if (!dso->code && (kind == KILN_BINARY_KERNEL || kind == KILN_BINARY_KERNEL_MODULE))
    listed = kiln_dso_read_kallsyms (dso, dso->symbols);

  if (!listed && !dso->dump && dso->found == KILN_FOUND_NOTHING)
    listed = kiln_dso_read_packed_names (dso, dso->symbols);

  if (is_map)
    kiln_symbol_table_finish_layered (dso->symbols);
  else
    kiln_symbol_table_finish (dso->symbols);

  if (listed || dso->dump)
    dso->found = KILN_FOUND_SYMBOLS;
  else if (dso->found < KILN_FOUND_SYMBOLS && dso->offered && !dso->go_table)
    {
      kiln_symbol_table_free (dso->symbols);
      dso->symbols = g_steal_pointer (&dso->offered);
      dso->shift = dso->offered_shift;
      dso->found = KILN_FOUND_SYMBOLS;
    }
  else if (dso->found == KILN_FOUND_NOTHING)
    dso->found = dso->addresses_hidden  ? KILN_FOUND_HIDDEN
                 : dso->saw_other_build ? KILN_FOUND_CHANGED
                                        : KILN_FOUND_NOTHING;
  if (dso->found < KILN_FOUND_STRIPPED)
    g_clear_pointer (&dso->symbols, kiln_symbol_table_free);
}

static void
find_split_files (KilnDso *dso, const KilnElf *elf)
{
  const KilnSearchPaths *search = dso->locator->paths;
  KilnDebugData *data = dso->debug_data;
  g_autoptr (GStrvBuilder) dirs = g_strv_builder_new ();
  g_autoptr (GPtrArray) packages = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *dir = g_path_get_dirname (elf->path);
  g_autofree char *recorded = g_strconcat (dso->id.path, ".dwp", NULL);

  g_strv_builder_add (dirs, dir);
  if (search->debug_dirs)
    g_strv_builder_addv (dirs, (const char **) search->debug_dirs);
  data->split_dirs = g_strv_builder_end (dirs);
  data->symfs = g_strdup (search->symfs);

  kiln_locator_add_user_paths (dso->locator, recorded, false, packages);
  g_ptr_array_add (packages, g_strconcat (elf->path, ".dwp", NULL));
  g_ptr_array_add (packages, g_build_filename (dir, KILN_PORTABLE_PACKAGE_NAME, NULL));
  g_ptr_array_add (packages, kiln_locator_root_path (dso->locator, recorded));
  for (uint32_t i = 0; i < packages->len && !data->package; i++)
    data->package = kiln_elf_open (packages->pdata[i], NULL);
}

static void
read_debug_data (KilnDso *dso)
{
  KilnElf *elf = dso->debug ? dso->debug : dso->code;

  if (dso->go_table || (dso->dump && kiln_jit_dump_has_lines (dso->dump)))
    dso->found = KILN_FOUND_DEBUG_INFO;
  if (!elf || (elf->header.e_type == ET_REL && !kiln_elf_can_relocate (elf))
      || !kiln_elf_find_section (elf, ".debug_info") || !kiln_dso_find_shared (dso, elf))
    return;
  dso->debug_data = kiln_debug_data_new (elf, dso->shared);
  if (!dso->debug_data)
    {
      kiln_dso_refuse (dso, elf->path, _ ("Its debug information is damaged."));
      return;
    }
  find_split_files (dso, elf);
  dso->found = KILN_FOUND_DEBUG_INFO;
}

/* Returns: (transfer full) (nullable): the file for its debug data, if unwinding has found its
 * code. */
static KilnElf *
ref_dwarf_file (KilnDso *dso)
{
  LOCK (dso);

  if (!dso->code || dso->prepared)
    return NULL;
  return kiln_elf_ref (kiln_dso_get_debug_file (dso) ? dso->debug : dso->code);
}

static bool
needs_kallsyms (KilnDso *dso)
{
  LOCK (dso);

  return dso->id.kind == KILN_BINARY_KERNEL && !dso->prepared && !kiln_dso_get_code_file (dso);
}

void
kiln_dso_read_ahead (KilnDso *dso)
{
  if (needs_kallsyms (dso))
    kiln_dso_read_kallsyms_ahead (dso);

  g_autoptr (KilnElf) elf = ref_dwarf_file (dso);
  if (elf && kiln_elf_read_section (elf, ".debug_info").size > 0)
    kiln_dwarf_sections_read (elf, false);
}

void
kiln_dso_release_pages (KilnDso *dso)
{
  LOCK (dso);

  if (dso->code)
    kiln_elf_release_pages (dso->code, dso->code->file);
}

bool
kiln_dso_prepare (KilnDso *dso)
{
  LOCK (dso);

  if (!dso->prepared)
    {
      dso->prepared = true;
      kiln_dso_get_debug_file (dso);
      if (!kiln_dso_confirm_code (dso))
        dso->found = KILN_FOUND_CHANGED;
      else
        {
          read_symbols (dso);
          read_debug_data (dso);
        }
    }
  return dso->found == KILN_FOUND_DEBUG_INFO;
}

bool
kiln_dso_prepare_for (KilnDso *dso, const KilnRangeIndex *offsets)
{
  LOCK (dso);

  dso->wanted = offsets;

  bool has_debug_info = kiln_dso_prepare (dso);
  dso->wanted = NULL;
  return has_debug_info;
}

bool
kiln_dso_offset_to_address (const KilnDso *dso, uint64_t offset, uint64_t *address)
{
  if (dso->by_segments)
    return kiln_elf_offset_to_address (dso->code, offset, address);
  *address = offset + dso->shift;
  return true;
}

uint16_t
kiln_dso_get_machine (const KilnDso *dso)
{
  return dso->code   ? dso->code->header.e_machine
         : dso->dump ? kiln_jit_dump_get_machine (dso->dump)
                     : EM_NONE;
}

const uint8_t *
kiln_dso_get_code (const KilnDso *dso, uint64_t address, size_t *available)
{
  KilnBytes code = { 0 };

  if (dso->dump)
    code = kiln_bytes_slice (kiln_jit_dump_get_contents (dso->dump), address, SIZE_MAX);
  else if (dso->code && kiln_elf_has_code (dso->code))
    code = kiln_elf_read_address (dso->code, address);
  *available = code.size;
  return code.data;
}

const KilnSymbol *
kiln_dso_get_symbols (const KilnDso *dso, size_t *n_symbols)
{
  *n_symbols = dso->symbols ? dso->symbols->n_symbols : 0;
  return dso->symbols ? dso->symbols->symbols : NULL;
}

bool
kiln_dso_has_changed (const KilnDso *dso)
{
  const KilnElf *files[] = { dso->code, dso->debug, dso->shared,
                             dso->debug_data ? dso->debug_data->package : NULL };

  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    if (files[i] && kiln_elf_has_changed (files[i]))
      return true;
  return false;
}

void
kiln_dso_set_changed_error (const KilnBinary *binary, GError **error)
{
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
               _ ("%s has changed or gone since the recording was opened."), binary->name);
}

void
kiln_dso_describe (KilnDso *dso, KilnBinary *binary)
{
  if (kiln_dso_has_changed (dso))
    {
      kiln_dso_refuse (dso, dso->code ? dso->code->path : dso->debug->path,
                       _ ("It was rebuilt or replaced after the recording."));
      dso->found = KILN_FOUND_CHANGED;
    }
  binary->found = dso->found;
  binary->build_id = dso->id.build_id;
  binary->refusals = dso->refusals ? (const KilnRefusal *) dso->refusals->data : NULL;
  binary->n_refusals = dso->refusals ? dso->refusals->len : 0;
  if (dso->found < KILN_FOUND_STRIPPED)
    return;
  if (dso->code && dso->code->build_id)
    binary->build_id = dso->code->build_id;
  /* A jitdump that the recorder made of a map has no machine, and no code. */
  binary->code_path = dso->code                               ? dso->code->path
                      : kiln_dso_get_machine (dso) != EM_NONE ? dso->list_path
                                                              : NULL;
  binary->debug_path = dso->debug ? dso->debug->path : dso->list_path;
  binary->shared_path = dso->shared ? dso->shared->path : NULL;
  binary->code_time = dso->code ? kiln_timespec_to_ns (dso->code->status.st_mtim) : 0;
}

static KilnDso *
new_for_binary (const KilnBinary *binary, const KilnSearchPaths *paths)
{
  Origin *origin = g_new0 (Origin, 1);
  GStringChunk *strings = origin->strings = g_string_chunk_new (256);
  const KilnDsoId id = {
    .kind = binary->kind,
    .path = g_string_chunk_insert (strings, binary->path),
    .build_id = binary->build_id ? g_string_chunk_insert (strings, binary->build_id) : NULL,
    .map_start = binary->map_start,
  };
  KilnDso *dso = kiln_dso_new (&id, &origin->locator);

  if (paths)
    kiln_search_paths_copy (paths, &origin->paths);
  origin->locator = (KilnLocator){
    .paths = &origin->paths, .recording_path = "", .recording_dir = "", .same_release = true
  };
  dso->origin = origin;
  dso->sought_code = dso->sought_debug = true;
  return dso;
}

KilnDso *
kiln_dso_reopen (const KilnBinary *binary, const KilnSearchPaths *paths, GError **error)
{
  g_autoptr (KilnDso) dso = new_for_binary (binary, paths);

  if (!binary->code_path)
    {
      g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT, _ ("The code of %s was not found."),
                   binary->name);
      return NULL;
    }

  if (binary->kind == KILN_BINARY_JIT)
    dso->dump = kiln_jit_dump_open (binary->code_path, NULL);
  else if (g_str_equal (binary->code_path, "[vdso]"))
    kiln_dso_find_vdso (dso);
  else
    dso->code = kiln_dso_open_build (dso, binary->code_path, binary->build_id);
  if (dso->code && !binary->build_id
      && kiln_timespec_to_ns (dso->code->status.st_mtim) != binary->code_time)
    g_clear_pointer (&dso->code, kiln_elf_free);
  if (dso->code && binary->debug_path)
    dso->debug = kiln_dso_open_build (dso, binary->debug_path, binary->build_id);
  if (binary->shared_path)
    dso->shared = kiln_elf_open (binary->shared_path, NULL);
  if (dso->code || dso->dump)
    kiln_dso_prepare (dso);
  if (dso->found >= KILN_FOUND_STRIPPED)
    return g_steal_pointer (&dso);
  kiln_dso_set_changed_error (binary, error);
  return NULL;
}
