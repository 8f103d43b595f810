/* A button that names the event. It opens the list of events, and says what the chosen one counts.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/kiln-analysis.h"

/* Returns: (transfer floating). */
GtkWidget *kiln_event_chooser_new (void);
void kiln_event_chooser_update (GtkWidget *chooser, const KilnAnalysis *analysis);
