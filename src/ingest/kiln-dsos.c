#include "ingest/kiln-dsos.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/sysmacros.h>

#define KERNEL_NAME "[kernel.kallsyms]"

/* perf inject gives the files that it makes this generation, whichever they have. */
#define INJECTED_GENERATION 1
/* The dates of files may lag by this many microseconds: two ticks of the slowest kernel. */
#define DATE_TOLERANCE 20000

/* A path that was mapped with an inode. */
typedef struct
{
  KilnDso *last;
  int64_t write_time; /* of the file that is there now, in microseconds; or 0 */
  uint64_t inode;
} Path;

struct _KilnDsos
{
  PdReader *reader;
  KilnLocator *locator;
  GHashTable *by_key;
  GHashTable *paths;            /* Path, for this recording */
  GHashTable *recorded_symbols; /* a DSO to the PdSymbolTable that its recording has for it */
  GHashTable *programs;         /* a pid to the path of what it runs */
  GPtrArray *fresh;             /* the DSOs that this recording added */
  GStringChunk *strings;
  KilnDso *generated; /* BPF programs and trampolines, laid end to end */
  KilnSymbolTable *generated_symbols;
  uint64_t generated_size;
  GThreadPool *read_ahead; /* or NULL */
};

static void
free_dso (gpointer data)
{
  KilnDso *dso = data;

  g_clear_pointer (&dso->tables, kiln_unwind_tables_free);
  kiln_dso_free (dso);
}

KilnDsos *
kiln_dsos_new (PdReader *reader, KilnLocator *locator)
{
  KilnDsos *dsos = g_new0 (KilnDsos, 1);

  dsos->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_dso);
  dsos->paths = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  dsos->recorded_symbols = g_hash_table_new (NULL, NULL);
  dsos->programs = g_hash_table_new (NULL, NULL);
  dsos->fresh = g_ptr_array_new ();
  dsos->strings = g_string_chunk_new (4096);
  dsos->generated_symbols = kiln_symbol_table_new ();
  kiln_dsos_set_recording (dsos, reader, locator);
  return dsos;
}

static void
read_ahead (gpointer dso, gpointer unused)
{
  kiln_dso_read_ahead (dso);
}

/* Reading the records keeps two cores busy. An earlier start would then only add debug data to the
 * memory that the records take, so the work waits for kiln_dsos_finish(). */
void
kiln_dsos_start_reading_ahead (KilnDsos *dsos, uint32_t n_threads)
{
  if (n_threads > 1)
    dsos->read_ahead =
        g_thread_pool_new (read_ahead, NULL, n_threads > 2 ? (int) n_threads / 2 : 0, FALSE, NULL);
}

void
kiln_dsos_note_hit (KilnDsos *dsos, KilnDso *dso)
{
  if (dsos->read_ahead && (dso->id.kind == KILN_BINARY_USER || dso->id.kind == KILN_BINARY_KERNEL))
    g_thread_pool_push (dsos->read_ahead, dso, NULL);
}

void
kiln_dsos_stop_reading_ahead (KilnDsos *dsos)
{
  if (dsos->read_ahead)
    g_thread_pool_free (g_steal_pointer (&dsos->read_ahead), TRUE, TRUE);
}

void
kiln_dsos_free (KilnDsos *dsos)
{
  kiln_dsos_stop_reading_ahead (dsos);
  g_hash_table_unref (dsos->by_key);
  g_hash_table_unref (dsos->paths);
  g_hash_table_unref (dsos->recorded_symbols);
  g_hash_table_unref (dsos->programs);
  g_ptr_array_unref (dsos->fresh);
  g_string_chunk_free (dsos->strings);
  g_clear_pointer (&dsos->generated_symbols, kiln_symbol_table_free);
  g_free (dsos);
}

/* perf has its file open for longer than it samples. A copy is written in less time, unless it
 * keeps the original's date, which is then before its birth. */
static bool
was_written_by_perf (const KilnLocator *locator, const PdInfo *info)
{
  struct statx status;

  if (locator->unpacked_dir || info->last_sample_time <= info->first_sample_time
      || statx (AT_FDCWD, locator->recording_path, 0, STATX_BTIME, &status) != 0
      || !(status.stx_mask & STATX_BTIME))
    return false;

  int64_t lifetime = locator->recording_time - status.stx_btime.tv_sec * G_USEC_PER_SEC
                     - status.stx_btime.tv_nsec / 1000;
  return (uint64_t) lifetime >= (info->last_sample_time - info->first_sample_time) / 1000;
}

static void
end_recording (KilnDsos *dsos)
{
  for (uint32_t i = 0; i < dsos->fresh->len; i++)
    {
      KilnDso *dso = dsos->fresh->pdata[i];
      const PdSymbolTable *recorded = pd_reader_find_symbols (dsos->reader, dso->id.path);

      if (recorded && recorded->symbols->len > 0)
        g_hash_table_insert (dsos->recorded_symbols, dso, (gpointer) recorded);
    }
  g_ptr_array_set_size (dsos->fresh, 0);
  g_hash_table_remove_all (dsos->paths);
}

void
kiln_dsos_set_recording (KilnDsos *dsos, PdReader *reader, KilnLocator *locator)
{
  end_recording (dsos);
  dsos->reader = reader;
  dsos->locator = locator;
  locator->recording_time_is_end =
      reader && was_written_by_perf (locator, pd_reader_get_info (reader));
}

static const char *
keep (KilnDsos *dsos, const char *text)
{
  return text ? g_string_chunk_insert (dsos->strings, text) : NULL;
}

static bool
is_kernel_side (KilnBinaryKind kind)
{
  return kind == KILN_BINARY_KERNEL || kind == KILN_BINARY_KERNEL_MODULE;
}

/* Kernel code is known by its run-time addresses. A file is known by its inode, unless the mapping
 * has its own build id. The key ends in the path. */
static char *
make_key (const KilnDsoId *id, uint64_t generation)
{
  uint64_t place = is_kernel_side (id->kind) ? id->map_start : id->inode;

  return g_strdup_printf (
      "%d %" PRIx64 " %" PRIx64 " %" PRIx64 " %d %s %s", id->kind, place, id->device, generation,
      id->kind == KILN_BINARY_VDSO ? id->map_start > UINT32_MAX : id->was_overwritten,
      id->build_id ? id->build_id : "", id->path);
}

static KilnDso *
intern (KilnDsos *dsos, const KilnDsoId *id)
{
  g_autofree char *key = make_key (id, 0);
  KilnDso *dso = g_hash_table_lookup (dsos->by_key, key);

  /* A generation tells files that had one inode in turn; but perf knows none when it attaches. */
  if (dso && id->generation && dso->id.generation && id->generation != dso->id.generation)
    {
      g_free (key);
      dso = g_hash_table_lookup (dsos->by_key, key = make_key (id, id->generation));
    }
  if (dso)
    return dso;

  const char *kept = keep (dsos, key);
  dso = kiln_dso_new (id, dsos->locator);
  dso->id.path = kept + strlen (kept) - strlen (id->path);
  dso->id.build_id = keep (dsos, id->build_id);
  dso->id.kernel_symbol = keep (dsos, id->kernel_symbol);
  if (id->kind == KILN_BINARY_USER || id->kind == KILN_BINARY_VDSO)
    dso->tables = kiln_unwind_tables_new (dso);
  g_hash_table_insert (dsos->by_key, (gpointer) kept, dso);
  g_ptr_array_add (dsos->fresh, dso);
  return dso;
}

KilnDso *
kiln_dsos_get_special (KilnDsos *dsos, KilnBinaryKind kind)
{
  const char *name = kind == KILN_BINARY_KERNEL      ? KERNEL_NAME
                     : kind == KILN_BINARY_TRUNCATED ? KILN_TRUNCATED_NAME
                                                     : "[unknown]";

  return intern (dsos, &(KilnDsoId){ .kind = kind, .path = name });
}

KilnDso *
kiln_dsos_get_gap (KilnDsos *dsos)
{
  return intern (dsos, &(KilnDsoId){ .kind = KILN_BINARY_TRUNCATED, .path = KILN_GAP_NAME });
}

static Path *
get_path (KilnDsos *dsos, const char *name)
{
  Path *path = g_hash_table_lookup (dsos->paths, name);
  struct stat status;

  if (path)
    return path;
  path = g_new0 (Path, 1);
  if (stat (name, &status) == 0)
    *path = (Path){ NULL, kiln_timespec_to_ns (status.st_mtim) / 1000, status.st_ino };
  g_hash_table_insert (dsos->paths, (gpointer) keep (dsos, name), path);
  return path;
}

/* The last sample was taken before the recording was last written, which gives the latest date that
 * a mapping can have. */
static bool
was_overwritten (const KilnDsos *dsos, const PdMmap *map, const Path *path)
{
  const PdInfo *info = pd_reader_get_info (dsos->reader);
  uint64_t time = map->time ? map->time : info->first_sample_time;
  int64_t end = dsos->locator->recording_time;

  return dsos->locator->same_host && path->inode == map->inode && time < info->last_sample_time
         && path->write_time <= end
         && path->write_time - DATE_TOLERANCE
                > end - (int64_t) ((info->last_sample_time - time) / 1000);
}

/* Takes @id with its kind and path set. */
static KilnDso *
intern_mapped (KilnDsos *dsos, const PdMmap *map, KilnDsoId id)
{
  const PdBuildId *bytes =
      map->build_id.size ? &map->build_id : pd_reader_find_build_id (dsos->reader, id.path);
  g_autofree char *build_id = bytes ? kiln_build_id_format (bytes->bytes, bytes->size) : NULL;
  bool is_injected = map->inode_generation == INJECTED_GENERATION;

  id.build_id = build_id && bytes->size > 1 && build_id[strspn (build_id, "0")] ? build_id : NULL;
  id.build_id_is_by_path = !map->build_id.size;
  id.pid = is_kernel_side (id.kind) ? 0 : map->pid;
  id.device = makedev (map->device_major, map->device_minor);
  id.inode = map->inode;
  id.generation = is_injected ? 0 : (uint32_t) map->inode_generation;
  id.map_start = map->start;
  id.map_offset = map->offset;
  id.map_length = map->length;
  if (!id.inode || is_injected || id.kind != KILN_BINARY_USER)
    return intern (dsos, &id);

  Path *path = get_path (dsos, id.path);
  id.was_overwritten = was_overwritten (dsos, map, path);

  KilnDso *dso = intern (dsos, &id);
  if (path->last && path->last->id.device == id.device)
    path->last->was_replaced = true;
  dso->was_replaced = false;
  return path->last = dso;
}

static bool
is_anonymous (const char *path)
{
  static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
                                          "[stack", "/SYSV",     "[anon",          "/memfd:" };

  for (size_t i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return true;
  return *path == '\0' || fnmatch ("/tmp/perf-*.map", path, 0) == 0;
}

KilnDso *
kiln_dsos_get_user (KilnDsos *dsos, const PdMmap *map, uint64_t *offset)
{
  KilnDsoId id = { .kind = KILN_BINARY_USER, .path = map->path };

  *offset = map->offset;
  if (is_anonymous (map->path) && !map->build_id.size
      && !pd_reader_find_symbols (dsos->reader, map->path))
    {
      g_autofree char *path = g_str_has_prefix (map->path, "/tmp/")
                                  ? g_strdup (map->path)
                                  : g_strdup_printf ("/tmp/perf-%" PRIu32 ".map", map->pid);

      *offset = map->start;
      return intern (dsos, &(KilnDsoId){ .kind = KILN_BINARY_JIT, .path = path, .pid = map->pid });
    }
  if (g_str_has_suffix (map->path, ".dump") && strstr (map->path, "/jit-"))
    return intern (dsos,
                   &(KilnDsoId){ .kind = KILN_BINARY_JIT, .path = map->path, .pid = map->pid });
  if (g_str_equal (map->path, KILN_TRUNCATED_NAME))
    return kiln_dsos_get_special (dsos, KILN_BINARY_TRUNCATED);
  if (g_str_equal (map->path, KILN_GAP_NAME))
    return kiln_dsos_get_gap (dsos);
  if (g_str_has_prefix (map->path, "[vdso"))
    {
      id.kind = KILN_BINARY_VDSO;
      *offset = 0;
    }

  KilnDso *dso = intern_mapped (dsos, map, id);
  if (kiln_dso_id_is_program (&id))
    g_hash_table_insert (dsos->programs, GUINT_TO_POINTER (map->pid), (gpointer) dso->id.path);
  if (!dso->program)
    dso->program = g_hash_table_lookup (dsos->programs, GUINT_TO_POINTER (map->pid));
  return dso;
}

KilnDso *
kiln_dsos_get_kernel (KilnDsos *dsos, const PdMmap *map, uint64_t *offset)
{
  KilnDsoId id = { .kind = KILN_BINARY_KERNEL_MODULE, .path = map->path };

  *offset = map->start;
  if (g_str_has_prefix (map->path, KERNEL_NAME))
    {
      const char *symbol = map->path + strlen (KERNEL_NAME);

      id = (KilnDsoId){ .kind = KILN_BINARY_KERNEL,
                        .path = KERNEL_NAME,
                        .kernel_symbol = *symbol ? symbol : NULL };
    }
  return intern_mapped (dsos, map, id);
}

KilnDso *
kiln_dsos_get_generated (KilnDsos *dsos, const PdKsymbol *symbol, uint64_t *offset)
{
  KilnSymbolTable *table = dsos->generated_symbols;

  if (!dsos->generated)
    dsos->generated = intern (dsos, &(KilnDsoId){ .kind = KILN_BINARY_BPF, .path = "[bpf]" });
  *offset = dsos->generated_size;
  kiln_symbol_table_add (table, *offset, symbol->length,
                         kiln_symbol_table_keep_name (table, symbol->name, strlen (symbol->name)),
                         KILN_RANK_SIZED);
  dsos->generated_size += symbol->length;
  return dsos->generated;
}

static void
offer_recorded_symbols (KilnDso *dso, const PdSymbolTable *recorded)
{
  KilnSymbolTable *table = kiln_symbol_table_new ();
  uint64_t first_offset =
      recorded->first_offset == UINT64_MAX ? dso->id.map_offset : recorded->first_offset;

  for (uint32_t i = 0; i < recorded->symbols->len; i++)
    {
      const PdSymbol *symbol = &g_array_index (recorded->symbols, PdSymbol, i);
      kiln_symbol_table_add (table, symbol->address, symbol->size, symbol->name, KILN_RANK_SIZED);
    }
  kiln_symbol_table_finish (table);
  kiln_dso_offer_symbols (dso, table, recorded->first_address - first_offset);
}

void
kiln_dsos_finish (KilnDsos *dsos)
{
  GHashTableIter iter;
  gpointer dso, recorded;

  end_recording (dsos);
  for (g_hash_table_iter_init (&iter, dsos->by_key); g_hash_table_iter_next (&iter, NULL, &dso);)
    kiln_dso_release_pages (dso);
  if (dsos->read_ahead && g_thread_pool_get_max_threads (dsos->read_ahead) == 0)
    g_thread_pool_set_max_threads (dsos->read_ahead, 1, NULL);
  for (g_hash_table_iter_init (&iter, dsos->recorded_symbols);
       g_hash_table_iter_next (&iter, &dso, &recorded);)
    if (((KilnDso *) dso)->binary != KILN_NONE && dso != dsos->generated)
      offer_recorded_symbols (dso, recorded);
  if (dsos->generated)
    {
      kiln_symbol_table_finish (dsos->generated_symbols);
      kiln_dso_offer_symbols (dsos->generated, g_steal_pointer (&dsos->generated_symbols), 0);
    }
}
