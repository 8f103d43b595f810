/* The side panel. It explains the selected function; with none, it lists the findings and what is
 * wrong with the recording. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_PANEL (kiln_panel_get_type ())
G_DECLARE_FINAL_TYPE (KilnPanel, kiln_panel, KILN, PANEL, KilnView)
