#include "analysis/kiln-search.h"

#include "analysis/kiln-result-private.h"

static void
search_clear (gpointer data)
{
  KilnSearch *search = data;

  g_free ((gpointer) search->functions);
  g_clear_pointer (&search->regex, g_regex_unref);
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

bool
kiln_search_matches_name (const KilnSearch *search, const char *name)
{
  return search->regex && g_regex_match (search->regex, name, 0, NULL);
}

KilnSearch *
kiln_search_new (const KilnAnalysis *analysis, const char *pattern, const KilnCancel *cancel)
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (KilnSearch) search = g_atomic_rc_box_new0 (KilnSearch);
  bool *functions = g_new0 (bool, profile->n_functions + 1);

  *search = (KilnSearch){ functions, .regex = compile (pattern) };
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      if (i % 256 == 0 && kiln_is_cancelled (cancel))
        return NULL;
      functions[i] = analysis->functions[i].inclusive.samples > 0
                     && kiln_search_matches_name (search, profile->functions[i].name);
      search->n_functions += functions[i];
    }
  return g_steal_pointer (&search);
}

bool
kiln_search_matches (const KilnSearch *search, const KilnTree *tree, uint32_t node)
{
  uint32_t function = kiln_key_function (tree->nodes[node].key);

  if (function != KILN_NONE && !tree->compares)
    return search->functions[function];
  return node != 0 && kiln_search_matches_name (search, kiln_tree_get_name (tree, node));
}

KilnCost
kiln_search_sum (const KilnSearch *search, const KilnTree *tree)
{
  KilnCost sum = { 0 };

  for (uint32_t i = 1; search->n_functions > 0 && i < tree->n_nodes;)
    if (search->functions[kiln_key_index (tree->nodes[i].key)])
      {
        kiln_cost_add (&sum, kiln_tree_get_total (tree, i));
        i = tree->nodes[i].end;
      }
    else
      i++;
  return sum;
}

/* Returns: whether the walk in @direction reaches node @a before @b. */
static bool
precedes (const KilnTree *tree, uint32_t a, uint32_t b, int direction)
{
  int order = kiln_cost_compare (kiln_tree_get_total (tree, a), kiln_tree_get_total (tree, b));

  return direction * (order ? order : (a > b) - (a < b)) < 0;
}

uint32_t
kiln_search_step (const KilnSearch *search, const KilnTree *tree, uint32_t current, int direction)
{
  bool continues = current != KILN_NONE && kiln_search_matches (search, tree, current);
  uint32_t first = KILN_NONE, next = KILN_NONE;

  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      bool is_first = first == KILN_NONE || precedes (tree, i, first, direction);
      bool is_next = continues && precedes (tree, current, i, direction)
                     && (next == KILN_NONE || precedes (tree, i, next, direction));

      if (!(is_first || is_next) || !kiln_search_matches (search, tree, i))
        continue;
      first = is_first ? i : first;
      next = is_next ? i : next;
    }
  return next != KILN_NONE ? next : first;
}
