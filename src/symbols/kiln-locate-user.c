#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <unistd.h>

#include "symbols/kiln-locate.h"
#include "symbols/kiln-regular-file.h"

#define STAT_START_TIME 20 /* fields after the name in /proc/PID/stat */
#define MAX_JIT_MAP_SIZE ((size_t) 1 << 30)

/* Tries the @paths in turn, and empties them. Returns: whether the code has been found. */
static bool
try_paths (KilnDso *dso, GPtrArray *paths, bool from_user)
{
  for (uint32_t i = 0; i < paths->len && !dso->code; i++)
    kiln_dso_try_code (dso, paths->pdata[i], from_user);
  g_ptr_array_set_size (paths, 0);
  return dso->code;
}

static void
add_supplied_paths (const KilnDso *dso, const char *path, GPtrArray *paths)
{
  const KilnLocator *locator = dso->locator;

  kiln_locator_add_user_paths (locator, path, dso->id.build_id, paths);
  if (locator->unpacked_dir)
    {
      g_autofree char *rooted = g_canonicalize_filename (dso->id.path, "/");
      g_autofree char *packed = g_build_filename (locator->unpacked_dir, rooted, NULL);

      /* In perf's cache that is the folder of the file's builds. */
      if (!g_file_test (packed, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (paths, g_steal_pointer (&packed));
    }
  if (locator->paths->symfs && g_path_is_absolute (path))
    g_ptr_array_add (paths, kiln_locator_root_path (locator, path));
}

/* A process that still runs shows the files of its container, and those that were deleted. */
static void
add_running_paths (const KilnDso *dso, const char *path, GPtrArray *paths)
{
  const KilnDsoId *id = &dso->id;

  if (!dso->locator->same_host || id->pid == 0 || (!id->build_id && !id->inode))
    return;
  kiln_locator_add_process_path (dso->locator, id->pid, path, paths);
  g_ptr_array_add (paths, g_strdup_printf ("/proc/%u/exe", id->pid));
  g_ptr_array_add (paths, g_strdup_printf ("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, id->pid,
                                           id->map_start, id->map_start + id->map_length));
}

void
kiln_dso_find_code (KilnDso *dso)
{
  const KilnDsoId *id = &dso->id;
  KilnLocator *locator = dso->locator;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *path = kiln_dso_id_get_path (id);

  kiln_dso_check_build_id (dso);
  add_supplied_paths (dso, path, paths);
  if (try_paths (dso, paths, true))
    return;
  if (g_path_is_absolute (path) && (id->build_id || id->inode || !locator->paths->symfs))
    g_ptr_array_add (paths, g_strdup (path));
  if (try_paths (dso, paths, false))
    return;
  kiln_locator_add_cache_paths (locator, id->build_id, KILN_CACHED_CODE, paths);
  if (id->build_id || id->inode)
    g_ptr_array_add (
        paths, g_build_filename (locator->recording_dir, kiln_path_get_file_name (path), NULL));
  kiln_locator_add_renamed_paths (locator, id->build_id, paths);
  add_running_paths (dso, path, paths);
  try_paths (dso, paths, false);
}

static bool
has_dwarf (const KilnElf *elf)
{
  return kiln_elf_find_section (elf, ".debug_info");
}

static void
add_named_debug_paths (const KilnDso *dso, const char *name, GPtrArray *paths)
{
  const char *homes[] = { dso->code ? dso->code->path : NULL, dso->id.path };
  g_autofree char *recorded_dir = g_path_get_dirname (dso->id.path);
  g_autofree char *recorded = g_build_filename (recorded_dir, name, NULL);
  g_autofree char *system = g_build_filename ("/usr/lib/debug", recorded, NULL);

  kiln_locator_add_user_paths (dso->locator, recorded, true, paths);
  for (size_t i = 0; i < G_N_ELEMENTS (homes); i++)
    {
      g_autofree char *dir = homes[i] ? g_path_get_dirname (homes[i]) : NULL;

      if (dir)
        {
          g_ptr_array_add (paths, g_build_filename (dir, name, NULL));
          g_ptr_array_add (paths, g_build_filename (dir, ".debug", name, NULL));
        }
    }
  g_ptr_array_add (paths, kiln_locator_root_path (dso->locator, system));
}

void
kiln_dso_find_debug (KilnDso *dso)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  KilnElf *code = dso->code;
  const char *build_id = code ? code->build_id : dso->id.build_id;
  KilnBytes link = code ? kiln_elf_read_section (code, ".gnu_debuglink") : (KilnBytes){ 0 };
  bool linked = link.size > 4 && memchr (link.data, '\0', link.size - 4);

  if ((code && has_dwarf (code)) || (!build_id && !linked))
    return;

  g_autofree char *name = kiln_dso_id_get_name (&dso->id);
  g_autofree char *suffixed = g_strconcat (name, ".debug", NULL);
  kiln_locator_add_cache_paths (dso->locator, build_id, KILN_CACHED_DEBUG, paths);
  if (linked)
    add_named_debug_paths (dso, (const char *) link.data, paths);
  if (build_id)
    {
      g_autofree char *installed =
          g_strdup_printf ("/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2);

      add_named_debug_paths (dso, suffixed, paths);
      add_named_debug_paths (dso, name, paths);
      kiln_locator_add_renamed_paths (dso->locator, build_id, paths);
      kiln_locator_add_process_path (dso->locator, dso->id.pid, installed, paths);
    }

  for (uint32_t i = 0; i < paths->len && !(dso->debug && has_dwarf (dso->debug)); i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (KilnElf) elf =
          code && g_str_equal (path, code->path) ? NULL : kiln_dso_open_build (dso, path, build_id);

      if (!elf)
        continue;
      if (!build_id
          && libdeflate_crc32 (0, elf->file.data, elf->file.size)
                 != kiln_bytes_get (link, link.size - 4, 4, kiln_elf_is_big_endian (code)))
        kiln_dso_refuse (dso, path, _ ("It is from another build: its checksum differs."));
      else if (has_dwarf (elf)
               || (!dso->debug && kiln_elf_find_section (elf, ".symtab")
                   && !(code && kiln_elf_find_section (code, ".symtab"))))
        {
          g_clear_pointer (&dso->debug, kiln_elf_free);
          dso->debug = g_steal_pointer (&elf);
        }
    }
}

bool
kiln_dso_find_shared (KilnDso *dso, KilnElf *elf)
{
  const char *link;
  g_autofree char *build_id = kiln_elf_get_shared_id (elf, &link);

  if (!build_id || (dso->shared && kiln_build_id_matches (build_id, dso->shared->build_id)))
    return true;
  g_clear_pointer (&dso->shared, kiln_elf_free);

  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *real = realpath (elf->path, NULL);
  g_autofree char *dir = g_path_get_dirname (real ? real : elf->path);
  g_ptr_array_add (paths, g_path_is_absolute (link) ? kiln_locator_root_path (dso->locator, link)
                                                    : g_build_filename (dir, link, NULL));
  kiln_locator_add_user_paths (dso->locator, link, true, paths);
  kiln_locator_add_cache_paths (dso->locator, build_id, KILN_CACHED_DEBUG, paths);
  kiln_locator_add_renamed_paths (dso->locator, build_id, paths);
  for (uint32_t i = 0; i < paths->len && !dso->shared; i++)
    dso->shared = kiln_dso_open_build (dso, paths->pdata[i], build_id);
  if (!dso->shared)
    kiln_dso_refuse (dso, paths->pdata[0],
                     _ ("The debug information needs this shared file, which is missing."));
  return dso->shared;
}

/* Returns: the number that the recorded process has for itself, or 0 if it has ended. */
static uint32_t
find_inner_pid (const KilnDso *dso)
{
  g_autofree char *status_path = g_strdup_printf ("/proc/%u/status", dso->id.pid);
  g_autofree char *stat_path = g_strdup_printf ("/proc/%u/stat", dso->id.pid);
  g_autofree char *status = NULL;
  g_autofree char *figures = NULL;
  struct timespec uptime;

  if (!dso->locator->same_host || !g_file_get_contents (status_path, &status, NULL, NULL)
      || !g_file_get_contents (stat_path, &figures, NULL, NULL) || !strrchr (figures, ')')
      || clock_gettime (CLOCK_BOOTTIME, &uptime) != 0)
    return 0;

  /* A process that started after the recording only has the same number. */
  g_auto (GStrv) fields = g_strsplit (strrchr (figures, ')'), " ", -1);
  int64_t ticks = g_strv_length (fields) > STAT_START_TIME
                      ? g_ascii_strtoll (fields[STAT_START_TIME], NULL, 10)
                      : 0;
  int64_t age =
      kiln_timespec_to_ns (uptime) / 1000 - ticks * G_USEC_PER_SEC / sysconf (_SC_CLK_TCK);
  char *line = strstr (status, "\nNSpid:\t");
  if (!line
      || (dso->locator->recording_time && g_get_real_time () - age > dso->locator->recording_time))
    return 0;
  line[1 + strcspn (line + 1, "\n")] = '\0';
  return g_ascii_strtoull (strrchr (line, '\t'), NULL, 10);
}

/* What a JIT compiler wrote has no id, and is often copied along with the recording. */
static GPtrArray *
list_jit_paths (const KilnDso *dso)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const KilnLocator *locator = dso->locator;
  g_autofree char *name = g_path_get_basename (dso->id.path);

  kiln_locator_add_user_paths (locator, dso->id.path, false, paths);
  if (locator->unpacked_dir)
    g_ptr_array_add (paths, g_build_filename (locator->unpacked_dir, "tmp", name, NULL));
  g_ptr_array_add (paths, g_build_filename (locator->recording_dir, name, NULL));

  /* A process in a container writes into its own /tmp, under its own number. */
  uint32_t inner_pid = find_inner_pid (dso);
  g_autofree char *inner = g_str_has_suffix (name, ".map")
                               ? g_strdup_printf ("/tmp/perf-%u.map", inner_pid)
                               : g_strdup (dso->id.path);
  g_autofree char *outer = kiln_locator_root_path (locator, dso->id.path);
  if (inner_pid && (inner_pid != dso->id.pid || !g_file_test (outer, G_FILE_TEST_EXISTS)))
    kiln_locator_add_process_path (locator, dso->id.pid, inner, paths);
  if (!inner_pid || inner_pid == dso->id.pid || locator->paths->symfs
      || !g_str_has_suffix (name, ".map"))
    g_ptr_array_add (paths, g_steal_pointer (&outer));
  return paths;
}

void
kiln_dso_find_dump (KilnDso *dso)
{
  g_autoptr (GPtrArray) paths = list_jit_paths (dso);

  for (uint32_t i = 0; i < paths->len && !dso->dump; i++)
    {
      g_autoptr (GError) error = NULL;

      if ((dso->dump = kiln_jit_dump_open (paths->pdata[i], &error)))
        dso->list_path = g_strdup (paths->pdata[i]);
      else
        kiln_dso_refuse_error (dso, paths->pdata[i], error);
    }
}

static bool
read_first_map (KilnDso *dso, const GPtrArray *paths, KilnSymbolTable *table)
{
  for (uint32_t i = 0; i < paths->len; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) text = kiln_regular_file_read (paths->pdata[i], MAX_JIT_MAP_SIZE, &error);

      if (!text)
        {
          kiln_dso_refuse_error (dso, paths->pdata[i], error);
          continue;
        }
      if (g_bytes_get_size (text) > 0)
        kiln_symbol_table_add_jit_map (table, g_bytes_get_data (text, NULL));
      if (table->n_symbols > 0)
        {
          dso->list_path = g_strdup (paths->pdata[i]);
          return true;
        }
      kiln_dso_refuse (dso, paths->pdata[i], _ ("It has no line of the form “START SIZE NAME”."));
    }
  return false;
}

bool
kiln_dso_read_jit_map (KilnDso *dso, KilnSymbolTable *table)
{
  g_autoptr (GPtrArray) paths = list_jit_paths (dso);

  return read_first_map (dso, paths, table);
}

bool
kiln_dso_read_packed_names (KilnDso *dso, KilnSymbolTable *table)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *rooted = g_canonicalize_filename (dso->id.path, "/");

  if (dso->locator->unpacked_dir)
    g_ptr_array_add (paths, g_strconcat (dso->locator->unpacked_dir, rooted, ".map", NULL));
  return read_first_map (dso, paths, table);
}
