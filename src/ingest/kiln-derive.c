#include "ingest/kiln-derive-private.h"
#include "ingest/kiln-events.h"
#include "profile/kiln-rows.h"

static KilnEvent *
get_event (const KilnProfileBuilder *builder, uint32_t index)
{
  return &g_array_index (builder->events, KilnEvent, index);
}

uint32_t *
kiln_derivation_find_field (const KilnDerivation *self, const char *name)
{
  const KilnProfileBuilder *builder = self->builder;
  uint32_t *places = kiln_ids_new (builder->events->len);

  for (uint32_t i = 0; i < builder->events->len; i++)
    places[i] = kiln_event_find_field (get_event (builder, i),
                                       (const KilnField *) builder->fields->data, name);
  return places;
}

static KilnSign
get_sign (const KilnEvent *event)
{
  if (kiln_event_samples_switches (event))
    return KILN_SIGN_LEAVES;
  if (kiln_event_samples_running (event))
    return KILN_SIGN_RUNS;
  if (g_str_has_prefix (event->name, "sched:sched_wak") && !strstr (event->name, "_new"))
    return KILN_SIGN_WAKES;
  /* A sampled entry may lack its exit, and would then seem to last. */
  if (event->frequency != 0)
    return KILN_SIGN_NONE;
  return strstr (event->name, "syscalls:sys_enter")  ? KILN_SIGN_ENTERS
         : strstr (event->name, "syscalls:sys_exit") ? KILN_SIGN_RETURNS
                                                     : KILN_SIGN_NONE;
}

static uint8_t *
list_signs (const KilnProfileBuilder *builder)
{
  uint8_t *signs = g_new0 (uint8_t, builder->events->len + 1);

  for (uint32_t i = 0; i < builder->events->len; i++)
    signs[i] = get_sign (get_event (builder, i));
  return signs;
}

/* Returns: a new event that has its stacks from the first event with @sign. */
static uint16_t
add_event (KilnDerivation *self, const char *name, KilnEventKind kind, KilnSign sign)
{
  KilnEvent row = { .name = name, .kind = kind, .unit = KILN_UNIT_NANOSECONDS, .derived = true };

  for (uint32_t i = self->builder->events->len; i-- > 0;)
    {
      KilnEvent *source = get_event (self->builder, i);

      if (source->kind == KILN_EVENT_WAIT && kind == KILN_EVENT_WAIT)
        source->name = "offcpu-time";
      if (source->derived || self->signs[i] != sign)
        continue;
      row.call_stacks = source->call_stacks;
      row.stack_size = source->stack_size;
      row.excludes_kernel = source->excludes_kernel;
    }
  g_array_append_val (self->builder->events, row);
  return self->builder->events->len - 1;
}

/* Those of perf record --off-cpu are samples already. */
static void
convert_recorded_waits (KilnProfileBuilder *builder, KilnWaitStacks *stacks)
{
  for (uint32_t i = 0; i < builder->samples->len; i++)
    {
      KilnSample *sample = &g_array_index (builder->samples, KilnSample, i);

      if (get_event (builder, sample->event)->kind == KILN_EVENT_WAIT)
        sample->stack = kiln_wait_stacks_convert (stacks, sample->stack, KILN_NONE);
    }
}

static void
insert_waits (KilnDerivation *self, uint16_t event)
{
  g_autofree uint32_t *places = kiln_rows_new (uint32_t, self->waits->len);

  for (uint32_t i = 0; i < self->waits->len; i++)
    g_array_index (self->waits, KilnSample, i).event = event;
  kiln_profile_builder_insert_samples (self->builder, self->waits, NULL, places);
  for (uint32_t i = 0; i < self->waits->len; i++)
    g_array_index (self->builder->waits, KilnWait, i).sample = places[i];
}

void
kiln_derive (KilnProfileBuilder *builder, KilnSwitchLog *log, bool repair)
{
  bool has_spans = kiln_has_spans (builder), has_recorded_waits = false;

  for (uint32_t i = 0; i < builder->events->len; i++)
    has_recorded_waits |= get_event (builder, i)->kind == KILN_EVENT_WAIT;
  if (!has_spans && !has_recorded_waits && log->runs->len == 0)
    return;
  kiln_profile_builder_sort_samples (builder);

  g_autofree uint8_t *signs = list_signs (builder);
  g_autoptr (GArray) waits = g_array_new (FALSE, FALSE, sizeof (KilnSample));
  g_autoptr (GArray) clues = g_array_new (FALSE, FALSE, sizeof (KilnWaitClues));
  g_autoptr (GArray) elapsed = NULL;
  g_autoptr (KilnWaitStacks) stacks = kiln_wait_stacks_new (builder);
  KilnDerivation self = { builder,
                          (const KilnSample *) builder->samples->data,
                          builder->samples->len,
                          builder->threads->len,
                          signs,
                          waits,
                          clues };
  uint16_t off_cpu = 0;

  if (has_recorded_waits)
    convert_recorded_waits (builder, stacks);
  if (log->runs->len > 0)
    {
      kiln_switch_log_sort (log);
      kiln_follow_threads (&self, log);
      g_clear_pointer (&log->switches, g_array_unref);
      kiln_wait_stacks_assign (stacks, &self, repair);
      if (waits->len > 0)
        off_cpu = add_event (&self, KILN_WAIT_EVENT_NAME, KILN_EVENT_WAIT, KILN_SIGN_LEAVES);
      elapsed =
          kiln_share_elapsed (&self, log->runs, stacks,
                              add_event (&self, "elapsed", KILN_EVENT_ELAPSED, KILN_SIGN_RUNS));
    }
  if (has_spans)
    kiln_add_spans (&self);
  if (elapsed)
    kiln_profile_builder_insert_samples (builder, elapsed, NULL, NULL);
  /* They come last, since their rows are referred to. */
  insert_waits (&self, off_cpu);
}
