/* Folds the repeats of loops in one sample's branch stack. */
#pragma once

#include "profile/kiln-profile.h"

typedef enum
{
  KILN_LOOP_NONE,
  KILN_LOOP_WHOLE, /* the record shows the loop from its start to its end */
  KILN_LOOP_PART,  /* it shows only some of the trips */
} KilnLoop;

/* A branch that was taken several times, at equal distances in the stack. */
typedef struct
{
  uint32_t entry; /* the newest copy, in KilnProfile.branch_entries */
  uint32_t stride;
  uint32_t copies;
  KilnLoop loop; /* the rest is set for a loop's backward branch */
  uint32_t trips;
  uint32_t cycles; /* from the oldest copy to the newest; 0 if not measured */
} KilnFold;

/* A step with this bit is an index in the folds; any other is a row of KilnProfile.branches. */
#define KILN_STEP_FOLDED (UINT32_C (1) << 31)

/* Writes the steps of @sample, newest first, to @steps, which has room for one per entry, and
 * appends to @folds (element-type KilnFold). Returns: the number of steps. */
uint32_t
kiln_fold_loops (const KilnProfile *profile, uint32_t sample, uint32_t *steps, GArray *folds);
