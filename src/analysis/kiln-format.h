/* Numbers and names as text for people, in their locale. Every result is (transfer full). */
#pragma once

#include "analysis/kiln-noise.h"

/* "1,701" */
char *kiln_format_count (uint64_t count);
/* "557 ms" */
char *kiln_format_duration (uint64_t nanoseconds);
/* "1.13 s", "4.2 G cycles" or "12.3 k", with no more digits than the samples support. */
char *kiln_format_cost (KilnCost cost, KilnUnit unit);
/* The same for an amount that is no sum of samples, such as the cost of one call. */
char *kiln_format_amount (double amount, KilnUnit unit);
/* "49%", "8.8%" or "<0.1%": @part of @whole, with no more digits than the samples support. */
char *kiln_format_share (KilnCost part, KilnCost whole);
/* "1.2 s → 0.9 s (-25%)" */
char *kiln_format_cost_change (const KilnChange *change, KilnUnit unit);
/* "worker-1 (4711)" */
char *kiln_format_thread (const KilnThread *thread);
char *kiln_format_process (const KilnThread *thread);
/* @text as valid UTF-8 on one line: control and direction characters become escapes like \x1b. */
char *kiln_format_printable (const char *text);
/* The same, cut after more than any line can show, since laying out a long text is slow. */
char *kiln_format_excerpt (const char *text);
