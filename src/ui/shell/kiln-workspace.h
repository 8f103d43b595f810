/* Everything that shows one document: timeline, filters, the pages and the side panel. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_WORKSPACE (kiln_workspace_get_type ())
G_DECLARE_FINAL_TYPE (KilnWorkspace, kiln_workspace, KILN, WORKSPACE, GtkBox)

/* Returns: (transfer floating). */
KilnWorkspace *kiln_workspace_new (KilnDocument *document);

/* Gives @window the action groups "doc", "view" and "workspace" of @self: (nullable). */
void kiln_workspace_export_actions (KilnWorkspace *self, GtkWidget *window);

KilnDocument *kiln_workspace_get_document (KilnWorkspace *self);
/* Returns: the stack of pages, each of which is a KilnView. */
GtkStack *kiln_workspace_get_pages (KilnWorkspace *self);
/* Has @switcher choose among the pages. */
void kiln_workspace_attach_switcher (KilnWorkspace *self, GtkStackSwitcher *switcher);
