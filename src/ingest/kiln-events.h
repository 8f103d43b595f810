/* What perf's events mean to Kiln. */
#pragma once

#include <pd-reader.h>

#include "profile/kiln-profile-builder.h"

#define KILN_WAIT_EVENT_NAME "off-cpu"

typedef enum
{
  KILN_ROLE_PLAIN,
  KILN_ROLE_SWITCH, /* sampled as a thread leaves its CPU: has the stack that then waits */
  KILN_ROLE_WAIT,   /* from perf record --off-cpu */
} KilnEventRole;

KilnEventRole kiln_event_get_role (const PdEvent *event);

/* Returns: whether Kiln wrote @event into a pack. Its stacks are then final. */
bool kiln_event_is_packed (const PdEvent *event);

/* Returns: the index of the event of @reader that measures what @event does, or KILN_NONE. */
uint32_t kiln_events_find (const PdReader *reader, const PdEvent *event);
/* Returns: whether the samples of two recordings can be added up. */
bool kiln_events_agree (const PdReader *first, const PdReader *second);

/* Decodes a sample, and brings one from --off-cpu or --no-period into the usual form. */
bool kiln_event_parse_sample (const PdRecord *record, KilnEventRole role, PdSample *sample);

/* Adds a row for each of the recording's events. */
void kiln_events_add_rows (KilnProfileBuilder *builder, const PdReader *reader);
