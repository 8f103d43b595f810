/* Decides what goes into a pack. */
#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "analysis/kiln-filter.h"
#include "explain/kiln-command-line.h"
#include "pack/kiln-pack-private.h"
#include "profile/kiln-rows.h"
#include "symbols/kiln-regular-file.h"
#include "symbols/kiln-symbolizer.h"

#define MAX_LIST_SIZE ((size_t) 2 << 30)

/* One binary being added. */
typedef struct
{
  KilnPack *pack;
  const KilnBinary *binary;
  GArray *addresses; /* const KilnAddress *: the used ones */
  char *dir;         /* in the archive */
} Adding;

static void
clear_item (gpointer data)
{
  KilnPackItem *item = data;

  g_free (item->origin);
  g_free (item->name);
  g_clear_pointer (&item->contents, g_bytes_unref);
}

void
kiln_pack_free (KilnPack *pack)
{
  kiln_profile_unref ((KilnProfile *) pack->profile);
  g_array_unref (pack->items);
  g_free ((bool *) pack->used_addresses);
  g_free (pack->samples);
  g_free (pack->threads);
  g_hash_table_unref (pack->names);
  g_ptr_array_unref (pack->links);
  g_free (pack);
}

/* Returns: (transfer full): @path inside the folder @dir of the archive, whatever it holds. */
static char *
make_name (const char *dir, const char *path)
{
  g_autofree char *rooted = g_canonicalize_filename (path, "/");

  return g_build_filename (dir, rooted + strspn (rooted, "/"), NULL);
}

/* @contents: (transfer full) (nullable). */
static void
add_item (KilnPack *pack,
          KilnPackItemKind kind,
          const char *dir,
          const char *name,
          const char *origin,
          GBytes *contents)
{
  KilnPackItem item = { kind, g_strdup (origin), make_name (dir, name), .contents = contents };
  struct stat status = { 0 };

  item.size = contents                      ? g_bytes_get_size (contents)
              : stat (origin, &status) == 0 ? (uint64_t) status.st_size
                                            : 0;
  item.time = status.st_mtim;
  if (!g_str_equal (item.name, "perf.data") && g_hash_table_add (pack->names, g_strdup (item.name)))
    g_array_append_val (pack->items, item);
  else
    clear_item (&item);
}

void
kiln_pack_add_source (KilnPack *pack, const char *path, const char *origin, GBytes *contents)
{
  add_item (pack, KILN_PACK_SOURCE, "source", path, origin, g_bytes_ref (contents));
}

char *
kiln_pack_get_build_id (const KilnBinary *binary)
{
  /* Without an id, whatever file has this path on the other machine would lend its names. */
  if (!binary->build_id && !binary->code_path
      && (binary->kind == KILN_BINARY_USER || binary->kind == KILN_BINARY_KERNEL))
    return g_compute_checksum_for_string (G_CHECKSUM_SHA1, binary->path, -1);
  return g_strdup (binary->build_id);
}

GStrv
kiln_pack_get_command_line (const KilnProfile *profile, KilnPackFlags flags)
{
  const char *const *words = profile->recording.command_line;

  return !words || flags & KILN_PACK_WITH_ARGUMENTS ? g_strdupv ((char **) words)
                                                    : kiln_command_line_hide_arguments (words);
}

/* Returns: (transfer full): the folder for the files of @build_id, to which its link is added. */
static char *
add_cache_dir (KilnPack *pack, const char *path, const char *build_id)
{
  g_autofree char *parent = make_name ("", path);
  g_autofree char *link = g_strdup_printf (".build-id/%.2s/%s", build_id, build_id + 2);
  char *dir = g_build_filename (parent, build_id, NULL);

  if (g_hash_table_add (pack->names, g_strdup (link)))
    {
      g_ptr_array_add (pack->links, g_steal_pointer (&link));
      g_ptr_array_add (pack->links, g_strconcat ("../../", dir, NULL));
    }
  return dir;
}

static void
add_split_files (const Adding *adding, KilnDso *dso)
{
  g_autoptr (GHashTable) added = g_hash_table_new (NULL, NULL);

  for (uint32_t i = 0; i < adding->addresses->len; i++)
    {
      const KilnAddress *address = g_array_index (adding->addresses, const KilnAddress *, i);
      const char *name, *path = kiln_symbolizer_get_split_file (kiln_dso_get_symbolizer (dso),
                                                                address->address, &name);

      if (path && g_hash_table_add (added, (gpointer) path))
        add_item (adding->pack, KILN_PACK_DEBUG_FILE, adding->dir, name, path, NULL);
    }
}

static void
add_debug_files (const Adding *adding, const char *name)
{
  const KilnBinary *binary = adding->binary;
  g_autoptr (KilnElf) shared =
      binary->shared_path ? kiln_elf_open (binary->shared_path, NULL) : NULL;

  if (binary->debug_path)
    add_item (adding->pack, KILN_PACK_DEBUG_FILE, adding->dir, name, binary->debug_path, NULL);
  if (shared && shared->build_id)
    {
      g_autofree char *dir = add_cache_dir (adding->pack, "dwz", shared->build_id);
      add_item (adding->pack, KILN_PACK_DEBUG_FILE, dir, "debug", binary->shared_path, NULL);
    }
}

static bool
add_elf (Adding *adding, const KilnSearchPaths *paths, GError **error)
{
  const KilnBinary *binary = adding->binary;
  g_autoptr (KilnDso) dso = kiln_dso_reopen (binary, paths, error);

  if (!dso)
    return false;

  KilnElf *code = kiln_dso_get_code_file (dso);
  KilnBytes link = kiln_elf_read_section (code, ".gnu_debuglink");
  g_autofree char *link_name = g_strndup (link.size ? (const char *) link.data : "", link.size);
  g_autofree char *base = g_path_get_basename (binary->path);
  g_autofree char *parent = g_path_get_dirname (binary->path);
  bool is_vdso = binary->kind == KILN_BINARY_VDSO;
  struct stat status;
  /* The code may also have come out of a compressed file or an APK. */
  bool is_plain_file = !is_vdso && stat (binary->code_path, &status) == 0
                       && (size_t) status.st_size == code->file.size;

  adding->dir = binary->build_id ? add_cache_dir (adding->pack, binary->path, binary->build_id)
                                 : make_name ("", parent);
  add_item (adding->pack, KILN_PACK_BINARY, adding->dir,
            !binary->build_id ? base
            : is_vdso         ? "vdso"
                              : "elf",
            binary->code_path,
            is_plain_file ? NULL : g_bytes_new (code->file.data, code->file.size));
  add_debug_files (adding, binary->build_id ? "debug" : link_name);
  add_split_files (adding, dso);
  return true;
}

static bool
add_jit_list (const Adding *adding, const char *name, GError **error)
{
  const char *origin = adding->binary->debug_path;
  GBytes *contents = kiln_regular_file_read (origin, MAX_LIST_SIZE, error);

  if (contents)
    add_item (adding->pack, KILN_PACK_NAMES, "tmp", name, origin, contents);
  else
    g_prefix_error (error, "%s: ", origin);
  return contents;
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  uint64_t left = (*(const KilnAddress *const *) a)->offset;
  uint64_t right = (*(const KilnAddress *const *) b)->offset;

  return (left > right) - (left < right);
}

/* Appends a line for each function that a sample touched, as in kallsyms or else a JIT map. */
static void
list_symbols (const Adding *adding, bool as_kallsyms, GString *text)
{
  const KilnProfile *profile = adding->pack->profile;

  g_array_sort (adding->addresses, compare_offsets);
  for (uint32_t i = 0; i < adding->addresses->len; i++)
    {
      const KilnAddress *const *address =
          &g_array_index (adding->addresses, const KilnAddress *, i);
      uint64_t start = address[0]->offset - address[0]->symbol_offset;

      /* The last address in a function says how far it must reach. */
      if (address[0]->symbol_offset == KILN_NONE || profile->functions[address[0]->symbol].unnamed
          || (i + 1 < adding->addresses->len
              && address[1]->offset - address[1]->symbol_offset == start))
        continue;

      g_autofree char *name =
          g_strdelimit (g_strdup (profile->functions[address[0]->symbol].name), "\r\n", ' ');
      if (as_kallsyms)
        g_string_append_printf (text, "%016" PRIx64 " T %s\n", start, name);
      else
        g_string_append_printf (text, "%" PRIx64 " %" PRIx32 " %s\n", start,
                                address[0]->symbol_offset + 1, name);
    }
}

/* For names that came from the recording itself, or from a list that holds only on this machine. */
static void
add_own_list (const Adding *adding)
{
  g_autofree char *name = g_strconcat (adding->binary->path, ".map", NULL);
  GString *text = g_string_new (NULL);

  list_symbols (adding, false, text);
  add_item (adding->pack, KILN_PACK_NAMES, "", name, adding->binary->path,
            g_string_free_to_bytes (text));
}

/* Other users may not read the kernel's list, so only the part that the samples need goes in.
 * Readers place it by the symbol that the recording names. */
static void
add_kallsyms (const Adding *adding)
{
  const KilnBinary *binary = adding->binary;
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%016" PRIx64 " A %s\n", binary->map_offset, binary->kernel_symbol);
  list_symbols (adding, true, text);
  add_item (adding->pack, KILN_PACK_NAMES, adding->dir, "kallsyms", binary->debug_path,
            g_string_free_to_bytes (text));
}

static bool
add_binary (Adding *adding, const KilnSearchPaths *paths, GError **error)
{
  const KilnBinary *binary = adding->binary;
  g_autofree char *base = g_path_get_basename (binary->path);

  if (binary->kind == KILN_BINARY_JIT && binary->debug_path)
    return add_jit_list (adding, base, error);
  if (binary->code_path && (binary->build_id || binary->kind != KILN_BINARY_KERNEL))
    return add_elf (adding, paths, error);

  bool has_elf_alone = binary->kind == KILN_BINARY_USER && binary->debug_path
                       && !g_str_has_suffix (binary->debug_path, ".map");
  bool has_kallsyms = binary->kind == KILN_BINARY_KERNEL && binary->debug_path && binary->map_offset
                      && binary->kernel_symbol && !g_str_has_suffix (binary->debug_path, ".map");
  if (binary->build_id && (has_elf_alone || has_kallsyms))
    {
      adding->dir = add_cache_dir (adding->pack, binary->path, binary->build_id);
      if (has_kallsyms)
        add_kallsyms (adding);
      else
        add_debug_files (adding, "debug");
    }
  else if (binary->found >= KILN_FOUND_SYMBOLS)
    add_own_list (adding);
  return true;
}

/* Returns: whether the samples of @event are needed to derive @derived again. */
static bool
is_source (const KilnEvent *event, const KilnEvent *derived)
{
  if (derived->kind == KILN_EVENT_SPAN)
    return event->kind == KILN_EVENT_TRACEPOINT || event->kind == KILN_EVENT_PROBE;
  return kiln_event_samples_switches (event) || g_str_has_prefix (event->name, "sched:sched_wak")
         || (derived->kind == KILN_EVENT_ELAPSED && kiln_event_samples_running (event));
}

/* A wait that reaches into the selected time needs the sample that has its stack. */
static void
select_earlier_stacks (KilnPack *pack)
{
  const KilnProfile *profile = pack->profile;
  g_autofree uint32_t *latest = kiln_ids_new (profile->n_threads);

  for (uint32_t i = 0; i < profile->n_samples && profile->samples[i].time < pack->start; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      const KilnEvent *event = &profile->events[sample->event];

      if (kiln_event_samples_switches (event))
        latest[sample->thread] = i;
      else if (event->derived && event->kind == KILN_EVENT_WAIT
               && latest[sample->thread] != KILN_NONE)
        {
          pack->samples[latest[sample->thread]] = pack->samples[i];
          latest[sample->thread] = KILN_NONE;
        }
    }
}

static void
select_samples (KilnPack *pack, const KilnQuery *query)
{
  const KilnProfile *profile = pack->profile;
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  const KilnMeasure *only = query->event ? kiln_measures_find (measures, query->event) : NULL;

  for (uint32_t i = 0; i < measures->len; i++)
    {
      const KilnMeasure *measure = measures->pdata[i];
      g_auto (KilnFilter) filter = { 0 };
      uint64_t period;

      if (only && measure != only
          && !(only->event->derived && is_source (measure->event, only->event)))
        continue;
      kiln_filter_init (&filter, profile, query, measure);
      for (uint32_t j = filter.first_sample; j < filter.end_sample; j++)
        pack->samples[j] |= kiln_filter_weigh (&filter, &profile->samples[j], &period);
    }
  kiln_query_get_time_range (query, profile, &pack->start, &pack->end);
  select_earlier_stacks (pack);
  /* Switches go in for whole threads, so a filter of single samples must have chosen a wait. */
  bool splits_threads =
      query->comms || query->dsos || query->symbols || query->cpus || query->where;
  pack->threads = g_new0 (bool, profile->n_threads + 1);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const KilnEvent *event = &profile->events[profile->samples[i].event];

      pack->threads[profile->samples[i].thread] |=
          pack->samples[i] && event->derived
          && (event->kind == KILN_EVENT_WAIT
              || (event->kind == KILN_EVENT_ELAPSED && !splits_threads));
      pack->samples[i] &= !event->derived;
    }
}

static bool *
mark_addresses (KilnPack *pack)
{
  const KilnProfile *profile = pack->profile;
  g_autofree bool *stacks = g_new0 (bool, profile->n_stacks + 1);
  bool *addresses = g_new0 (bool, profile->n_addresses + 1);

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      KilnSpan span = profile->sample_branches ? profile->sample_branches[i] : (KilnSpan){ 0 };

      if (!pack->samples[i])
        continue;
      pack->n_samples += kiln_profile_get_count (profile, i);
      kiln_profile_mark_stack (profile, profile->samples[i].stack, stacks, addresses);
      for (uint32_t j = 0; j < span.count; j++)
        {
          const KilnBranch *branch = &profile->branches[profile->branch_entries[span.first + j]];
          addresses[branch->from] = addresses[branch->to] = true;
        }
    }
  return addresses;
}

static bool
add_binaries (KilnPack *pack, const KilnSearchPaths *paths, GError **error)
{
  const KilnProfile *profile = pack->profile;
  g_autoptr (GPtrArray) lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  bool fine = true;

  for (uint32_t i = 0; i < profile->n_binaries; i++)
    g_ptr_array_add (lists, g_array_new (FALSE, FALSE, sizeof (const KilnAddress *)));
  for (const KilnAddress *address = profile->addresses;
       address && address < profile->addresses + profile->n_addresses; address++)
    if (pack->used_addresses[address - profile->addresses])
      g_array_append_val (lists->pdata[address->binary], address);
  for (uint32_t i = 0; i < profile->n_binaries && fine; i++)
    {
      Adding adding = { pack, &profile->binaries[i], lists->pdata[i] };

      fine = adding.addresses->len == 0 || add_binary (&adding, paths, error);
      g_free (adding.dir);
    }
  return fine;
}

KilnPack *
kiln_pack_new (const KilnProfile *profile,
               const KilnQuery *query,
               const KilnSearchPaths *paths,
               GError **error)
{
  if (profile->recording.format)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("This file holds its names already, so it opens anywhere as it is."));
      return NULL;
    }

  g_autoptr (KilnPack) pack = g_new0 (KilnPack, 1);
  g_autoptr (KilnQuery) everything = kiln_query_new ();

  pack->profile = kiln_profile_ref (profile);
  pack->items = g_array_new (FALSE, FALSE, sizeof (KilnPackItem));
  g_array_set_clear_func (pack->items, clear_item);
  pack->samples = g_new0 (bool, profile->n_samples + 1);
  pack->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  pack->links = g_ptr_array_new_with_free_func (g_free);
  select_samples (pack, query ? query : everything);
  pack->used_addresses = mark_addresses (pack);
  return add_binaries (pack, paths, error) ? g_steal_pointer (&pack) : NULL;
}
