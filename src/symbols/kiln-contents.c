#include "symbols/kiln-contents.h"

#include <glib/gi18n-lib.h>

#include "symbols/kiln-split-dwarf.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

KilnContents *
kiln_contents_new (const KilnIdentity *identity, KilnSite *site)
{
  KilnContents *contents = g_new0 (KilnContents, 1);

  g_rec_mutex_init (&contents->lock);
  kiln_files_init (&contents->files, identity, site);
  return contents;
}

void
kiln_contents_free (KilnContents *contents)
{
  g_clear_pointer (&contents->debug_data, kiln_debug_data_free);
  g_clear_pointer (&contents->symbols, kiln_symbol_table_free);
  g_clear_pointer (&contents->offered, kiln_symbol_table_free);
  g_clear_pointer (&contents->mini_debug, kiln_elf_free);
  kiln_files_clear (&contents->files);
  g_rec_mutex_clear (&contents->lock);
  g_free (contents);
}

KilnFiles *
kiln_contents_seek_code (KilnContents *contents)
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
kiln_contents_seek_debug (KilnContents *contents)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&contents->lock);
  KilnFiles *files = kiln_contents_seek_code (contents);

  if (!contents->sought_debug && (files->code || files->identity->kind == KILN_BINARY_USER))
    kiln_files_find_debug (files);
  contents->sought_debug = true;
  return files->debug;
}

/* A debug file keeps its segments' addresses but not their offsets. Those follow from the
 * mapping, if that is as long as the one executable segment. */
static bool
place_by_mapping (KilnContents *contents, const KilnElf *elf)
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
place_kernel (KilnContents *contents)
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
place_elf (KilnContents *contents)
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
read_elf_symbols (KilnContents *contents)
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
read_symbols (KilnContents *contents)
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
find_split_files (KilnContents *contents, const KilnElf *elf)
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
read_debug_data (KilnContents *contents)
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
kiln_contents_prepare (KilnContents *contents)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&contents->lock);

  if (!contents->prepared)
    {
      kiln_contents_seek_debug (contents);
      read_symbols (contents);
      read_debug_data (contents);
      contents->prepared = true;
    }
  return contents->debug_data;
}
