#include "ui/shell/kiln-comparing.h"

#include <glib/gi18n-lib.h>

#include "ui/shell/kiln-opening.h"

/* Returns: (transfer full) (nullable): the other file called @name beside the window's own. */
static GFile *
find_sibling (KilnWindow *window, const char *name)
{
  GFile *file = kiln_loader_get_file (kiln_window_get_loader (window));
  g_autoptr (GFile) folder = file ? g_file_get_parent (file) : NULL;
  g_autoptr (GFile) sibling = folder ? g_file_get_child (folder, name) : NULL;

  return sibling && !g_file_equal (sibling, file) && g_file_query_exists (sibling, NULL)
             ? g_steal_pointer (&sibling)
             : NULL;
}

bool
kiln_comparing_has_old (KilnWindow *window)
{
  g_autoptr (GFile) old = find_sibling (window, KILN_OLD_RECORDING);

  return old != NULL;
}

/* Returns: (transfer full): a loader of @file, with the options of the window's recording. */
static KilnLoader *
start_load (KilnWindow *window, GFile *file)
{
  return kiln_loader_new (g_file_peek_path (file),
                          kiln_loader_get_options (kiln_window_get_loader (window)));
}

static void
compare_with (KilnWindow *window, GFile *file)
{
  g_autoptr (KilnLoader) base = file && g_file_peek_path (file) ? start_load (window, file) : NULL;

  if (base)
    kiln_window_compare (window, base);
}

static void
on_chosen (GtkFileChooser *chooser, int response, KilnWindow *window)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  compare_with (window, file);
}

static void
choose (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  GtkFileChooser *chooser =
      kiln_recording_chooser_new (window, _ ("Compare with an Earlier Recording"));
  g_autofree char *name =
      g_strconcat (kiln_loader_get_name (kiln_window_get_loader (window)), ".old", NULL);
  g_autoptr (GFile) old = find_sibling (window, name);

  if (old)
    gtk_file_chooser_set_file (chooser, old, NULL);
  g_object_set (chooser, "accept-label", _ ("C_ompare"), NULL);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chosen), window);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
compare_old (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autoptr (GFile) old = find_sibling (window, KILN_OLD_RECORDING);

  compare_with (window, old);
}

static void
swap (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autoptr (KilnLoader) later =
      start_load (window, kiln_loader_get_file (kiln_window_get_base (window)));
  g_autoptr (KilnLoader) base =
      start_load (window, kiln_loader_get_file (kiln_window_get_loader (window)));
  KilnWorkspace *workspace = kiln_window_get_workspace (window);

  kiln_window_load (window, later,
                    workspace ? kiln_document_get_query (kiln_workspace_get_document (workspace))
                              : NULL);
  kiln_window_compare (window, base);
}

static void
stop (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  kiln_window_compare (window, NULL);
}

void
kiln_comparing_install (KilnWindow *window)
{
  static const GActionEntry entries[] = { { "compare", choose },
                                          { "compare-old", compare_old },
                                          { "swap", swap },
                                          { "stop-comparing", stop } };

  g_action_map_add_action_entries (G_ACTION_MAP (window), entries, G_N_ELEMENTS (entries), window);
}
