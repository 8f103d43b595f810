#include "ui/shell/kiln-application.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-ownership.h"
#include "kiln-resources.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/shell/kiln-preferences.h"
#include "ui/shell/kiln-shortcuts.h"
#include "ui/shell/kiln-window.h"

struct _KilnApplication
{
  GtkApplication parent_instance;

  GSettings *settings;
  KilnLoadOptions options;
  KilnQuery *query;
  GStrv ownership;
  KilnSession *first_session; /* that of the command line, until it has a window */
};

G_DEFINE_FINAL_TYPE (KilnApplication, kiln_application, GTK_TYPE_APPLICATION)

static KilnSession *
new_session (KilnApplication *self)
{
  return kiln_session_new (&self->options, (const char *const *) self->ownership, self->settings);
}

/* This runs before GTK is set up, so the two go on side by side. */
static int
handle_local_options (GApplication *application, GVariantDict *options)
{
  KilnApplication *self = KILN_APPLICATION (application);
  g_autofree const char **paths = NULL;
  g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  const char *input;

  if (g_variant_dict_contains (options, "version"))
    {
      g_print ("kiln %s\n", KILN_VERSION);
      return EXIT_SUCCESS;
    }
  if (g_variant_dict_lookup (options, "input", "^&ay", &input))
    g_ptr_array_add (files, g_strdup (input));
  g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&ay", &paths);
  for (size_t i = 0; paths && paths[i]; i++)
    {
      g_autofree char *local = g_str_has_prefix (paths[i], "file://")
                                   ? g_filename_from_uri (paths[i], NULL, NULL)
                                   : NULL;
      g_ptr_array_add (files, g_strdup (local ? local : paths[i]));
    }
  self->first_session = new_session (self);
  if (!g_variant_dict_lookup (options, "compare", "^&ay", &input))
    {
      kiln_session_open (self->first_session, files->len ? (const char **) files->pdata : NULL,
                         self->query);
      return -1;
    }
  if (files->len > 1)
    {
      g_printerr (
          "%s\n",
          _ ("kiln: --compare takes one earlier recording, as in “kiln BASE --compare NEW”."));
      return 2;
    }
  kiln_session_open (self->first_session, (const char *[]){ input, NULL }, self->query);
  kiln_session_compare (self->first_session, files->len ? files->pdata[0] : KILN_OLD_RECORDING);
  return -1;
}

static void
activate (GApplication *application)
{
  KilnApplication *self = KILN_APPLICATION (application);
  g_autoptr (KilnSession) session =
      self->first_session ? g_steal_pointer (&self->first_session) : new_session (self);

  gtk_widget_show (GTK_WIDGET (kiln_window_new (GTK_APPLICATION (self), session)));
}

static void
new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  activate (self);
}

static void
show_preferences (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kiln_preferences_show (gtk_application_get_active_window (self),
                         KILN_APPLICATION (self)->settings);
}

static void
show_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_show_about_dialog (gtk_application_get_active_window (self), "logo-icon-name",
                         KILN_APPLICATION_ID, "version", KILN_VERSION, "comments",
                         _ ("See where a program spends its time"), "license-type",
                         GTK_LICENSE_GPL_3_0, NULL);
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  while (gtk_application_get_windows (self))
    gtk_widget_destroy (gtk_application_get_windows (self)->data);
}

static void
apply_style (KilnApplication *self)
{
  if (g_settings_get_boolean (self->settings, "prefer-dark"))
    g_object_set (gtk_settings_get_default (), "gtk-application-prefer-dark-theme", TRUE, NULL);
  else
    gtk_settings_reset_property (gtk_settings_get_default (), "gtk-application-prefer-dark-theme");
}

static void
startup (GApplication *application)
{
  static const GActionEntry entries[] = {
    { "new-window", new_window },
    { "preferences", show_preferences },
    { "about", show_about },
    { "quit", quit },
  };
  static const char *const keys[] = { "show-timeline", "show-side-panel", "icicle", "sort-by-name",
                                      "color-by-binary" };
  KilnApplication *self = KILN_APPLICATION (application);

  G_APPLICATION_CLASS (kiln_application_parent_class)->startup (application);

  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (style, KILN_RESOURCE_PATH "/style.css");
  gtk_style_context_add_provider_for_screen (gdk_screen_get_default (), GTK_STYLE_PROVIDER (style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_window_set_default_icon_name (KILN_APPLICATION_ID);
  g_signal_connect_swapped (self->settings, "changed::prefer-dark", G_CALLBACK (apply_style), self);
  if (g_settings_get_boolean (self->settings, "prefer-dark"))
    apply_style (self);

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      g_autoptr (GAction) action = g_settings_create_action (self->settings, keys[i]);
      g_action_map_add_action (G_ACTION_MAP (self), action);
    }
  kiln_shortcuts_install (GTK_APPLICATION (self));
}

static void
finalize (GObject *object)
{
  KilnApplication *self = KILN_APPLICATION (object);

  g_clear_object (&self->first_session);
  g_strfreev (self->ownership);
  kiln_query_free (self->query);
  kiln_load_options_clear (&self->options);
  g_object_unref (self->settings);
  G_OBJECT_CLASS (kiln_application_parent_class)->finalize (object);
}

/* Each launch is a process of its own: it has its own options, standard input and working folder,
 * and a hostile file cannot take the other windows with it. */
KilnApplication *
kiln_application_new (void)
{
  return g_object_new (KILN_TYPE_APPLICATION, "application-id", KILN_APPLICATION_ID, "flags",
                       G_APPLICATION_NON_UNIQUE, NULL);
}

static void
kiln_application_class_init (KilnApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  application_class->handle_local_options = handle_local_options;
  application_class->startup = startup;
  application_class->activate = activate;
  kiln_register_resource ();
}

static void
kiln_application_init (KilnApplication *self)
{
  static const GOptionEntry entries[] = {
    { "input", 'i', 0, G_OPTION_ARG_FILENAME, NULL, N_ ("Open this recording"), N_ ("FILE") },
    { "compare", 0, 0, G_OPTION_ARG_FILENAME, NULL,
      N_ ("Show what changed from FILE to this later recording"), N_ ("NEW") },
    { "version", 0, 0, G_OPTION_ARG_NONE, NULL, N_ ("Print the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL, N_ ("[FILE…]") },
    { NULL },
  };
  GApplication *application = G_APPLICATION (self);

  self->settings = kiln_settings_new ();
  self->query = kiln_query_new ();
  g_application_add_main_option_entries (application, entries);
  g_application_add_option_group (application, kiln_query_get_option_group (self->query));
  g_application_add_option_group (application, kiln_load_options_get_group (&self->options));
  g_application_add_option_group (application, kiln_ownership_get_option_group (&self->ownership));
}
