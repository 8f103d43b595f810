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
/* Returns: @part as a percentage of @whole, by period or by samples. */
double kiln_percent_type_divide (KilnPercentType type, KilnCost part, KilnCost whole);
