#pragma once

#include "profile/kiln-profile.h"

/* Returns: (transfer full): a copy of @tables that holds @storage until its last reference goes. */
KilnProfile *
kiln_profile_new (const KilnProfile *tables, gpointer storage, GDestroyNotify free_storage);
