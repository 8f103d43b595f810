/* Gives each named address its rows in the tables of functions and frames. */
#pragma once

#include "profile/kiln-profile-builder.h"
#include "symbols/kiln-symbolizer.h"

/* What a symbolizer said about one address. */
typedef struct
{
  const KilnSymbol *symbol; /* or NULL */
  const char *symbol_name;
  const KilnScope *scopes;
  uint32_t n_scopes;
  bool is_clone;     /* the symbol is a .cold part or a clone of its function */
  bool is_generated; /* by a JIT compiler */
} KilnNaming;

typedef struct _KilnFunctions KilnFunctions;

/* The binaries of @builder must be complete. */
KilnFunctions *kiln_functions_new (KilnProfileBuilder *builder);
void kiln_functions_free (KilnFunctions *functions);

/* Sets the symbol and frame of @address. The strings of @naming must outlive @functions. */
void
kiln_functions_assign (KilnFunctions *functions, KilnAddress *address, const KilnNaming *naming);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFunctions, kiln_functions_free)
