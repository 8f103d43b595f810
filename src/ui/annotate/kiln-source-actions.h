/* Things that are done to a source file through other windows. */
#pragma once

#include <gtk/gtk.h>

#include "annotate/kiln-source.h"

/* Asks where @source is now, and adds the answer to the "source-maps" of @settings. */
void kiln_locate_source (GtkWidget *widget, const KilnSource *source, GSettings *settings);
void kiln_remember_source (GSettings *settings, const char *path, const char *found_path);

/* Opens the file at @path with the "editor-command" of @settings, or else with the desktop's text
 * editor. No shell is involved, and the file is never run. */
bool kiln_open_in_editor (GSettings *settings, const char *path, uint32_t line, GError **error);
