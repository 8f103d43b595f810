#include "analysis/kiln-branch-loops.h"

#include "analysis/kiln-branches.h"

#define TYPE_LAST_JUMP 3 /* PERF_BR_IND; calls, returns and traps follow it */
#define LONGEST_BODY 64  /* entries; no hardware records two trips of a longer one */

typedef struct
{
  const KilnProfile *profile;
  const uint32_t *entries;
  KilnSpan span;
  uint32_t sampled; /* address */
  uint32_t *steps;
  uint32_t n_steps;
  GArray *folds;
} Folder;

static inline const KilnBranch *
get (const Folder *folder, uint32_t i)
{
  return &folder->profile->branches[folder->entries[i]];
}

static inline bool
same (const Folder *folder, uint32_t i, uint32_t j)
{
  return get (folder, i)->from == get (folder, j)->from
         && get (folder, i)->to == get (folder, j)->to;
}

/* Returns: whether both addresses are in one function, and @a does not come after @b. */
static bool
in_order (const Folder *folder, uint32_t a, uint32_t b)
{
  const KilnAddress *rows = folder->profile->addresses;

  return rows[a].symbol == rows[b].symbol && rows[a].address <= rows[b].address;
}

static bool
is_inside (const Folder *folder, uint32_t address, const KilnBranch *back)
{
  return in_order (folder, back->to, address) && in_order (folder, address, back->from);
}

/* Returns: whether @branch stays in its function. Without a type, one to the function's first
 * byte is taken for a recursive call. */
static bool
is_jump (const Folder *folder, const KilnBranch *branch)
{
  const KilnAddress *rows = folder->profile->addresses;

  return branch->type <= TYPE_LAST_JUMP && rows[branch->from].symbol == rows[branch->to].symbol
         && (branch->type || rows[branch->to].symbol_offset != 0);
}

/* Returns: whether the code that ran after entry @i passed @back without taking it. */
static bool
runs_past (const Folder *folder, uint32_t i, const KilnBranch *back)
{
  uint32_t end = i ? get (folder, i - 1)->from : folder->sampled;

  return end != back->from && in_order (folder, get (folder, i)->to, back->from)
         && in_order (folder, back->from, end);
}

/* Returns: the number of entries in one trip of the loop that entry @i closes, or 0. */
static uint32_t
find_stride (const Folder *folder, uint32_t i, uint32_t end)
{
  for (uint32_t j = i + 1;
       j < end && j - i <= LONGEST_BODY && !runs_past (folder, j, get (folder, i)); j++)
    if (same (folder, i, j))
      return j - i;
  return 0;
}

/* A loop that is tested at its bottom makes one more trip than it takes its branch, unless it was
 * entered by a jump to that test. The entries from @i to before @after are its repeats. */
static void
count_trips (const Folder *folder, uint32_t i, uint32_t stride, uint32_t after, KilnFold *fold)
{
  const KilnBranch *back = get (folder, i);
  bool fell_out = runs_past (folder, i, back), jumped_out = false;

  for (uint32_t j = i;
       j-- > 0 && i - j <= LONGEST_BODY && !fell_out && !jumped_out && !same (folder, i, j);)
    {
      const KilnBranch *branch = get (folder, j);

      jumped_out = is_jump (folder, branch) && is_inside (folder, branch->from, back)
                   && !is_inside (folder, branch->to, back);
      fell_out = !jumped_out && runs_past (folder, j, back);
    }

  const KilnBranch *before = after < folder->span.count ? get (folder, after) : NULL;
  bool outside = before && !is_inside (folder, before->from, back);
  bool at_head = outside && in_order (folder, before->to, back->to);
  bool at_test =
      outside && !at_head && is_inside (folder, before->to, back) && is_jump (folder, before);
  bool entered = at_head || at_test;
  fold->trips = fold->copies + (fell_out && at_head);
  fold->loop = entered && (fell_out || jumped_out) ? KILN_LOOP_WHOLE : KILN_LOOP_PART;

  for (uint32_t j = i; j < i + (fold->copies - 1) * stride; j++)
    {
      fold->trip_cycles += get (folder, j)->cycles;
      if (get (folder, j)->cycles == 0)
        {
          fold->trip_cycles = 0;
          break;
        }
    }
}

/* Sums entry @i and its copies, which come every @stride entries until before @end.
 * Returns: the fold, which is valid until the next is added. */
static KilnFold *
add_fold (Folder *folder, uint32_t i, uint32_t stride, uint32_t end)
{
  KilnBranchStats sum = { 0 };

  for (uint32_t j = i; j < end; j += stride)
    kiln_branch_stats_add (&sum, get (folder, j), 1);
  folder->steps[folder->n_steps++] = KILN_STEP_FOLDED | folder->folds->len;
  g_array_append_vals (folder->folds,
                       &(KilnFold){ folder->entries[i], sum.count, sum.judged, sum.mispredicted,
                                    sum.aborted, sum.timed, .cycles = sum.cycles },
                       1);
  return &g_array_index (folder->folds, KilnFold, folder->folds->len - 1);
}

/* Folds the entries from @i to before @end. Inside a loop they recur every @stride entries until
 * @last. A body is at most half of what holds it, which bounds the recursion. */
static void
fold_range (Folder *folder, uint32_t i, uint32_t end, uint32_t stride, uint32_t last)
{
  while (i < end)
    {
      uint32_t trip = !get (folder, i)->forward && is_jump (folder, get (folder, i))
                          ? find_stride (folder, i, end)
                          : 0;
      uint32_t after = i + trip;

      while (trip && after < end && same (folder, after, after - trip))
        after++;
      if (trip && after >= i + 2 * trip)
        {
          count_trips (folder, i, trip, after, add_fold (folder, i, trip, after));
          fold_range (folder, i + 1, i + trip, trip, after);
          i = after;
          continue;
        }
      if (stride)
        add_fold (folder, i, stride, last);
      else
        folder->steps[folder->n_steps++] = folder->entries[i];
      i++;
    }
}

uint32_t
kiln_fold_loops (const KilnProfile *profile, uint32_t sample, uint32_t *steps, GArray *folds)
{
  KilnSpan span = profile->sample_branches[sample];
  Folder folder = { profile, profile->branch_entries + span.first, span,
                    profile->stacks[profile->samples[sample].stack].address, .folds = folds };

  folder.steps = steps;
  fold_range (&folder, 0, span.count, 0, 0);
  return folder.n_steps;
}
