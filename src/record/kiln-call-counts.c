#include "record/kiln-call-counts.h"

#include <glib/gi18n-lib.h>
#include <pd-reader.h>
#include <sys/stat.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-function-table.h"
#include "analysis/kiln-names.h"
#include "ingest/kiln-load.h"

/* Fewer samples than this give no figure. */
#define MIN_SAMPLES 10

static bool
was_made_by (const char *path, GStrv command_line)
{
  g_autoptr (PdReader) reader = pd_reader_open (path, NULL);
  GStrv found = reader ? pd_reader_get_info (reader)->command_line : NULL;

  return found && g_strv_equal ((const char *const *) found, (const char *const *) command_line);
}

/* Returns: (transfer full) (nullable). */
static char *
find_plain_recording (const KilnRecordPlan *plan, const char *beside)
{
  g_autoptr (KilnRecordPlan) plain = kiln_record_plan_copy (plan);
  g_autofree char *folder = g_path_get_dirname (beside);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  char *latest = NULL;
  int64_t latest_time = 0;

  g_clear_pointer (&plain->counted, g_strfreev);

  g_auto (GStrv) command_line = kiln_record_plan_spell (plain);
  for (const char *name; entries && (name = g_dir_read_name (entries));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      if (!g_str_has_suffix (name, ".data") || stat (path, &status) != 0
          || status.st_mtime < latest_time || !was_made_by (path, command_line))
        continue;
      g_free (latest);
      latest = g_steal_pointer (&path);
      latest_time = status.st_mtime;
    }
  return latest;
}

/* Returns: (transfer full) (nullable). */
static KilnAnalysis *
analyze (const char *path)
{
  g_autoptr (KilnProfile) profile =
      path ? kiln_load (path, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, NULL) : NULL;
  g_autoptr (KilnQuery) query = kiln_query_new ();

  return profile && profile->n_samples > 0 ? kiln_analysis_new (profile, query, NULL) : NULL;
}

static bool
holds_whole_run (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (!profile->threads[i].exited)
      return false;
  return !profile->recording.damage && profile->recording.lost_samples == 0;
}

/* Returns: the cost in @plain of @function of @counted, if that is of the same build. */
static KilnCost
find_cost (const KilnAnalysis *plain, const KilnProfile *counted, uint32_t function)
{
  uint32_t same = kiln_function_find_again (counted, function, plain->profile);

  if (same == KILN_NONE
      || g_strcmp0 (counted->binaries[counted->functions[function].binary].build_id,
                    plain->profile->binaries[plain->profile->functions[same].binary].build_id)
             != 0)
    return (KilnCost){ 0 };
  return plain->functions[same].inclusive;
}

char *
kiln_call_counts_describe (const KilnRecordPlan *plan)
{
  g_autofree char *path = kiln_record_plan_resolve (plan, plan->output);
  g_autoptr (KilnAnalysis) counted = analyze (path);
  g_autoptr (KilnFunctionTable) table =
      counted ? kiln_function_table_new (counted, false, NULL) : NULL;

  if (!table || !table->calls)
    return g_strdup (_ ("No call was counted."));

  bool is_whole = plan->command && !table->calls_are_lower_bound;
  g_autofree char *plain_path = is_whole ? find_plain_recording (plan, path) : NULL;
  g_autofree char *base_name = plain_path ? g_filename_display_basename (plain_path) : NULL;
  g_autofree char *plain_name = base_name ? kiln_format_printable (base_name) : NULL;
  g_autoptr (KilnAnalysis) plain = analyze (plain_path);
  bool has_costs = plain && holds_whole_run (plain->profile);
  GString *text = g_string_new (NULL);

  for (uint32_t i = 0; i < counted->profile->n_functions; i++)
    {
      uint64_t calls = table->calls[i];

      if (calls == 0)
        continue;

      g_autofree char *name = kiln_format_printable (counted->profile->functions[i].name);
      g_autofree char *count = kiln_format_count (calls);
      KilnCost cost = has_costs ? find_cost (plain, counted->profile, i) : (KilnCost){ 0 };
      g_autofree char *each =
          cost.samples >= MIN_SAMPLES
              ? kiln_format_amount ((double) cost.period / (double) calls, plain->unit)
              : NULL;

      g_string_append (text, text->len > 0 ? "\n" : "");
      g_string_append_printf (
          text,
          table->calls_are_lower_bound
              ? g_dngettext (GETTEXT_PACKAGE, "%s: at least %s call", "%s: at least %s calls",
                             calls)
              : g_dngettext (GETTEXT_PACKAGE, "%s: %s call", "%s: %s calls", calls),
          name, count);
      if (each)
        g_string_append_printf (text, _ (", %s each by “%s”, which has no probes"), each,
                                plain_name);
    }
  return g_string_free (text, FALSE);
}
