/* Turns a tracepoint's raw bytes, and a sample's weight, data address and data source, into the
 * fields of a profile. For the thread that reads the records. */
#pragma once

#include <pd-reader.h>

#include "profile/kiln-profile-builder.h"
#include "unwind/kiln-address-space.h"

typedef struct _KilnFieldReader KilnFieldReader;

/* Returns: whether the samples of @event may have fields at all. */
bool kiln_event_may_have_fields (const PdEvent *event);
/* Returns: whether their fields tell what memory they touched. */
bool kiln_event_has_data_address (const PdEvent *event);

/* @fields is the event's part of the profile's fields. If that is empty, the first sample that has
 * any sets it; else the values are made to fit it. It must outlive the reader, as must the rest.
 * Returns: (transfer full). */
KilnFieldReader *kiln_field_reader_new (KilnProfileBuilder *builder,
                                        const PdInfo *info,
                                        const PdEvent *event,
                                        KilnSpan *fields);
void kiln_field_reader_free (KilnFieldReader *self);

/* @mappings (nullable) has the process's memory, each part owned by its name.
 * Returns: where the values start in the builder's field_values, or KILN_NONE. */
uint32_t kiln_field_reader_read (KilnFieldReader *self,
                                 const PdRecord *record,
                                 const KilnAddressSpace *mappings);
