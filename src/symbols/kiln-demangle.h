#pragma once

#include <glib.h>
#include <stdbool.h>

bool kiln_name_is_mangled (const char *name);

/* Makes a symbol readable: C++, Rust or D, without its version. With @whole, the suffixes of
 * .cold parts and compiler clones go too. Returns: (transfer full): valid UTF-8. */
char *kiln_demangle (const char *symbol, bool whole);
