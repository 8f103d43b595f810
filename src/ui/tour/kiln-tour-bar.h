/* The example, and the tour of it. */
#pragma once

#include "ui/shell/kiln-window.h"

/* Adds the actions win.example and win.tour. */
void kiln_tour_install (KilnWindow *window);

/* If @window shows the example, adds a bar to its workspace that offers the tour or begins it. */
void kiln_tour_offer (KilnWindow *window);
