#include "explain/kiln-comparison.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-command-line.h"

static const char *
name_total (const KilnDiff *diff, const KilnChange *total)
{
  if (total == &diff->elapsed)
    return _ ("elapsed time");
  return total == &diff->processor ? _ ("processor time") : diff->after->measure->name;
}

static void
append_total (GString *text, const KilnDiff *diff, const KilnChange *total, KilnUnit unit)
{
  g_autofree char *change = kiln_format_cost_change (total, unit);

  if (total == &diff->total || total->before.period > 0 || total->after.period > 0)
    g_string_append_printf (text, "%s%s %s", text->len ? ", " : "", name_total (diff, total),
                            change);
}

static bool
has_risen (const KilnChange *change)
{
  return change->after.period > change->before.period;
}

char *
kiln_comparison_get_verdict (const KilnDiff *diff)
{
  g_autoptr (GString) totals = g_string_new (NULL);
  const KilnChange *cost = diff->total_is_time ? &diff->processor : &diff->total;

  if (!diff->total_is_time)
    append_total (totals, diff, &diff->total, diff->after->unit);
  append_total (totals, diff, &diff->elapsed, KILN_UNIT_NANOSECONDS);
  append_total (totals, diff, &diff->processor, diff->processor_unit);
  if (totals->len == 0)
    append_total (totals, diff, &diff->total, diff->after->unit);

  const char *format = _ ("No change beyond noise: %s.");
  /* The length of a recording that was stopped says nothing about the program. */
  if (diff->total_is_time && kiln_diff_get_pace (diff) != 0
      && (!diff->cut_short
          || (cost->significant_absolute && has_risen (cost) == has_risen (&diff->elapsed))))
    format = has_risen (&diff->elapsed) ? _ ("Slower, beyond noise: %s.")
                                        : _ ("Faster, beyond noise: %s.");
  else if (cost->significant_absolute)
    format = has_risen (cost) ? _ ("Costs more, beyond noise: %s.")
                              : _ ("Costs less, beyond noise: %s.");
  else if (cost->unjudged || (diff->total_is_time && diff->elapsed.significant_absolute))
    format = _ ("Before and after: %s.");
  return g_strdup_printf (format, totals->str);
}

static bool
has_other_arguments (const KilnDiff *diff)
{
  const char *const *before = kiln_command_line_find_program (diff->before->profile);
  const char *const *after = kiln_command_line_find_program (diff->after->profile);

  /* A pack has "…" in place of them. */
  return before && after && *before && *after && !g_strv_contains (before, "…")
         && !g_strv_contains (after, "…") && !g_strv_equal (before + 1, after + 1);
}

GStrv
kiln_comparison_get_caveats (const KilnDiff *diff)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  g_autofree char *runs = g_strdup_printf (_ ("These are the means of the runs, %u before and %u "
                                              "after, judged by the spread between them."),
                                           diff->n_before, diff->n_after);

  if (diff->n_before + diff->n_after > 2)
    g_strv_builder_add (lines, runs);
  else if (diff->total.unjudged)
    g_strv_builder_add (lines, _ ("Without sample counts, it is not known whether a change is more "
                                  "than noise. Several runs a side would tell."));
  else
    g_strv_builder_add (lines, _ ("With one run a side, only sampling noise is known, and not how "
                                  "much identical runs differ. Several runs a side would tell."));
  if (diff->elapsed.significant_absolute && kiln_diff_get_pace (diff) == 0)
    g_strv_builder_add (lines,
                        _ ("The elapsed time differs only in waiting for a processor, as when "
                           "the machine is busy with other programs."));
  if (diff->cut_short)
    g_strv_builder_add (lines, _ ("A recording stops while the program still runs, so the two may "
                                  "cover different amounts of work. If so, compare shares."));
  else if (has_other_arguments (diff))
    g_strv_builder_add (lines, _ ("The program had other arguments, so the two runs may have done "
                                  "different amounts of work. If so, compare shares."));
  if (diff->user_only)
    g_strv_builder_add (lines,
                        _ ("Only one side sampled the kernel, so its samples there are left out."));
  if (diff->kernel_only)
    g_strv_builder_add (lines,
                        _ ("Only one side sampled user code, so its samples there are left out."));
  return g_strv_builder_end (lines);
}

char *
kiln_comparison_describe_regression (const KilnDiff *diff,
                                     const KilnRegression *regression,
                                     double limit,
                                     bool absolute)
{
  g_autofree char *name = kiln_format_printable (
      regression->row ? regression->row->function->name : name_total (diff, regression->total));

  if (isinf (regression->rise))
    return g_strdup_printf (_ ("%s had no cost before, and has now."), name);
  return g_strdup_printf (absolute ? _ ("%s grew by %.1f%%, which is above %g%%.")
                                   : _ ("%s grew by %.1f%% of the total, which is above %g%%."),
                          name, regression->rise, limit);
}
