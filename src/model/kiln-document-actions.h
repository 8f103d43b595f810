/* The commands that change a document, as actions that enable themselves and keep their state.
 *
 *   back, forward
 *   focus, drop, merge, collapse-binary      of the selected function
 *   collapse-recursion, own-code, inlines, inclusive   boolean state
 *   event (s)                                string state
 *   deselect
 *   keep-half (i)                            of the time range: 0 for the first, 1 for the second
 *   remove-filter (s)                        a field of KilnQuery, or the index of a transform
 *   clear-filters
 */
#pragma once

#include "model/kiln-document.h"

/* Returns: (transfer full): the actions, which keep @document alive. */
GActionGroup *kiln_document_actions_new (KilnDocument *document);
