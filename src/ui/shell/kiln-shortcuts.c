#include "ui/shell/kiln-shortcuts.h"

#include <glib/gi18n-lib.h>

/* A row without keys starts a group. One without an action is handled by a widget. With more than
 * twelve in a group, the window would not fit a screen of 720 lines. */
static const struct
{
  const char *title;
  const char *keys; /* between spaces */
  const char *action;
} shortcuts[] = {
  { N_ ("Views") },
  { N_ ("Flame Graph"), "1 <Alt>1", "view.page::flame" },
  { N_ ("Functions"), "2 <Alt>2", "view.page::functions" },
  { N_ ("Call Tree"), "3 <Alt>3", "view.page::tree" },
  { N_ ("Annotate"), "4 <Alt>4", "view.page::annotate" },
  { N_ ("Branches"), "5 <Alt>5", "view.page::branches" },
  { N_ ("Waits"), "6 <Alt>6", "view.page::waits" },
  { N_ ("Events"), "7 <Alt>7", "view.page::events" },
  { N_ ("Back"), "<Alt>Left", "doc.back" },
  { N_ ("Forward"), "<Alt>Right", "doc.forward" },
  { N_ ("Search"), "<Primary>f slash", "workspace.find" },
  { N_ ("Next hit"), "<Primary>g", "workspace.step(1)" },
  { N_ ("Previous hit"), "<Primary><Shift>g", "workspace.step(-1)" },

  { N_ ("Filtering and Reshaping") },
  { N_ ("Focus on the function"), "f", "doc.focus" },
  { N_ ("Drop samples with the function"), "d", "doc.drop" },
  { N_ ("Merge the function into its caller"), "m", "doc.merge" },
  { N_ ("Collapse the function’s library"), "c", "doc.collapse-binary" },
  { N_ ("Collapse recursion"), "r", "doc.collapse-recursion" },
  { N_ ("Your code only"), "o", "doc.own-code" },
  { N_ ("Inlined calls"), "i", "doc.inlines" },
  { N_ ("Keep the first half of the time"), "bracketleft", "doc.keep-half(0)" },
  { N_ ("Keep the second half of the time"), "bracketright", "doc.keep-half(1)" },
  { N_ ("Remove all filters"), "x", "doc.clear-filters" },

  { N_ ("Flame Graph") },
  { N_ ("Walk the frames"), "Left Up Down Right" },
  { N_ ("Go to the end of the hottest path"), "End" },
  { N_ ("Zoom to the frame"), "Return" },
  { N_ ("Zoom back, or select nothing"), "Escape" },
  { N_ ("Zoom in and out"), "plus minus" },

  { N_ ("Annotate") },
  { N_ ("Next hottest"), "h" },
  { N_ ("Previous hottest"), "<Shift>h" },
  { N_ ("Open inlined code, or follow a call or jump"), "Return" },
  { N_ ("Open in editor"), "e" },

  { N_ ("Timeline") },
  { N_ ("Go to the timeline and back"), "t", "workspace.focus-timeline" },
  { N_ ("Walk the lanes"), "Up Down" },
  { N_ ("Count only this lane"), "Return" },
  { N_ ("Count this lane as well"), "space" },
  { N_ ("Move in time"), "Left Right Home End" },
  { N_ ("Choose a time range"), "<Shift>Left <Shift>Right" },
  { N_ ("Choose all time"), "Escape" },

  { N_ ("Recordings") },
  { N_ ("Open a recording"), "<Primary>o", "win.open" },
  { N_ ("Record a program"), "<Primary><Shift>r", "win.record" },
  { N_ ("Compare with another recording"), "<Primary>d", "win.compare" },
  { N_ ("Stop comparing"), "<Primary><Shift>d", "win.stop-comparing" },
  { N_ ("Export"), "<Primary>e", "win.export" },
  { N_ ("Share"), "<Primary><Shift>s", "win.share" },
  { N_ ("Reload"), "<Primary>r F5", "win.reload" },
  { N_ ("Programs and libraries"), "<Primary>b", "win.binaries" },

  { N_ ("General") },
  { N_ ("Copy the name or row"), "<Primary>c", "workspace.copy-name" },
  { N_ ("Menu of the function"), "<Shift>F10" },
  { N_ ("Side panel"), "F9", "app.show-side-panel" },
  { N_ ("Help"), "F1", "win.help" },
  { N_ ("New window"), "<Primary>n", "app.new-window" },
  { N_ ("Preferences"), "<Primary>comma", "app.preferences" },
  { N_ ("Keyboard shortcuts"), "<Primary>question question", "win.shortcuts" },
  { N_ ("Close the window"), "<Primary>w", "win.close" },
  { N_ ("Quit"), "<Primary>q", "app.quit" },
};

void
kiln_shortcuts_install (GtkApplication *application)
{
  for (size_t i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    if (shortcuts[i].action)
      {
        g_auto (GStrv) keys = g_strsplit (shortcuts[i].keys, " ", -1);
        gtk_application_set_accels_for_action (application, shortcuts[i].action,
                                               (const char **) keys);
      }
}

void
kiln_shortcuts_show (GtkWindow *parent)
{
  GtkWidget *window = g_object_new (GTK_TYPE_SHORTCUTS_WINDOW, "transient-for", parent, "modal",
                                    TRUE, "destroy-with-parent", TRUE, NULL);
  GtkWidget *section = g_object_new (GTK_TYPE_SHORTCUTS_SECTION, "section-name", "shortcuts",
                                     "max-height", 13, "visible", TRUE, NULL);
  GtkWidget *group = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    {
      if (shortcuts[i].keys)
        gtk_container_add (GTK_CONTAINER (group),
                           g_object_new (GTK_TYPE_SHORTCUTS_SHORTCUT, "title",
                                         _ (shortcuts[i].title), "accelerator", shortcuts[i].keys,
                                         "visible", TRUE, NULL));
      else
        group = g_object_new (GTK_TYPE_SHORTCUTS_GROUP, "title", _ (shortcuts[i].title), "visible",
                              TRUE, NULL);
      if (i + 1 == G_N_ELEMENTS (shortcuts) || !shortcuts[i + 1].keys)
        gtk_container_add (GTK_CONTAINER (section), group);
    }
  gtk_container_add (GTK_CONTAINER (window), section);
  gtk_widget_show (window);
}
