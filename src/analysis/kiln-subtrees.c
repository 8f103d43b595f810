/* Trees that are copied from a top-down one, with some of its nodes merged. */
#include "analysis/kiln-tree-private.h"

/* Makes a tree of the self costs of @tree, at the nodes of @draft that @copies gives for each. */
static KilnTree *
finish_copy (KilnDraft *draft, const KilnTree *tree, const uint32_t *copies)
{
  g_autofree uint32_t *ends = kiln_rows_new (uint32_t, tree->shape->n_slots);
  g_autofree KilnCost *costs = kiln_rows_new (KilnCost, tree->shape->n_slots);
  uint32_t n_ends = 0;

  for (uint32_t i = 0; i < tree->shape->n_slots; i++)
    {
      uint32_t node = tree->shape->slot_nodes[i];

      if (copies[node] == 0)
        continue;
      ends[n_ends] = copies[node];
      costs[n_ends++] = kiln_tree_get_self (tree, node);
    }
  return &kiln_tree_new_drafted (draft, ends, costs, n_ends, tree)->tree;
}

KilnTree *
kiln_tree_new_callees (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel)
{
  const KilnTree *tree = analysis->tree;
  uint32_t top = kiln_key (
      analysis->functions[function].inlined ? KILN_KEY_INLINED : KILN_KEY_CALLED, function);
  g_autofree uint32_t *copies = kiln_rows_new0 (uint32_t, tree->n_nodes);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, tree->n_nodes);
  for (uint32_t i = 0, step = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes; step++)
    {
      const KilnShapeNode *node = &tree->nodes[i];
      uint32_t parent = copies[node->parent];

      if (kiln_is_cancelled_at (cancel, step))
        return NULL;
      if (parent == 0 && kiln_key_function (node->key) != function)
        continue;
      copies[i] = kiln_draft_intern (&draft, parent, parent ? node->key : top);
      draft.nodes[copies[i]].inferred |= node->inferred;
    }
  return finish_copy (&draft, tree, copies);
}

KilnTree *
kiln_tree_new_by_name (const KilnTree *tree)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree uint32_t *namesakes = kiln_ids_new (tree->profile->n_functions);
  g_autofree uint32_t *copies = kiln_rows_new0 (uint32_t, tree->n_nodes);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, tree->n_nodes);
  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      uint32_t key = tree->nodes[i].key, function = kiln_key_function (key);

      if (function != KILN_NONE && namesakes[function] == KILN_NONE)
        {
          const char *name = kiln_tree_get_name (tree, i);

          if (!g_hash_table_contains (by_name, name))
            g_hash_table_insert (by_name, (gpointer) name, GUINT_TO_POINTER (function));
          namesakes[function] = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
        }
      if (function != KILN_NONE)
        key = kiln_key (KILN_KEY_CALLED, namesakes[function]);
      copies[i] = kiln_draft_intern (&draft, copies[tree->nodes[i].parent], key);
    }
  return finish_copy (&draft, tree, copies);
}
