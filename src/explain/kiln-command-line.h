/* Command lines as text to show. Nothing here runs one. */
#pragma once

#include "profile/kiln-profile.h"

/* Returns: (transfer full): @arguments on one printable line, from which a shell gets back the same
 * bytes. What cannot be printed is written as $'\ooo'. */
char *kiln_command_line_quote (const char *const *arguments);

/* Returns: (transfer full): perf's command line @words up to the program's name, with "…" in place
 * of the program's arguments. */
GStrv kiln_command_line_hide_arguments (const char *const *words);

/* Returns: (transfer none) (nullable): the recorded program and its arguments, if the file tells.
 */
const char *const *kiln_command_line_find_program (const KilnProfile *profile);
