#include "ui/shell/kiln-status-pages.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-health.h"
#include "ui/common/kiln-progress.h"
#include "ui/common/kiln-widgets.h"
#include "ui/shell/kiln-opening.h"

#define PAGE_WIDTH 420
/* A load that is quicker than this shows no page at all. */
#define LOADING_DELAY_MS 400

/* @icon and @text are (nullable). */
static GtkWidget *
new_page (const char *icon, const char *title, const char *text)
{
  GtkWidget *page = kiln_box_new (GTK_ORIENTATION_VERTICAL, 12, "kiln-padded");

  g_object_set (page, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "width-request",
                PAGE_WIDTH, NULL);
  if (icon)
    kiln_box_add (
        page,
        kiln_styled (g_object_new (GTK_TYPE_IMAGE, "icon-name", icon, "pixel-size", 112, NULL),
                     g_str_has_suffix (icon, "symbolic") ? "dim-label" : NULL),
        false);

  const char *texts[] = { title, text };
  for (size_t i = 0; i < G_N_ELEMENTS (texts) && texts[i]; i++)
    g_object_set (
        kiln_box_add (page, kiln_paragraph_new (texts[i], i ? NULL : "kiln-page-title"), false),
        "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, "max-width-chars", i ? 56 : 32, NULL);
  return page;
}

static GtkWidget *
add_buttons (GtkWidget *page)
{
  GtkWidget *buttons = kiln_box_add (
      page, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-page-buttons"), false);

  g_object_set (buttons, "halign", GTK_ALIGN_CENTER, "homogeneous", TRUE, NULL);
  return buttons;
}

static void
add_recording_hint (GtkWidget *page, const char *text)
{
  kiln_box_add (page, kiln_paragraph_new (text, "kiln-heading"), false);
  kiln_box_add (page, kiln_command_new ("kiln-cli record -- ./program"), false);
}

static GtkWidget *
new_welcome_page (void)
{
  GtkWidget *page = new_page (KILN_APPLICATION_ID, _ ("See Where the Time Goes"),
                              _ ("Open a recording made with perf, or drop one here."));
  GtkWidget *recent = kiln_recent_list_new ();

  GtkWidget *buttons = add_buttons (page);
  kiln_box_add (buttons, kiln_button_new (_ ("Open a _Recording…"), "win.open", "suggested-action"),
                true);
  kiln_box_add (buttons, kiln_button_new (_ ("Record a _Program…"), "win.record", NULL), true);
  kiln_box_add (buttons, kiln_button_new (_ ("Try the _Example"), "win.example", NULL), true);
  if (recent)
    {
      kiln_box_add (page, kiln_label_new (_ ("Recent"), "kiln-heading"), false);
      kiln_box_add (page, kiln_styled (recent, "kiln-card"), false);
    }
  add_recording_hint (page, _ ("To record in a terminal"));
  return kiln_scrolled_new (page, GTK_POLICY_NEVER);
}

static gboolean
reveal (gpointer page)
{
  gtk_widget_show (page);
  return G_SOURCE_REMOVE;
}

static GtkWidget *
new_loading_page (KilnLoader *loader, const char *name)
{
  g_autofree char *title = g_strdup_printf (_ ("Loading %s"), name);
  GtkWidget *page = new_page (NULL, title, NULL);

  kiln_box_add (page, kiln_load_progress_new (loader), false);
  kiln_box_add (add_buttons (page), kiln_button_new (_ ("_Cancel"), "win.cancel", NULL), false);
  gtk_widget_hide (page);
  kiln_widget_add_timeout (page, LOADING_DELAY_MS, reveal);
  return page;
}

static void
add_retry_buttons (GtkWidget *page, const char *reload_label)
{
  GtkWidget *buttons = add_buttons (page);

  kiln_box_add (buttons, kiln_button_new (reload_label, "win.reload", NULL), true);
  kiln_box_add (buttons, kiln_button_new (_ ("Open _Another…"), "win.open", "suggested-action"),
                true);
}

static GtkWidget *
new_choice_page (const GArray *choices)
{
  GtkWidget *page = new_page (KILN_APPLICATION_ID "-symbolic", _ ("Which Recording?"),
                              _ ("These count different events, so they cannot be shown as one."));
  GtkWidget *list =
      kiln_box_add (page, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-card"), false);

  for (uint32_t i = 0; i < choices->len; i++)
    {
      const KilnLoadChoice *choice = &g_array_index (choices, KilnLoadChoice, i);
      g_autofree char *name = kiln_format_excerpt (choice->name);
      g_autofree char *events = kiln_format_excerpt (choice->events);

      kiln_box_add (
          list, kiln_choice_button_new (name, events, "win.choose-recording", choice->name), false);
    }
  return kiln_scrolled_new (page, GTK_POLICY_NEVER);
}

static GtkWidget *
new_failed_page (const char *name, const GError *error)
{
  g_autofree char *title = g_strdup_printf (_ ("Could Not Open %s"), name);
  g_autofree char *cause = kiln_format_printable (error->message);
  GtkWidget *page = new_page ("dialog-warning-symbolic", title, cause);

  add_retry_buttons (page, _ ("_Try Again"));
  return page;
}

static GtkWidget *
new_empty_page (const KilnProfile *profile)
{
  g_autoptr (GPtrArray) diagnostics = kiln_health_check (profile);
  const KilnDiagnostic *cause = diagnostics->len > 0 ? diagnostics->pdata[0] : NULL;
  GtkWidget *page =
      new_page (KILN_APPLICATION_ID "-symbolic", _ ("No Samples"), cause ? cause->message : NULL);

  add_retry_buttons (page, _ ("_Reload"));
  add_recording_hint (page, _ ("Let the program work for a second or more"));
  return page;
}

GtkWidget *
kiln_status_page_new (KilnLoader *loader)
{
  if (!loader)
    return new_welcome_page ();

  const KilnLoaderState *state = kiln_loader_get_state (loader);
  g_autofree char *name = kiln_format_printable (state->name);

  if (state->loading)
    return new_loading_page (loader, name);
  if (g_error_matches (state->error, KILN_LOAD_ERROR, KILN_LOAD_ERROR_SEVERAL))
    return new_choice_page (kiln_load_error_get_choices (state->error));
  return state->error ? new_failed_page (name, state->error)
                      : new_empty_page (state->codebase->profile);
}
