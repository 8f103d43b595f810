/* The program: its command line, its windows, and the actions and preferences they share. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"

#define KILN_TYPE_APPLICATION (kiln_application_get_type ())
G_DECLARE_FINAL_TYPE (KilnApplication, kiln_application, KILN, APPLICATION, GtkApplication)

/* Returns: (transfer full). */
KilnApplication *kiln_application_new (void);

/* Starts loading @path with the options of the command line and the preferences.
 * Returns: (transfer full). */
KilnLoader *kiln_application_start_load (KilnApplication *self, const char *path);
