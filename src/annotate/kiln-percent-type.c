#include "annotate/kiln-percent-type.h"

static const char *const names[][2] = {
  { "local-period", "period-local" },
  { "local-hits", "hits-local" },
  { "global-period", "period-global" },
  { "global-hits", "hits-global" },
};

bool
kiln_percent_type_parse (const char *text, KilnPercentType *type)
{
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (text, names[i][0]) || g_str_equal (text, names[i][1]))
      {
        *type = (KilnPercentType){ .global = i / 2, .hits = i % 2 };
        return true;
      }
  return false;
}

const char *
kiln_percent_type_get_name (KilnPercentType type)
{
  return names[2 * type.global + type.hits][0];
}

double
kiln_percent_type_divide (KilnPercentType type, KilnCost part, KilnCost whole)
{
  return type.hits
             ? kiln_cost_percent ((KilnCost){ 0, part.samples }, (KilnCost){ 0, whole.samples })
             : kiln_cost_percent (part, whole);
}
