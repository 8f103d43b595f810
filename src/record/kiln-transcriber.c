#include "record/kiln-transcriber.h"

#include "ingest/kiln-replay.h"
#include "record/kiln-blocked-threads.h"
#include "record/kiln-build-id-cache.h"
#include "record/kiln-jit-keeper.h"
#include "record/kiln-processes.h"
#include "record/kiln-runtimes.h"

/* A kept jitdump is mapped where no program has code. */
#define DUMP_ADDRESS UINT64_C (0x00ffffffffff0000)
#define DUMP_LENGTH 4096

struct _KilnTranscriber
{
  const KilnRecordPlan *plan;
  int fd;
  uint32_t awaited; /* the process that has yet to exec, or 0 */
  char *folder;
  GStrv command_line;
  char *remark;
  bool has_remarked;
  KilnJitKeeper *jit;
  PdReader *reader;

  /* From the first record on. */
  PdInfo info;
  PdWriter *writer;
  KilnSampleWriter *samples;
  KilnLoadOptions options;
  KilnLocator locator;
  KilnProfileBuilder *builder; /* for the replay's threads; it gets no sample */
  KilnDsos *dsos;
  KilnReplay *replay;
  KilnPipeline *pipeline;
  KilnBlockedThreads *blocked; /* NULL without waits */
  uint64_t flushed_size;
};

KilnTranscriber *
kiln_transcriber_new (const KilnRecordPlan *plan, int fd, uint32_t launched)
{
  KilnTranscriber *self = g_new0 (KilnTranscriber, 1);

  self->plan = plan;
  self->fd = fd;
  self->awaited = launched;
  self->folder = g_canonicalize_filename (plan->folder ? plan->folder : ".", NULL);
  self->command_line = kiln_record_plan_spell (plan);
  self->jit = kiln_jit_keeper_new (plan);
  return self;
}

void
kiln_transcriber_free (KilnTranscriber *self)
{
  g_clear_pointer (&self->jit, kiln_jit_keeper_free);
  g_clear_pointer (&self->pipeline, kiln_pipeline_free);
  g_clear_pointer (&self->blocked, kiln_blocked_threads_free);
  g_clear_pointer (&self->replay, kiln_replay_free);
  g_clear_pointer (&self->dsos, kiln_dsos_free);
  g_clear_pointer (&self->builder, kiln_profile_builder_free);
  g_clear_pointer (&self->samples, kiln_sample_writer_free);
  g_clear_pointer (&self->writer, pd_writer_free);
  g_clear_pointer (&self->reader, pd_reader_free);
  kiln_locator_clear (&self->locator);
  g_strfreev (self->command_line);
  g_free (self->folder);
  g_free (self->remark);
  g_free (self);
}

/* perf gives its events and features before the kernel's first record. */
static void
begin (KilnTranscriber *self)
{
  self->info = *pd_reader_get_info (self->reader);
  self->info.command_line = self->command_line;
  self->writer = pd_writer_new (self->fd, PD_WRITER_GROWING, &self->info);
  self->samples = kiln_sample_writer_new (self->reader, self->writer);
  self->locator = (KilnLocator){ .paths = &self->options.paths,
                                 .recording_path = "",
                                 .recording_dir = self->folder,
                                 .same_host = true,
                                 .same_release = true,
                                 .os_release = self->info.os_release,
                                 .arch = self->info.arch };
  self->builder = kiln_profile_builder_new ();
  self->dsos = kiln_dsos_new (self->reader, &self->locator);
  self->replay = kiln_replay_new (self->dsos, self->builder);
  self->pipeline =
      kiln_pipeline_new_for_sink (kiln_sample_writer_add, self->samples, &self->options);
  kiln_replay_begin (self->replay, self->reader, &self->locator, self->pipeline, false);
  if (!self->plan->waits)
    return;
  self->blocked = kiln_blocked_threads_new (self->reader, self->replay);
  kiln_sample_writer_adopt_switches (self->samples, kiln_blocked_threads_get_event (self->blocked));
}

static void
note_time (KilnTranscriber *self, uint64_t time)
{
  if (time == 0 || time == UINT64_MAX)
    return;
  if (self->info.first_sample_time == 0 || time < self->info.first_sample_time)
    self->info.first_sample_time = time;
  self->info.last_sample_time = MAX (self->info.last_sample_time, time);
}

/* Has the file map what is kept of JIT code, beside or in place of @record. */
static void
add_code (KilnTranscriber *self, PdSideband *record)
{
  PdMmap *map = &record->mmap;
  uint64_t offset;
  const KilnDso *dso = kiln_dsos_get_user (self->dsos, map, &offset);
  bool is_dump = g_str_has_suffix (dso->id.path, ".dump");
  const char *kept = dso->id.kind == KILN_BINARY_JIT
                         ? kiln_jit_keeper_add (self->jit, map->pid, is_dump ? map->path : NULL)
                         : NULL;

  if (!self->has_remarked && (self->remark = kiln_runtimes_judge_binary (map->path)))
    self->has_remarked = true;
  if (kept && is_dump)
    map->path = kept;
  else if (kept)
    pd_writer_write_sideband (
        self->writer, &(PdSideband){ .type = PD_RECORD_MMAP2,
                                     .misc = PD_MISC_USER,
                                     .origin = record->origin,
                                     .mmap = { map->pid, map->tid, DUMP_ADDRESS, DUMP_LENGTH,
                                               .executable = true, .path = kept } });
}

/* Returns: whether @record belongs in the recording. */
static bool
add_sideband (KilnTranscriber *self, PdSideband *record)
{
  bool is_exec = record->type == PD_RECORD_COMM && record->misc & PD_MISC_COMM_EXEC;
  bool is_mapping = record->type == PD_RECORD_MMAP2;
  bool in_kernel = (is_mapping && (record->misc & PD_MISC_CPUMODE) == PD_MISC_KERNEL)
                   || record->type == PD_RECORD_KSYMBOL;

  if (is_exec && record->comm.pid == self->awaited)
    self->awaited = 0;
  if (self->awaited && !in_kernel)
    return false;
  if (is_exec)
    kiln_jit_keeper_restart (self->jit, record->comm.pid);
  if (is_mapping)
    record->misc &= ~PD_MISC_MMAP_BUILD_ID;
  if (is_mapping && !in_kernel && record->mmap.executable)
    add_code (self, record);
  pd_writer_write_sideband (self->writer, record);
  return true;
}

void
kiln_transcriber_run (KilnTranscriber *self, PdReadFunc read, gpointer user_data)
{
  PdSideband sideband;
  PdRecord record;

  self->reader = pd_reader_open_live (read, user_data);
  while (self->reader && pd_reader_next (self->reader, &record))
    {
      if (!self->writer)
        begin (self);
      if (record.type == PD_RECORD_SAMPLE
              ? self->awaited != 0
              : !pd_record_parse_sideband (&record, &sideband) || !add_sideband (self, &sideband))
        continue;
      if (!self->awaited)
        note_time (self, record.time);
      if (self->blocked)
        kiln_blocked_threads_note (self->blocked, &record);
      if (record.type != PD_RECORD_SWITCH)
        kiln_replay_add (self->replay, &record);
    }
}

void
kiln_transcriber_add_blocked_threads (KilnTranscriber *self)
{
  if (!self->blocked || self->plan->pids->len == 0)
    return;

  g_autoptr (GArray) pids = kiln_processes_add_descendants (self->plan->pids);
  for (uint32_t i = 0; i < pids->len; i++)
    note_time (self, kiln_blocked_threads_add_process (
                         self->blocked, g_array_index (pids, uint32_t, i), self->writer));
}

void
kiln_transcriber_keep_up (KilnTranscriber *self, bool is_silent)
{
  kiln_jit_keeper_update (self->jit);
  if (self->blocked)
    kiln_blocked_threads_sample (self->blocked, is_silent
                                                    ? (uint64_t) g_get_monotonic_time () * 1000
                                                    : self->info.last_sample_time);
  if (self->pipeline)
    kiln_pipeline_drain (self->pipeline);
}

bool
kiln_transcriber_flush (KilnTranscriber *self)
{
  if (!self->writer)
    return true;
  kiln_pipeline_drain (self->pipeline);
  kiln_sample_writer_flush (self->samples);
  if (pd_writer_get_size (self->writer) > self->flushed_size)
    pd_writer_finish_round (self->writer);
  self->flushed_size = pd_writer_get_size (self->writer);
  return pd_writer_flush (self->writer);
}

KilnSampleCounts
kiln_transcriber_get_counts (const KilnTranscriber *self)
{
  return self->samples ? kiln_sample_writer_get_counts (self->samples) : (KilnSampleCounts){ 0 };
}

GStrv
kiln_transcriber_list_wait_events (const KilnTranscriber *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  /* The first event carries the records of switches and mappings. */
  for (uint32_t i = 1; self->reader && i < pd_reader_count_events (self->reader); i++)
    if (kiln_event_explains_waits (pd_reader_get_event (self->reader, i)))
      g_strv_builder_add (names, pd_reader_get_event (self->reader, i)->name);
  return g_strv_builder_end (names);
}

char *
kiln_transcriber_take_remark (KilnTranscriber *self)
{
  return g_steal_pointer (&self->remark);
}

/* perf archive and perf buildid-list go by the list in the header. */
static void
list_build_id (gpointer key, gpointer value, gpointer writer)
{
  const KilnDso *dso = key;
  PdBuildId id = pd_build_id_parse (dso->id.build_id);

  if (id.size > 0)
    pd_writer_add_build_id (writer, dso->id.path, &id, dso->id.kind == KILN_BINARY_KERNEL);
}

static void
keep_binary (gpointer dso, gpointer value, gpointer unused)
{
  kiln_build_id_cache_add (dso);
}

bool
kiln_transcriber_finish (KilnTranscriber *self, uint64_t stop_time, GError **error)
{
  if (!self->writer)
    return false;
  kiln_transcriber_flush (self);
  note_time (self, stop_time);
  g_clear_pointer (&self->jit, kiln_jit_keeper_free);
  g_hash_table_foreach (kiln_sample_writer_get_dsos (self->samples), list_build_id, self->writer);
  if (!pd_writer_finish (self->writer, error))
    return false;
  g_hash_table_foreach (kiln_sample_writer_get_dsos (self->samples), keep_binary, NULL);
  return true;
}
