/* A window, which shows whatever its session has open. */
#pragma once

#include "model/kiln-session.h"
#include "ui/shell/kiln-workspace.h"

#define KILN_TYPE_WINDOW (kiln_window_get_type ())
G_DECLARE_FINAL_TYPE (KilnWindow, kiln_window, KILN, WINDOW, GtkApplicationWindow)

/* Returns: (transfer none): a window that is not yet shown. It closes @session when it goes. */
KilnWindow *kiln_window_new (GtkApplication *application, KilnSession *session);
/* The same, with an empty session like that of @self. */
KilnWindow *kiln_window_new_beside (KilnWindow *self);

void kiln_window_open (KilnWindow *self, GFile *file);

KilnSession *kiln_window_get_session (KilnWindow *self);
/* Returns: (nullable). */
KilnWorkspace *kiln_window_get_workspace (KilnWindow *self);
