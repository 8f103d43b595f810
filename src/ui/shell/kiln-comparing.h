/* The ways in which a window starts and ends a comparison. */
#pragma once

#include "ui/shell/kiln-window.h"

/* Where perf keeps the recording before the last. */
#define KILN_OLD_RECORDING "perf.data.old"

/* Adds the actions win.compare, win.compare-old, win.swap and win.stop-comparing. */
void kiln_comparing_install (KilnWindow *window);
/* Returns: whether KILN_OLD_RECORDING lies beside the window's recording. */
bool kiln_comparing_has_old (KilnWindow *window);
