/* The list of a recording's binaries: what was found for each, and why other files were refused. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* If the user points at a file or folder, the dialog closes and @session loads again. */
void kiln_binaries_dialog_show (GtkWindow *parent, KilnSession *session);
