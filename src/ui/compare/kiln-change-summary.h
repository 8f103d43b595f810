/* The side panel of a comparison. */
#pragma once

#include "ui/common/kiln-view.h"

/* Packs into @box how the selected function changed; with none, what changed most. */
void kiln_change_summary_fill (GtkWidget *box, KilnView *view, const KilnSnapshot *request);
