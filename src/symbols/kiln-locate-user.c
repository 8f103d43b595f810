#include <glib/gi18n-lib.h>
#include <libdeflate.h>

#include "symbols/kiln-locate.h"
#include "symbols/kiln-regular-file.h"

#define MAX_JIT_MAP_SIZE ((size_t) 1 << 30)

/* Without a build id, only the file's place and age tell whether it is the one that ran. */
static bool
was_replaced (const KilnFiles *files, const KilnElf *elf)
{
  const KilnIdentity *identity = files->identity;
  const KilnSite *site = files->site;

  if (site->same_host && identity->inode && identity->device == elf->status.st_dev)
    {
      if (identity->inode != elf->status.st_ino)
        return true;
      if (identity->generation && elf->generation && identity->generation != elf->generation)
        return true;
    }
  return site->recording_time
         && elf->status.st_mtim.tv_sec * G_USEC_PER_SEC + elf->status.st_mtim.tv_nsec / 1000
                > site->recording_time;
}

static bool
try_code (KilnFiles *files, const char *path)
{
  const KilnIdentity *identity = files->identity;
  g_autoptr (KilnElf) elf = kiln_files_try (files, path, identity->build_id);

  if (!elf || !kiln_elf_has_code (elf))
    return false;
  if (!identity->build_id && g_str_equal (path, identity->path))
    {
      if (!files->site->same_host && files->site->os_release && !files->site->same_release)
        {
          kiln_files_refuse (files, path,
                             _ ("The recording is from another machine, and has no build id to "
                                "check this file against."));
          return false;
        }
      if (was_replaced (files, elf))
        {
          kiln_files_refuse_other_build (files, path,
                                         _ ("It was rebuilt or replaced after the recording."));
          return false;
        }
    }
  files->code = g_steal_pointer (&elf);
  return true;
}

void
kiln_files_find_code (KilnFiles *files)
{
  const KilnIdentity *identity = files->identity;
  const KilnSite *site = files->site;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *path = g_strdup (identity->path);

  if (identity->build_id && g_str_has_suffix (path, " (deleted)"))
    *strrchr (path, ' ') = '\0';
  kiln_site_add_user_paths (site, path, identity->build_id, paths);
  if (site->unpacked_dir)
    {
      g_autofree char *rooted = g_canonicalize_filename (path, "/");
      g_autofree char *packed = g_build_filename (site->unpacked_dir, rooted, NULL);

      /* In perf's cache that is the folder of the file's builds. */
      if (!g_file_test (packed, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (paths, g_steal_pointer (&packed));
    }
  if (g_path_is_absolute (path))
    g_ptr_array_add (paths, kiln_site_root_path (site, path));
  if (identity->build_id)
    {
      g_autofree char *name = g_path_get_basename (path);

      kiln_site_add_cache_paths (site, identity->build_id, KILN_CACHED_CODE, paths);
      g_ptr_array_add (paths, g_build_filename (site->recording_dir, name, NULL));
      if (site->paths->symfs && g_path_is_absolute (path))
        g_ptr_array_add (paths, g_strdup (path));
    }
  for (uint32_t i = 0; i < paths->len && !try_code (files, paths->pdata[i]); i++)
    continue;
}

static bool
has_dwarf (const KilnElf *elf)
{
  return kiln_elf_find_section (elf, ".debug_info");
}

static void
add_named_debug_paths (const KilnFiles *files, const char *name, GPtrArray *paths)
{
  const char *homes[] = { files->code ? files->code->path : NULL, files->identity->path };
  g_autofree char *recorded_dir = g_path_get_dirname (files->identity->path);
  g_autofree char *recorded = g_build_filename (recorded_dir, name, NULL);
  g_autofree char *system = g_build_filename ("/usr/lib/debug", recorded, NULL);

  kiln_site_add_user_paths (files->site, recorded, true, paths);
  for (size_t i = 0; i < G_N_ELEMENTS (homes); i++)
    {
      g_autofree char *dir = homes[i] ? g_path_get_dirname (homes[i]) : NULL;

      if (dir)
        {
          g_ptr_array_add (paths, g_build_filename (dir, name, NULL));
          g_ptr_array_add (paths, g_build_filename (dir, ".debug", name, NULL));
        }
    }
  g_ptr_array_add (paths, kiln_site_root_path (files->site, system));
}

void
kiln_files_find_debug (KilnFiles *files)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  KilnElf *code = files->code;
  const char *build_id = code ? code->build_id : files->identity->build_id;
  KilnBytes link = code ? kiln_elf_read_section (code, ".gnu_debuglink") : (KilnBytes){ 0 };
  bool linked = link.size > 4 && memchr (link.data, '\0', link.size - 4);

  if ((code && has_dwarf (code)) || (!build_id && !linked))
    return;

  g_autofree char *name = g_path_get_basename (files->identity->path);
  g_autofree char *suffixed = g_strconcat (name, ".debug", NULL);
  kiln_site_add_cache_paths (files->site, build_id, KILN_CACHED_DEBUG, paths);
  if (linked)
    add_named_debug_paths (files, (const char *) link.data, paths);
  if (build_id)
    {
      add_named_debug_paths (files, suffixed, paths);
      add_named_debug_paths (files, name, paths);
    }

  for (uint32_t i = 0; i < paths->len && !(files->debug && has_dwarf (files->debug)); i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (KilnElf) elf =
          code && g_str_equal (path, code->path) ? NULL : kiln_files_try (files, path, build_id);

      if (!elf)
        continue;
      if (!build_id
          && libdeflate_crc32 (0, elf->file.data, elf->file.size)
                 != kiln_bytes_get (link, link.size - 4, 4, kiln_elf_is_big_endian (code)))
        kiln_files_refuse (files, path, _ ("It is from another build: its checksum differs."));
      else if (has_dwarf (elf)
               || (!files->debug && kiln_elf_find_section (elf, ".symtab")
                   && !(code && kiln_elf_find_section (code, ".symtab"))))
        {
          g_clear_pointer (&files->debug, kiln_elf_free);
          files->debug = g_steal_pointer (&elf);
        }
    }
}

char *
kiln_elf_get_shared_id (KilnElf *elf, const char **path)
{
  KilnBytes link = kiln_elf_read_section (elf, ".gnu_debugaltlink");
  KilnBytes id = kiln_bytes_slice (
      link, link.size ? strnlen ((const char *) link.data, link.size) + 1 : 0, 64);

  if (path)
    *path = (const char *) link.data;
  return id.size > 1 ? kiln_build_id_format (id.data, id.size) : NULL;
}

bool
kiln_files_find_shared (KilnFiles *files, KilnElf *elf)
{
  const char *link;
  g_autofree char *build_id = kiln_elf_get_shared_id (elf, &link);

  if (kiln_elf_find_section (elf, ".debug_sup"))
    {
      kiln_files_refuse (
          files, elf->path,
          _ ("Its debug information was made by “dwz --dwarf-5”, which Kiln cannot read."));
      return false;
    }
  if (!build_id || (files->shared && kiln_build_id_matches (build_id, files->shared->build_id)))
    return true;
  g_clear_pointer (&files->shared, kiln_elf_free);

  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *real = realpath (elf->path, NULL);
  g_autofree char *dir = g_path_get_dirname (real ? real : elf->path);
  g_ptr_array_add (paths, g_path_is_absolute (link) ? kiln_site_root_path (files->site, link)
                                                    : g_build_filename (dir, link, NULL));
  kiln_site_add_user_paths (files->site, link, true, paths);
  kiln_site_add_cache_paths (files->site, build_id, KILN_CACHED_DEBUG, paths);
  for (uint32_t i = 0; i < paths->len && !files->shared; i++)
    files->shared = kiln_files_try (files, paths->pdata[i], build_id);
  if (!files->shared)
    kiln_files_refuse (files, paths->pdata[0],
                       _ ("The debug information needs this shared file, which is missing."));
  return files->shared;
}

/* What a JIT compiler wrote has no id, and is often copied along with the recording. */
static GPtrArray *
list_jit_paths (const KilnFiles *files)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const KilnSite *site = files->site;
  g_autofree char *name = g_path_get_basename (files->identity->path);

  kiln_site_add_user_paths (site, files->identity->path, false, paths);
  if (site->unpacked_dir)
    g_ptr_array_add (paths, g_build_filename (site->unpacked_dir, "tmp", name, NULL));
  g_ptr_array_add (paths, g_build_filename (site->recording_dir, name, NULL));
  g_ptr_array_add (paths, kiln_site_root_path (site, files->identity->path));
  return paths;
}

void
kiln_files_find_dump (KilnFiles *files)
{
  g_autoptr (GPtrArray) paths = list_jit_paths (files);

  for (uint32_t i = 0; i < paths->len && !files->dump; i++)
    {
      g_autoptr (GError) error = NULL;

      if ((files->dump = kiln_jit_dump_open (paths->pdata[i], &error)))
        files->list_path = g_strdup (paths->pdata[i]);
      else
        kiln_files_refuse_error (files, paths->pdata[i], error);
    }
}

static bool
read_first_map (KilnFiles *files, const GPtrArray *paths, KilnSymbolTable *table)
{

  for (uint32_t i = 0; i < paths->len; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) text = kiln_regular_file_read (paths->pdata[i], MAX_JIT_MAP_SIZE, &error);

      if (!text)
        {
          kiln_files_refuse_error (files, paths->pdata[i], error);
          continue;
        }
      if (g_bytes_get_size (text) > 0)
        kiln_symbol_table_add_jit_map (table, g_bytes_get_data (text, NULL));
      if (table->n_symbols > 0)
        {
          files->list_path = g_strdup (paths->pdata[i]);
          return true;
        }
      kiln_files_refuse (files, paths->pdata[i],
                         _ ("It has no line of the form “START SIZE NAME”."));
    }
  return false;
}

bool
kiln_files_read_jit_map (KilnFiles *files, KilnSymbolTable *table)
{
  g_autoptr (GPtrArray) paths = list_jit_paths (files);

  return read_first_map (files, paths, table);
}

bool
kiln_files_read_packed_names (KilnFiles *files, KilnSymbolTable *table)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *rooted = g_canonicalize_filename (files->identity->path, "/");

  if (files->site->unpacked_dir)
    g_ptr_array_add (paths, g_strconcat (files->site->unpacked_dir, rooted, ".map", NULL));
  return read_first_map (files, paths, table);
}
