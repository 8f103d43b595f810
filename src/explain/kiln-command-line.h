/* Command lines as text to show. Nothing here runs one. */
#pragma once

#include "profile/kiln-profile.h"

/* Returns: (transfer full): @arguments on one printable line, quoted for a shell. */
char *kiln_command_line_quote (const char *const *arguments);

/* Returns: (transfer none) (nullable): the recorded program and its arguments, if the file tells.
 */
const char *const *kiln_command_line_find_program (const KilnProfile *profile);
