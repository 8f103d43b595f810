/* A removable chip for each filter and reshaping of a query. */
#pragma once

#include "ui/common/kiln-view.h"

/* Replaces the children of @box with the chips of the document's query. */
void kiln_chips_fill (GtkWidget *box, KilnDocument *document);

const char *kiln_grouping_get_title (KilnGrouping grouping);
