#include <inttypes.h>

#include "test-recording.h"

static TestWorkspace *workspace;

static TestRecording *
load (bool no_inline)
{
  g_autoptr (KilnQuery) query = kiln_query_new ();

  if (!test_workspace_require_perf (workspace))
    return NULL;
  test_workspace_run (
      workspace,
      "test -e perf.data || { cp \"$TESTS/annotate/faulty.c\" . && cc -O2 -g -no-pie "
      "faulty.c -o faulty && "
      "perf record -q -o perf.data -e page-faults:u -F 2000 --call-graph dwarf,1024 ./faulty; }");
  query->no_inline = no_inline;
  return test_recording_load (workspace, query);
}

/* Returns: the samples for which an awk @condition holds, of period $1, address $2 and symbol $3.
 */
static KilnCost
ask_perf (const char *condition)
{
  g_autofree char *sums = test_workspace_output (
      workspace,
      "test -e script || perf script -i perf.data -G -F period,ip,sym > script; awk '%s "
      "{ n++; p += $1 } END { print n + 0, p + 0 }' script",
      condition);
  char *rest;
  uint64_t samples = g_ascii_strtoull (sums, &rest, 10);

  return (KilnCost){ samples, g_ascii_strtoull (rest, NULL, 10) };
}

static void
test_percent_types (void)
{
  g_autoptr (TestRecording) recording = load (true);

  if (!recording)
    return;

  g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "fill");
  KilnCost all = ask_perf ("1"), local = ask_perf ("$3 == \"fill\"");
  uint32_t n_sampled = 0;
  KilnPercentType type;

  g_assert_cmpuint (all.period * local.samples, !=, local.period * all.samples);
  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    {
      const KilnInstruction *row = &annotation->instructions[i];
      g_autofree char *condition = g_strdup_printf ("$2 \"\" == \"%" PRIx64 "\"", row->address);
      KilnCost cost = ask_perf (condition);
      const struct
      {
        const char *name;
        uint64_t part, whole;
      } types[] = {
        { "local-period", cost.period, local.period },
        { "hits-local", cost.samples, local.samples },
        { "period-global", cost.period, all.period },
        { "global-hits", cost.samples, all.samples },
      };

      n_sampled += cost.samples > 0;
      for (size_t j = 0; j < G_N_ELEMENTS (types); j++)
        {
          g_assert_true (kiln_percent_type_parse (types[j].name, &type));
          g_assert_cmpfloat_with_epsilon (
              kiln_percent_type_divide (type, row->cost.self,
                                        kiln_annotation_get_whole (annotation, type)),
              100 * kiln_ratio (types[j].part, types[j].whole), 1e-9);
        }
    }
  g_assert_cmpuint (n_sampled, >=, 2);
  g_assert_false (kiln_percent_type_parse ("local-global", &type));
}

static const KilnLine *
find_line (const KilnAnnotation *annotation, const char *words)
{
  for (uint32_t i = 0; i < annotation->n_lines; i++)
    {
      g_autofree char *text =
          kiln_source_get_line (annotation->lines[i].source, annotation->lines[i].number);

      if (text && strstr (text, words))
        return &annotation->lines[i];
    }
  g_assert_not_reached ();
}

static uint32_t
count_headings (const KilnAnnotation *annotation, const char *name)
{
  uint32_t count = 0;

  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    count += g_strcmp0 (annotation->instructions[i].heading, name) == 0;
  return count;
}

static void
test_inlined_and_cold (void)
{
  g_autoptr (TestRecording) recording = load (false);

  if (!recording)
    return;

  g_autoptr (KilnAnnotation) fill = test_recording_annotate (recording, "fill");
  const KilnLine *call = find_line (fill, "the inlined call"),
                 *store = find_line (fill, "the store");
  g_autofree char *cold = test_workspace_output (workspace, "nm faulty | grep fill.cold; true");
  g_assert_true (&fill->lines[store->parent] == call);
  g_assert_cmpstr (store->function, ==, "touch");
  g_assert_cmpuint (store->cost.self.samples, >, 0);
  g_assert_cmpuint (call->cost.self.samples, ==, 0);
  g_assert_cmpuint (call->cost.inclusive.period, ==, store->cost.self.period);
  g_assert_cmpuint (count_headings (fill, "fill.cold"), ==, *cold != '\0');
  g_assert_null (kiln_annotation_get_skid_hint (fill));

  g_autoptr (KilnAnnotation) touch = test_recording_annotate (recording, "touch");
  g_assert_cmpuint (count_headings (touch, "fill"), >, 0);
  g_assert_cmpuint (count_headings (touch, "descend"), >, 0);
  g_assert_cmpuint (find_line (touch, "the store")->cost.self.period, ==,
                    recording->analysis->functions[touch->function].self.period);
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (TestRecording) recording = load (false);

  if (!recording)
    return;

  g_autoptr (KilnAnnotation) descend = test_recording_annotate (recording, "descend");
  const KilnLine *line = find_line (descend, "the recursive call");
  const KilnInstruction *call = &descend->instructions[line->instruction];
  g_assert_cmpuint (descend->total.inclusive.period, ==, ask_perf ("$3 == \"descend\"").period);
  g_assert_cmpuint (line->cost.inclusive.samples, >, descend->total.inclusive.samples / 2);
  g_assert_cmpuint (line->cost.inclusive.samples, <, descend->total.inclusive.samples);
  g_assert_cmpuint (call->cost.inclusive.samples, ==, line->cost.inclusive.samples);
  g_assert_cmpstr (call->target_name, ==, "descend");
  g_assert_cmpuint (call->callee, ==, descend->function);
}

static void
test_changed_source (void)
{
  static const struct
  {
    const char *command;
    KilnSourceState state;
  } steps[] = {
    { "true", KILN_SOURCE_FOUND },
    { "touch faulty.c", KILN_SOURCE_CHANGED },
    { "echo > faulty.c && touch -d @1000 faulty.c", KILN_SOURCE_CHANGED },
    { "rm faulty.c", KILN_SOURCE_MISSING },
  };
  g_autoptr (TestRecording) recording = load (false);

  for (size_t i = 0; i < G_N_ELEMENTS (steps) && recording; i++)
    {
      test_workspace_run (workspace, "%s", steps[i].command);

      g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "fill");
      g_assert_cmpint (((KilnSource *) annotation->sources->pdata[0])->state, ==, steps[i].state);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/annotation/percent-types", test_percent_types);
  g_test_add_func ("/annotation/inlined-and-cold", test_inlined_and_cold);
  g_test_add_func ("/annotation/recursion-counts-once", test_recursion_counts_once);
  g_test_add_func ("/annotation/changed-source", test_changed_source);

  workspace = test_workspace_new ();
  int status = g_test_run ();
  test_workspace_free (workspace);
  return status;
}
