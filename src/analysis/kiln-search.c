#include "analysis/kiln-search.h"

#include "analysis/kiln-tree-private.h"

static void
search_clear (gpointer data)
{
  KilnSearch *search = data;

  g_free ((gpointer) search->functions);
  g_free ((gpointer) search->nodes);
  g_free ((gpointer) search->hits);
}

KILN_DEFINE_RESULT (KilnSearch, kiln_search, search_clear)

static GRegex *
compile (const char *pattern)
{
  g_autofree char *valid = g_utf8_make_valid (pattern, -1);
  g_autofree char *lower = g_utf8_strdown (valid, -1);
  g_autofree char *literal = g_regex_escape_string (valid, -1);
  GRegexCompileFlags flags = g_str_equal (lower, valid) ? G_REGEX_CASELESS : 0;
  GRegex *regex = g_regex_new (valid, flags, 0, NULL);

  return regex ? regex : g_regex_new (literal, flags, 0, NULL);
}

static int
compare_hits (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnTreeNode *nodes = data;

  return kiln_cost_compare (nodes[*(const uint32_t *) a].total, nodes[*(const uint32_t *) b].total);
}

static void
mark_nodes (KilnSearch *search, const KilnTree *tree, const GRegex *regex)
{
  bool *nodes = kiln_rows_new0 (bool, tree->n_nodes);
  uint32_t *hits = kiln_rows_new (uint32_t, tree->n_nodes);

  for (uint32_t i = 1; regex && i < tree->n_nodes; i++)
    {
      uint32_t function = tree->nodes[i].function;
      nodes[i] = function != KILN_NONE
                     ? search->functions[function]
                     : g_regex_match (regex, kiln_tree_get_name (tree, i), 0, NULL);
      if (nodes[i])
        hits[search->n_hits++] = i;
    }
  g_qsort_with_data (hits, search->n_hits, sizeof *hits, compare_hits, (gpointer) tree->nodes);
  search->nodes = nodes;
  search->hits = hits;
}

KilnSearch *
kiln_search_new (const KilnAnalysis *analysis,
                 const KilnTree *tree,
                 const char *pattern,
                 const KilnCancel *cancel)
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (KilnSearch) search = g_atomic_rc_box_new0 (KilnSearch);
  g_autoptr (GRegex) regex = compile (pattern);
  bool *functions = g_new0 (bool, profile->n_functions + 1);

  search->functions = functions;
  for (uint32_t i = 0; regex && i < profile->n_functions; i++)
    {
      if (i % 256 == 0 && kiln_is_cancelled (cancel))
        return NULL;
      functions[i] = analysis->functions[i].inclusive.samples > 0
                     && g_regex_match (regex, profile->functions[i].name, 0, NULL);
      search->n_functions += functions[i];
    }

  g_autofree bool *below = kiln_tree_mark_below (analysis->tree, functions);
  for (uint32_t i = 1; i < analysis->tree->n_nodes; i++)
    if (below[i])
      kiln_cost_add (&search->cost, analysis->tree->nodes[i].self);
  if (tree)
    mark_nodes (search, tree, regex);
  return g_steal_pointer (&search);
}
