/* The Preferences dialog. */
#pragma once

#include <gtk/gtk.h>

void kiln_preferences_show (GtkWindow *parent, GSettings *settings);
