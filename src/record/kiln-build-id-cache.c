#include "record/kiln-build-id-cache.h"

#include <unistd.h>

char *
kiln_build_id_cache_get_dir (void)
{
  const char *chosen = g_getenv ("PERF_BUILDID_DIR");

  return chosen ? g_strdup (chosen) : g_build_filename (g_get_home_dir (), ".debug", NULL);
}

/* Returns: (transfer full) (nullable): where to put the file @name of a build, unless it is there.
 */
static char *
make_place (const KilnDsoId *id, const char *build_id, const char *name)
{
  g_autofree char *root = kiln_build_id_cache_get_dir ();
  g_autofree char *path = kiln_dso_id_get_path (id);
  g_autofree char *links = g_strdup_printf ("%s/.build-id/%.2s", root, build_id);
  g_autofree char *entry = g_build_filename (links, build_id + 2, NULL);
  g_autofree char *folder = g_build_filename (root, path, build_id, NULL);
  g_autofree char *target = g_build_filename ("../..", path, build_id, NULL);
  g_autofree char *place = g_build_filename (entry, name, NULL);

  if (!g_file_test (entry, G_FILE_TEST_EXISTS))
    {
      unlink (entry);
      if (g_mkdir_with_parents (folder, 0700) != 0 || g_mkdir_with_parents (links, 0700) != 0
          || symlink (target, entry) != 0)
        return NULL;
    }
  return g_file_test (place, G_FILE_TEST_EXISTS) ? NULL : g_steal_pointer (&place);
}

static void
write_copy (const char *place, const void *data, size_t size)
{
  g_file_set_contents_full (place, data, (gssize) size,
                            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                            0600, NULL);
}

static void
add_file (const KilnDso *dso, const KilnElf *elf, const char *name)
{
  g_autofree char *place =
      elf && elf->build_id && strlen (elf->build_id) > 2 && !kiln_elf_has_changed (elf)
          ? make_place (&dso->id, elf->build_id, name)
          : NULL;

  /* A package replaces its files, but a user may overwrite one, and a link with it. */
  if (place
      && !(g_str_has_prefix (elf->path, "/usr/") && !g_str_has_prefix (elf->path, "/usr/local/")
           && link (elf->path, place) == 0))
    write_copy (place, elf->file.data, elf->file.size);
}

static void
add_kernel (const KilnDso *dso)
{
  g_autofree char *place = dso->id.build_id && dso->id.map_start
                               ? make_place (&dso->id, dso->id.build_id, "kallsyms")
                               : NULL;
  g_autofree char *text = NULL;
  gsize size;

  /* Without the right to see addresses, all are zero. */
  if (place && g_file_get_contents ("/proc/kallsyms", &text, &size, NULL)
      && !strstr (text, "0000000000000000 T _stext\n"))
    write_copy (place, text, size);
}

void
kiln_build_id_cache_add (KilnDso *dso)
{
  if (dso->id.kind == KILN_BINARY_KERNEL)
    add_kernel (dso);
  if (dso->id.kind == KILN_BINARY_VDSO)
    add_file (dso, kiln_dso_get_code_file (dso), "vdso");
  if (dso->id.kind != KILN_BINARY_USER)
    return;
  add_file (dso, kiln_dso_get_code_file (dso), "elf");

  const KilnElf *debug = kiln_dso_get_debug_file (dso);
  if (debug && !g_str_has_prefix (debug->path, "/usr/lib/debug/")
      && !strstr (debug->path, "debuginfod"))
    add_file (dso, debug, "debug");
}
