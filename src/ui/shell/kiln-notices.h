/* The bars at the top of a window: a reload or download under way, and what went wrong. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

#define KILN_TYPE_NOTICES (kiln_notices_get_type ())
G_DECLARE_FINAL_TYPE (KilnNotices, kiln_notices, KILN, NOTICES, GtkBox)

/* Returns: (transfer floating): a box that follows @session. */
GtkWidget *kiln_notices_new (KilnSession *session);

/* @error: (nullable): the cause. */
void kiln_notices_show_problem (KilnNotices *self, const char *text, const GError *error);
/* This one goes by itself. */
void kiln_notices_show_done (KilnNotices *self, const char *text);
