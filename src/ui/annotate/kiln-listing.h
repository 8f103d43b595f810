/* One panel of Annotate: the lines or the instructions of an annotation. A row is an index in
 * those. */
#pragma once

#include <gtk/gtk.h>

#include "tables/kiln-line-changes.h"

/* What a listing shows. It belongs to no widget yet, so a worker can make it. */
typedef struct
{
  KilnAnnotation *annotation;
  GtkTreeStore *store;
  GtkTreeIter *iters;  /* per row */
  GArray *ranking;     /* as from kiln_annotation_rank() */
  int longest_line;    /* of the function's own, in characters */
  KilnChange *changes; /* (nullable): per row, while two recordings are compared */
} KilnListingRows;

/* Returns: (transfer full): the rows of the @lines, or else of the instructions. */
KilnListingRows *kiln_listing_rows_new (const KilnAnnotation *annotation, bool lines);
void kiln_listing_rows_free (KilnListingRows *rows);
/* Has the rows of lines show their cost before and after, in place of shares. */
void kiln_listing_rows_compare (KilnListingRows *rows, const KilnLineChanges *changes);
/* A view takes time for each row that it learns of, so the store of a long function shows only its
 * first rows until this has added the rest, some at a time. Returns: whether more remain. */
bool kiln_listing_rows_reveal (KilnListingRows *rows);
bool kiln_listing_rows_is_revealed (const KilnListingRows *rows, uint32_t row);
/* Returns: the row at @iter. A heading has that of the instruction below it. */
uint32_t kiln_listing_rows_get (GtkTreeModel *model, GtkTreeIter *iter, bool *is_heading);

#define KILN_TYPE_LISTING (kiln_listing_get_type ())
G_DECLARE_FINAL_TYPE (KilnListing, kiln_listing, KILN, LISTING, GtkTreeView)

/* Returns: (transfer floating): the listing. */
KilnListing *kiln_listing_new (bool lines);
/* Returns: (transfer floating): a scrolled window around it, with heat marks on its bar. */
GtkWidget *kiln_listing_wrap (KilnListing *self);

/* @rows: (transfer full) (nullable) */
void kiln_listing_set_rows (KilnListing *self, KilnListingRows *rows);
void kiln_listing_set_percent_type (KilnListing *self, KilnPercentType type);

/* Returns: the row with the cursor, or KILN_NONE. */
uint32_t kiln_listing_get_cursor (KilnListing *self);
/* Gives the cursor to @row or, while that is folded away, to the line that holds it. */
void kiln_listing_go_to (KilnListing *self, uint32_t row);
/* Goes to the next (1) or previous (-1) row by heat; with 0, to the hottest. */
void kiln_listing_step (KilnListing *self, int direction);
/* Tints the instructions of the row @line of the lines, or none for KILN_NONE. */
void kiln_listing_mark_line (KilnListing *self, uint32_t line);
