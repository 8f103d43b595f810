/* The page that every format of picture shares: a title, the flame graph, and its legend. */
#pragma once

#include "export/kiln-picture.h"
#include "render/kiln-flame-scene.h"

#define KILN_PAGE_MARGIN 10
#define KILN_PAGE_FONT_SIZE 12
/* The height of the title above the graph, and of the legend below it. */
#define KILN_PAGE_BAND 32

void kiln_picture_write_svg (const KilnFlameScene *scene, const char *title, FILE *stream);
void kiln_picture_write_html (const KilnPicture *picture, const char *title, FILE *stream);
