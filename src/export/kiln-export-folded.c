#include <inttypes.h>

#include "analysis/kiln-call-trees.h"
#include "analysis/kiln-flame.h"
#include "analysis/kiln-format.h"
#include "export/kiln-export.h"

void
kiln_export_folded (const KilnAnalysis *analysis, bool by_samples, FILE *stream)
{
  g_autoptr (KilnTree) grouped = kiln_tree_new_top_down (analysis, NULL);
  g_autoptr (KilnTree) merged = kiln_tree_new_by_name (grouped);
  g_autoptr (KilnFlame) sorted = kiln_flame_new (merged, KILN_FLAME_BY_NAME, NULL);
  g_autoptr (GHashTable) frames = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autofree size_t *lengths = g_new0 (size_t, sorted->n_rows); /* of the line, per depth */
  g_autoptr (GString) line = g_string_new (NULL);
  const KilnTree *tree = sorted->tree;

  for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
    {
      const KilnTreeNode *node = &tree->nodes[walk.node];
      if (walk.node == 0 || walk.leaving)
        continue;

      char *frame = g_hash_table_lookup (frames, GUINT_TO_POINTER (node->key));
      if (!frame)
        {
          frame =
              g_strdelimit (kiln_format_printable (kiln_tree_get_name (tree, walk.node)), ";", ':');
          g_hash_table_insert (frames, GUINT_TO_POINTER (node->key), frame);
        }
      g_string_truncate (line, lengths[node->depth - 1]);
      if (node->depth > 1)
        g_string_append_c (line, ';');
      g_string_append (line, frame);
      lengths[node->depth] = line->len;
      if (node->self.samples == 0)
        continue;
      fwrite (line->str, 1, line->len, stream);
      fprintf (stream, " %" PRIu64 "\n", by_samples ? node->self.samples : node->self.period);
    }
}
