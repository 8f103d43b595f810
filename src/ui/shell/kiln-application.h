/* The program: its command line, its windows, and the actions and preferences they share. */
#pragma once

#include <gtk/gtk.h>

#define KILN_TYPE_APPLICATION (kiln_application_get_type ())
G_DECLARE_FINAL_TYPE (KilnApplication, kiln_application, KILN, APPLICATION, GtkApplication)

/* Returns: (transfer full). */
KilnApplication *kiln_application_new (void);
