/* The source and assembly of the selected function, side by side. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_ANNOTATE_VIEW (kiln_annotate_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnAnnotateView, kiln_annotate_view, KILN, ANNOTATE_VIEW, KilnView)
