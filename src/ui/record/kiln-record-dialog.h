/* Makes a recording and opens it. Closing the dialog stops perf and keeps what it recorded. */
#pragma once

#include "ui/shell/kiln-window.h"

/* Adds the actions win.record, and win.count-calls for the selected function. */
void kiln_record_install (KilnWindow *window);
