/* What is wrong with a recording, and what to do about it. */
#pragma once

#include "analysis/kiln-cost.h"

typedef struct
{
  const char *kind;  /* "lost-samples": the same in every locale */
  const char *title; /* translated, a few words */
  char *message;     /* translated and printable: the problem, then what to do */
  char *fix;         /* a shell command to show and copy, never to run unasked */
  uint64_t samples;  /* affected */
  double percent;    /* of the cost that is affected or uncertain */
  bool minor;        /* it should not lead the page */
} KilnDiagnostic;

/* Judges the whole recording by its main event, whatever is selected.
 * Returns: (transfer full) (element-type KilnDiagnostic): the worst first; none if it is sound. */
GPtrArray *kiln_health_check (const KilnProfile *profile);
