#include <glib/gi18n.h>
#include <locale.h>

#include "ui/shell/kiln-application.h"

int
main (int argc, char **argv)
{
  /* Workers read the locale before GTK starts, so GTK must not set it under them. */
  setlocale (LC_ALL, "");
  gtk_disable_setlocale ();
  bindtextdomain (GETTEXT_PACKAGE, KILN_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_application_name (_("Kiln"));
  gdk_set_program_class (KILN_APPLICATION_ID);

  g_autoptr (KilnApplication) application = kiln_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
