#include "ui/annotate/kiln-listing.h"

enum
{
  COLUMN_ROW,
  COLUMN_IS_HEADING,
  N_COLUMNS
};

/* GtkTreeStore walks the earlier siblings of a new row and of its parents, so both kinds of row
 * are added from the last to the first. */
static void
add_lines (KilnListingRows *rows)
{
  const KilnAnnotation *annotation = rows->annotation;
  g_autofree uint32_t *waiting = g_new (uint32_t, annotation->n_lines);
  uint32_t n_waiting = 0;

  for (uint32_t i = 0; i < annotation->n_lines; i = annotation->lines[i].end)
    {
      g_autofree char *text =
          kiln_source_get_line (annotation->lines[i].source, annotation->lines[i].number);

      rows->longest_line = MAX (rows->longest_line, text ? (int) g_utf8_strlen (text, -1) : 0);
      waiting[n_waiting++] = i;
    }
  while (n_waiting > 0)
    {
      uint32_t row = waiting[--n_waiting];
      const KilnLine *line = &annotation->lines[row];

      gtk_tree_store_insert_with_values (
          rows->store, &rows->iters[row],
          line->parent == KILN_NONE ? NULL : &rows->iters[line->parent], 0, COLUMN_ROW, row, -1);
      for (uint32_t i = row + 1; i < line->end; i = annotation->lines[i].end)
        waiting[n_waiting++] = i;
    }
}

static void
add_instructions (KilnListingRows *rows)
{
  const KilnInstruction *instructions = rows->annotation->instructions;

  for (uint32_t i = rows->annotation->n_instructions; i-- > 0;)
    {
      gtk_tree_store_insert_with_values (rows->store, &rows->iters[i], NULL, 0, COLUMN_ROW, i, -1);
      if (instructions[i].heading)
        gtk_tree_store_insert_with_values (rows->store, NULL, NULL, 0, COLUMN_ROW, i,
                                           COLUMN_IS_HEADING, TRUE, -1);
    }
}

KilnListingRows *
kiln_listing_rows_new (const KilnAnnotation *annotation, bool lines)
{
  KilnListingRows *rows = g_new0 (KilnListingRows, 1);

  rows->annotation = kiln_annotation_ref (annotation);
  rows->store = gtk_tree_store_new (N_COLUMNS, G_TYPE_UINT, G_TYPE_BOOLEAN);
  rows->iters = g_new (GtkTreeIter, lines ? annotation->n_lines : annotation->n_instructions);
  rows->ranking = kiln_annotation_rank (annotation, lines);
  (lines ? add_lines : add_instructions) (rows);
  return rows;
}

void
kiln_listing_rows_free (KilnListingRows *rows)
{
  g_array_unref (rows->ranking);
  g_free (rows->iters);
  g_object_unref (rows->store);
  kiln_annotation_unref (rows->annotation);
  g_free (rows);
}

uint32_t
kiln_listing_rows_get (GtkTreeModel *model, GtkTreeIter *iter, bool *is_heading)
{
  guint row;
  gboolean heading;

  gtk_tree_model_get (model, iter, COLUMN_ROW, &row, COLUMN_IS_HEADING, &heading, -1);
  if (is_heading)
    *is_heading = heading;
  return row;
}
