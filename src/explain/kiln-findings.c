#include "analysis/kiln-result-private.h"
#include "analysis/kiln-tree-private.h"
#include "annotate/kiln-compiler.h"
#include "explain/kiln-findings-private.h"
#include "explain/kiln-writer.h"

#define MAX_FINDINGS 5
#define MIN_PERCENT 5
/* The instructions at an address are looked at if it has this share. */
#define MIN_IDIOM_PERCENT 2
/* A wait with neither a known reason nor a function gives little to act on. */
#define MIN_VAGUE_PERCENT 25
/* A profile is flat if no finding has this share. */
#define FLAT_PERCENT 10
#define MIN_FLAT_SAMPLES 200
/* A finding needs this many samples. A wait is measured, so it only needs this long. */
#define MIN_SAMPLES 20
#define MIN_WAIT 20000000
/* A function is serial if it has this much of its time alone. */
#define SERIAL_PERCENT 80

/* The shares of a function that have one cause. */
typedef struct
{
  uint64_t period;
  const KilnShare *heaviest;
} Sum;

typedef struct
{
  KilnCause cause;
  KilnCost cost;
  uint64_t n_seen;
  uint32_t id;
  bool has_function;
} Candidate;

static void
findings_clear (gpointer data)
{
  KilnOwnedFindings *self = data;

  kiln_origins_clear (&self->origins);
  g_array_unref (self->shares);
  g_free (self->sample_shares);
  g_ptr_array_unref (self->strings);
  g_ptr_array_unref (self->sources);
  g_free ((gpointer) self->public.rows);
  g_free ((gpointer) self->public.subsystems);
  kiln_analysis_unref ((KilnAnalysis *) self->public.analysis);
}

KILN_DEFINE_RESULT (KilnFindings, kiln_findings, findings_clear)

/* Returns: the share's function; without one, the row after the last. */
static uint32_t
get_owner (const KilnOwnedFindings *self, const KilnShare *share)
{
  return MIN (kiln_findings_get_origin (self, share)->function, self->origins.profile->n_functions);
}

/* Returns: (transfer full): a sum for each owner, of the causes with a bit in @causes. */
static Sum *
sum_by_owner (const KilnOwnedFindings *self, uint32_t causes)
{
  Sum *sums = g_new0 (Sum, self->origins.profile->n_functions + 1);

  KILN_FOR_EACH_SHARE (share, self)
  if (causes & 1U << share->cause)
    {
      Sum *sum = &sums[get_owner (self, share)];

      sum->period += share->cost.period;
      if (!sum->heaviest || share->cost.period > sum->heaviest->cost.period)
        sum->heaviest = share;
    }
  return sums;
}

static void
recognise_idioms (KilnOwnedFindings *self, KilnCodebase *codebase)
{
  KILN_FOR_EACH_SHARE (share, self)
  if (share->cause == KILN_CAUSE_HOT_CODE
      && kiln_cost_percent (share->cost, self->public.analysis->total) >= MIN_IDIOM_PERCENT)
    {
      KilnIdiom idiom =
          kiln_codebase_find_idiom (codebase, kiln_findings_get_origin (self, share)->address);

      if (idiom != KILN_IDIOM_NONE
          && (idiom == KILN_IDIOM_COPY || codebase->profile->n_threads > 1))
        share->cause = idiom == KILN_IDIOM_COPY ? KILN_CAUSE_COPYING : KILN_CAUSE_CONTENTION;
    }
}

/* Reads and writes are small if entering the kernel costs about as much as moving their bytes. */
static void
tell_bulk_from_small_io (KilnOwnedFindings *self)
{
  g_autofree Sum *sums = sum_by_owner (self, 1U << KILN_CAUSE_SMALL_IO);
  g_autofree uint64_t *calls = g_new0 (uint64_t, self->origins.profile->n_functions + 1);
  g_autofree uint64_t *bytes = g_new0 (uint64_t, self->origins.profile->n_functions + 1);

  KILN_FOR_EACH_SHARE (share, self)
  {
    KilnRole role = kiln_origin_get_role (kiln_findings_get_origin (self, share));

    if (share->cause == KILN_CAUSE_SMALL_IO && role != KILN_ROLE_IO_KERNEL)
      (role == KILN_ROLE_IO_CALL ? calls : bytes)[get_owner (self, share)] += share->cost.period;
  }
  KILN_FOR_EACH_SHARE (share, self)
  {
    uint32_t owner = get_owner (self, share);

    if (share->cause == KILN_CAUSE_SMALL_IO
        && (calls[owner] < bytes[owner] / 2 || calls[owner] < sums[owner].period / 40))
      share->cause = KILN_CAUSE_BULK_IO;
  }
}

/* A copy is destroyed by the function that made it, or by one that it was handed to. */
static void
add_destruction_to_copies (KilnOwnedFindings *self)
{
  const KilnProfile *profile = self->origins.profile;
  g_autofree Sum *copies = sum_by_owner (self, 1U << KILN_CAUSE_COPYING);
  g_autofree uint32_t *is_copier = g_new0 (uint32_t, profile->n_functions + 1);
  g_autofree uint64_t *destroyed = g_new0 (uint64_t, profile->n_functions + 1);
  g_autofree uint32_t *copiers = kiln_ids_new (self->shares->len + 1);
  KilnShare *shares = (KilnShare *) self->shares->data;

  for (uint32_t i = 0; i < profile->n_functions; i++)
    is_copier[i] = copies[i].period > self->public.analysis->total.period / 100;
  for (uint32_t i = 0; i < self->shares->len; i++)
    if (kiln_findings_get_origin (self, &shares[i])->destroys
        && shares[i].cause >= KILN_CAUSE_LIBRARY_CALL && shares[i].cause <= KILN_CAUSE_PAGE_FAULTS
        && (copiers[i] = kiln_stack_find_marked (profile, shares[i].stack, is_copier)) != KILN_NONE)
      destroyed[copiers[i]] += shares[i].cost.period;
  for (uint32_t i = 0; i < self->shares->len; i++)
    if (copiers[i] != KILN_NONE && copies[copiers[i]].heaviest
        && destroyed[copiers[i]] / 3 <= copies[copiers[i]].period)
      {
        shares[i].cause = KILN_CAUSE_COPYING;
        shares[i].origin = copies[copiers[i]].heaviest->origin;
      }
}

/* Gives the shares of @cause, or only those without a function, to the function that has most of
 * the causes with a bit in @sources. */
static void
blame_greatest (KilnOwnedFindings *self, KilnCause cause, uint32_t sources, bool all)
{
  uint32_t n_functions = self->origins.profile->n_functions;
  g_autofree Sum *sums = sum_by_owner (self, sources);
  Sum best = { 0 };

  for (uint32_t i = 0; i < n_functions; i++)
    if (sums[i].period > best.period)
      best = sums[i];
  if (!best.heaviest)
    return;

  uint32_t origin = best.heaviest->origin;
  KILN_FOR_EACH_SHARE (share, self)
  if (share->cause == cause && (all || get_owner (self, share) == n_functions))
    share->origin = origin;
}

static void
find_serial_functions (KilnOwnedFindings *self)
{
  uint32_t causes = 1U << KILN_CAUSE_HOT_CODE | 1U << KILN_CAUSE_LIBRARY_CALL;
  uint32_t n_functions = self->origins.profile->n_functions;
  g_autofree Sum *sums = sum_by_owner (self, causes);
  g_autofree uint64_t *alone = g_new0 (uint64_t, n_functions + 1);

  KILN_FOR_EACH_SHARE (share, self)
  if (causes & 1U << share->cause && get_owner (self, share) < n_functions)
    alone[get_owner (self, share)] += share->alone;
  KILN_FOR_EACH_SHARE (share, self)
  if (causes & 1U << share->cause
      && alone[get_owner (self, share)]
             > sums[get_owner (self, share)].period / 100 * SERIAL_PERCENT)
    share->cause = KILN_CAUSE_SERIAL;
}

/* Returns: what tells the share's finding from others of its function and cause. */
static uint32_t
get_callee_key (KilnOwnedFindings *self, const KilnShare *share, GHashTable *names, uint32_t *keys)
{
  const KilnOrigin *origin = kiln_findings_get_origin (self, share);

  if (origin->callee == KILN_NONE
      || (share->cause != KILN_CAUSE_LIBRARY_CALL
          && (share->cause != KILN_CAUSE_EVENTS || origin->function != KILN_NONE)))
    return 0;
  if (!keys[origin->callee])
    {
      char *name = kiln_function_get_plain_name (&self->origins.profile->functions[origin->callee]);
      uint32_t key = GPOINTER_TO_UINT (g_hash_table_lookup (names, name));

      keys[origin->callee] = key ? key : origin->callee + 1;
      g_hash_table_insert (names, name, GUINT_TO_POINTER (keys[origin->callee]));
    }
  return keys[origin->callee];
}

/* Sets each share's finding to its row of the result: (transfer full). */
static GArray *
list_candidates (KilnOwnedFindings *self)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree uint32_t *keys = g_new0 (uint32_t, self->origins.profile->n_functions + 1);
  g_auto (KilnIdMap) ids = { 0 };

  KILN_FOR_EACH_SHARE (share, self)
  {
    uint64_t owner = share->cause == KILN_CAUSE_UNOPTIMISED ? 0 : get_owner (self, share);

    share->finding =
        kiln_id_map_intern (&ids, owner << 32 | get_callee_key (self, share, names, keys),
                            share->cause, candidates->len);
    if (share->finding == candidates->len)
      g_array_append_vals (candidates, &(Candidate){ share->cause, .id = share->finding }, 1);

    Candidate *candidate = &g_array_index (candidates, Candidate, share->finding);
    kiln_cost_add (&candidate->cost, share->cost);
    candidate->n_seen += share->n_seen;
    candidate->has_function = kiln_findings_get_origin (self, share)->function != KILN_NONE;
  }
  return candidates;
}

static int
compare_candidates (gconstpointer left, gconstpointer right)
{
  const Candidate *a = left, *b = right;
  int order = (b->cause == KILN_CAUSE_UNOPTIMISED) - (a->cause == KILN_CAUSE_UNOPTIMISED);

  return order ? order : kiln_cost_compare (a->cost, b->cost);
}

static bool
is_worth_telling (const KilnFindings *findings, const Candidate *candidate)
{
  const KilnEvent *event = findings->analysis->measure->event;
  double percent = kiln_cost_percent (candidate->cost, kiln_findings_get_own_total (findings));

  if (candidate->cause <= KILN_CAUSE_CROWDED_OUT || percent < MIN_PERCENT)
    return false;
  if (candidate->cause == KILN_CAUSE_WAITING && !candidate->has_function
      && percent < MIN_VAGUE_PERCENT)
    return false;
  if (kiln_event_has_length (event) && candidate->cause >= KILN_CAUSE_SLEEPING)
    return candidate->cost.period >= MIN_WAIT;
  return candidate->n_seen >= MIN_SAMPLES || event->uncounted
         || (!kiln_event_is_statistical (event) && event->kind != KILN_EVENT_ELAPSED);
}

static void
rank (KilnOwnedFindings *self, KilnCodebase *codebase)
{
  KilnFindings *public = &self->public;
  g_autoptr (GArray) candidates = list_candidates (self);
  g_autofree uint32_t *rows = kiln_ids_new (candidates->len + 1);
  KilnFinding *findings = g_new0 (KilnFinding, MAX_FINDINGS);
  KilnCause causes[MAX_FINDINGS];
  double greatest = 0;
  uint32_t n_rows = 0;

  g_array_sort (candidates, compare_candidates);
  for (uint32_t i = 0; i < candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);

      if (candidate->cause != KILN_CAUSE_CROWDED_OUT)
        greatest = MAX (greatest,
                        kiln_cost_percent (candidate->cost, kiln_findings_get_own_total (public)));
      if (n_rows == MAX_FINDINGS || !is_worth_telling (public, candidate))
        continue;
      findings[n_rows].cost = candidate->cost;
      causes[n_rows] = candidate->cause;
      rows[candidate->id] = n_rows++;
    }
  KILN_FOR_EACH_SHARE (share, self)
  share->finding = rows[share->finding];
  public->rows = findings;
  public->n_rows = n_rows;
  public->is_flat = greatest < FLAT_PERCENT && candidates->len > 0
                    && (public->analysis->total.samples >= MIN_FLAT_SAMPLES
                        || public->analysis->measure->event->uncounted);
  for (uint32_t i = 0; i < n_rows; i++)
    kiln_findings_describe_row (self, &findings[i], causes[i],
                                kiln_findings_locate (self, codebase, i, causes[i]));
}

static void
gather (KilnOwnedFindings *self, KilnCodebase *codebase)
{
  if (codebase)
    recognise_idioms (self, codebase);
  tell_bulk_from_small_io (self);
  add_destruction_to_copies (self);
  blame_greatest (self, KILN_CAUSE_COLLECTION,
                  1U << KILN_CAUSE_ALLOCATION | 1U << KILN_CAUSE_COLLECTION, true);
  blame_greatest (self, KILN_CAUSE_CHILDREN, 1U << KILN_CAUSE_CHILDREN, false);
  if (kiln_analysis_measures_time (self->public.analysis))
    KILN_FOR_EACH_SHARE (share, self)
  kiln_cost_add (&self->public.spent[kiln_cause_get_spending (share->cause)], share->cost);
  find_serial_functions (self);
  rank (self, codebase);
  if (self->public.is_flat)
    kiln_findings_sum_subsystems (self);
}

/* Elapsed time stands in for the main event and for the waits, which it is made from. */
static KilnAnalysis *
choose_analysis (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  const KilnMeasure *measure = analysis->measure;

  if (kiln_analysis_measures_time (analysis) && !analysis->query->where
      && (measure == kiln_measures_find (analysis->measures, NULL)
          || measure->event->kind == KILN_EVENT_WAIT))
    for (uint32_t i = 0; i < analysis->measures->len; i++)
      {
        const KilnMeasure *other = analysis->measures->pdata[i];

        if (other->event->kind == KILN_EVENT_ELAPSED && other != measure)
          return kiln_analysis_derive_measure (analysis, other, cancel);
      }
  return kiln_analysis_ref (analysis);
}

KilnFindings *
kiln_findings_new (KilnCodebase *codebase, const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  KilnAnalysis *chosen = choose_analysis (analysis, cancel);

  if (!chosen)
    return NULL;

  KilnOwnedFindings *self = g_atomic_rc_box_new0 (KilnOwnedFindings);
  g_autoptr (KilnFindings) findings = &self->public;
  findings->analysis = chosen;
  self->shares = g_array_new (FALSE, FALSE, sizeof (KilnShare));
  self->strings = g_ptr_array_new_with_free_func (g_free);
  self->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_source_free);
  kiln_origins_init (&self->origins, analysis->profile);
  if (kiln_profile_find_counted_function (analysis->profile) == KILN_NONE)
    {
      if (!kiln_findings_share_out (self, codebase, cancel))
        return NULL;
      gather (self, codebase);
    }
  kiln_findings_describe (self);
  return g_steal_pointer (&findings);
}

KilnCost *
kiln_findings_sum_slots (const KilnFindings *findings, uint32_t row)
{
  const KilnOwnedFindings *self = (const KilnOwnedFindings *) findings;
  const KilnAnalysis *analysis = findings->analysis;
  const KilnShape *shape = analysis->tree->shape;
  KilnCost *sums = kiln_sums_new (shape);
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      uint32_t share = self->sample_shares[i - analysis->filter.first_sample];

      if (share != KILN_NONE && g_array_index (self->shares, KilnShare, share).finding == row
          && kiln_analysis_weigh (analysis, &analysis->profile->samples[i], &period))
        kiln_cost_add (&sums[shape->sample_slots[i] + 1],
                       (KilnCost){ kiln_profile_get_count (analysis->profile, i), period });
    }
  return kiln_sums_accumulate (sums, shape);
}

uint32_t
kiln_profile_find_counted_function (const KilnProfile *profile)
{
  const KilnEvent *most = NULL;

  for (const KilnEvent *event = profile->events; event < profile->events + profile->n_events;
       event++)
    if (event->kind == KILN_EVENT_PROBE && event->n_samples > (most ? most->n_samples : 0))
      most = event;
  for (uint32_t i = 0; most && i < profile->n_samples; i++)
    if (&profile->events[profile->samples[i].event] == most)
      {
        uint32_t frame =
            profile->addresses[profile->stacks[profile->samples[i].stack].address].frame;

        while (profile->frames[frame].host != KILN_NONE)
          frame = profile->frames[frame].host;
        return profile->frames[frame].function;
      }
  return KILN_NONE;
}
