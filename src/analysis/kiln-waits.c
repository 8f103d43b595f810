#include "analysis/kiln-waits.h"

#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

static void
intervals_clear (gpointer data)
{
  g_free ((gpointer) ((KilnIntervals *) data)->rows);
  g_free ((gpointer) ((KilnIntervals *) data)->threads);
}

KILN_DEFINE_RESULT (KilnIntervals, kiln_intervals, intervals_clear)

KilnIntervals *
kiln_intervals_new (const KilnProfile *profile)
{
  KilnIntervals *self = g_atomic_rc_box_new0 (KilnIntervals);
  KilnInterval *rows = kiln_rows_new (KilnInterval, profile->n_state_changes);
  KilnSpan *threads = g_new0 (KilnSpan, profile->n_threads + 1);

  for (uint32_t i = 0; i < profile->n_state_changes; i++)
    threads[profile->state_changes[i].thread + 1].first++;
  for (uint32_t i = 0; i < profile->n_threads; i++)
    threads[i + 1].first += threads[i].first;
  for (uint32_t i = 0; i < profile->n_state_changes; i++)
    {
      const KilnStateChange *change = &profile->state_changes[i];
      KilnSpan *span = &threads[change->thread];
      KilnInterval *next = &rows[span->first + span->count];

      if (span->count > 0 && next[-1].end == KILN_NO_TIME)
        next[-1].end = change->time;
      if (change->state == KILN_THREAD_ABSENT)
        continue;
      *next = (KilnInterval){ change->time, KILN_NO_TIME,
                              change->state == KILN_THREAD_RUNNING
                                  ? KILN_NONE
                                  : profile->waits[change->wait].sample,
                              change->state };
      span->count++;
    }
  *self = (KilnIntervals){ rows, threads };
  return self;
}

GArray *
kiln_stack_list_functions (const KilnProfile *profile, uint32_t stack, bool no_inline)
{
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  for (; stack != KILN_NONE; stack = profile->stacks[stack].parent)
    {
      const KilnAddress *address = &profile->addresses[profile->stacks[stack].address];

      if (no_inline)
        g_array_prepend_val (functions, address->symbol);
      for (uint32_t frame = address->frame; !no_inline && frame != KILN_NONE;
           frame = profile->frames[frame].host)
        g_array_prepend_val (functions, profile->frames[frame].function);
    }
  return functions;
}

uint32_t
kiln_stack_find_place (const KilnProfile *profile, uint32_t stack)
{
  uint32_t place = KILN_NONE;
  int best = 0;

  for (; stack != KILN_NONE; stack = profile->stacks[stack].parent)
    for (uint32_t frame = profile->addresses[profile->stacks[stack].address].frame;
         frame != KILN_NONE; frame = profile->frames[frame].host)
      {
        uint32_t index = profile->frames[frame].function;
        const KilnFunction *function = &profile->functions[index];

        int rank = function->kind == KILN_CODE_UNKNOWN
                       ? 0
                       : 1 + 2 * (function->kind == KILN_CODE_OWN) + !function->unnamed;

        if (function->kind == KILN_CODE_OWN && !function->unnamed)
          return index;
        place = rank > best ? index : place;
        best = MAX (best, rank);
      }
  return place;
}

static void
waits_clear (gpointer data)
{
  KilnWaits *self = data;

  kiln_analysis_unref ((KilnAnalysis *) self->analysis);
  g_free ((gpointer) self->places);
  g_free (self->stack_places);
}

KILN_DEFINE_RESULT (KilnWaits, kiln_waits, waits_clear)

/* Returns: (transfer full) (nullable): @analysis for off-cpu, without what needs fields. */
static KilnAnalysis *
analyse_waits (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  g_autoptr (KilnQuery) query = kiln_query_copy (analysis->query);

  if (analysis->measure->event->kind == KILN_EVENT_WAIT)
    return kiln_analysis_ref (analysis);
  g_free (query->event);
  query->event = g_strdup ("off-cpu");
  g_clear_pointer (&query->cost_field, g_free);
  if (analysis->measure->event->fields.count > 0)
    g_clear_pointer (&query->where, g_free);
  return kiln_analysis_derive (analysis, query, cancel);
}

static bool
weigh_wait (const KilnAnalysis *analysis, uint32_t sample, uint64_t *period)
{
  return analysis->measure->event->kind == KILN_EVENT_WAIT
         && kiln_analysis_weigh (analysis, &analysis->profile->samples[sample], period);
}

/* Sums by stack within groups, of which each keeps its heaviest stack. */
typedef struct
{
  KilnIdMap slots;
  GArray *sums; /* uint64_t */
} Tally;

static void
add_to_tally (Tally *tally, uint32_t group, uint32_t stack, uint64_t period, uint32_t *heaviest)
{
  uint32_t slot = kiln_id_map_intern (&tally->slots, stack, group, tally->sums->len);

  if (slot == tally->sums->len)
    g_array_set_size (tally->sums, slot + 1);

  uint64_t *sums = (uint64_t *) tally->sums->data;
  sums[slot] += period;
  if (*heaviest == KILN_NONE
      || (*heaviest != stack
          && sums[slot] > sums[kiln_id_map_lookup (&tally->slots, *heaviest, group)]))
    *heaviest = stack;
}

/* A borrowed stack differs from its lender only in the frame of its kind. */
static uint32_t
get_caller (const KilnProfile *profile, uint32_t stack)
{
  return profile->stacks[stack].parent == KILN_NONE ? stack : profile->stacks[stack].parent;
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnWaitPlace *) a)->cost, ((const KilnWaitPlace *) b)->cost);
}

static uint32_t
intern_place (GArray *places, KilnIdMap *ids, const KilnProfile *profile, uint32_t sample)
{
  uint32_t stack = profile->samples[sample].stack;
  KilnWaitPlace place = { MIN (kiln_profile_get_wait_kind (profile, stack), KILN_WAIT_OTHER),
                          kiln_stack_find_place (profile, stack), .longest = sample,
                          .stack = KILN_NONE, .waker_stack = KILN_NONE };
  uint32_t id = kiln_id_map_intern (ids, place.function, place.kind, places->len);

  if (id == places->len)
    g_array_append_val (places, place);
  return id;
}

static void
sort_places (KilnWaits *self, GArray *places)
{
  const KilnProfile *profile = self->analysis->profile;
  g_autofree uint32_t *ranks = kiln_ids_new (places->len);

  g_array_sort (places, compare_places);
  for (uint32_t i = 0; i < places->len; i++)
    ranks[self->stack_places[g_array_index (places, KilnWaitPlace, i).stack]] = i;
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    if (self->stack_places[i] != KILN_NONE)
      self->stack_places[i] = ranks[self->stack_places[i]];
  self->n_places = places->len;
  self->places = (KilnWaitPlace *) g_array_free (places, FALSE);
}

KilnWaits *
kiln_waits_new (const KilnAnalysis *from, const KilnCancel *cancel)
{
  const KilnAnalysis *analysis = analyse_waits (from, cancel);

  if (!analysis)
    return NULL;

  const KilnProfile *profile = analysis->profile;
  const KilnWait *wait = profile->waits, *end = profile->n_waits ? wait + profile->n_waits : wait;
  KilnWaits *self = g_atomic_rc_box_new0 (KilnWaits);
  GArray *places = g_array_new (FALSE, FALSE, sizeof (KilnWaitPlace));
  g_autoptr (GArray) sums = g_array_new (FALSE, TRUE, sizeof (uint64_t));
  g_auto (KilnIdMap) ids = { 0 };
  g_autofree uint32_t *heaviest_wakers = kiln_ids_new (profile->n_stacks); /* by caller */
  Tally stacks = { .sums = sums }, wakers = { .sums = sums };
  uint64_t period, longest = 0;

  *self = (KilnWaits){ analysis, .stack_places = kiln_ids_new (profile->n_stacks) };
  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      if (!weigh_wait (analysis, i, &period))
        continue;

      uint32_t stack = profile->samples[i].stack, *id = &self->stack_places[stack];
      if (*id == KILN_NONE)
        *id = intern_place (places, &ids, profile, i);

      KilnWaitPlace *place = &g_array_index (places, KilnWaitPlace, *id);
      KilnCost cost = { kiln_profile_get_count (profile, i), period };
      kiln_cost_add (&place->cost, cost);
      kiln_cost_add (&self->kinds[place->kind], cost);
      if (weigh_wait (analysis, place->longest, &longest) && period > longest)
        place->longest = i;
      add_to_tally (&stacks, *id, stack, period, &place->stack);
      while (wait != end && wait->sample < i)
        wait++;
      if (wait != end && wait->sample == i && wait->waker_stack != KILN_NONE)
        add_to_tally (&wakers, get_caller (profile, stack), wait->waker_stack, period,
                      &heaviest_wakers[get_caller (profile, stack)]);
    }
  for (uint32_t i = 0; i < places->len; i++)
    {
      KilnWaitPlace *place = &g_array_index (places, KilnWaitPlace, i);

      if (place->kind != KILN_WAIT_PREEMPTED)
        place->waker_stack = heaviest_wakers[get_caller (profile, place->stack)];
    }
  kiln_id_map_clear (&stacks.slots);
  kiln_id_map_clear (&wakers.slots);
  sort_places (self, places);
  return self;
}

typedef struct
{
  uint64_t period;
  uint32_t sample;
} Length;

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  uint64_t left = ((const Length *) a)->period, right = ((const Length *) b)->period;

  return (left < right) - (left > right);
}

/* Returns: the least length that can still be among the longest. */
static uint64_t
keep_longest (GArray *lengths, uint32_t max_count)
{
  g_array_sort (lengths, compare_lengths);
  if (max_count == 0 || lengths->len < max_count)
    return 0;
  g_array_set_size (lengths, max_count);
  return g_array_index (lengths, Length, max_count - 1).period + 1;
}

GArray *
kiln_waits_list_longest (const KilnWaits *self, uint32_t place, uint32_t max_count)
{
  const KilnAnalysis *analysis = self->analysis;
  g_autoptr (GArray) lengths = g_array_new (FALSE, FALSE, sizeof (Length));
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  uint64_t period, least = 0;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      /* A sample without a time is the total of many waits. */
      if (!weigh_wait (analysis, i, &period) || period < least
          || analysis->profile->samples[i].time == KILN_NO_TIME
          || (place != KILN_NONE
              && self->stack_places[analysis->profile->samples[i].stack] != place))
        continue;
      g_array_append_vals (lengths, &(Length){ period, i }, 1);
      if (lengths->len / 2 == max_count && max_count > 0)
        least = keep_longest (lengths, max_count);
    }
  keep_longest (lengths, max_count);
  for (uint32_t i = 0; i < lengths->len; i++)
    g_array_append_val (samples, g_array_index (lengths, Length, i).sample);
  return samples;
}
