#include "ui/common/kiln-progress.h"

#define POLL_MS 100

static void
remove_source (gpointer id)
{
  GSource *source = id;

  g_source_destroy (source);
  g_source_unref (source);
}

void
kiln_widget_add_timeout (GtkWidget *widget, guint interval, GSourceFunc function)
{
  GSource *source = g_timeout_source_new (interval);

  g_source_set_callback (source, function, widget, NULL);
  g_source_attach (source, NULL);
  g_object_set_data_full (G_OBJECT (widget), "kiln-timeout", source, remove_source);
}

void
kiln_progress_bar_poll (GtkWidget *bar, GSourceFunc update)
{
  g_object_set (bar, "show-text", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "valign",
                GTK_ALIGN_CENTER, "visible", TRUE, NULL);
  update (bar);
  kiln_widget_add_timeout (bar, POLL_MS, update);
}

void
kiln_progress_bar_set (GtkProgressBar *bar, double fraction, const char *text)
{
  gtk_progress_bar_set_text (bar, text);
  if (fraction < 0)
    gtk_progress_bar_pulse (bar);
  else
    gtk_progress_bar_set_fraction (bar, fraction);
}

static gboolean
update_load_progress (gpointer bar)
{
  g_autoptr (KilnLoader) loader = g_weak_ref_get (g_object_get_data (bar, "loader"));
  double fraction = 1;
  g_autofree char *text = loader ? kiln_loader_get_progress (loader, &fraction) : NULL;

  kiln_progress_bar_set (bar, fraction, text);
  return G_SOURCE_CONTINUE;
}

static void
weak_ref_free (gpointer reference)
{
  g_weak_ref_clear (reference);
  g_free (reference);
}

GtkWidget *
kiln_load_progress_new (KilnLoader *loader)
{
  GtkWidget *bar = gtk_progress_bar_new ();
  GWeakRef *reference = g_new (GWeakRef, 1);

  g_weak_ref_init (reference, loader);
  g_object_set_data_full (G_OBJECT (bar), "loader", reference, weak_ref_free);
  kiln_progress_bar_poll (bar, update_load_progress);
  return bar;
}
