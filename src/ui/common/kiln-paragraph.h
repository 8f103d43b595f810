/* A wrapping label that is cheap to measure. */
#pragma once

#include <gtk/gtk.h>

#define KILN_TYPE_PARAGRAPH (kiln_paragraph_get_type ())
G_DECLARE_FINAL_TYPE (KilnParagraph, kiln_paragraph, KILN, PARAGRAPH, GtkLabel)
