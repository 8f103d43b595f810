/* The ways in which a file reaches a window: the dialog, a drop, and the recent files. */
#pragma once

#include "ui/shell/kiln-window.h"

/* Makes @window a drop target, and adds the actions win.open, win.open-uri (s) and win.compare. */
void kiln_opening_install (KilnWindow *window);

/* Returns: (transfer floating): Open, with a menu of recent files beside it. */
GtkWidget *kiln_open_button_new (KilnWindow *window);

/* @file: (nullable) */
void kiln_remember_recent (GFile *file);
/* Returns: (transfer floating) (nullable): a button for each of the last recordings, if any. */
GtkWidget *kiln_recent_list_new (void);
