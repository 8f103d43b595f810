/* Folds the repeats of loops in one sample's branch stack. */
#pragma once

#include "profile/kiln-profile.h"

typedef enum
{
  KILN_LOOP_NONE,
  KILN_LOOP_WHOLE, /* the record shows the loop from its start to its end */
  KILN_LOOP_PART,  /* it shows only some of the trips */
} KilnLoop;

/* A branch that was taken again and again, with the sums of its copies. */
typedef struct
{
  uint32_t branch; /* the newest copy */
  uint16_t copies, judged, mispredicted, aborted, timed;
  uint16_t trips; /* this and the last two are for a loop's backward branch */
  uint32_t cycles;
  uint32_t trip_cycles; /* from the oldest copy to the newest; 0 if not measured */
  KilnLoop loop;
} KilnFold;

/* A step with this bit is an index in the folds; any other is a row of KilnProfile.branches. */
#define KILN_STEP_FOLDED (UINT32_C (1) << 31)

/* Writes the steps of @sample, newest first, to @steps, which has room for one per entry, and
 * appends to @folds (element-type KilnFold). Returns: the number of steps. */
uint32_t
kiln_fold_loops (const KilnProfile *profile, uint32_t sample, uint32_t *steps, GArray *folds);
