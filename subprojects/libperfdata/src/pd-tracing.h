/* The tracing data of a recording: for each tracepoint, the text of its "format" file in tracefs,
 * which tells what the raw bytes of a sample hold. */
#pragma once

#include "pd-types.h"

/* Kiln's packs give events of any type a format, whose id is this plus the event's index. */
#define PD_FIRST_PACKED_FORMAT 0x4b490000

/* @id is the config of the event. Returns: (transfer full) (nullable): its format. */
char *pd_tracing_data_find_format (GBytes *data, uint64_t id);

/* @formats has one for each of the subsystems in @systems, such as "sched"; both end in NULL.
 * Returns: (transfer full): tracing data for a file in the host's byte order. */
GBytes *pd_tracing_data_new (const char *const *systems, const char *const *formats);
