/* The ways to choose a file: the dialog and the recent files. Both activate win.open-uri. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* Asks for a recording to open, or @to_compare for an earlier one to compare with. */
void kiln_choose_recording (GtkWindow *parent, KilnSession *session, bool to_compare);

/* Returns: (transfer floating): Open, with a menu of recent files beside it. */
GtkWidget *kiln_open_button_new (void);

/* @file: (nullable) */
void kiln_remember_recent (GFile *file);
/* Returns: (transfer floating) (nullable): a button for each of the last recordings, if any. */
GtkWidget *kiln_recent_list_new (void);
