/* Export: the flame graph, a table or the stacks, as the window has filtered them. */
#pragma once

#include "ui/shell/kiln-workspace.h"

void kiln_export_dialog_show (GtkWindow *parent, KilnWorkspace *workspace);
