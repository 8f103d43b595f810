/* Splits cost by binary, source file, thread or process. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-tree-private.h"

static void
split_by_thread (const KilnAnalysis *analysis, GArray *pieces, GHashTable *names)
{
  const KilnProfile *profile = analysis->profile;
  bool by_process = analysis->query->grouping == KILN_GROUP_PROCESS;
  g_autofree uint32_t *keys = g_new (uint32_t, profile->n_threads + 1);
  g_auto (KilnIdMap) processes = { 0 };
  g_auto (KilnIdMap) ids = { 0 };
  uint64_t period;

  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      const KilnThread *thread = &profile->threads[i];
      keys[i] = kiln_key (KILN_KEY_GROUP,
                          by_process ? kiln_id_map_intern (&processes, thread->pid, 0, i) : i);
      g_hash_table_insert (names, GUINT_TO_POINTER (keys[i]),
                           by_process ? kiln_format_process (thread) : kiln_format_thread (thread));
    }
  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      if (!kiln_analysis_weigh (analysis, sample, &period))
        continue;
      KilnPiece piece = { analysis->stack_nodes[sample->stack], keys[sample->thread] };
      uint32_t id = kiln_id_map_intern (&ids, piece.node, piece.key, pieces->len);
      if (id == pieces->len)
        g_array_append_val (pieces, piece);
      kiln_cost_add (&g_array_index (pieces, KilnPiece, id).cost, (KilnCost){ 1, period });
    }
}

/* Returns: (transfer full): per function, the key of its group: the first function in it. */
static uint32_t *
group_functions (const KilnAnalysis *analysis, GHashTable *names)
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  uint32_t *keys = g_new (uint32_t, profile->n_functions + 1);

  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];
      const char *name = analysis->query->grouping == KILN_GROUP_BINARY
                             ? profile->binaries[function->binary].name
                         : function->file ? function->file
                                          : _ ("[no source file]");

      keys[i] = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
      if (keys[i] != 0)
        continue;
      keys[i] = kiln_key (KILN_KEY_GROUP, i);
      g_hash_table_insert (by_name, (gpointer) name, GUINT_TO_POINTER (keys[i]));
      g_hash_table_insert (names, GUINT_TO_POINTER (keys[i]), g_utf8_make_valid (name, -1));
    }
  return keys;
}

GArray *
kiln_analysis_get_pieces (const KilnAnalysis *analysis, GHashTable **names)
{
  KilnGrouping grouping = analysis->query->grouping;
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (KilnPiece));

  *names = grouping ? g_hash_table_new_full (NULL, NULL, NULL, g_free) : NULL;
  if (grouping == KILN_GROUP_THREAD || grouping == KILN_GROUP_PROCESS)
    {
      split_by_thread (analysis, pieces, *names);
      return pieces;
    }

  g_autofree uint32_t *keys = grouping ? group_functions (analysis, *names) : NULL;
  for (uint32_t i = 1; i < analysis->tree->n_nodes; i++)
    {
      const KilnTreeNode *node = &analysis->tree->nodes[i];
      KilnPiece piece = { i, keys ? keys[node->function] : KILN_NONE, node->self };
      if (node->self.samples > 0)
        g_array_append_val (pieces, piece);
    }
  return pieces;
}
