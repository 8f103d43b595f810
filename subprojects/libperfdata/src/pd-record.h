/* A record as it lies in the file, and the calls that decode it. They are safe on any thread.
 * What they return points into the record's block. */
#pragma once

#include "pd-block.h"

typedef struct
{
  uint64_t time;       /* 0 if it has none */
  uint32_t pid, tid;   /* PD_ABSENT if it has none */
  const uint8_t *body; /* after the header */
  PdBlock *block;      /* holds body; reference it to keep the record */
  const PdEvent *event;
  uint32_t type; /* PdRecordType */
  uint16_t misc;
  uint16_t size; /* of body */
  bool swap;
} PdRecord;

/* See pd_reader_open_live(). */
typedef gssize (*PdReadFunc) (void *buffer, size_t size, gpointer user_data);

/* One value of PdSample.read. */
typedef struct
{
  uint64_t value; /* a running total */
  uint64_t id;
} PdCounter;

/* Returns: whether the PD_RECORD_SAMPLE holds all that its event promises. */
bool pd_record_parse_sample (const PdRecord *record, PdSample *sample);
/* The same, and quicker, for only these of its fields: origin, ip, period, read and callchain. */
bool pd_record_parse_callchain (const PdRecord *record, PdSample *sample);
/* Returns: the raw bytes of a sample, sooner than parsing all of it does; none if it is damaged. */
PdBytes pd_record_get_raw (const PdRecord *record);
/* Returns: whether the record is whole, and of a type that PdSideband describes. */
bool pd_record_parse_sideband (const PdRecord *record, PdSideband *sideband);

/* @index must be below sample->branches.count / 3. */
PdBranch pd_sample_get_branch (const PdSample *sample, uint32_t index);
/* Returns: whether @sample has a counter at @index. */
bool pd_sample_get_counter (const PdSample *sample,
                            const PdEvent *event,
                            uint32_t index,
                            PdCounter *counter);
