/* Makes a recording and opens it. Closing the dialog stops perf and keeps what it recorded. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* If it @counts, it starts from counting the calls of the selected function. */
void kiln_record_dialog_show (GtkWindow *parent, KilnSession *session, bool counts);
