/* Judges whose code each function is. */
#pragma once

#include "profile/kiln-profile-builder.h"

/* Sets the kind and library of all functions. @dsos has the KilnDso of each binary. */
void kiln_classify_functions (KilnProfileBuilder *builder, const GPtrArray *dsos);
