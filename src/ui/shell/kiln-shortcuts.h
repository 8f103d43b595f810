/* The keyboard shortcuts: one table sets them and lists them. */
#pragma once

#include <gtk/gtk.h>

void kiln_shortcuts_install (GtkApplication *application);
void kiln_shortcuts_show (GtkWindow *parent);
