#include "explain/kiln-tour.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "explain/kiln-writer.h"

#define OWN_LINES (1U << KILN_PART_OWN)
#define ALL_PARTS ((1U << KILN_N_PARTS) - 1)

typedef enum
{
  MAIN,
  CHECK,
  FIND,
  HASH,
  N_ROLES
} Role;

typedef struct
{
  uint32_t function;
  const char *self;
  const char *inclusive;
} Figures;

static KilnTourStep
take (KilnWriter *writer, const char *title, const char *page, uint32_t function, uint32_t mark)
{
  return (KilnTourStep){ title, kiln_writer_take_plain (writer), page, function, mark };
}

static void
write_steps (KilnTourStep *step, KilnWriter *writer, const Figures *of, uint64_t n_samples)
{
  kiln_writer_say (
      writer,
      _ ("While this spelling checker ran, perf looked %s times at which function was running and "
         "who had called it. Each look is a sample. A box is a function and rests on its caller; "
         "the wider it is, the more samples it was in. Left to right is not time."),
      kiln_writer_count (writer, n_samples));
  *step++ = take (writer, _ ("A Flame Graph of Samples"), "flame", KILN_NONE, 0);
  kiln_writer_say (
      writer,
      _ ("check_page was on the stack in %s of the samples. That is its inclusive cost: the "
         "function itself and everything that it calls, all of which is marked in the graph."),
      of[CHECK].inclusive);
  *step++ = take (writer, _ ("Inclusive: With All That It Calls"), "flame", of[CHECK].function,
                  ALL_PARTS);
  kiln_writer_say (
      writer,
      _ ("But check_page was running its own lines in only %s of the samples. That is its self "
         "cost: the part of its box with nothing on top. The rest went to find_word, which it "
         "calls, and hash_word, which the compiler inlined into it."),
      of[CHECK].self);
  *step++ = take (writer, _ ("Self: Its Own Lines Only"), "flame", of[CHECK].function, OWN_LINES);
  kiln_writer_say (writer,
                   _ ("Here are both numbers for every function. They are equal for one that calls "
                      "nothing, and far apart for one that hands its work on. Neither tells how "
                      "often it was called: for that, have the calls counted when you record."));
  *step++ = take (writer, _ ("The Two Side by Side"), "functions", of[CHECK].function, 0);
  kiln_writer_say (
      writer,
      _ ("You have time to make one function faster. Choose one, and see what it would gain."));
  /* With nothing selected, the side panel would give the answer away. */
  *step =
      take (writer, _ ("Which Function Would You Optimise?"), "functions", of[MAIN].function, 0);
}

static void
write_answers (KilnTourStep *answers, KilnWriter *writer, const Figures *of)
{
  kiln_writer_say (writer,
                   _ ("Its inclusive cost is %s only because everything runs under it. Its self "
                      "cost is %s, so there is nothing to gain in its own lines. Try another."),
                   of[MAIN].inclusive, of[MAIN].self);
  answers[MAIN] = take (writer, _ ("Not main"), "flame", of[MAIN].function, OWN_LINES);
  kiln_writer_say (
      writer,
      _ ("Its inclusive %s says that the cost is somewhere under it. Making its own lines free "
         "would save just its self cost, %s. Follow the cost into what it calls."),
      of[CHECK].inclusive, of[CHECK].self);
  answers[CHECK] =
      take (writer, _ ("Close, but Not check_page"), "flame", of[CHECK].function, OWN_LINES);
  kiln_writer_say (
      writer,
      _ ("It has the highest self cost, %s, and its source shows why: it compares each word with "
         "every entry of the dictionary. A hash table would save nearly all of that. Inclusive "
         "cost leads you to the right branch; self cost says where the work is done."),
      of[FIND].self);
  answers[FIND] = take (writer, _ ("Yes, find_word"), "annotate", of[FIND].function, 0);
  kiln_writer_say (writer,
                   _ ("It does real work, but even if it cost nothing you would save only %s. "
                      "Another function has a far higher self cost."),
                   of[HASH].self);
  answers[HASH] =
      take (writer, _ ("hash_word Comes Second"), "flame", of[HASH].function, OWN_LINES);
}

KilnTour *
kiln_tour_new (const KilnProfile *profile)
{
  static const char *const names[] = { "main", "check_page", "find_word", "hash_word" };
  G_STATIC_ASSERT (N_ROLES == KILN_TOUR_N_CHOICES);
  Figures of[N_ROLES];

  for (Role role = 0; role < N_ROLES; role++)
    if ((of[role].function = kiln_function_find (profile, names[role], false, NULL)) == KILN_NONE)
      return NULL;

  g_autoptr (KilnQuery) everything = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, everything, NULL);
  if (kiln_event_get_meaning (analysis->measure->event) != KILN_COST_IS_WORK)
    return NULL;

  g_auto (KilnWriter) writer = kiln_writer (profile);
  KilnTour *tour = g_new (KilnTour, 1);
  for (Role role = 0; role < N_ROLES; role++)
    {
      const KilnFunctionCost *cost = &analysis->functions[of[role].function];

      of[role].self = kiln_writer_share (&writer, cost->self, analysis->total);
      of[role].inclusive = kiln_writer_share (&writer, cost->inclusive, analysis->total);
    }
  write_steps (tour->steps, &writer, of, analysis->total.samples);
  write_answers (tour->answers, &writer, of);
  return tour;
}

void
kiln_tour_free (KilnTour *tour)
{
  for (size_t i = 0; i < KILN_TOUR_N_STEPS; i++)
    g_free (tour->steps[i].text);
  for (size_t i = 0; i < KILN_TOUR_N_CHOICES; i++)
    g_free (tour->answers[i].text);
  g_free (tour);
}
