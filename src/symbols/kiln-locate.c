#include "symbols/kiln-locate.h"

#include <glib/gi18n-lib.h>

#define PADDED_ID_DIGITS 40

void
kiln_site_clear (KilnSite *site)
{
  g_clear_pointer (&site->running_kallsyms, g_bytes_unref);
}

static void
clear_refusal (gpointer data)
{
  KilnRefusal *refusal = data;

  g_free ((char *) refusal->path);
  g_free ((char *) refusal->reason);
}

void
kiln_files_init (KilnFiles *files, const KilnIdentity *identity, KilnSite *site)
{
  *files = (KilnFiles){ .identity = identity,
                        .site = site,
                        .refusals = g_array_new (FALSE, FALSE, sizeof (KilnRefusal)) };
  g_array_set_clear_func (files->refusals, clear_refusal);
}

void
kiln_files_clear (KilnFiles *files)
{
  g_clear_pointer (&files->code, kiln_elf_free);
  g_clear_pointer (&files->debug, kiln_elf_free);
  g_clear_pointer (&files->shared, kiln_elf_free);
  g_clear_pointer (&files->dump, kiln_jit_dump_free);
  g_clear_pointer (&files->list_path, g_free);
  g_clear_pointer (&files->refusals, g_array_unref);
}

void
kiln_files_refuse (KilnFiles *files, const char *path, const char *reason)
{
  for (uint32_t i = 0; i < files->refusals->len; i++)
    if (g_str_equal (g_array_index (files->refusals, KilnRefusal, i).path, path))
      return;
  g_array_append_vals (files->refusals, &(KilnRefusal){ g_strdup (path), g_strdup (reason) }, 1);
}

void
kiln_files_refuse_error (KilnFiles *files, const char *path, const GError *error)
{
  if (error->code != G_FILE_ERROR_NOENT && error->code != G_FILE_ERROR_NOTDIR)
    kiln_files_refuse (files, path, error->message);
}

void
kiln_files_refuse_other_build (KilnFiles *files, const char *path, const char *reason)
{
  files->saw_other_build = true;
  kiln_files_refuse (files, path, reason);
}

static bool
is_named_by_user (const KilnSite *site, const char *path)
{
  return site->paths->debug_dirs
         && g_strv_contains ((const char *const *) site->paths->debug_dirs, path);
}

KilnElf *
kiln_files_try (KilnFiles *files, const char *path, const char *build_id)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnElf) elf = kiln_elf_open (path, &error);

  if (elf && (!build_id || kiln_build_id_matches (build_id, elf->build_id)))
    return g_steal_pointer (&elf);

  /* A single file from the user is tried for every binary, and is meant for only one. */
  g_autofree char *name = g_path_get_basename (files->identity->path);
  if (is_named_by_user (files->site, path) && !strstr (path, name))
    return NULL;
  if (!elf)
    {
      kiln_files_refuse_error (files, path, error);
      return NULL;
    }

  g_autofree char *reason =
      elf->build_id
          ? g_strdup_printf (_ ("It is from another build: its build id is %s."), elf->build_id)
          : g_strdup (_ ("It is from another build: it has no build id."));
  kiln_files_refuse_other_build (files, path, reason);
  return NULL;
}

char *
kiln_site_root_path (const KilnSite *site, const char *path)
{
  return g_build_filename (site->paths->symfs ? site->paths->symfs : "", path, NULL);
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
add_paths_for_id (const KilnSite *site, const char *id, KilnCached what, GPtrArray *paths)
{
  g_autofree char *perf_cache = g_build_filename (g_get_home_dir (), ".debug", NULL);
  g_autofree char *rooted = kiln_site_root_path (site, "/usr/lib/debug");
  g_autofree char *downloads = kiln_debuginfod_get_cache_dir ();
  const char *roots[] = {
    site->unpacked_dir,
    site->paths->symfs ? rooted : NULL,
    what == KILN_CACHED_KALLSYMS ? NULL : "/usr/lib/debug",
    g_getenv ("PERF_BUILDID_DIR"),
    perf_cache,
  };

  for (char **dir = site->paths->debug_dirs; dir && *dir; dir++)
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
kiln_site_add_cache_paths (const KilnSite *site,
                           const char *build_id,
                           KilnCached what,
                           GPtrArray *paths)
{
  static const size_t usual_digits[] = { 16, 32 };

  if (!build_id)
    return;
  add_paths_for_id (site, build_id, what, paths);
  for (size_t i = 0; i < G_N_ELEMENTS (usual_digits) && strlen (build_id) == PADDED_ID_DIGITS; i++)
    {
      g_autofree char *unpadded = g_strndup (build_id, usual_digits[i]);

      if (kiln_build_id_matches (build_id, unpadded))
        add_paths_for_id (site, unpadded, what, paths);
    }
}

void
kiln_site_add_user_paths (const KilnSite *site, const char *path, bool verifiable, GPtrArray *paths)
{
  g_autofree char *name = g_path_get_basename (path);

  for (char **place = site->paths->debug_dirs; place && *place; place++)
    {
      g_autofree char *given_name = g_path_get_basename (*place);

      if (g_file_test (*place, G_FILE_TEST_IS_DIR))
        {
          g_ptr_array_add (paths, g_build_filename (*place, path, NULL));
          g_ptr_array_add (paths, g_build_filename (*place, name, NULL));
        }
      else if (verifiable || g_str_equal (given_name, name))
        g_ptr_array_add (paths, g_strdup (*place));
    }
}
