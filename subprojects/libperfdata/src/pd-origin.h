#pragma once

#include "pd-record.h"

/* Decodes just the origin of a sample. */
PdOrigin pd_record_get_sample_origin (const PdRecord *record);

/* Decodes the sample_id fields that end a kernel record other than a sample. */
PdOrigin pd_record_get_trailer (const PdRecord *record);
