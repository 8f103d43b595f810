#include "ingest/kiln-load.h"

#include <glib/gi18n-lib.h>
#include <sys/utsname.h>

#include "ingest/kiln-input.h"
#include "ingest/kiln-namer.h"
#include "ingest/kiln-replay.h"

#define RECORDS_BETWEEN_CHECKS 1024

typedef struct
{
  const KilnLoadOptions *options;
  KilnLoadProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
  uint32_t n_threads;
  KilnProfileBuilder *builder;
  PdReader *reader;
  KilnSite site;
} Load;

/* A pipe gives its header features as records, which come before the kernel's first one. */
static void
describe_site (Load *load)
{
  const PdInfo *info = pd_reader_get_info (load->reader);
  KilnSite *site = &load->site;
  struct utsname here;

  uname (&here);
  site->os_release = kiln_profile_builder_add_path (load->builder, info->os_release);
  site->arch = kiln_profile_builder_add_path (load->builder, info->arch);
  site->same_host = g_strcmp0 (info->hostname, here.nodename) == 0;
  site->same_release =
      g_strcmp0 (info->os_release, here.release) == 0 && g_strcmp0 (info->arch, here.machine) == 0;
}

static bool
read_records (Load *load, KilnObjects *objects, KilnMerger *merger, GError **error)
{
  g_autoptr (KilnPipeline) pipeline = kiln_pipeline_new (
      merger, load->n_threads, load->options->unwinder == KILN_UNWINDER_LIBUNWIND);
  g_autoptr (KilnReplay) replay =
      kiln_replay_new (load->reader, &load->site, objects, pipeline, load->builder);
  PdRecord record;

  for (uint64_t count = 0; pd_reader_next (load->reader, &record); count++)
    {
      if (count == 0)
        describe_site (load);
      kiln_replay_add (replay, &record);
      if (count % RECORDS_BETWEEN_CHECKS != 0)
        continue;
      if (g_cancellable_set_error_if_cancelled (load->cancellable, error))
        return false;
      if (kiln_merger_is_full (merger))
        break;
      if (load->progress)
        load->progress (KILN_LOAD_READING,
                        (double) pd_reader_get_position (load->reader)
                            / pd_reader_get_size (load->reader),
                        load->user_data);
    }
  kiln_pipeline_drain (pipeline);
  kiln_replay_finish (replay);
  if (!kiln_merger_is_full (merger))
    return true;
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
      _ ("The recording has more samples, stacks or branches than Kiln can hold."));
  return false;
}

static char *
describe_damage (const Load *load, const KilnInput *input, uint64_t n_unreadable)
{
  const GError *damage = pd_reader_get_damage (load->reader);
  unsigned long count = n_unreadable + pd_reader_count_strays (load->reader);

  if (input->damage || damage)
    return g_strdup (input->damage ? input->damage : damage->message);
  return count
             ? g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%lu sample is too damaged to read.",
                                             "%lu samples are too damaged to read.", count),
                                count)
             : NULL;
}

static void
describe_recording (Load *load, const char *path, const char *damage)
{
  KilnProfileBuilder *builder = load->builder;
  KilnRecording *recording = &builder->recording;
  const PdInfo *info = pd_reader_get_info (load->reader);

  recording->path = kiln_profile_builder_add_path (builder, path);
  recording->hostname = kiln_profile_builder_add_text (builder, info->hostname);
  recording->os_release = kiln_profile_builder_add_text (builder, info->os_release);
  recording->perf_version = kiln_profile_builder_add_text (builder, info->perf_version);
  recording->arch = kiln_profile_builder_add_text (builder, info->arch);
  recording->cpu_description = kiln_profile_builder_add_text (builder, info->cpu_description);
  recording->stacks_as_recorded = load->options->no_repair;
  recording->has_hardware_trace = info->has_aux_trace;
  recording->n_cpus = info->n_cpus;
  recording->memory_bytes = info->memory_kb * 1024;
  recording->file_bytes = pd_reader_get_size (load->reader);
  recording->bytes_read = pd_reader_get_damage (load->reader)
                              ? pd_reader_get_position (load->reader)
                              : recording->file_bytes;
  recording->damage = kiln_profile_builder_add_text (builder, damage);
  recording->unpacked_dir = load->site.unpacked_dir;
  if (info->command_line)
    {
      const char **arguments = kiln_profile_builder_keep (
          builder, g_new0 (char *, g_strv_length (info->command_line) + 1), g_free);

      for (size_t i = 0; info->command_line[i]; i++)
        arguments[i] = kiln_profile_builder_add_text (builder, info->command_line[i]);
      recording->command_line = arguments;
    }
}

typedef struct
{
  KilnStretches *stretches;
  KilnObjects *objects;
} Binaries;

static gpointer
close_binaries (gpointer data)
{
  g_autofree Binaries *binaries = data;

  kiln_stretches_free (binaries->stretches);
  kiln_objects_free (binaries->objects);
  return NULL;
}

static void
join_thread (gpointer thread)
{
  g_thread_join (thread);
}

static bool
fill_tables (Load *load, const char *path, const KilnInput *input, GError **error)
{
  g_autoptr (KilnObjects) objects = kiln_objects_new (load->reader, &load->site);
  g_autoptr (KilnMerger) merger = kiln_merger_new (load->builder, objects);

  if (pd_reader_get_info (load->reader)->is_stat)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("This file is from “perf stat record”, which counts events but takes "
                              "no samples. Use “perf record”."));
      return false;
    }
  if (!read_records (load, objects, merger, error))
    return false;
  if (pd_reader_count_events (load->reader) == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("The recording ends before its list of events."));
      return false;
    }

  g_autofree char *damage =
      describe_damage (load, input, kiln_merger_finish (merger, load->reader));
  describe_recording (load, path, damage);
  kiln_objects_finish (objects);
  pd_reader_release_buffers (load->reader);

  Binaries *binaries = g_new (Binaries, 1);
  binaries->objects = g_steal_pointer (&objects);
  binaries->stretches =
      kiln_name_addresses (load->builder, kiln_merger_get_objects (merger), load->n_threads,
                           load->progress, load->user_data, load->cancellable);

  /* Giving back the debug data takes a while, for which nobody need wait. */
  kiln_profile_builder_keep (load->builder, g_thread_new ("kiln-close", close_binaries, binaries),
                             join_thread);
  return !g_cancellable_set_error_if_cancelled (load->cancellable, error);
}

KilnProfile *
kiln_load (const char *path,
           const KilnLoadOptions *options,
           KilnLoadProgress progress,
           gpointer user_data,
           GCancellable *cancellable,
           GError **error)
{
  KilnInput *input = kiln_input_open (path, progress, user_data, cancellable, error);

  if (!input)
    return NULL;

  /* Annotation reads an archive's binaries later, so its folder lasts as long as the profile. */
  g_autoptr (KilnProfileBuilder) builder = kiln_profile_builder_new ();
  kiln_profile_builder_keep (builder, input, (GDestroyNotify) kiln_input_free);

  g_autoptr (PdReader) reader = pd_reader_open (input->path, error);
  g_autofree char *dir = g_path_get_dirname (input->path);
  Load load = {
    .options = options,
    .progress = progress,
    .user_data = user_data,
    .cancellable = cancellable,
    .n_threads = options->jobs ? options->jobs : kiln_count_default_threads (),
    .builder = builder,
    .reader = reader,
    .site = { .paths = &options->paths,
              .recording_path = input->path,
              .recording_dir = dir,
              .unpacked_dir = input->unpacked_dir,
              .recording_time = input->time },
  };
  bool loaded = reader && fill_tables (&load, path, input, error);

  kiln_site_clear (&load.site);
  return loaded ? kiln_profile_builder_finish (g_steal_pointer (&builder)) : NULL;
}
