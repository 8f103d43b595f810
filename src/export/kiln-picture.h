/* A flame graph as a file. This is a library of its own, since it brings in Cairo and Pango. */
#pragma once

#include <stdio.h>

#include "analysis/kiln-flame.h"
#include "analysis/kiln-search.h"
#include "export/kiln-report.h"

typedef enum
{
  KILN_PICTURE_SVG, /* with real text, and a tooltip on every box */
  KILN_PICTURE_PNG,
  KILN_PICTURE_PDF,
  KILN_PICTURE_HTML, /* a page that also has a report, and can be zoomed, searched and inverted */
} KilnPictureFormat;

typedef struct
{
  KilnPictureFormat format;
  const KilnFlame *flame;
  const char *event; /* for the title */
  uint32_t width;    /* in pixels; 0 for 1200. The height follows from the depth. */
  bool icicle;
  bool by_library;          /* as for kiln_flame_get_legend() */
  double from, to;          /* the fractions of the flame's width to draw; both 0 for all */
  const KilnSearch *search; /* (nullable): what does not match is dimmed */
  const KilnReport *report; /* for HTML, which ignores the size, part and search */
} KilnPicture;

bool kiln_export_picture (const KilnPicture *picture, FILE *stream, GError **error);
