/* The side panel of a comparison. */
#pragma once

#include "ui/common/kiln-view.h"

/* Packs into @box how the selected function changed; with none, what changed most. */
void kiln_change_summary_fill (GtkWidget *box, KilnView *view, const KilnRequest *request);

/* Returns: (transfer full): "1.1 s → 1.4 s (+27%)", saying so if that is within noise. */
char *kiln_format_cost_change (const KilnChange *change, KilnUnit unit);
