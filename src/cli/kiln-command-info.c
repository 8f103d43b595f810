#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-summary.h"

#define LABEL_WIDTH 11

/* @key and @label: (nullable), for a fact that is only in text or only in JSON. */
static void
print_fact (KilnCli *cli, const char *key, const char *label, const char *value)
{
  if (value && key && cli->format == KILN_FORMAT_JSON)
    kiln_json_text (&cli->json, key, value);
  if (value && label)
    kiln_cli_print (cli, "%s%*s %s", label, (int) MAX (LABEL_WIDTH - g_utf8_strlen (label, -1), 0),
                    "", value);
}

static void
print_recording (KilnCli *cli)
{
  const KilnRecording *recording = &cli->profile->recording;
  g_autofree char *command =
      recording->command_line ? g_strjoinv (" ", (char **) recording->command_line) : NULL;
  g_autofree char *size = recording->file_bytes ? g_format_size (recording->file_bytes) : NULL;
  g_autofree char *threads = kiln_format_count (cli->profile->n_threads);
  g_autofree char *times = kiln_summary_describe_times (recording);

  print_fact (cli, "file", _ ("File"), recording->path);
  print_fact (cli, NULL, _ ("Size"), size);
  print_fact (cli, "imported_from", _ ("Format"), recording->format);
  print_fact (cli, "command", _ ("Command"), command);
  print_fact (cli, "perf_version", "perf", recording->perf_version);
  print_fact (cli, "hostname", _ ("Host"), recording->hostname);
  print_fact (cli, "os_release", _ ("Kernel"), recording->os_release);
  print_fact (cli, "arch", _ ("Machine"), recording->arch);
  print_fact (cli, "cpu", _ ("Processor"), recording->cpu_description);
  print_fact (cli, NULL, _ ("Length"), times);
  print_fact (cli, NULL, _ ("Threads"), threads);
  if (cli->format != KILN_FORMAT_JSON)
    return;
  kiln_json_count (&cli->json, "file_bytes", recording->file_bytes);
  kiln_json_count (&cli->json, "bytes_read", recording->bytes_read);
  kiln_json_count (&cli->json, "cpus", recording->n_cpus);
  kiln_json_count (&cli->json, "first_time", recording->first_time);
  kiln_json_count (&cli->json, "last_time", recording->last_time);
  kiln_json_count (&cli->json, "lost_samples", recording->lost_samples);
}

/* Lists the events of the file, those that Kiln @derived, or @both. */
static KilnTable *
list_events (const KilnProfile *profile, bool derived, bool both)
{
  static const char *const stacks[] = { [KILN_CALL_STACKS_NONE] = "none",
                                        [KILN_CALL_STACKS_FRAME_POINTER] = "fp",
                                        [KILN_CALL_STACKS_DWARF] = "dwarf",
                                        [KILN_CALL_STACKS_LBR] = "lbr",
                                        [KILN_CALL_STACKS_GIVEN] = "given" };
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "name", _ ("Event"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "samples", _ ("Samples"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "period", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, _ ("Cost"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "call_stacks", _ ("Call stacks"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "branch_entries",
                         profile->sample_branches ? _ ("Branches") : NULL);
  for (uint32_t i = 0; i < profile->n_events; i++)
    {
      const KilnEvent *event = &profile->events[i];
      if (!both && event->derived != derived)
        continue;
      g_autofree char *cost =
          kiln_format_cost ((KilnCost){ event->n_samples, event->period }, event->unit);
      kiln_table_put_text (table, event->name);
      kiln_table_put_count (table, event->n_samples);
      kiln_table_put_count (table, event->period);
      kiln_table_put_text (table, cost);
      kiln_table_put_text (table, stacks[event->call_stacks]);
      kiln_table_put_count (table, event->n_branch_entries);
    }
  return table;
}

static KilnTable *
list_threads (const KilnAnalysis *analysis)
{
  g_autoptr (GArray) ranking = kiln_summary_rank_threads (analysis);
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, "", _ ("Cost"), analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_ID, "pid", "pid");
  kiln_table_add_column (table, KILN_COLUMN_ID, "tid", "tid");
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "name", _ ("Thread"));
  for (uint32_t i = 0; i < ranking->len; i++)
    {
      const KilnRanked *ranked = &g_array_index (ranking, KilnRanked, i);
      const KilnThread *thread = &analysis->profile->threads[ranked->row];

      kiln_table_put_cost (table, ranked->cost);
      kiln_table_put_count (table, thread->pid);
      kiln_table_put_count (table, thread->tid);
      kiln_table_put_text (table, thread->name);
    }
  return table;
}

static KilnTable *
list_binaries (const KilnAnalysis *analysis)
{
  static const char *const found[] = {
    [KILN_FOUND_NOTHING] = "nothing", [KILN_FOUND_CHANGED] = "changed",
    [KILN_FOUND_HIDDEN] = "hidden",   [KILN_FOUND_STRIPPED] = "stripped",
    [KILN_FOUND_SYMBOLS] = "symbols", [KILN_FOUND_DEBUG_INFO] = "debug-info",
  };
  g_autoptr (GArray) ranking = kiln_summary_rank_binaries (analysis);
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, "self_", _ ("Self"), analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "found", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, _ ("Found"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "name", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "path", _ ("Binary"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "build_id", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "code_path", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "debug_path", NULL);
  for (uint32_t i = 0; i < ranking->len; i++)
    {
      const KilnRanked *ranked = &g_array_index (ranking, KilnRanked, i);
      const KilnBinary *binary = &analysis->profile->binaries[ranked->row];
      const char *texts[] = { found[binary->found], kiln_explain_found (binary->found),
                              binary->name,         binary->path,
                              binary->build_id,     binary->code_path,
                              binary->debug_path };

      kiln_table_put_cost (table, ranked->cost);
      for (size_t column = 0; column < G_N_ELEMENTS (texts); column++)
        kiln_table_put_text (table, texts[column]);
    }
  return table;
}

static KilnTable *
list_refusals (const KilnProfile *profile)
{
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "binary", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "path", _ ("Refused file"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "reason", _ ("Reason"));
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    for (uint32_t j = 0; j < profile->binaries[i].n_refusals; j++)
      {
        kiln_table_put_text (table, profile->binaries[i].path);
        kiln_table_put_text (table, profile->binaries[i].refusals[j].path);
        kiln_table_put_text (table, profile->binaries[i].refusals[j].reason);
      }
  return table;
}

static void
print_section (KilnCli *cli, const char *key, KilnTable *table, unsigned n_sharing)
{
  if (kiln_table_get_n_rows (table) > 0)
    kiln_cli_print_gap (cli);
  kiln_cli_print_table (cli, key, table, n_sharing);
}

bool
kiln_command_info (KilnCli *cli, GError **error)
{
  if (!kiln_cli_parse (cli, NULL, 0, error))
    return false;
  kiln_cli_warn_unused (cli, cli->format == KILN_FORMAT_TEXT, cli->format != KILN_FORMAT_CSV);
  if (!kiln_cli_analyse (cli, false, error) || !kiln_cli_begin (cli, error))
    return false;

  print_recording (cli);
  print_section (cli, "events", list_events (cli->profile, false, cli->format != KILN_FORMAT_JSON),
                 0);
  if (cli->format == KILN_FORMAT_CSV)
    return true;
  if (cli->format == KILN_FORMAT_JSON)
    print_section (cli, "derived_events", list_events (cli->profile, true, false), 0);
  print_section (cli, "threads", list_threads (cli->analysis), 3);
  print_section (cli, "binaries", list_binaries (cli->analysis), 3);
  print_section (cli, "refusals", list_refusals (cli->profile), 3);
  kiln_cli_print_health (cli);
  return true;
}
