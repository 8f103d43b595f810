/* The bar that a window has while it compares its recording with an earlier one. It says how the
 * totals changed, or why they cannot be compared. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

#define KILN_TYPE_COMPARE_BAR (kiln_compare_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnCompareBar, kiln_compare_bar, KILN, COMPARE_BAR, GtkBox)

/* @session must have its document. Returns: (transfer floating): a bar that is hidden while the
 * session has no base. */
GtkWidget *kiln_compare_bar_new (KilnSession *session);
