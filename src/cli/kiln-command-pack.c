#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-command-line.h"
#include "pack/kiln-share.h"

/* On standard error, since the archive itself may go to standard output. */
static void
list_contents (const KilnPack *pack, KilnPackFlags flags)
{
  g_autofree char *count = kiln_format_count (pack->n_samples);
  g_auto (GStrv) words = kiln_pack_get_command_line (pack->profile, flags);
  g_autofree char *command = words ? kiln_command_line_quote ((const char *const *) words) : NULL;

  if (pack->profile->n_fields > 0)
    fprintf (stderr, "%s\n",
             flags & KILN_PACK_WITH_FIELDS
                 ? _ ("The fields of the samples are included.")
                 : _ ("The fields of the samples are left out; --with-fields includes them."));
  if (command)
    fprintf (stderr, "%s: %s\n", _ ("Command line"), command);
  fprintf (stderr,
           g_dngettext (NULL,
                        "Packed %s sample, the host name, the command line and these files:\n",
                        "Packed %s samples, the host name, the command line and these files:\n",
                        pack->n_samples),
           count);
  for (uint32_t i = 0; i < pack->items->len; i++)
    {
      const KilnPackItem *item = &g_array_index (pack->items, KilnPackItem, i);
      g_autofree char *size = g_format_size (item->size);
      g_autofree char *origin = kiln_format_printable (item->origin);

      fprintf (stderr, "%*s%s  %s\n", (int) MAX (0, 12 - g_utf8_strlen (size, -1)), "", size,
               origin);
    }
}

bool
kiln_command_pack (KilnCli *cli, GError **error)
{
  gboolean with_source = FALSE, with_arguments = FALSE, with_fields = FALSE;
  const GOptionEntry entries[] = {
    { "with-source", 0, 0, G_OPTION_ARG_NONE, &with_source,
      N_ ("Include the source files of the sampled functions") },
    { "with-arguments", 0, 0, G_OPTION_ARG_NONE, &with_arguments,
      N_ ("Include the arguments of the recorded program") },
    { "with-fields", 0, 0, G_OPTION_ARG_NONE, &with_fields,
      N_ ("Include the fields of samples, which can hold file names and data") },
    { NULL },
  };

  if (!kiln_cli_parse (cli, entries, KILN_CLI_OWN_FORMATS, error))
    return false;
  if (!cli->output_path)
    return kiln_cli_misused (error, _ ("Name the archive with -o, as in “-o profile.tar.zst”."));
  if (cli->query->transforms->len > 0)
    return kiln_cli_misused (error,
                             _ ("A pack holds whole stacks. Reshape them when you open it."));

  kiln_cli_warn_unused (cli, false, true);
  if (cli->query->no_inline && !cli->query->symbols)
    fprintf (stderr, _ ("kiln-cli: warning: %s has no effect here.\n"), "--no-inline");

  bool names_event = cli->query->event;
  if (!kiln_cli_analyse (cli, true, error))
    return false;
  if (!names_event)
    g_clear_pointer (&cli->query->event, g_free);

  g_autoptr (KilnPack) pack =
      kiln_pack_new (cli->profile, cli->query, &cli->load_options.paths, error);
  KilnPackFlags flags = (with_source ? KILN_PACK_WITH_SOURCE : 0)
                        | (with_arguments ? KILN_PACK_WITH_ARGUMENTS : 0)
                        | (with_fields ? KILN_PACK_WITH_FIELDS : 0);
  if (!pack)
    return false;
  cli->output = kiln_output_open_as (cli->output_path, KILN_OUTPUT_PACK,
                                     (const char *const *) cli->loaded_paths->pdata, error);
  if (!cli->output)
    return false;
  if (with_source)
    kiln_share_add_sources (pack, &cli->load_options.paths, NULL);
  if (!kiln_pack_write (pack, flags, cli->output->stream, NULL, NULL, NULL, error))
    return false;
  list_contents (pack, flags);
  return true;
}
