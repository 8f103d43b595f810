#include "explain/kiln-tour.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-writer.h"

/* Returns: the function that best shows how self and inclusive differ, or KILN_NONE. */
static uint32_t
choose_function (const KilnAnalysis *analysis)
{
  uint32_t best = KILN_NONE;
  double greatest = 0;

  for (uint32_t i = 0; i < analysis->profile->n_functions; i++)
    {
      const KilnFunction *function = &analysis->profile->functions[i];
      double self = kiln_cost_percent (analysis->functions[i].self, analysis->total);
      double inclusive = kiln_cost_percent (analysis->functions[i].inclusive, analysis->total);
      double score = (self * (inclusive - self) + inclusive / 100)
                     * (function->kind == KILN_CODE_OWN && !function->unnamed ? 1000 : 1);

      if (score > greatest && function->kind != KILN_CODE_UNKNOWN)
        {
          greatest = score;
          best = i;
        }
    }
  return best;
}

static void
say_waiting (KilnWriter *writer, const KilnProfile *profile)
{
  const KilnRecording *recording = &profile->recording;

  kiln_writer_say (writer, _ ("A program also loses time while it sleeps, or waits for a lock, a "
                              "disk or the network. It runs no line then, so the busiest function "
                              "need not be the slowest."));
  if (recording->has_switches)
    kiln_writer_say (writer,
                     _ ("This one waited for %s of %s. In elapsed time, a wait is a box such as "
                        "[sleep] on the function that waited."),
                     kiln_writer_keep (writer, kiln_format_duration (recording->idle_time)),
                     kiln_writer_keep (writer, kiln_format_duration (recording->last_time
                                                                     - recording->first_time)));
  else
    kiln_writer_say (writer, _ ("This recording holds no waits. Kiln’s own recordings do."));
}

KilnTourStep
kiln_tour_get_step (const KilnAnalysis *analysis, uint32_t index)
{
  static const char *const titles[KILN_TOUR_N_STEPS] = {
    N_ ("A Flame Graph of Samples"), N_ ("Inclusive: With All That It Calls"),
    N_ ("Self: Its Own Lines Only"), N_ ("Waiting Takes Time Too"),
    N_ ("What to Change"),           N_ ("Fix It, and See the Gain"),
  };
  g_auto (KilnWriter) writer = kiln_writer (analysis->profile);
  KilnTourStep step = { _ (titles[index]), NULL, KILN_NONE };

  switch (index)
    {
    case 0:
      kiln_writer_say (
          &writer, _ ("While the program ran, it was asked again and again which function was "
                      "running and who had called it. Each answer is a sample. A box is a "
                      "function; the wider it is, the more it cost. Left to right is not time."));
      break;
    case 1:
      kiln_writer_say (&writer, _ ("A function’s inclusive cost is its whole box: its own lines, "
                                   "and all that it calls."));
      step.mark = (1U << KILN_N_PARTS) - 1;
      break;
    case 2:
      kiln_writer_say (&writer,
                       _ ("Its self cost is the part of the box in which it calls nothing. "
                          "Where that is small, the time goes to what it calls."));
      step.mark = 1U << KILN_PART_OWN;
      break;
    case 3:
      say_waiting (&writer, analysis->profile);
      break;
    case 4:
      kiln_writer_say (&writer,
                       _ ("The side panel lists what is slow and why, the greatest cause first. "
                          "Press Show there to light one up in the graph and open its line."));
      break;
    default:
      kiln_writer_say (&writer,
                       _ ("Change that line, build the program, and press Record Again. Kiln then "
                          "compares the two runs, and says whether it got faster. That is all."));
    }
  if (step.mark && (step.function = choose_function (analysis)) != KILN_NONE)
    {
      const KilnFunctionCost *cost = &analysis->functions[step.function];

      kiln_writer_say (
          &writer, _ ("For %s it is %s, which is lit in the graph."),
          kiln_writer_link (&writer, step.function),
          kiln_writer_share (&writer, index == 1 ? cost->inclusive : cost->self, analysis->total));
    }
  step.text = kiln_writer_take_plain (&writer);
  return step;
}
