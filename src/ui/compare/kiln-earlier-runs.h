/* Offers the earlier recordings of the same command to compare with. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

typedef void (*KilnChooseBase) (GtkWindow *parent, KilnSession *session);

/* Looks beside the recording of @session and among the recent ones, and shows what it finds in a
 * dialog. With none, or if the user wants another file, it calls @fallback. */
void kiln_earlier_runs_offer (GtkWindow *parent, KilnSession *session, KilnChooseBase fallback);

/* Returns: (transfer full): the folder of the file at @path, and when it was written. */
char *kiln_describe_folder_and_time (const char *path);
