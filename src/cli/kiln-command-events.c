#include <glib/gi18n.h>

#include "analysis/kiln-events-list.h"
#include "analysis/kiln-fields.h"
#include "cli/kiln-cli.h"
#include "tables/kiln-time-tables.h"

static void
write_fields (KilnJson *json, const KilnProfile *profile, uint32_t sample)
{
  const uint64_t *values = kiln_profile_get_field_values (profile, sample);
  KilnSpan span = profile->events[profile->samples[sample].event].fields;

  kiln_json_open (json, "fields", '{');
  for (uint32_t i = 0; values && i < span.count; i++)
    {
      const KilnField *field = &profile->fields[span.first + i];
      g_autofree char *text =
          kiln_field_can_weigh (field) ? NULL : kiln_field_format (profile, field, values[i]);

      if (text)
        kiln_json_text (json, field->name, text);
      else if (field->type == KILN_FIELD_SIGNED)
        kiln_json_signed (json, field->name, (int64_t) values[i]);
      else
        kiln_json_count (json, field->name, values[i]);
    }
  kiln_json_close (json, '}');
}

static void
write_samples (KilnCli *cli, bool all_events)
{
  g_autoptr (GArray) samples =
      kiln_analysis_list_samples (cli->analysis, all_events, 0, NULL, NULL);
  const KilnProfile *profile = cli->profile;
  KilnJson *json = &cli->json;

  kiln_json_open (json, "samples", '[');
  for (uint32_t i = 0; i < samples->len; i++)
    {
      const KilnSample *sample = &profile->samples[g_array_index (samples, uint32_t, i)];

      kiln_json_open (json, NULL, '{');
      if (sample->time != KILN_NO_TIME)
        kiln_json_count (json, "time", sample->time);
      kiln_json_count (json, "tid", profile->threads[sample->thread].tid);
      if (sample->cpu != KILN_NO_CPU)
        kiln_json_count (json, "cpu", sample->cpu);
      kiln_json_text (json, "event", profile->events[sample->event].name);
      kiln_json_count (json, "period", sample->period);
      write_fields (json, profile, g_array_index (samples, uint32_t, i));
      kiln_json_close (json, '}');
    }
  kiln_json_close (json, ']');
}

bool
kiln_command_events (KilnCli *cli, GError **error)
{
  if (!kiln_cli_parse (cli, NULL, 0, error))
    return false;
  kiln_cli_warn_ignored (cli->query->cost_field, "--cost");

  bool all_events = !cli->query->event;
  if (!kiln_cli_analyse (cli, !all_events, error) || !kiln_cli_begin (cli, error))
    return false;
  if (all_events)
    kiln_cli_warn (cli->profile);
  if (cli->format == KILN_FORMAT_JSON)
    write_samples (cli, all_events);
  else
    kiln_cli_print_table (cli, NULL, kiln_table_new_events (cli->analysis, all_events, 0, NULL), 1);
  return true;
}
