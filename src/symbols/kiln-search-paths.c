#include "symbols/kiln-search-paths.h"

void
kiln_search_paths_copy (const KilnSearchPaths *paths, KilnSearchPaths *copy)
{
  copy->symfs = g_strdup (paths->symfs);
  copy->debug_dirs = g_strdupv (paths->debug_dirs);
  copy->kallsyms = g_strdup (paths->kallsyms);
  copy->vmlinux = g_strdup (paths->vmlinux);
  copy->source_maps = g_strdupv (paths->source_maps);
}

void
kiln_search_paths_clear (KilnSearchPaths *paths)
{
  g_clear_pointer (&paths->symfs, g_free);
  g_clear_pointer (&paths->debug_dirs, g_strfreev);
  g_clear_pointer (&paths->kallsyms, g_free);
  g_clear_pointer (&paths->vmlinux, g_free);
  g_clear_pointer (&paths->source_maps, g_strfreev);
}
