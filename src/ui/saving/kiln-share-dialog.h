/* Share: lists what a pack of the document's recording will hold, and writes it. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-document.h"

void kiln_share_dialog_show (GtkWindow *parent, KilnDocument *document);
