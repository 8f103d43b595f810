#include <glib/gi18n.h>
#include <sys/ioctl.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"

#define MAX_PROSE_WIDTH 100
/* The lines of a screen that a heading, column titles, notes and the prompt take. */
#define RESERVED_LINES 8
#define MIN_ROWS 5

/* Returns: the size of the terminal that the output goes to; zero for anything else. */
static struct winsize
get_screen (const KilnCli *cli)
{
  struct winsize size = { 0 };

  if (ioctl (fileno (cli->output->stream), TIOCGWINSZ, &size) == 0 && size.ws_col == 0)
    size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
  return size;
}

bool
kiln_cli_open_output (KilnCli *cli, GError **error)
{
  cli->output =
      kiln_output_open (cli->output_path, (const char *const *) cli->loaded_paths->pdata, error);
  return cli->output;
}

bool
kiln_cli_begin (KilnCli *cli, GError **error)
{
  if (!kiln_cli_open_output (cli, error))
    return false;
  cli->json.stream = cli->output->stream;
  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_open (&cli->json, NULL, '{');
  return true;
}

/* Breaks @text at spaces; its later lines are indented like the first. */
static void
print_wrapped (FILE *stream, const char *text, long width)
{
  int indent = (int) strspn (text, " ");

  for (text += indent; width > indent && g_utf8_strlen (text, -1) > width - indent;)
    {
      const char *space =
          g_strrstr_len (text, g_utf8_offset_to_pointer (text, width - indent + 1) - text, " ");
      if (!space && !(space = strchr (text, ' ')))
        break;
      fprintf (stream, "%*s%.*s\n", indent, "", (int) (space - text), text);
      text = space + 1;
    }
  fprintf (stream, "%*s%s\n", indent, "", text);
}

void
kiln_cli_print (KilnCli *cli, const char *format, ...)
{
  va_list arguments;

  if (cli->format != KILN_FORMAT_TEXT)
    return;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *printable = kiln_format_printable (text);
  long width = get_screen (cli).ws_col;
  print_wrapped (cli->output->stream, printable, MIN (width, MAX_PROSE_WIDTH));
}

void
kiln_cli_print_gap (KilnCli *cli)
{
  kiln_cli_print (cli, "%s", "");
}

void
kiln_cli_print_command (KilnCli *cli, const char *command)
{
  if (cli->format == KILN_FORMAT_TEXT)
    fprintf (cli->output->stream, "    %s\n", command);
}

void
kiln_cli_print_totals (KilnCli *cli)
{
  const KilnAnalysis *analysis = cli->analysis;
  const KilnMeasure *measure = analysis->measure;
  const char *field = analysis->query->cost_field;
  g_autofree char *name =
      field ? g_strdup_printf ("%s, %s", measure->name, field) : g_strdup (measure->name);
  g_autofree char *cost = kiln_format_cost (analysis->total, analysis->unit);
  g_autofree char *samples = kiln_format_count (analysis->total.samples);
  g_autofree char *share = kiln_format_share (analysis->total, analysis->unfiltered);

  if (cli->format == KILN_FORMAT_JSON)
    {
      kiln_json_text (&cli->json, "event", measure->name);
      kiln_json_count (&cli->json, "total_samples", analysis->total.samples);
      kiln_json_count (&cli->json, "total_period", analysis->total.period);
      kiln_json_count (&cli->json, "unfiltered_samples", analysis->unfiltered.samples);
      kiln_json_count (&cli->json, "unfiltered_period", analysis->unfiltered.period);
    }
  if (analysis->unfiltered.samples == 0)
    kiln_cli_print (cli, _ ("The recording has no samples."));
  else if (kiln_cost_compare (analysis->total, analysis->unfiltered) == 0)
    kiln_cli_print (
        cli, ngettext ("%s: %s in %s sample", "%s: %s in %s samples", analysis->total.samples),
        name, cost, samples);
  else
    kiln_cli_print (cli,
                    ngettext ("%s: %s in %s selected sample, %s of the recording",
                              "%s: %s in %s selected samples, %s of the recording",
                              analysis->total.samples),
                    name, cost, samples, share);
  kiln_cli_print_gap (cli);
}

static void
print_text_table (KilnCli *cli, KilnTable *table, unsigned n_sharing)
{
  struct winsize screen = get_screen (cli);
  uint32_t limit = UINT32_MAX;

  if (cli->max_rows > 0)
    limit = cli->max_rows;
  else if (cli->max_rows < 0 && n_sharing > 0 && screen.ws_row > 0)
    limit = MAX (screen.ws_row / (int) n_sharing - RESERVED_LINES, MIN_ROWS);
  uint32_t n_left = kiln_table_write_text (table, limit, screen.ws_col, cli->output->stream);
  if (n_left > 0)
    {
      g_autofree char *count = kiln_format_count (n_left);
      kiln_cli_print (cli,
                      ngettext ("… and %s more row; --rows 0 shows all.",
                                "… and %s more rows; --rows 0 shows all.", n_left),
                      count);
    }
}

void
kiln_cli_print_table (KilnCli *cli, const char *key, KilnTable *table, unsigned n_sharing)
{
  if (cli->format == KILN_FORMAT_TEXT)
    print_text_table (cli, table, n_sharing);
  else if (cli->format == KILN_FORMAT_JSON)
    kiln_table_write_json (table, key, &cli->json);
  else
    kiln_table_write_csv (table, !cli->has_csv_header, cli->output->stream);
  cli->has_csv_header = true;
  kiln_table_free (table);
}

void
kiln_cli_print_function_keys (KilnCli *cli, uint32_t function)
{
  const KilnFunction *row = &cli->profile->functions[function];
  const KilnFunctionCost *cost = &cli->analysis->functions[function];

  if (cli->format != KILN_FORMAT_JSON)
    return;
  kiln_json_text (&cli->json, "function", row->name);
  kiln_json_text (&cli->json, "binary", cli->profile->binaries[row->binary].name);
  kiln_json_count (&cli->json, "self_samples", cost->self.samples);
  kiln_json_count (&cli->json, "self_period", cost->self.period);
  kiln_json_count (&cli->json, "inclusive_samples", cost->inclusive.samples);
  kiln_json_count (&cli->json, "inclusive_period", cost->inclusive.period);
}
