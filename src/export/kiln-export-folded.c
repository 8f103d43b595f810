#include <inttypes.h>

#include "analysis/kiln-format.h"
#include "export/kiln-export.h"

typedef struct
{
  uint32_t node;
  size_t length; /* of the line up to its parent */
} Visit;

void
kiln_export_folded (const KilnAnalysis *analysis, bool by_samples, FILE *stream)
{
  g_autoptr (KilnTree) grouped = kiln_tree_new_top_down (analysis, NULL);
  g_autoptr (KilnTree) tree = kiln_tree_new_by_name (grouped);
  g_autoptr (GHashTable) frames = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GString) line = g_string_new (NULL);

  for (Visit visit = { 0 };; g_array_set_size (visits, visits->len - 1))
    {
      kiln_tree_list_children (tree, visit.node, KILN_BY_NAME, 0, g_array_set_size (children, 0));
      for (uint32_t i = children->len; i-- > 0;)
        g_array_append_vals (visits, &(Visit){ g_array_index (children, uint32_t, i), line->len },
                             1);
      if (visits->len == 0)
        return;
      visit = g_array_index (visits, Visit, visits->len - 1);

      gpointer key = GUINT_TO_POINTER (tree->nodes[visit.node].key);
      KilnCost self = kiln_tree_get_self (tree, visit.node);
      char *frame = g_hash_table_lookup (frames, key);

      if (!frame)
        {
          frame = g_strdelimit (kiln_format_printable (kiln_tree_get_name (tree, visit.node)), ";",
                                ':');
          g_hash_table_insert (frames, key, frame);
        }
      g_string_truncate (line, visit.length);
      if (tree->nodes[visit.node].parent != 0)
        g_string_append_c (line, ';');
      g_string_append (line, frame);
      if (self.samples == 0)
        continue;
      fwrite (line->str, 1, line->len, stream);
      fprintf (stream, " %" PRIu64 "\n", by_samples ? self.samples : self.period);
    }
}
