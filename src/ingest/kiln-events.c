#include "ingest/kiln-events.h"

#include <pd-writer.h>

#define NANOSECONDS_PER_SECOND 1000000000
#define FIRST_MADE_UP_TIME UINT64_C (0xffffffff00000000)

enum
{
  HARDWARE_CYCLES = 0,
  HARDWARE_INSTRUCTIONS = 1,
  HARDWARE_BUS_CYCLES = 6,
  HARDWARE_REF_CYCLES = 9
};
enum
{
  SOFTWARE_TASK_CLOCK = 1,
  SOFTWARE_DUMMY = 9,
  SOFTWARE_BPF_OUTPUT = 10
};

static bool
is_software (const PdEvent *event, uint64_t config)
{
  return event->type == PD_TYPE_SOFTWARE && event->config == config;
}

KilnEventRole
kiln_event_get_role (const PdEvent *event)
{
  const char *name = event->name ? event->name : "";

  if (kiln_event_samples_switches (
          &(KilnEvent){ name, .type = event->type, .config = event->config }))
    return KILN_ROLE_SWITCH;
  if (is_software (event, SOFTWARE_BPF_OUTPUT) && g_str_has_prefix (name, "offcpu-time"))
    return KILN_ROLE_WAIT;
  return KILN_ROLE_PLAIN;
}

bool
kiln_event_is_packed (const PdEvent *event)
{
  return event->sample_max_stack == PD_FINISHED_MAX_STACK;
}

static bool
is_clock (const PdEvent *event)
{
  return event->type == PD_TYPE_SOFTWARE && event->config <= SOFTWARE_TASK_CLOCK;
}

/* The kernel then keeps changing the period, except for a clock, and no sample tells it. */
static bool
has_only_frequency (const PdEvent *event)
{
  return event->flags & PD_ATTR_FREQ && !(event->sample_type & (PD_SAMPLE_PERIOD | PD_SAMPLE_READ));
}

static bool
measures_the_same (const PdEvent *a, const PdEvent *b)
{
  /* A tracepoint's number, and the type of most PMUs, differ from one machine to the next. */
  bool goes_by_name =
      a->name && b->name && (a->type == PD_TYPE_TRACEPOINT || a->type > PD_TYPE_RAW);

  if ((a->flags ^ b->flags) & (PD_ATTR_EXCLUDE_USER | PD_ATTR_EXCLUDE_KERNEL)
      || (has_only_frequency (a) != has_only_frequency (b) && !is_clock (a)))
    return false;
  return goes_by_name ? g_str_equal (a->name, b->name)
                      : a->type == b->type && a->config == b->config;
}

uint32_t
kiln_events_find (const PdReader *reader, const PdEvent *event)
{
  uint32_t count = pd_reader_count_events (reader);

  /* A recording may have one event twice, so the search starts at the same index. */
  for (uint32_t i = 0; i < count; i++)
    if (measures_the_same (pd_reader_get_event (reader, (event->index + i) % count), event))
      return (event->index + i) % count;
  return KILN_NONE;
}

static bool
has_all_events (const PdReader *reader, const PdReader *other)
{
  for (uint32_t i = 0; i < pd_reader_count_events (other); i++)
    {
      const PdEvent *event = pd_reader_get_event (other, i);

      if (!is_software (event, SOFTWARE_DUMMY) && kiln_events_find (reader, event) == KILN_NONE)
        return false;
    }
  return true;
}

bool
kiln_events_agree (const PdReader *first, const PdReader *second)
{
  return pd_reader_get_info (first)->is_stat == pd_reader_get_info (second)->is_stat
         && has_all_events (first, second) && has_all_events (second, first);
}

/* Newer perfs put the thread, the length and the stack of a wait in the raw bytes. */
static bool
read_raw_wait (PdSample *sample, bool swap)
{
  PdWords words = { sample->raw.data, sample->raw.size / sizeof (uint64_t), swap };
  uint32_t ids[2];

  if (words.count < 3 || pd_words_get (&words, 2) > words.count - 3)
    return false;
  memcpy (ids, words.data, sizeof ids);
  sample->origin.pid = swap ? GUINT32_SWAP_LE_BE (ids[0]) : ids[0];
  sample->origin.tid = swap ? GUINT32_SWAP_LE_BE (ids[1]) : ids[1];
  sample->period = pd_words_get (&words, 1);
  sample->callchain =
      (PdWords){ words.data + 3 * sizeof (uint64_t), pd_words_get (&words, 2), swap };
  return true;
}

bool
kiln_event_parse_sample (const PdRecord *record, KilnEventRole role, PdSample *sample)
{
  if (!pd_record_parse_sample (record, sample))
    return false;
  if (G_UNLIKELY (has_only_frequency (record->event)))
    sample->period = is_clock (record->event)
                         ? NANOSECONDS_PER_SECOND / MAX (record->event->sample_period, 1)
                         : 1;
  if (G_LIKELY (role != KILN_ROLE_WAIT))
    return true;
  if (record->event->sample_type & PD_SAMPLE_RAW && !read_raw_wait (sample, record->swap))
    return false;

  /* A single wait is written as it ends; the totals of short ones, after everything else. */
  uint64_t end = sample->origin.time;
  sample->origin.time = end >= FIRST_MADE_UP_TIME ? KILN_NO_TIME : end - MIN (end, sample->period);
  return true;
}

static KilnEventKind
get_kind (const PdEvent *event)
{
  if (kiln_event_get_role (event) == KILN_ROLE_WAIT)
    return KILN_EVENT_WAIT;
  if (is_software (event, SOFTWARE_DUMMY))
    return KILN_EVENT_BOOKKEEPING;
  if (event->type != PD_TYPE_TRACEPOINT)
    return KILN_EVENT_SAMPLED;

  /* perf probe calls its groups probe_BINARY, and Kiln its own kiln_PID. */
  bool is_probe = g_str_has_prefix (event->name, "probe") || g_str_has_prefix (event->name, "kiln_")
                  || strstr (event->name, "probes:");
  return is_probe && !strstr (event->name, "__return") ? KILN_EVENT_PROBE : KILN_EVENT_TRACEPOINT;
}

static KilnUnit
get_unit (const PdEvent *event)
{
  uint32_t config = (uint32_t) event->config;

  if (is_clock (event) || kiln_event_get_role (event) == KILN_ROLE_WAIT)
    return KILN_UNIT_NANOSECONDS;
  if (has_only_frequency (event))
    return KILN_UNIT_EVENTS;
  if (event->type == PD_TYPE_HARDWARE && config == HARDWARE_INSTRUCTIONS)
    return KILN_UNIT_INSTRUCTIONS;
  if (event->type == PD_TYPE_HARDWARE)
    return config == HARDWARE_CYCLES
                   || (config >= HARDWARE_BUS_CYCLES && config <= HARDWARE_REF_CYCLES)
               ? KILN_UNIT_CYCLES
               : KILN_UNIT_EVENTS;
  /* An event of a named PMU has a type of that machine's choosing. */
  if (strstr (event->name, "/cycles") || strstr (event->name, "/cpu-cycles")
      || strstr (event->name, "/cpu_cycles"))
    return KILN_UNIT_CYCLES;
  return strstr (event->name, "/instructions") ? KILN_UNIT_INSTRUCTIONS : KILN_UNIT_EVENTS;
}

static KilnCallStacks
get_call_stacks (const PdEvent *event)
{
  /* A pack has the size of the stack copies that it was unwound from, but not the copies. */
  if (event->sample_type & PD_SAMPLE_STACK_USER || event->sample_stack_user > 0)
    return KILN_CALL_STACKS_DWARF;
  if (event->sample_type & PD_SAMPLE_BRANCH_STACK
      && event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK)
    return KILN_CALL_STACKS_LBR;
  return event->sample_type & PD_SAMPLE_CALLCHAIN || kiln_event_get_role (event) == KILN_ROLE_WAIT
             ? KILN_CALL_STACKS_FRAME_POINTER
             : KILN_CALL_STACKS_NONE;
}

void
kiln_events_add_rows (KilnProfileBuilder *builder, const PdReader *reader)
{
  for (uint32_t i = 0; i < pd_reader_count_events (reader); i++)
    {
      const PdEvent *event = pd_reader_get_event (reader, i);
      KilnEventRole role = kiln_event_get_role (event);
      KilnEvent row = {
        .name = kiln_profile_builder_add_text (
            builder, role == KILN_ROLE_WAIT ? KILN_WAIT_EVENT_NAME : event->name),
        .kind = get_kind (event),
        .unit = get_unit (event),
        .call_stacks = get_call_stacks (event),
        .type = event->type,
        .config = event->config,
        .frequency = event->flags & PD_ATTR_FREQ ? event->sample_period : 0,
        .stack_size = event->sample_stack_user,
        .precise_ip = event->precise_ip,
        .excludes_kernel = event->flags & PD_ATTR_EXCLUDE_KERNEL,
        .excludes_user = event->flags & PD_ATTR_EXCLUDE_USER,
        .records_all_branches = event->sample_type & PD_SAMPLE_BRANCH_STACK
                                && event->branch_sample_type & PD_BRANCH_SAMPLE_ANY,
      };

      g_array_append_val (builder->events, row);
    }
}
