/* The buckets of some lanes of a timeline, over some of its time: what one picture needs. */
#pragma once

#include "analysis/kiln-timeline.h"

typedef struct
{
  KilnSpan lanes;
  double from, to; /* fractions of the recording's length */
  uint32_t n_buckets;
  KilnBucket *buckets; /* n_buckets for each lane */
  uint64_t *peaks;     /* per lane, the period that fills its height */
} KilnActivity;

/* Fills the buckets and peaks of @activity, whose other fields say what is wanted. It may lower
 * n_buckets, so that each has a few samples. @function: that to mark, or KILN_NONE. */
void kiln_activity_fill (KilnActivity *activity,
                         const KilnTimeline *timeline,
                         uint32_t function,
                         const KilnCancel *cancel);
void kiln_activity_clear (KilnActivity *activity);
