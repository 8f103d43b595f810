/* What a window shows in place of a workspace. All are (transfer floating). */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"
#include "ui/common/kiln-progress.h"

GtkWidget *kiln_welcome_page_new (void);
GtkWidget *kiln_loading_page_new (KilnLoader *loader);
GtkWidget *kiln_failed_page_new (KilnLoader *loader, const GError *error);
/* For a recording without samples. */
GtkWidget *kiln_empty_page_new (const KilnProfile *profile);

/* Returns: a bar that follows @loader. */
GtkWidget *kiln_load_progress_new (KilnLoader *loader);
