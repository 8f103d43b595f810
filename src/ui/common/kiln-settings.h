/* The user's preferences, the state of the last window, and the files installed with Kiln. */
#pragma once

#include <gio/gio.h>

/* Works in a build folder as well as after installation. Returns: (transfer full). */
GSettings *kiln_settings_new (void);
/* So does this. Returns: (transfer full): the path of the installed file @name. */
char *kiln_find_data (const char *name);
