#include "ingest/kiln-load.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>
#include <sys/utsname.h>

#include "ingest/kiln-derive.h"
#include "ingest/kiln-namer.h"
#include "ingest/kiln-recordings.h"
#include "ingest/kiln-replay.h"
#include "symbols/kiln-mapped-file.h"

#define RECORDS_BETWEEN_CHECKS 1024

typedef struct
{
  const KilnLoadOptions *options;
  KilnLoadProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
  uint32_t n_threads;
  KilnProfileBuilder *builder;
  KilnRecordings *recordings;
  GPtrArray *sites; /* one for each recording */
  KilnDsos *dsos;
  KilnMerger *merger;
  KilnReplay *replay;
  KilnSwitchLog *switches;
  const PdReader *first_reader, *last_reader;
  uint64_t n_strays;
  atomic_bool lost_page; /* of a mapped recording */
} Load;

static void
free_site (gpointer locator)
{
  kiln_locator_clear (locator);
  g_free (locator);
}

static void
load_clear (Load *load)
{
  g_clear_pointer (&load->replay, kiln_replay_free);
  g_clear_pointer (&load->merger, kiln_merger_free);
  g_clear_pointer (&load->switches, kiln_switch_log_free);
  g_clear_pointer (&load->dsos, kiln_dsos_free);
  g_ptr_array_unref (load->sites);
  g_clear_pointer (&load->recordings, kiln_recordings_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Load, load_clear)

static KilnLocator *
add_site (Load *load, const KilnOpenRecording *recording)
{
  const PdInfo *info = pd_reader_get_info (recording->reader);
  const KilnInput *input = recording->input;
  KilnLocator *locator = g_new0 (KilnLocator, 1);
  struct utsname here;

  uname (&here);
  locator->paths = &load->options->paths;
  locator->recording_path = recording->path;
  locator->recording_dir = recording->dir;
  locator->unpacked_dir = input->unpacked ? input->unpacked->path : NULL;
  locator->recording_time = input->time;
  locator->os_release = kiln_profile_builder_add_path (load->builder, info->os_release);
  locator->arch = kiln_profile_builder_add_path (load->builder, info->arch);
  locator->same_host = g_strcmp0 (info->hostname, here.nodename) == 0;
  locator->same_release =
      g_strcmp0 (info->os_release, here.release) == 0 && g_strcmp0 (info->arch, here.machine) == 0;
  g_ptr_array_add (load->sites, locator);
  return locator;
}

/* Returns: (transfer full): the pipeline that the recording's samples go to. */
static KilnPipeline *
begin_recording (Load *load, const KilnOpenRecording *recording)
{
  KilnLocator *locator = add_site (load, recording);
  bool continues =
      load->last_reader && kiln_recording_continues (recording->reader, load->last_reader);

  if (!load->first_reader)
    {
      load->first_reader = recording->reader;
      load->dsos = kiln_dsos_new (recording->reader, locator);
      kiln_dsos_start_reading_ahead (load->dsos, load->n_threads);
      load->merger = kiln_merger_new (load->builder, load->dsos, !load->options->no_repair);
      load->replay = kiln_replay_new (load->dsos, load->builder);
      load->switches = kiln_switch_log_new ();
      kiln_replay_keep_details (load->replay, load->switches);
    }
  else
    kiln_dsos_set_recording (load->dsos, recording->reader, locator);
  load->last_reader = recording->reader;
  if (!continues)
    kiln_merger_end_run (load->merger);

  KilnPipeline *pipeline = kiln_pipeline_new (load->merger, load->n_threads, load->options);
  kiln_replay_begin (load->replay, recording->reader, locator, pipeline, continues);
  return pipeline;
}

static bool
read_records (Load *load, const KilnOpenRecording *recording, GError **error)
{
  pd_reader_set_map_func (recording->reader, kiln_mapped_file_new_part, &load->lost_page);

  /* A pipe gives its header features as records, which come before the kernel's first one. */
  PdRecord record;
  bool has_record = pd_reader_next (recording->reader, &record);
  g_autoptr (KilnPipeline) pipeline = begin_recording (load, recording);

  for (uint64_t count = 0; has_record;
       has_record = pd_reader_next (recording->reader, &record), count++)
    {
      kiln_replay_add (load->replay, &record);
      if (count % RECORDS_BETWEEN_CHECKS != 0)
        continue;
      if (g_cancellable_set_error_if_cancelled (load->cancellable, error))
        return false;
      if (kiln_merger_is_full (load->merger))
        break;
      if (load->progress)
        load->progress (KILN_LOAD_READING, kiln_recordings_get_fraction (load->recordings),
                        load->user_data);
    }
  kiln_pipeline_drain (pipeline);
  kiln_replay_end (load->replay);
  if (!kiln_merger_is_full (load->merger))
    return true;
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
      _ ("The recording has more samples, stacks or branches than Kiln can hold."));
  return false;
}

static void
add_up_recording (Load *load, const KilnOpenRecording *added)
{
  KilnRecording *recording = &load->builder->recording;
  const PdInfo *info = pd_reader_get_info (added->reader);
  const GError *damage = pd_reader_get_damage (added->reader);
  uint64_t size = pd_reader_get_size (added->reader);

  recording->n_recordings = load->sites->len;
  recording->file_bytes += size;
  recording->bytes_read += damage ? pd_reader_get_position (added->reader) : size;
  recording->has_hardware_trace |= info->has_aux_trace;
  recording->lacks_thread_files |= info->lacks_thread_files;
  if (!recording->unpacked_dir && added->input->unpacked)
    recording->unpacked_dir = added->input->unpacked->path;
  if (!recording->damage && (added->input->damage || damage))
    recording->damage = kiln_profile_builder_add_text (
        load->builder, added->input->damage ? added->input->damage : damage->message);
  if (load->lost_page)
    recording->damage = kiln_profile_builder_add_text (
        load->builder, _ ("The file shrank, or its disk failed, while it was read."));
  load->n_strays += pd_reader_count_strays (added->reader);
}

static bool
read_recordings (Load *load, GError **error)
{
  KilnOpenRecording recording;
  GError *failure = NULL;

  while (kiln_recordings_next (load->recordings, &recording, &failure))
    {
      if (!read_records (load, &recording, error))
        return false;
      pd_reader_release_buffers (recording.reader);
      add_up_recording (load, &recording);
    }
  if (failure)
    g_propagate_error (error, failure);
  else if (pd_reader_get_info (load->first_reader)->is_stat)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("This file is from “perf stat record”, which counts events but takes "
                            "no samples. Use “perf record”."));
  else if (pd_reader_count_events (load->first_reader) == 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("The recording ends before its list of events."));
  else
    return true;
  return false;
}

static void
describe_recording (Load *load, const char *path, unsigned long n_unreadable)
{
  KilnProfileBuilder *builder = load->builder;
  KilnRecording *recording = &builder->recording;
  const PdInfo *info = pd_reader_get_info (load->first_reader);

  recording->path = kiln_profile_builder_add_path (builder, path);
  recording->hostname = kiln_profile_builder_add_text (builder, info->hostname);
  recording->os_release = kiln_profile_builder_add_text (builder, info->os_release);
  recording->perf_version = kiln_profile_builder_add_text (builder, info->perf_version);
  recording->arch = kiln_profile_builder_add_text (builder, info->arch);
  recording->cpu_description = kiln_profile_builder_add_text (builder, info->cpu_description);
  recording->stacks_as_recorded = load->options->no_repair;
  recording->n_cpus = info->n_cpus;
  recording->memory_bytes = info->memory_kb * 1024;
  if (!recording->damage && n_unreadable > 0)
    {
      g_autofree char *damage =
          g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%lu sample is too damaged to read.",
                                        "%lu samples are too damaged to read.", n_unreadable),
                           n_unreadable);

      recording->damage = kiln_profile_builder_add_text (builder, damage);
    }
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
  KilnAddressBatches *batches;
  KilnDsos *dsos;
} Binaries;

static gpointer
close_binaries (gpointer data)
{
  g_autofree Binaries *binaries = data;

  kiln_address_batches_free (binaries->batches);
  kiln_dsos_free (binaries->dsos);
  return NULL;
}

static void
join_thread (gpointer thread)
{
  g_thread_join (thread);
}

static gpointer
set_stacks (gpointer merger)
{
  kiln_merger_set_stacks (merger);
  return NULL;
}

static bool
fill_tables (Load *load, const char *path, GError **error)
{
  if (!read_recordings (load, error))
    return false;
  describe_recording (load, path,
                      load->n_strays + kiln_merger_finish (load->merger, load->first_reader));
  kiln_replay_finish (load->replay);
  g_clear_pointer (&load->replay, kiln_replay_free);
  kiln_dsos_finish (load->dsos);

  GThread *stacks = load->n_threads > 1 ? g_thread_new ("kiln-stacks", set_stacks, load->merger)
                                        : set_stacks (load->merger);
  Binaries *binaries = g_new (Binaries, 1);
  binaries->dsos = g_steal_pointer (&load->dsos);
  binaries->batches =
      kiln_name_addresses (load->builder, kiln_merger_get_dsos (load->merger), load->n_threads,
                           load->progress, load->user_data, load->cancellable);
  kiln_dsos_stop_reading_ahead (binaries->dsos);
  if (stacks)
    g_thread_join (stacks);

  /* Giving back the debug data takes a while, for which nobody need wait. */
  kiln_profile_builder_keep (load->builder, g_thread_new ("kiln-close", close_binaries, binaries),
                             join_thread);
  if (g_cancellable_set_error_if_cancelled (load->cancellable, error))
    return false;
  kiln_derive (load->builder, load->switches, !load->options->no_repair);
  return true;
}

/* Returns: (transfer none) (nullable) (element-type KilnInput): an input for each of @paths. */
static GPtrArray *
open_inputs (const Load *load, const char *const *paths, GError **error)
{
  /* Annotation reads an archive's binaries later, so its folder lasts as long as the profile. */
  GPtrArray *inputs = kiln_profile_builder_keep (
      load->builder, g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_input_free),
      (GDestroyNotify) g_ptr_array_unref);

  for (size_t i = 0; paths[i]; i++)
    {
      KilnInput *input =
          kiln_input_open (paths[i], load->progress, load->user_data, load->cancellable, error);
      g_autofree char *name = g_filename_display_name (paths[i]);

      if (!input && paths[1])
        g_prefix_error (error, "%s: ", name);
      if (!input)
        return NULL;
      g_ptr_array_add (inputs, input);
    }
  return inputs;
}

KilnProfile *
kiln_load_several (const char *const *paths,
                   const KilnLoadOptions *options,
                   KilnLoadProgress progress,
                   gpointer user_data,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (KilnProfileBuilder) builder = kiln_profile_builder_new ();
  g_auto (Load) load = {
    .options = options,
    .progress = progress,
    .user_data = user_data,
    .cancellable = cancellable,
    .n_threads = options->jobs ? options->jobs : kiln_count_default_threads (),
    .builder = builder,
    .sites = g_ptr_array_new_with_free_func (free_site),
  };
  const GPtrArray *inputs = open_inputs (&load, paths, error);

  if (!inputs)
    return NULL;
  if (((const KilnInput *) inputs->pdata[0])->is_imported)
    return kiln_inputs_import (inputs, paths[0], builder, progress, user_data, cancellable, error)
               ? kiln_profile_builder_finish (g_steal_pointer (&builder))
               : NULL;
  load.recordings = kiln_recordings_new (paths, inputs, options->recording, cancellable);
  return fill_tables (&load, paths[0], error)
             ? kiln_profile_builder_finish (g_steal_pointer (&builder))
             : NULL;
}

KilnProfile *
kiln_load (const char *path,
           const KilnLoadOptions *options,
           KilnLoadProgress progress,
           gpointer user_data,
           GCancellable *cancellable,
           GError **error)
{
  return kiln_load_several ((const char *[]){ path, NULL }, options, progress, user_data,
                            cancellable, error);
}
