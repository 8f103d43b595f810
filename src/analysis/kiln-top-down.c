#include "analysis/kiln-call-trees.h"
#include "analysis/kiln-tree-private.h"

KilnTree *
kiln_tree_new_top_down (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  if (analysis->query->grouping == KILN_GROUP_NONE)
    return kiln_tree_ref (analysis->tree);

  const KilnTreeNode *nodes = analysis->tree->nodes;
  g_autoptr (GHashTable) names = NULL;
  g_autoptr (GArray) pieces = kiln_analysis_get_pieces (analysis, &names);
  g_autofree uint32_t *path = g_new (uint32_t, nodes[analysis->tree->n_nodes - 1].depth + 1);
  g_auto (KilnIdMap) copies = { 0 }; /* from a node and a group to the node's copy there */
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  for (uint32_t i = 0; i < pieces->len; i++)
    {
      const KilnPiece *piece = &g_array_index (pieces, KilnPiece, i);
      uint32_t depth = 0, copy = KILN_NONE;

      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      for (uint32_t node = piece->node; node != 0; node = nodes[node].parent)
        {
          copy = kiln_id_map_lookup (&copies, node, piece->key);
          if (copy != KILN_NONE)
            break;
          path[depth++] = node;
        }
      if (copy == KILN_NONE)
        copy = kiln_draft_intern (&draft, 0, piece->key);
      while (depth-- > 0)
        copy = kiln_id_map_intern (&copies, path[depth], piece->key,
                                   kiln_draft_append (&draft, copy, nodes[path[depth]].key));
      kiln_cost_add (&draft.nodes[copy].cost, piece->cost);
    }

  g_autofree uint32_t *placed = NULL;
  KilnOwnedTree *owned = kiln_draft_finish (&draft, analysis->tree, false, &placed);
  owned->group_names = g_steal_pointer (&names);
  return &owned->tree;
}

KilnTree *
kiln_tree_new_callees (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel)
{
  const KilnTree *tree = analysis->tree;
  g_autofree uint32_t *copies = kiln_ids_new (tree->n_nodes);
  g_autofree uint32_t *placed = NULL;
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnTreeNode *node = &tree->nodes[i];

      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (copies[node->parent] != KILN_NONE)
        copies[i] = kiln_draft_intern (&draft, copies[node->parent], node->key);
      else if (node->function == function)
        copies[i] = kiln_draft_intern (
            &draft, 0,
            kiln_key (analysis->functions[function].inlined ? KILN_KEY_INLINED : KILN_KEY_CALLED,
                      function));
      else
        continue;
      kiln_cost_add (&draft.nodes[copies[i]].cost, node->self);
    }
  return &kiln_draft_finish (&draft, tree, false, &placed)->tree;
}

KilnTree *
kiln_tree_new_by_name (const KilnTree *tree)
{
  GHashTable *group_names = ((const KilnOwnedTree *) tree)->group_names;
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree uint32_t *namesakes = kiln_ids_new (tree->profile->n_functions);
  g_autofree uint32_t *copies = kiln_rows_new0 (uint32_t, tree->n_nodes);
  g_autofree uint32_t *placed = NULL;
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnTreeNode *node = &tree->nodes[i];
      uint32_t key = node->key;

      if (node->function != KILN_NONE && namesakes[node->function] == KILN_NONE)
        {
          const char *name = kiln_tree_get_name (tree, i);
          gpointer first = GUINT_TO_POINTER (node->function);
          if (!g_hash_table_contains (by_name, name))
            g_hash_table_insert (by_name, (gpointer) name, first);
          namesakes[node->function] = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
        }
      if (node->function != KILN_NONE)
        key = kiln_key (KILN_KEY_CALLED, namesakes[node->function]);
      copies[i] = kiln_draft_intern (&draft, copies[node->parent], key);
      kiln_cost_add (&draft.nodes[copies[i]].cost, node->self);
    }

  KilnOwnedTree *owned = kiln_draft_finish (&draft, tree, true, &placed);
  owned->group_names = group_names ? g_hash_table_ref (group_names) : NULL;
  return &owned->tree;
}
