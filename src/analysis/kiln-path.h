/* Paths into trees, from kiln_tree_get_path(), across a reload. */
#pragma once

#include "profile/kiln-profile.h"

/* Returns: (transfer full): the steps of @path, in a tree of @from, whose functions @to has too. */
GArray *kiln_path_find_again (const KilnProfile *from, const GArray *path, const KilnProfile *to);
