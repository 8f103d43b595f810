/* Shows how the session's recorder is doing, with the program's output and a Stop button. It is
 * hidden while there is nothing to say. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

#define KILN_TYPE_RECORD_BAR (kiln_record_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnRecordBar, kiln_record_bar, KILN, RECORD_BAR, GtkBox)

GtkWidget *kiln_record_bar_new (KilnSession *session);
