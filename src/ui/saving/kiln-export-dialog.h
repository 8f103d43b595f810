/* Export: the flame graph, a table or the stacks, as the window shows them. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-document.h"
#include "render/kiln-flame-scene.h"

/* Without a flame in @scene, pictures are of the whole top-down graph. */
void
kiln_export_dialog_show (GtkWindow *parent, KilnDocument *document, const KilnFlameScene *scene);
