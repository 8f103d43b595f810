/* Judges whose code each function is. */
#pragma once

#include "profile/kiln-profile-builder.h"

/* Sets the kind and library of all functions. */
void kiln_classify_functions (KilnProfileBuilder *builder);
