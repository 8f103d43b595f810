#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-health.h"

void
kiln_cli_warn (const KilnProfile *profile)
{
  g_autoptr (GPtrArray) diagnostics = kiln_health_check (profile);
  g_autofree char *path = kiln_format_printable (profile->recording.path);

  for (uint32_t i = 0; i < diagnostics->len; i++)
    {
      const KilnDiagnostic *diagnostic = diagnostics->pdata[i];
      if (!diagnostic->minor)
        fprintf (stderr, _ ("kiln-cli: warning: %s: %s. See “kiln-cli info”.\n"), path,
                 diagnostic->title);
    }
}

static void
write_diagnostic (KilnJson *json, const KilnDiagnostic *diagnostic)
{
  kiln_json_open (json, NULL, '{');
  kiln_json_text (json, "kind", diagnostic->kind);
  kiln_json_count (json, "samples", diagnostic->samples);
  kiln_json_number (json, "percent", diagnostic->percent);
  kiln_json_flag (json, "minor", diagnostic->minor);
  kiln_json_text (json, "message", diagnostic->message);
  kiln_json_text (json, "fix", diagnostic->fix);
  kiln_json_close (json, '}');
}

void
kiln_cli_print_health (KilnCli *cli)
{
  g_autoptr (GPtrArray) diagnostics = kiln_health_check (cli->profile);

  if (cli->format == KILN_FORMAT_JSON)
    {
      kiln_json_open (&cli->json, "diagnostics", '[');
      for (uint32_t i = 0; i < diagnostics->len; i++)
        write_diagnostic (&cli->json, diagnostics->pdata[i]);
      kiln_json_close (&cli->json, ']');
    }
  for (uint32_t i = 0; i < diagnostics->len; i++)
    {
      const KilnDiagnostic *diagnostic = diagnostics->pdata[i];
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, diagnostic->minor ? _ ("Note: %s") : _ ("Warning: %s"),
                      diagnostic->title);
      kiln_cli_print (cli, "  %s", diagnostic->message);
      kiln_cli_print_command (cli, diagnostic->fix);
    }
  if (diagnostics->len == 0)
    {
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Nothing seems wrong with the recording."));
    }
}
