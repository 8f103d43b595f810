/* Findings as widgets: the list in the side panel, and the source under the flame graph. */
#pragma once

#include "ui/common/kiln-view.h"

/* Returns: (transfer floating): the headline, the bar of where the time went, and its legend. */
GtkWidget *kiln_time_bar_new (const KilnFindings *findings);
/* Returns: (transfer floating): a card for each finding, and the subsystems of a flat profile.
 * @findings must outlive it. */
GtkWidget *kiln_findings_list_new (KilnView *view, const KilnFindings *findings);
/* Returns: (transfer floating): the lines around the finding that the document of @view shows. It
 * hides while there is none. */
GtkWidget *kiln_finding_source_new (KilnView *view);
