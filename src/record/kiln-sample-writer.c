#include "record/kiln-sample-writer.h"

#include "ingest/kiln-call-chain.h"

/* The calls that a thread makes in this many nanoseconds are one sample. */
#define TALLY_SPAN 1000000
#define N_TALLIES 64
#define SOFTWARE_SWITCHES 3
/* With keys, a frame takes two words of the record. */
#define MAX_KEYED_FRAMES (PD_FINISHED_MAX_STACK / 2)

typedef struct
{
  PdSample sample; /* with a period of 0 if there is none */
  uint32_t event;
  uint16_t misc;
} Tally;

struct _KilnSampleWriter
{
  PdWriter *writer;
  const KilnBatch *held;
  bool *counts_calls, *explains_waits; /* for each event */
  const PdEvent *adopted;
  uint32_t switch_event; /* that its samples are written as, or KILN_NONE */
  KilnSampleCounts counts;
  GHashTable *dsos;
  Tally tallies[N_TALLIES];
  KilnCallChain chain;
  uint64_t words[PD_FINISHED_MAX_STACK + 4];
  uint64_t notes[MAX_KEYED_FRAMES + 1];
};

bool
kiln_event_explains_waits (const PdEvent *event)
{
  return event->name && event->flags & PD_ATTR_FREQ
         && (kiln_event_get_role (event) == KILN_ROLE_SWITCH
             || g_str_has_prefix (event->name, "sched:sched_waking"));
}

static bool
is_own_probe (const PdEvent *event)
{
  return event->type == PD_TYPE_TRACEPOINT && event->name
         && g_str_has_prefix (event->name, "kiln_");
}

static PdEvent
convert_event (PdEvent event)
{
  bool has_copies = event.sample_type & PD_SAMPLE_STACK_USER;

  /* The replay gives each counter of a group its own samples. */
  event.read_format = 0;
  event.sample_type &=
      ~(uint64_t) (PD_SAMPLE_READ | PD_SAMPLE_ID | PD_SAMPLE_STREAM_ID | PD_SAMPLE_AUX);
  event.sample_type |= PD_SAMPLE_IDENTIFIER | PD_SAMPLE_PERIOD;
  event.branch_sample_type &= ~(uint64_t) PD_BRANCH_SAMPLE_COUNTERS;
  /* perf asks for the address of data with every copied stack, though these events have none. */
  if (event.type == PD_TYPE_TRACEPOINT || kiln_event_get_role (&event) == KILN_ROLE_SWITCH
      || (event.type == PD_TYPE_SOFTWARE && event.config <= 1))
    event.sample_type &= ~(uint64_t) (PD_SAMPLE_ADDR | PD_SAMPLE_DATA_SRC);
  if (is_own_probe (&event))
    event.sample_type &= ~(uint64_t) PD_SAMPLE_RAW;
  if (!has_copies)
    return event;
  event.sample_type &= ~(uint64_t) (PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER);
  event.sample_type |= PD_SAMPLE_AUX;
  event.flags &= ~(uint64_t) PD_ATTR_EXCLUDE_CALLCHAIN_USER;
  event.sample_regs_user = 0;
  event.sample_max_stack = PD_FINISHED_MAX_STACK;
  return event;
}

KilnSampleWriter *
kiln_sample_writer_new (const PdReader *reader, PdWriter *writer)
{
  KilnSampleWriter *self = g_new0 (KilnSampleWriter, 1);
  uint32_t n_events = pd_reader_count_events (reader);

  self->writer = writer;
  self->switch_event = KILN_NONE;
  self->dsos = g_hash_table_new (NULL, NULL);
  self->counts_calls = g_new (bool, n_events);
  self->explains_waits = g_new (bool, n_events);
  for (uint32_t i = 0; i < n_events; i++)
    {
      PdEvent event = convert_event (*pd_reader_get_event (reader, i));
      /* Terms that Kiln gave a tracepoint are no part of its name. */
      g_autofree char *name = event.name && event.type == PD_TYPE_TRACEPOINT
                                  ? g_strndup (event.name, strcspn (event.name, "/"))
                                  : g_strdup (event.name);

      event.name = name;
      self->counts_calls[i] = is_own_probe (&event);
      self->explains_waits[i] = kiln_event_explains_waits (&event);
      pd_writer_add_event (writer, &event);
      if (event.type == PD_TYPE_SOFTWARE && event.config == SOFTWARE_SWITCHES
          && event.sample_type & PD_SAMPLE_CALLCHAIN)
        self->switch_event = i;
    }
  return self;
}

void
kiln_sample_writer_adopt_switches (KilnSampleWriter *self, const PdEvent *event)
{
  PdEvent switches = convert_event ((PdEvent){
      .name = "context-switches",
      .type = PD_TYPE_SOFTWARE,
      .config = SOFTWARE_SWITCHES,
      .sample_period = 1,
      .sample_type = event->sample_type | PD_SAMPLE_CALLCHAIN,
      .flags =
          event->flags & (PD_ATTR_SAMPLE_ID_ALL | PD_ATTR_USE_CLOCKID | PD_ATTR_EXCLUDE_KERNEL),
      .sample_stack_user = event->sample_stack_user,
      .clockid = event->clockid,
  });

  self->adopted = event;
  if (self->switch_event == KILN_NONE)
    self->switch_event = pd_writer_add_event (self->writer, &switches);
}

void
kiln_sample_writer_free (KilnSampleWriter *self)
{
  g_hash_table_unref (self->dsos);
  g_free (self->counts_calls);
  g_free (self->explains_waits);
  g_free (self);
}

static void
write_tally (KilnSampleWriter *self, Tally *tally)
{
  if (tally->sample.period > 0)
    pd_writer_write_sample (self->writer, tally->event, tally->misc, &tally->sample);
  tally->sample.period = 0;
}

/* Returns: whether it began a new sample. */
static bool
count_call (KilnSampleWriter *self, const KilnBatchEntry *entry, const PdSample *sample)
{
  Tally *tally = &self->tallies[(sample->origin.tid * 7 + entry->event) % N_TALLIES];
  bool is_new = tally->sample.period == 0 || tally->event != entry->event
                || tally->sample.origin.tid != sample->origin.tid
                || sample->origin.time - tally->sample.origin.time > TALLY_SPAN;

  if (is_new)
    {
      write_tally (self, tally);
      *tally = (Tally){ { .origin = sample->origin, .ip = sample->ip },
                        entry->event,
                        entry->record.misc };
    }
  tally->sample.period += sample->period;
  self->counts.calls += sample->period;
  return is_new;
}

/* A file is opened now, while its process is likely to live and show it. */
static void
note_dsos (KilnSampleWriter *self, const KilnMemoryMap *memory)
{
  const KilnCallChain *chain = &self->chain;
  const KilnMapping *mapping = NULL;

  if (chain->n_kernel > 0 && memory->kernel_image)
    g_hash_table_add (self->dsos, memory->kernel_image);
  for (uint32_t i = chain->n_kernel; i < chain->count; i++)
    if (!mapping || chain->addresses[i] - mapping->start >= mapping->end - mapping->start)
      {
        mapping = kiln_address_space_find (memory->user, chain->addresses[i]);
        if (mapping && mapping->tables && g_hash_table_add (self->dsos, mapping->owner))
          kiln_dso_get_code_file (mapping->owner);
      }
}

/* Gives @sample the chain, and the notes that kiln-batch.h describes. */
static void
finish_stack (KilnSampleWriter *self,
              const KilnBatch *batch,
              const KilnBatchEntry *entry,
              PdSample *sample)
{
  const KilnCallChain *chain = &self->chain;
  uint32_t count = MIN (chain->count, PD_FINISHED_MAX_STACK), length = 0;
  uint32_t n_keys = entry->has_keys && count <= MAX_KEYED_FRAMES ? entry->frames.count : 0;

  for (uint32_t i = 0; i < count; i++)
    length += pd_frame_to_words (chain->addresses[i], i < chain->n_kernel,
                                 i == 0 || i == chain->n_kernel, false, self->words + length);
  sample->callchain = pd_words_from_array (self->words, length);
  self->notes[0] = count < chain->count ? KILN_CUT_DEPTH : chain->cut;
  if (n_keys > 0)
    memcpy (self->notes + 1, batch->keys + entry->frames.first, n_keys * sizeof (uint64_t));
  if (self->notes[0] != KILN_CUT_NONE || n_keys > 0)
    sample->aux = (PdBytes){ (const uint8_t *) self->notes, (1 + n_keys) * sizeof (uint64_t) };
}

static void
write_sample (KilnSampleWriter *self, const KilnBatch *batch, const KilnBatchEntry *entry)
{
  bool is_adopted = entry->record.event == self->adopted;
  bool is_call = !is_adopted && self->counts_calls[entry->event];
  PdSample sample;

  if (!kiln_event_parse_sample (&entry->record, entry->role, &sample)
      || (is_call && !count_call (self, entry, &sample)))
    return;
  kiln_call_chain_assemble (&self->chain, entry, &sample, batch->frames);
  note_dsos (self, &entry->memory);
  if (is_call)
    return;
  if (entry->record.event->sample_type & PD_SAMPLE_STACK_USER)
    finish_stack (self, batch, entry, &sample);
  if (entry->period)
    sample.period = entry->period;
  pd_writer_write_sample (self->writer, is_adopted ? self->switch_event : entry->event,
                          entry->record.misc, &sample);
  if (!is_adopted && self->explains_waits[entry->event])
    self->counts.wait_bytes += entry->record.size;
  self->counts.samples++;
}

void
kiln_sample_writer_add (const KilnBatch *batch, gpointer data)
{
  KilnSampleWriter *self = data;

  for (uint32_t i = 0; self->held && i < self->held->n_entries; i++)
    if (self->held->entries[i].kind == KILN_ENTRY_SAMPLE)
      write_sample (self, self->held, &self->held->entries[i]);
  self->held = batch;
}

void
kiln_sample_writer_flush (KilnSampleWriter *self)
{
  kiln_sample_writer_add (NULL, self);
  for (size_t i = 0; i < N_TALLIES; i++)
    write_tally (self, &self->tallies[i]);
}

KilnSampleCounts
kiln_sample_writer_get_counts (const KilnSampleWriter *self)
{
  return self->counts;
}

GHashTable *
kiln_sample_writer_get_dsos (const KilnSampleWriter *self)
{
  return self->dsos;
}
