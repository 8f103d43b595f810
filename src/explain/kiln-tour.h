/* The words of the tour. Their functions and numbers come from the recording that is open. */
#pragma once

#include "analysis/kiln-neighbours.h"

#define KILN_TOUR_N_STEPS 6

/* What to say, and what to show in the flame graph meanwhile. */
typedef struct
{
  const char *title;
  char *text;
  uint32_t function; /* to select, or KILN_NONE */
  uint32_t mark;     /* bits 1 << KilnPart */
} KilnTourStep;

/* Returns: the step with this @index. Its text is (transfer full). */
KilnTourStep kiln_tour_get_step (const KilnAnalysis *analysis, uint32_t index);
