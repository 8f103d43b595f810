/* The bar that a window has while it compares its recording with an earlier one, the base. It
 * keeps the base loaded, and says how the totals changed or why they cannot be compared. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-document.h"
#include "model/kiln-loader.h"

#define KILN_TYPE_COMPARE_BAR (kiln_compare_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnCompareBar, kiln_compare_bar, KILN, COMPARE_BAR, GtkBox)

/* Returns: (transfer floating): a bar that is hidden until it has a base. */
GtkWidget *kiln_compare_bar_new (void);

/* @loader: (nullable): one that has yet to deliver; NULL ends the comparison. */
void kiln_compare_bar_set_base (KilnCompareBar *self, KilnLoader *loader);
KilnLoader *kiln_compare_bar_get_base (KilnCompareBar *self);
/* @document: (nullable): gets the base, now and whenever that has loaded. */
void kiln_compare_bar_set_document (KilnCompareBar *self, KilnDocument *document);
