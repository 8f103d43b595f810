#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "tables/kiln-time-tables.h"

/* How many of the longest waits text shows, unless --rows says otherwise. */
#define N_SHOWN_WAITS 10

static void
write_stack (KilnCli *cli, const char *key, uint32_t stack)
{
  g_autoptr (GArray) functions =
      kiln_stack_list_functions (cli->profile, stack, cli->query->no_inline);

  kiln_json_open (&cli->json, key, '[');
  for (uint32_t i = 0; i < functions->len; i++)
    kiln_json_text (&cli->json, NULL,
                    cli->profile->functions[g_array_index (functions, uint32_t, i)].name);
  kiln_json_close (&cli->json, ']');
}

static void
write_wait (KilnCli *cli, uint32_t index)
{
  const KilnProfile *profile = cli->profile;
  const KilnSample *sample = &profile->samples[index];
  const KilnWait *wait = kiln_profile_find_wait (profile, index);
  KilnJson *json = &cli->json;
  uint64_t period = 0;

  kiln_analysis_weigh (cli->analysis, sample, &period);
  kiln_json_open (json, NULL, '{');
  kiln_json_text (json, "kind",
                  kiln_wait_kind_get_name (kiln_profile_get_wait_kind (profile, sample->stack)));
  kiln_json_count (json, "tid", profile->threads[sample->thread].tid);
  kiln_json_count (json, "time", sample->time);
  kiln_json_count (json, "period", period);
  kiln_json_flag (json, "inferred",
                  profile->addresses[profile->stacks[sample->stack].address].inferred);
  write_stack (cli, "stack", sample->stack);
  if (wait && wait->ready_time != KILN_NO_TIME)
    kiln_json_count (json, "ready_time", wait->ready_time);
  if (wait && wait->waker_thread != KILN_NONE)
    kiln_json_count (json, "waker_tid", profile->threads[wait->waker_thread].tid);
  if (wait && wait->waker_stack != KILN_NONE)
    write_stack (cli, "waker_stack", wait->waker_stack);
  kiln_json_close (json, '}');
}

static KilnTable *
list_kinds (const KilnWaits *waits)
{
  KilnTable *table = kiln_table_new ();
  bool listed[KILN_N_WAIT_KINDS] = { false };

  kiln_table_add_cost_column (table, "", _ ("Total"), KILN_UNIT_NANOSECONDS,
                              waits->analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "count", _ ("Waits"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "kind", _ ("Kind"));
  while (true)
    {
      KilnWaitKind next = KILN_WAIT_NONE;

      for (KilnWaitKind kind = 0; kind < KILN_N_WAIT_KINDS; kind++)
        if (!listed[kind] && waits->kinds[kind].samples > 0
            && (next == KILN_WAIT_NONE
                || kiln_cost_compare (waits->kinds[kind], waits->kinds[next]) < 0))
          next = kind;
      if (next == KILN_WAIT_NONE)
        return table;
      listed[next] = true;
      kiln_table_put_cost (table, waits->kinds[next]);
      kiln_table_put_count (table, waits->kinds[next].samples);
      kiln_table_put_text (table, kiln_wait_kind_get_name (next));
    }
}

bool
kiln_command_waits (KilnCli *cli, GError **error)
{
  if (!kiln_cli_parse (cli, NULL, 0, error))
    return false;
  if (!cli->query->event)
    cli->query->event = g_strdup ("off-cpu");
  if (!kiln_cli_analyse (cli, true, error))
    return false;
  if (cli->analysis->measure->event->kind != KILN_EVENT_WAIT)
    return kiln_cli_misused (error, _ ("The samples of %s are no waits. Leave --event out."),
                             cli->analysis->measure->name);
  if (!kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnWaits) waits = kiln_waits_new (cli->analysis, NULL);
  kiln_cli_print_totals (cli);
  if (cli->format != KILN_FORMAT_CSV)
    {
      kiln_cli_print_table (cli, "kinds", list_kinds (waits), 0);
      kiln_cli_print_gap (cli);
      kiln_cli_print_table (cli, "places", kiln_table_new_wait_places (waits), 2);
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("The longest waits:"));
    }
  if (cli->format != KILN_FORMAT_JSON)
    {
      uint32_t n_rows = cli->max_rows < 0 ? N_SHOWN_WAITS : cli->max_rows;

      kiln_cli_print_table (cli, NULL,
                            kiln_table_new_longest_waits (
                                waits, KILN_NONE, cli->format == KILN_FORMAT_TEXT ? n_rows : 0),
                            0);
      return true;
    }

  g_autoptr (GArray) longest = kiln_waits_list_longest (waits, KILN_NONE, 0);
  kiln_json_open (&cli->json, "waits", '[');
  for (uint32_t i = 0; i < longest->len; i++)
    write_wait (cli, g_array_index (longest, uint32_t, i));
  kiln_json_close (&cli->json, ']');
  return true;
}
