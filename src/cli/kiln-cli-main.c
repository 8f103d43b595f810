#include <glib/gi18n.h>
#include <locale.h>

#include "cli/kiln-cli.h"

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  /* Names are UTF-8 whatever the locale says, and GLib would print question marks for them. */
  if (!g_str_has_suffix (setlocale (LC_CTYPE, NULL), "8"))
    setlocale (LC_CTYPE, "C.UTF-8");
  bindtextdomain (GETTEXT_PACKAGE, KILN_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  kiln_load_clean_up_on_signals ();
  return kiln_cli_run (argc, argv);
}
