#include "symbols/kiln-locator.h"

#include "profile/kiln-profile.h"
#include "symbols/kiln-elf.h"

#define PADDED_ID_DIGITS 40
#define DELETED " (deleted)"
/* Bounds on the search of a user's folder for files under other names. */
#define MAX_SEARCH_DEPTH 16
#define MAX_SEARCHED_FILES 100000

char *
kiln_dso_id_get_path (const KilnDsoId *id)
{
  return g_strndup (id->path, strlen (id->path)
                                  - (g_str_has_suffix (id->path, DELETED) ? strlen (DELETED) : 0));
}

char *
kiln_dso_id_get_name (const KilnDsoId *id)
{
  g_autofree char *path = kiln_dso_id_get_path (id);
  g_autofree char *name = g_path_get_basename (path);

  return g_utf8_make_valid (name, -1);
}

bool
kiln_dso_id_is_program (const KilnDsoId *id)
{
  static const char *const endings[] = { ".so", ".node", ".apk", ".oat", ".odex", ".vdex", ".jar" };

  for (size_t i = 0; i < G_N_ELEMENTS (endings); i++)
    if (strstr (kiln_path_get_file_name (id->path), endings[i]))
      return false;
  return id->kind == KILN_BINARY_USER && id->path[0] == '/';
}

bool
kiln_dso_id_is_generated (const KilnDsoId *id)
{
  return id->kind == KILN_BINARY_JIT
         || g_str_has_prefix (kiln_path_get_file_name (id->path), "jitted-");
}

void
kiln_locator_clear (KilnLocator *locator)
{
  g_clear_pointer (&locator->running_kallsyms, g_bytes_unref);
  g_clear_pointer (&locator->user_files, g_array_unref);
}

char *
kiln_locator_root_path (const KilnLocator *locator, const char *path)
{
  return g_build_filename (locator->paths->symfs ? locator->paths->symfs : "", path, NULL);
}

/* perf's cache has a folder for each id, and a debug package a file. */
static void
add_build_id_tree (const char *root, const char *id, KilnCached what, GPtrArray *paths)
{
  g_autofree char *entry = g_strdup_printf ("%s/.build-id/%.2s/%s", root, id, id + 2);
  bool is_dir = g_file_test (entry, G_FILE_TEST_IS_DIR);

  if (what == KILN_CACHED_DEBUG)
    g_ptr_array_add (paths, g_strconcat (entry, is_dir ? "/debug" : ".debug", NULL));
  else if (!is_dir)
    g_ptr_array_add (paths, g_strdup (entry));
  else if (what == KILN_CACHED_KALLSYMS)
    g_ptr_array_add (paths, g_strconcat (entry, "/kallsyms", NULL));
  if (is_dir && what != KILN_CACHED_KALLSYMS)
    {
      g_ptr_array_add (paths, g_strconcat (entry, "/elf", NULL));
      g_ptr_array_add (paths, g_strconcat (entry, "/vdso", NULL));
    }
}

static void
add_paths_for_id (const KilnLocator *locator, const char *id, KilnCached what, GPtrArray *paths)
{
  g_autofree char *perf_cache = g_build_filename (g_get_home_dir (), ".debug", NULL);
  g_autofree char *rooted = kiln_locator_root_path (locator, "/usr/lib/debug");
  g_autofree char *downloads = kiln_debuginfod_get_cache_dir ();
  const char *roots[] = {
    locator->unpacked_dir,
    locator->paths->symfs ? rooted : NULL,
    what == KILN_CACHED_KALLSYMS ? NULL : "/usr/lib/debug",
    g_getenv ("PERF_BUILDID_DIR"),
    perf_cache,
  };

  for (char **dir = locator->paths->debug_dirs; dir && *dir; dir++)
    add_build_id_tree (*dir, id, what, paths);
  for (size_t i = 0; i < G_N_ELEMENTS (roots); i++)
    if (roots[i])
      add_build_id_tree (roots[i], id, what, paths);
  if (what != KILN_CACHED_KALLSYMS)
    g_ptr_array_add (
        paths, g_build_filename (downloads, id,
                                 what == KILN_CACHED_DEBUG ? "debuginfo" : "executable", NULL));
}

void
kiln_locator_add_cache_paths (const KilnLocator *locator,
                              const char *build_id,
                              KilnCached what,
                              GPtrArray *paths)
{
  static const size_t usual_digits[] = { 16, 32 };

  if (!build_id)
    return;
  add_paths_for_id (locator, build_id, what, paths);
  for (size_t i = 0; i < G_N_ELEMENTS (usual_digits) && strlen (build_id) == PADDED_ID_DIGITS; i++)
    {
      g_autofree char *unpadded = g_strndup (build_id, usual_digits[i]);

      if (kiln_build_id_matches (build_id, unpadded))
        add_paths_for_id (locator, unpadded, what, paths);
    }
}

void
kiln_locator_add_user_paths (const KilnLocator *locator,
                             const char *path,
                             bool verifiable,
                             GPtrArray *paths)
{
  const char *member = strstr (path, "!/");
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *archive = member ? g_strndup (path, member - path) : NULL;

  for (char **place = locator->paths->debug_dirs; place && *place; place++)
    {
      g_autofree char *given_name = g_path_get_basename (*place);

      if (g_file_test (*place, G_FILE_TEST_IS_DIR))
        {
          g_ptr_array_add (paths, g_build_filename (*place, path, NULL));
          g_ptr_array_add (paths, g_build_filename (*place, name, NULL));
          if (member)
            g_ptr_array_add (
                paths, g_strconcat (*place, "/", kiln_path_get_file_name (archive), member, NULL));
        }
      else if (member && g_str_has_suffix (given_name, ".apk"))
        g_ptr_array_add (paths, g_strconcat (*place, member, NULL));
      else if (verifiable || g_str_equal (given_name, name))
        g_ptr_array_add (paths, g_strdup (*place));
    }
}

typedef struct
{
  char *path, *build_id;
} UserFile;

static void
clear_user_file (gpointer data)
{
  UserFile *file = data;

  g_free (file->path);
  g_free (file->build_id);
}

/* Links to folders are not followed, and nothing but a kernel module is unpacked. */
static void
list_user_files (GArray *files, const char *folder, int depth, uint32_t *budget)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && *budget > 0 && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      --*budget;
      if (lstat (path, &status) == 0 && S_ISDIR (status.st_mode))
        {
          if (depth < MAX_SEARCH_DEPTH && name[0] != '.')
            list_user_files (files, path, depth + 1, budget);
          continue;
        }

      g_autoptr (KilnElf) elf =
          g_str_has_suffix (name, ".o") || (kiln_elf_is_compressed (name) && !strstr (name, ".ko."))
              ? NULL
              : kiln_elf_open (path, NULL);
      if (elf && elf->build_id)
        g_array_append_vals (files,
                             &(UserFile){ g_steal_pointer (&path), g_strdup (elf->build_id) }, 1);
    }
}

void
kiln_locator_add_renamed_paths (KilnLocator *locator, const char *build_id, GPtrArray *paths)
{
  if (!build_id || !locator->paths->debug_dirs)
    return;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&locator->lock);
  if (!locator->user_files)
    {
      locator->user_files = g_array_new (FALSE, FALSE, sizeof (UserFile));
      g_array_set_clear_func (locator->user_files, clear_user_file);
      for (char **dir = locator->paths->debug_dirs; *dir; dir++)
        list_user_files (locator->user_files, *dir, 0, &(uint32_t){ MAX_SEARCHED_FILES });
    }
  for (uint32_t i = 0; i < locator->user_files->len; i++)
    {
      const UserFile *file = &g_array_index (locator->user_files, UserFile, i);

      if (kiln_build_id_matches (build_id, file->build_id))
        g_ptr_array_add (paths, g_strdup (file->path));
    }
}

void
kiln_locator_add_process_path (const KilnLocator *locator,
                               uint32_t pid,
                               const char *path,
                               GPtrArray *paths)
{
  if (locator->same_host && pid > 0 && g_path_is_absolute (path))
    g_ptr_array_add (paths, g_strdup_printf ("/proc/%u/root%s", pid, path));
}
