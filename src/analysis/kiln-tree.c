#include <glib/gi18n-lib.h>

#include "analysis/kiln-tree-private.h"

static void
tree_clear (gpointer data)
{
  KilnOwnedTree *owned = data;

  kiln_profile_unref ((KilnProfile *) owned->tree.profile);
  g_free ((gpointer) owned->tree.nodes);
  g_free ((gpointer) owned->tree.changes);
  g_clear_pointer (&owned->base, kiln_profile_unref);
  g_clear_pointer (&owned->group_names, g_hash_table_unref);
  g_clear_pointer (&owned->source, kiln_tree_unref);
  g_clear_pointer (&owned->pieces, g_array_unref);
  g_free (owned->node_pieces);
}

KILN_DEFINE_RESULT (KilnTree, kiln_tree, tree_clear)

static gpointer
pick_rows (gconstpointer table, size_t size, const uint32_t *rows, uint32_t n_rows)
{
  char *picked = table ? g_malloc_n (n_rows, size) : NULL;

  for (size_t i = 0; picked && i < n_rows; i++)
    memcpy (picked + i * size, (const char *) table + rows[i] * size, size);
  return picked;
}

KilnTree *
kiln_tree_new_rearranged (const KilnTree *tree,
                          KilnTreeNode *nodes,
                          const uint32_t *origins,
                          uint32_t n_nodes)
{
  const KilnOwnedTree *from = (const KilnOwnedTree *) tree;
  KilnOwnedTree *owned = g_atomic_rc_box_new0 (KilnOwnedTree);

  owned->tree = *tree;
  owned->tree.profile = kiln_profile_ref (tree->profile);
  owned->tree.nodes = nodes;
  owned->tree.n_nodes = n_nodes;
  owned->tree.changes = pick_rows (tree->changes, sizeof (KilnChange), origins, n_nodes);
  owned->base = from->base ? kiln_profile_ref (from->base) : NULL;
  owned->group_names = from->group_names ? g_hash_table_ref (from->group_names) : NULL;
  owned->source = from->source ? kiln_tree_ref (from->source) : NULL;
  owned->pieces = from->pieces ? g_array_ref (from->pieces) : NULL;
  owned->node_pieces = pick_rows (from->node_pieces, sizeof (KilnSpan), origins, n_nodes);
  return &owned->tree;
}

/* Returns: (nullable): the profile that has the node's function. */
static const KilnProfile *
get_profile (const KilnTree *tree, uint32_t node)
{
  uint32_t key = tree->nodes[node].key;

  if (node == 0 || kiln_key_kind (key) == KILN_KEY_GROUP)
    return NULL;
  return kiln_key_kind (key) == KILN_KEY_BASE ? ((const KilnOwnedTree *) tree)->base
                                              : tree->profile;
}

const KilnFunction *
kiln_tree_get_function (const KilnTree *tree, uint32_t node)
{
  const KilnProfile *profile = get_profile (tree, node);

  return profile ? &profile->functions[kiln_key_index (tree->nodes[node].key)] : NULL;
}

const KilnBinary *
kiln_tree_get_binary (const KilnTree *tree, uint32_t node)
{
  const KilnProfile *profile = get_profile (tree, node);

  return profile ? &profile->binaries[kiln_tree_get_function (tree, node)->binary] : NULL;
}

const char *
kiln_tree_get_name (const KilnTree *tree, uint32_t node)
{
  const KilnFunction *function = kiln_tree_get_function (tree, node);

  if (function)
    return function->name;
  if (node == 0)
    /* Translators: the box of a flame graph that stands for all samples. */
    return _ ("all");
  return g_hash_table_lookup (((const KilnOwnedTree *) tree)->group_names,
                              GUINT_TO_POINTER (tree->nodes[node].key));
}

GArray *
kiln_tree_get_path (const KilnTree *tree, uint32_t node)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  g_array_set_size (path, tree->nodes[node].depth);
  for (; node != 0; node = tree->nodes[node].parent)
    g_array_index (path, uint32_t, tree->nodes[node].depth - 1) = tree->nodes[node].key;
  return path;
}

uint32_t
kiln_tree_find_path (const KilnTree *tree, const GArray *path)
{
  uint32_t node = 0;

  for (uint32_t step = 0; step < path->len; step++)
    {
      const KilnTreeNode *parent = &tree->nodes[node];
      uint32_t key = g_array_index (path, uint32_t, step);

      /* The same key wins; failing that, the same function, inlined or not. */
      for (uint32_t i = parent->first_child; i < parent->first_child + parent->n_children; i++)
        if (kiln_key_as_called (tree->nodes[i].key) == kiln_key_as_called (key))
          {
            node = i;
            if (tree->nodes[i].key == key)
              break;
          }
    }
  return node;
}

bool *
kiln_tree_mark_below (const KilnTree *tree, const bool *functions)
{
  bool *marks = kiln_rows_new0 (bool, tree->n_nodes);

  for (uint32_t i = 1; i < tree->n_nodes; i++)
    marks[i] = marks[tree->nodes[i].parent] || functions[tree->nodes[i].function];
  return marks;
}
