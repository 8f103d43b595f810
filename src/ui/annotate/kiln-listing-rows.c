#include "ui/annotate/kiln-listing.h"

#define FIRST_ROWS 10000
#define ROWS_AT_A_TIME 4000

enum
{
  COLUMN_ROW,
  COLUMN_IS_HEADING,
  N_COLUMNS
};

/* GtkTreeStore finds a row, or its path, by walking all the rows before it, and a view does both
 * for each row that it draws. This one has an index of the top level. */
#define KILN_TYPE_LISTING_STORE (kiln_listing_store_get_type ())
G_DECLARE_FINAL_TYPE (KilnListingStore, kiln_listing_store, KILN, LISTING_STORE, GtkTreeStore)

struct _KilnListingStore
{
  GtkTreeStore parent_instance;

  GArray *top;         /* GtkTreeIter; empty while the store is being filled */
  GHashTable *indexes; /* the node of such an iter to its index, plus one */
  guint n_hidden;      /* at the end of the top level: not yet revealed */
};

static void model_init (GtkTreeModelIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (KilnListingStore,
                               kiln_listing_store,
                               GTK_TYPE_TREE_STORE,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_TREE_MODEL, model_init))

static guint
count_revealed (GtkTreeModel *model)
{
  return KILN_LISTING_STORE (model)->top->len - KILN_LISTING_STORE (model)->n_hidden;
}

/* Returns: the index of a row of the top level, plus one; else 0. */
static guint
find_in_top (GtkTreeModel *model, const GtkTreeIter *iter)
{
  return GPOINTER_TO_UINT (
      g_hash_table_lookup (KILN_LISTING_STORE (model)->indexes, iter->user_data));
}

static const GtkTreeModelIface *
get_plain_store (GtkTreeModel *model)
{
  return g_type_interface_peek_parent (GTK_TREE_MODEL_GET_IFACE (model));
}

static gboolean
get_iter (GtkTreeModel *model, GtkTreeIter *iter, GtkTreePath *path)
{
  const GArray *top = KILN_LISTING_STORE (model)->top;
  int depth;
  const int *indices = gtk_tree_path_get_indices_with_depth (path, &depth);
  bool found = depth > 0 && (guint) indices[0] < count_revealed (model);

  if (found)
    *iter = g_array_index (top, GtkTreeIter, indices[0]);
  for (int i = 1; found && i < depth; i++)
    {
      GtkTreeIter parent = *iter;

      found = gtk_tree_model_iter_nth_child (model, iter, &parent, indices[i]);
    }
  return found;
}

static GtkTreePath *
get_path (GtkTreeModel *model, GtkTreeIter *iter)
{
  int index = (int) find_in_top (model, iter);

  return index ? gtk_tree_path_new_from_indices (index - 1, -1)
               : get_plain_store (model)->get_path (model, iter);
}

static gboolean
iter_next (GtkTreeModel *model, GtkTreeIter *iter)
{
  return (KILN_LISTING_STORE (model)->n_hidden == 0
          || find_in_top (model, iter) < count_revealed (model))
         && get_plain_store (model)->iter_next (model, iter);
}

static int
iter_n_children (GtkTreeModel *model, GtkTreeIter *iter)
{
  return iter ? get_plain_store (model)->iter_n_children (model, iter)
              : (int) count_revealed (model);
}

static void
model_init (GtkTreeModelIface *iface)
{
  iface->get_iter = get_iter;
  iface->get_path = get_path;
  iface->iter_next = iter_next;
  iface->iter_n_children = iter_n_children;
}

static void
index_top_level (KilnListingStore *self)
{
  GtkTreeIter iter;

  for (bool more = gtk_tree_model_iter_children (GTK_TREE_MODEL (self), &iter, NULL); more;
       more = gtk_tree_model_iter_next (GTK_TREE_MODEL (self), &iter))
    {
      g_array_append_val (self->top, iter);
      g_hash_table_insert (self->indexes, iter.user_data, GUINT_TO_POINTER (self->top->len));
    }
  self->n_hidden = self->top->len - MIN (self->top->len, FIRST_ROWS);
}

static void
finalize (GObject *object)
{
  g_array_unref (KILN_LISTING_STORE (object)->top);
  g_hash_table_unref (KILN_LISTING_STORE (object)->indexes);
  G_OBJECT_CLASS (kiln_listing_store_parent_class)->finalize (object);
}

static void
kiln_listing_store_class_init (KilnListingStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
kiln_listing_store_init (KilnListingStore *self)
{
  self->top = g_array_new (FALSE, FALSE, sizeof (GtkTreeIter));
  self->indexes = g_hash_table_new (NULL, NULL);
  gtk_tree_store_set_column_types (GTK_TREE_STORE (self), N_COLUMNS,
                                   (GType[]){ G_TYPE_UINT, G_TYPE_BOOLEAN });
}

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
  rows->store = g_object_new (KILN_TYPE_LISTING_STORE, NULL);
  rows->iters = g_new (GtkTreeIter, lines ? annotation->n_lines : annotation->n_instructions);
  rows->ranking = kiln_annotation_rank (annotation, lines);
  (lines ? add_lines : add_instructions) (rows);
  index_top_level (KILN_LISTING_STORE (rows->store));
  return rows;
}

bool
kiln_listing_rows_reveal (KilnListingRows *rows)
{
  KilnListingStore *store = KILN_LISTING_STORE (rows->store);
  GtkTreeModel *model = GTK_TREE_MODEL (store);

  for (int i = 0; i < ROWS_AT_A_TIME && store->n_hidden > 0; i++)
    {
      guint index = store->top->len - store->n_hidden--;
      GtkTreeIter iter = g_array_index (store->top, GtkTreeIter, index);
      g_autoptr (GtkTreePath) path = gtk_tree_path_new_from_indices ((int) index, -1);

      gtk_tree_model_row_inserted (model, path, &iter);
      if (gtk_tree_model_iter_has_child (model, &iter))
        gtk_tree_model_row_has_child_toggled (model, path, &iter);
    }
  return store->n_hidden > 0;
}

bool
kiln_listing_rows_is_revealed (const KilnListingRows *rows, uint32_t row)
{
  GtkTreeModel *model = GTK_TREE_MODEL (rows->store);
  g_autoptr (GtkTreePath) path = gtk_tree_model_get_path (model, &rows->iters[row]);

  return (guint) gtk_tree_path_get_indices (path)[0] < count_revealed (model);
}

static void
release_store (GTask *task, gpointer source, gpointer store, GCancellable *cancellable)
{
  g_object_unref (store);
  g_task_return_boolean (task, TRUE);
}

void
kiln_listing_rows_compare (KilnListingRows *rows, const KilnLineChanges *changes)
{
  rows->changes = g_new0 (KilnChange, rows->annotation->n_lines);
  for (uint32_t i = 0; i < changes->lines->len; i++)
    {
      const KilnLineChange *line = &g_array_index (changes->lines, KilnLineChange, i);

      if (line->after != KILN_NONE)
        rows->changes[line->after] = line->change;
    }
}

void
kiln_listing_rows_free (KilnListingRows *rows)
{
  g_free (rows->changes);
  g_array_unref (rows->ranking);
  g_free (rows->iters);
  if (KILN_LISTING_STORE (rows->store)->top->len > FIRST_ROWS)
    {
      /* Freeing so many rows would hold up the window. */
      g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

      g_task_set_task_data (task, rows->store, NULL);
      g_task_run_in_thread (task, release_store);
    }
  else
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
