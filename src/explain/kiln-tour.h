/* The words of the tour of the example. Their numbers come from the recording itself. */
#pragma once

#include "analysis/kiln-neighbours.h"

#define KILN_TOUR_N_STEPS 5
#define KILN_TOUR_N_CHOICES 4

/* What to say, and what to show meanwhile. */
typedef struct
{
  const char *title;
  char *text;
  const char *page;  /* the id of a view */
  uint32_t function; /* to select, or KILN_NONE */
  uint32_t mark;     /* bits 1 << KilnPart */
} KilnTourStep;

typedef struct
{
  KilnTourStep steps[KILN_TOUR_N_STEPS]; /* the last one is the question */
  KilnTourStep answers[KILN_TOUR_N_CHOICES];
} KilnTour;

/* Returns: (transfer full) (nullable): NULL if @profile is not the example. */
KilnTour *kiln_tour_new (const KilnProfile *profile);
void kiln_tour_free (KilnTour *tour);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTour, kiln_tour_free)
