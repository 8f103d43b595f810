/* Sets up a recording, and has the session start it. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* It starts from the settings of the open recording, or of one that has just failed. If it @counts,
 * it adds counting the calls of the selected function. */
void kiln_record_dialog_show (GtkWindow *parent, KilnSession *session, bool counts);

/* Repeats the open recording, and compares the two; or with a @remedy (nullable), records with its
 * options changed. Unless the user has made the recording in this window, the dialog asks first. */
void kiln_record_again (GtkWindow *parent, KilnSession *session, const char *remedy);
/* Returns: whether the @fix of a diagnostic is such a remedy. */
bool kiln_record_is_remedy (const char *fix);
