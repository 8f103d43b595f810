#pragma once

#include <glib.h>
#include <stdbool.h>

bool kiln_name_is_mangled (const char *name);

/* Schemes whose symbols could as well be those of C, so that only the binary tells. */
typedef enum
{
  KILN_MANGLING_ADA = 1 << 0,     /* "stack__push__2" */
  KILN_MANGLING_FORTRAN = 1 << 1, /* "dgemm_" */
} KilnMangling;

/* Returns: the schemes that would change @symbol. */
KilnMangling kiln_mangling_guess (const char *symbol);

/* Makes a symbol readable: C++, Rust, D, Pascal or of a Fortran module, without its version. With
 * @whole, the suffixes of .cold parts and compiler clones go too.
 * Returns: (transfer full): valid UTF-8. */
char *kiln_demangle (const char *symbol, bool whole);
/* The same, for a binary that also uses @schemes. */
char *kiln_demangle_in (const char *symbol, bool whole, KilnMangling schemes);
