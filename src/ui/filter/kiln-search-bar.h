/* The entry for the document's search, with the share that it matches. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_SEARCH_BAR (kiln_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnSearchBar, kiln_search_bar, KILN, SEARCH_BAR, KilnView)
