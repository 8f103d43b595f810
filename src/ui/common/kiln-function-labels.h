/* How the window names a function: in a label, a tooltip or a heading. */
#pragma once

#include <gtk/gtk.h>

#include "profile/kiln-profile.h"

/* Fills @tooltip with the full name of some code, where it lives, and @details: (nullable). */
void kiln_tooltip_set_code (GtkTooltip *tooltip,
                            const char *name,
                            const KilnFunction *function,
                            const KilnBinary *binary,
                            const char *details);
/* Returns: (transfer full): the binary, source file and line of @function, as one line. */
char *kiln_format_place (const KilnFunction *function, const KilnBinary *binary);
/* Return: (transfer full): the name, shortened and printable. A bare @name is taken for C++. */
char *kiln_format_function (const KilnFunction *function);
char *kiln_format_short_name (const char *name);
/* Returns: the top of the side panel, with a button that selects nothing. */
GtkWidget *kiln_function_heading_new (const char *name, const char *place);
