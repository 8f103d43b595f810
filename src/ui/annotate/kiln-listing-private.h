#pragma once

#include "ui/annotate/kiln-listing.h"

typedef enum
{
  KILN_LISTING_SELF,
  KILN_LISTING_INCLUSIVE,
  KILN_LISTING_BEFORE,
  KILN_LISTING_AFTER,
  KILN_LISTING_PLACE,
  KILN_LISTING_LANES,
  KILN_LISTING_CODE,
  KILN_LISTING_FIGURES, /* the first of one for each KilnJumpFigure */
  KILN_LISTING_N_COLUMNS = KILN_LISTING_FIGURES + KILN_N_JUMP_FIGURES,
} KilnListingColumn;

struct _KilnListing
{
  GtkTreeView parent_instance;

  bool lines;
  KilnListingRows *rows;
  KilnPercentType type;
  uint32_t cursor;
  uint32_t goal; /* gets the cursor once it is revealed; or KILN_NONE */
  guint revealing;
  uint32_t marked_line;
  GtkTreeViewColumn *columns[KILN_LISTING_N_COLUMNS];
  GArray *marks; /* of the scroll bar; NULL until drawn */
};

void kiln_listing_add_columns (KilnListing *self);
/* Fits the columns and their titles to the rows and the percent type. */
void kiln_listing_update_columns (KilnListing *self);
/* Returns: how strongly @cost shows beside that of the hottest row, as a colour. */
GdkRGBA kiln_listing_get_heat_color (KilnListing *self, KilnCost cost);
KilnCost kiln_listing_get_heat (KilnListing *self, uint32_t row);

/* Return: (transfer full): the row for a tooltip, and for the clipboard. */
char *kiln_listing_describe_row (KilnListing *self, uint32_t row);
char *kiln_listing_format_row (KilnListing *self, uint32_t row);
