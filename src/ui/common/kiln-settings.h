/* The user's preferences and the state of the last window. */
#pragma once

#include <gio/gio.h>

/* Works in a build folder as well as after installation. Returns: (transfer full). */
GSettings *kiln_settings_new (void);
