#include "analysis/kiln-tree-private.h"

void
kiln_draft_init (KilnDraft *draft)
{
  *draft = (KilnDraft){ 0 };
  kiln_draft_append (draft, KILN_NONE, KILN_NONE);
}

void
kiln_draft_clear (KilnDraft *draft)
{
  g_clear_pointer (&draft->nodes, g_free);
  kiln_id_map_clear (&draft->ids);
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnCost *totals = data;

  return kiln_cost_compare (totals[*(const uint32_t *) a], totals[*(const uint32_t *) b]);
}

KilnOwnedTree *
kiln_draft_finish (KilnDraft *draft, const KilnTree *like, bool keep_order, uint32_t **placed)
{
  g_autofree KilnCost *totals = kiln_rows_new0 (KilnCost, draft->n_nodes);
  g_autofree uint32_t *first = kiln_ids_new (draft->n_nodes);
  g_autofree uint32_t *next = kiln_rows_new (uint32_t, draft->n_nodes);
  uint32_t n_nodes = 1;

  kiln_id_map_clear (&draft->ids);
  for (uint32_t i = draft->n_nodes; i-- > 0;)
    {
      uint32_t parent = draft->nodes[i].parent;
      kiln_cost_add (&totals[i], draft->nodes[i].cost);
      if (i == 0 || totals[i].samples == 0)
        continue;
      kiln_cost_add (&totals[parent], totals[i]);
      next[i] = first[parent];
      first[parent] = i;
      n_nodes++;
    }

  g_autofree uint32_t *queue = kiln_rows_new0 (uint32_t, n_nodes);
  KilnTreeNode *nodes = kiln_rows_new (KilnTreeNode, n_nodes);
  *placed = kiln_ids_new (draft->n_nodes);
  for (uint32_t i = 0, end = 1; i < end; i++)
    {
      const KilnDraftNode *from = &draft->nodes[queue[i]];
      uint32_t parent = i ? (*placed)[from->parent] : KILN_NONE, first_child = end;

      (*placed)[queue[i]] = i;
      for (uint32_t child = first[queue[i]]; child != KILN_NONE; child = next[child])
        queue[end++] = child;
      if (end - first_child > 1 && !keep_order)
        g_qsort_with_data (queue + first_child, end - first_child, sizeof *queue, compare_totals,
                           totals);
      nodes[i] = (KilnTreeNode){
        .function =
            kiln_key_kind (from->key) <= KILN_KEY_INLINED ? kiln_key_index (from->key) : KILN_NONE,
        .key = from->key,
        .parent = parent,
        .first_child = first_child,
        .n_children = end - first_child,
        .depth = i ? nodes[parent].depth + 1 : 0,
        .inlined = kiln_key_kind (from->key) == KILN_KEY_INLINED,
        .self = from->cost,
        .total = totals[queue[i]],
      };
    }

  KilnOwnedTree *owned = g_atomic_rc_box_new0 (KilnOwnedTree);
  owned->tree = (KilnTree){
    .profile = kiln_profile_ref (like->profile),
    .unit = like->unit,
    .whole = like->whole,
    .nodes = nodes,
    .n_nodes = n_nodes,
  };
  return owned;
}
