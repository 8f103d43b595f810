#include "ui/common/kiln-function-labels.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "ui/common/kiln-widgets.h"

#define MAX_TOOLTIP_CHARS 400

char *
kiln_format_short_name (const char *name)
{
  g_autofree char *shortened = kiln_name_shorten (name);

  return kiln_format_excerpt (shortened);
}

char *
kiln_format_function (const KilnFunction *function)
{
  g_autofree char *shortened = kiln_function_shorten (function);

  return kiln_format_excerpt (shortened);
}

char *
kiln_format_place (const KilnFunction *function, const KilnBinary *binary)
{
  if (!function->file)
    return kiln_format_printable (binary->name);

  g_autofree char *file = g_path_get_basename (function->file);
  g_autofree char *place = function->line
                               ? g_strdup_printf ("%s · %s:%u", binary->name, file, function->line)
                               : g_strdup_printf ("%s · %s", binary->name, file);
  return kiln_format_printable (place);
}

/* GTK keeps a tooltip on the screen by the size that its window had the last time, so the window is
 * given its new size before it is placed. Only a label of our own leads to that window. */
static void
set_tooltip_markup (GtkTooltip *tooltip, const char *markup)
{
  GtkWidget *label = g_object_get_data (G_OBJECT (tooltip), "kiln-label");
  GtkRequisition size;

  if (!label)
    {
      label = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                            "max-width-chars", 70, "xalign", 0.0, NULL);
      g_object_set_data_full (G_OBJECT (tooltip), "kiln-label", g_object_ref_sink (label),
                              g_object_unref);
    }
  if (!g_str_equal (gtk_label_get_label (GTK_LABEL (label)), markup))
    gtk_label_set_markup (GTK_LABEL (label), markup);
  gtk_tooltip_set_custom (tooltip, label);

  GtkWidget *window = gtk_widget_get_toplevel (label);
  if (gtk_widget_get_visible (window) || !gtk_widget_get_realized (window))
    return;
  gtk_widget_get_preferred_size (window, NULL, &size);
  gdk_window_resize (gtk_widget_get_window (window), size.width, size.height);
}

void
kiln_tooltip_set_code (GtkTooltip *tooltip,
                       const char *name,
                       const KilnFunction *function,
                       const KilnBinary *binary,
                       const char *details)
{
  g_autofree char *full = kiln_format_printable (name);
  g_autofree char *title = function ? kiln_format_function (function) : kiln_format_excerpt (name);
  g_autofree char *place = function ? kiln_format_place (function, binary) : NULL;
  g_autofree char *cut =
      g_utf8_substring (full, 0, MIN (g_utf8_strlen (full, -1), MAX_TOOLTIP_CHARS));
  const struct
  {
    const char *format, *text;
  } lines[] = {
    { "<b>%s</b>", title },
    { "\n%s", details },
    { "\n<span alpha='70%%'>%s</span>", place },
    { cut[0] && !g_str_equal (cut, full) ? "\n<span alpha='70%%' size='small'>%s…</span>"
                                         : "\n<span alpha='70%%' size='small'>%s</span>",
      g_str_equal (title, full) ? NULL : cut },
  };
  g_autoptr (GString) markup = g_string_new (NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (lines); i++)
    if (lines[i].text)
      {
        g_autofree char *line = g_markup_printf_escaped (lines[i].format, lines[i].text);
        g_string_append (markup, line);
      }
  set_tooltip_markup (tooltip, markup->str);
}

GtkWidget *
kiln_function_heading_new (const char *name, const char *place)
{
  GtkWidget *head = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, NULL);
  GtkWidget *titles = kiln_box_add (head, kiln_box_new (GTK_ORIENTATION_VERTICAL, 2, NULL), true);

  g_object_set (kiln_box_add (titles, kiln_label_new (name, "kiln-title"), false), "ellipsize",
                PANGO_ELLIPSIZE_START, "tooltip-text", name, NULL);
  g_object_set (kiln_box_add (titles, kiln_label_new (place, "dim-label"), false), "ellipsize",
                PANGO_ELLIPSIZE_MIDDLE, "tooltip-text", place, NULL);
  gtk_widget_set_valign (
      kiln_box_add (head,
                    kiln_styled (kiln_icon_button_new ("window-close-symbolic",
                                                       _ ("Back to the Overview"), "doc.deselect"),
                                 "flat"),
                    false),
      GTK_ALIGN_START);
  return head;
}
