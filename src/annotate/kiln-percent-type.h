/* What the percentages of an annotation divide by. */
#pragma once

#include "analysis/kiln-cost.h"

/* Zeroed, it is local-period. */
typedef struct
{
  bool global; /* of everything selected, not of the function */
  bool hits;   /* by samples, not by period */
} KilnPercentType;

/* Reads "local-period" and the like, with the two words in either order. */
bool kiln_percent_type_parse (const char *text, KilnPercentType *type);
const char *kiln_percent_type_get_name (KilnPercentType type);
/* Returns: @cost with the period that @type weighs it by. */
KilnCost kiln_percent_type_weigh (KilnPercentType type, KilnCost cost);
