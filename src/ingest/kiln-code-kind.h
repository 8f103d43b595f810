#pragma once

#include "profile/kiln-profile.h"

/* Judges whose code the function @name, defined in @file (nullable), is. */
KilnCodeKind kiln_code_kind_classify (const KilnBinary *binary, const char *name, const char *file);
