#include <glib/gi18n-lib.h>

#include "ingest/kiln-load.h"

#define MAX_JOBS 256

static gboolean
parse_jobs (const char *name, const char *value, gpointer data, GError **error)
{
  KilnLoadOptions *options = data;
  guint64 jobs;

  if (!g_ascii_string_to_unsigned (value, 10, 1, MAX_JOBS, &jobs, NULL))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("--jobs takes a number from 1 to %d."), MAX_JOBS);
      return FALSE;
    }
  options->jobs = jobs;
  return TRUE;
}

static gboolean
parse_unwinder (const char *name, const char *value, gpointer data, GError **error)
{
  KilnLoadOptions *options = data;

  options->unwinder =
      g_str_equal (value, "libunwind") ? KILN_UNWINDER_LIBUNWIND : KILN_UNWINDER_AUTO;
  if (options->unwinder == KILN_UNWINDER_LIBUNWIND || g_str_equal (value, "auto"))
    return TRUE;
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("--unwinder takes “auto” or “libunwind”."));
  return FALSE;
}

static gboolean
check_paths (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  const KilnSearchPaths *paths = &((KilnLoadOptions *) data)->paths;
  const char *singles[] = { paths->symfs, paths->kallsyms, paths->vmlinux };
  size_t n_dirs = paths->debug_dirs ? g_strv_length (paths->debug_dirs) : 0;

  for (char **map = paths->source_maps; map && *map; map++)
    if (!strchr (*map, '='))
      {
        g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                             _ ("--source-map takes two folders, as in OLD=NEW."));
        return FALSE;
      }
  for (size_t i = 0; i < n_dirs + G_N_ELEMENTS (singles); i++)
    {
      const char *path = i < n_dirs ? paths->debug_dirs[i] : singles[i - n_dirs];

      if (path && !g_file_test (path, G_FILE_TEST_EXISTS))
        {
          g_autofree char *shown = g_filename_display_name (path);

          g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _ ("“%s” does not exist."),
                       shown);
          return FALSE;
        }
    }
  return TRUE;
}

GOptionGroup *
kiln_load_options_get_group (KilnLoadOptions *options)
{
  KilnSearchPaths *paths = &options->paths;
  const GOptionEntry entries[] = {
    { "symfs", 0, 0, G_OPTION_ARG_FILENAME, &paths->symfs,
      N_ ("Look for the recorded paths under this folder"), N_ ("DIR") },
    { "debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths->debug_dirs,
      N_ ("Also look for binaries and debug files here"), N_ ("DIR") },
    { "kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &paths->kallsyms,
      N_ ("Take the kernel’s symbols from this list"), N_ ("FILE") },
    { "vmlinux", 0, 0, G_OPTION_ARG_FILENAME, &paths->vmlinux,
      N_ ("Take the kernel’s code and symbols from this file"), N_ ("FILE") },
    { "source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths->source_maps,
      N_ ("Look under NEW for sources that were compiled under OLD"), N_ ("OLD=NEW") },
    { "recording", 0, 0, G_OPTION_ARG_STRING, &options->recording,
      N_ ("Of several recordings, read only the one with this name or number"), N_ ("NAME") },
    { "no-repair", 0, 0, G_OPTION_ARG_NONE, &options->no_repair,
      N_ ("Show stacks as recorded, with no inferred caller"), NULL },
    { "jobs", 0, 0, G_OPTION_ARG_CALLBACK, parse_jobs, N_ ("Load on this many threads"), N_ ("N") },
    { "unwinder", 0, 0, G_OPTION_ARG_CALLBACK, parse_unwinder,
      N_ ("“libunwind” is a slow cross-check of “auto”"), N_ ("NAME") },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group =
      g_option_group_new ("load", N_ ("Finding files and loading:"),
                          N_ ("Show the options for finding files and loading"), options, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_set_parse_hooks (group, NULL, check_paths);
  g_option_group_add_entries (group, entries);
  return group;
}

void
kiln_load_options_clear (KilnLoadOptions *options)
{
  kiln_search_paths_clear (&options->paths);
  g_clear_pointer (&options->recording, g_free);
}
