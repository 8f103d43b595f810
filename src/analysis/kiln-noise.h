/* Tells a change between two recordings from sampling noise. */
#pragma once

#include "analysis/kiln-analysis.h"

/* What one side of a comparison contributes to the test. */
typedef struct
{
  KilnCost total;
  double typical_period; /* the mean period, with each sample weighed by its own period */
} KilnNoise;

KilnNoise kiln_noise_measure (const KilnAnalysis *analysis);

/* Fills in the rest of @change from its two costs. If nothing changed, the chance that any of
 * @n_tests such calls finds a significant change is at most 5%. */
void kiln_change_judge (KilnChange *change,
                        const KilnNoise *before,
                        const KilnNoise *after,
                        size_t n_tests);
