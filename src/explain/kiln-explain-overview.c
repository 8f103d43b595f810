/* Where to look first. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "explain/kiln-explain.h"
#include "explain/kiln-writer.h"
#include "profile/kiln-id-map.h"
#include "profile/kiln-rows.h"

/* A lead below this share is not worth anyone's time, unless it is the only one. */
#define MIN_PERCENT 2
/* If no function has this much self cost, there is no hot spot. */
#define FLAT_PERCENT 5

/* A call out of some kind of code, and the cost of all the other code under it. */
typedef struct
{
  uint32_t caller;
  uint32_t callee;
  KilnCost cost;
} Exit;

static bool
is_own (const KilnProfile *profile, uint32_t function)
{
  KilnCodeKind kind = profile->functions[function].kind;

  return kind == KILN_CODE_OWN || kind == KILN_CODE_JIT;
}

static bool
is_in_user_space (const KilnProfile *profile, uint32_t function)
{
  KilnCodeKind kind = profile->functions[function].kind;

  return kind != KILN_CODE_KERNEL && kind != KILN_CODE_UNKNOWN;
}

static uint32_t
find_hottest (const KilnAnalysis *analysis, bool own)
{
  uint32_t hottest = KILN_NONE;
  uint64_t greatest = 0;

  for (uint32_t i = 0; i < analysis->profile->n_functions; i++)
    if (analysis->functions[i].self.period > greatest
        && (!own
            || (is_own (analysis->profile, i) && !analysis->profile->functions[i].is_catch_all)))
      {
        hottest = i;
        greatest = analysis->functions[i].self.period;
      }
  return hottest;
}

/* Self cost outside goes to the last call that left the code that @is_inside, so callbacks do not
 * count. */
static Exit
find_heaviest_exit (const KilnTree *tree, bool (*is_inside) (const KilnProfile *, uint32_t))
{
  g_autofree uint32_t *node_exits = kiln_rows_new (uint32_t, tree->n_nodes);
  g_autoptr (GArray) exits = g_array_new (FALSE, FALSE, sizeof (Exit));
  g_auto (KilnIdMap) ids = { 0 };
  Exit heaviest = { 0 };

  node_exits[0] = KILN_NONE;
  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnTreeNode node = kiln_tree_get_node (tree, i);
      uint32_t caller = kiln_tree_get_node (tree, node.parent).function;

      if (is_inside (tree->profile, node.function))
        node_exits[i] = KILN_NONE;
      else if (caller != KILN_NONE && is_inside (tree->profile, caller))
        node_exits[i] = kiln_id_map_intern (&ids, caller, node.function, exits->len);
      else
        node_exits[i] = node_exits[node.parent];
      if (node_exits[i] == KILN_NONE)
        continue;
      if (node_exits[i] == exits->len)
        g_array_append_vals (exits, &(Exit){ caller, node.function }, 1);

      Exit *call = &g_array_index (exits, Exit, node_exits[i]);
      kiln_cost_add (&call->cost, node.self);
      if (call->cost.period > heaviest.cost.period)
        heaviest = *call;
    }
  return heaviest;
}

static void
say_gain (KilnWriter *writer, const KilnAnalysis *analysis, KilnCost cost)
{
  double percent = kiln_cost_percent (cost, analysis->total);
  const KilnEvent *event = analysis->measure->event;

  if (kiln_event_get_meaning (event) != KILN_COST_IS_WORK)
    return;
  if (event->unit != KILN_UNIT_INSTRUCTIONS && percent >= 10 && percent <= 95)
    kiln_writer_say (writer,
                     _ ("If that cost nothing, the work would be at most %.1f times as fast."),
                     ceil (1000 / (100 - percent)) / 10);
  else
    kiln_writer_say (writer, _ ("That share is the most that removing it could save."));
}

/* @format takes the function and its share. */
static void
say_hottest (KilnWriter *writer,
             const KilnAnalysis *analysis,
             const char *format,
             uint32_t function)
{
  KilnCost self = analysis->functions[function].self;

  kiln_writer_say (writer, format, kiln_writer_link (writer, function),
                   kiln_writer_share (writer, self, analysis->total));
  say_gain (writer, analysis, self);
}

/* @format takes the caller, the callee and their share. */
static void
say_exit (KilnWriter *writer, const KilnAnalysis *analysis, const char *format, Exit call)
{
  kiln_writer_say (writer, format, kiln_writer_link (writer, call.caller),
                   kiln_writer_link (writer, call.callee),
                   kiln_writer_share (writer, call.cost, analysis->total));
  say_gain (writer, analysis, call.cost);
}

/* For events that any code can cause. @any has the greatest self cost. */
static void
add_hot_spots (KilnWriter *writer,
               const KilnAnalysis *analysis,
               uint32_t any,
               GPtrArray *paragraphs)
{
  const KilnFunction *functions = analysis->profile->functions;
  bool is_work = kiln_event_get_meaning (analysis->measure->event) == KILN_COST_IS_WORK;
  uint32_t own = find_hottest (analysis, true);
  Exit call = find_heaviest_exit (analysis->tree, is_own);
  KilnCost top = analysis->functions[any].self;

  if (own != KILN_NONE
      && (own == any
          || kiln_cost_percent (analysis->functions[own].self, analysis->total) >= MIN_PERCENT))
    say_hottest (writer, analysis,
                 is_work
                     ? _ ("Your hottest code is %s: its own lines take %s of the total.")
                     : _ ("In your code, the most events are in the lines of %s: %s of the total."),
                 own);
  kiln_writer_end_paragraph (writer, paragraphs);

  if (kiln_cost_percent (call.cost, analysis->total) >= MIN_PERCENT)
    say_exit (writer, analysis,
              !is_work ? _ (
                  "Outside your code, the most events come from %s, through %s: %s of the total.")
              : functions[call.callee].kind == KILN_CODE_KERNEL
                  ? _ ("The most kernel work is set off by %s, through %s: %s of the total.")
                  : _ ("The most library work is pulled in where %s calls %s: %s of the total."),
              call);
  kiln_writer_end_paragraph (writer, paragraphs);

  if (functions[any].is_catch_all && top.period > call.cost.period)
    kiln_writer_say (writer, _ ("The largest part, %s of the total, is code without names in %s."),
                     kiln_writer_share (writer, top, analysis->total),
                     kiln_writer_link (writer, any));
  else if (any != own && top.period > call.cost.period)
    say_hottest (writer, analysis,
                 is_work ? _ ("The hottest code of all is %s: its own lines take %s of the total.")
                         : _ ("The most events of all are in %s: %s of the total."),
                 any);
  kiln_writer_end_paragraph (writer, paragraphs);

  if (kiln_cost_percent (top, analysis->total) < FLAT_PERCENT)
    kiln_writer_say (writer, _ ("The cost is spread thinly, with no single hot spot. Look for a "
                                "caller with a high inclusive cost whose work could be avoided."));
  kiln_writer_end_paragraph (writer, paragraphs);
}

/* For events whose stacks all end in one place, such as the scheduler: what counts is who led
 * there. */
static void
add_origins (KilnWriter *writer, const KilnAnalysis *analysis, uint32_t any, GPtrArray *paragraphs)
{
  const KilnEvent *event = analysis->measure->event;
  bool is_waiting = kiln_event_get_meaning (event) == KILN_COST_IS_WAITING;
  Exit call = find_heaviest_exit (analysis->tree, is_own);

  if (kiln_cost_percent (call.cost, analysis->total) < MIN_PERCENT)
    call = find_heaviest_exit (analysis->tree, is_in_user_space);

  KilnCost top = analysis->functions[any].self;
  if (is_in_user_space (analysis->profile, any) && top.period > call.cost.period)
    say_hottest (writer, analysis,
                 is_waiting ? _ ("The most waiting is in %s: %s of the total.")
                            : _ ("The most events of all are in %s: %s of the total."),
                 any);
  else if (call.cost.period > 0)
    say_exit (writer, analysis,
              is_waiting ? _ ("The most waiting is done by %s, through %s: %s of the total.")
                         : _ ("The most events are set off by %s, through %s: %s of the total."),
              call);
  else
    kiln_writer_say (writer, _ ("These samples have no stacks that reach a program, so they do not "
                                "say which code led to them. They do say which thread, and when."));
  kiln_writer_end_paragraph (writer, paragraphs);
}

GPtrArray *
kiln_explain_overview (const KilnAnalysis *analysis)
{
  GPtrArray *paragraphs = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_text_free);
  g_auto (KilnWriter) writer = kiln_writer (analysis->profile);
  uint32_t any = find_hottest (analysis, false);

  if (any == KILN_NONE)
    {
      kiln_writer_say (&writer, "%s",
                       analysis->total.samples ? _ ("The selected samples have no cost.")
                       : analysis->measure->total.samples
                           ? _ ("The filters leave no samples. Remove one to see more.")
                           : _ ("The recording has no samples."));
      kiln_writer_end_paragraph (&writer, paragraphs);
      return paragraphs;
    }

  KilnCostMeaning meaning = kiln_event_get_meaning (analysis->measure->event);
  if (meaning == KILN_COST_IS_WORK || meaning == KILN_COST_IS_COUNT)
    add_hot_spots (&writer, analysis, any, paragraphs);
  else
    add_origins (&writer, analysis, any, paragraphs);
  if (meaning == KILN_COST_IS_WAITING)
    kiln_writer_say (&writer,
                     _ ("The total adds up the waits of all threads, idle ones too. A wait slows "
                        "the program only if other work depends on it."));
  else if (meaning != KILN_COST_IS_WORK)
    kiln_writer_say (&writer,
                     _ ("These are counts, and do not say how much time the events took."));
  kiln_writer_end_paragraph (&writer, paragraphs);
  return paragraphs;
}
