#include <glib/gi18n.h>
#include <locale.h>

#include "ingest/kiln-load.h"
#include "ui/shell/kiln-application.h"

/* Loading a GL driver only to choose a visual can take longer than loading a recording. The
 * variable is taken back, so that programs which Kiln starts do not inherit it. */
static void
do_without_gl (void)
{
  if (g_getenv ("GDK_GL"))
    return;
  g_setenv ("GDK_GL", "disable", TRUE);
  gtk_parse_args (NULL, NULL);
  g_unsetenv ("GDK_GL");
}

int
main (int argc, char **argv)
{
  /* Workers read the locale before GTK starts, so GTK must not set it under them. */
  setlocale (LC_ALL, "");
  gtk_disable_setlocale ();
  bindtextdomain (GETTEXT_PACKAGE, KILN_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_application_name (_ ("Kiln"));
  g_set_prgname ("kiln");
  kiln_load_clean_up_on_signals ();
  do_without_gl ();
  gdk_set_program_class (KILN_APPLICATION_ID);

  g_autoptr (KilnApplication) application = kiln_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
