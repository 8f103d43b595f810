/* What a recording says about its events and its run. A file has this in its header; a pipe
 * delivers it in records. */
#pragma once

#include "pd-cursor.h"
#include "pd-record.h"

#define PD_MAX_EVENTS 32768
#define PD_N_QUICK_IDS 1024

typedef struct
{
  uint64_t id;
  PdEvent *event;
} PdEventId;

typedef struct
{
  bool swap;
  bool in_use; /* records have been handed out, so the layout of events may not change */
  PdInfo info;
  GPtrArray *events; /* PdEvent */
  GHashTable *events_by_id;
  PdEventId quick_ids[PD_N_QUICK_IDS]; /* by the lowest bits; ids are mostly consecutive */
  GHashTable *early_names;   /* id to name, where a pipe names an event before it defines it */
  GHashTable *build_ids;     /* path to PdBuildId, or to NULL where it has several */
  GHashTable *symbol_tables; /* path to PdSymbolTable */
  GStringChunk *symbol_names;
} PdMetadata;

/* Where the records lie in the file. */
typedef struct
{
  uint64_t start;
  uint64_t end;
  bool unfinished;       /* the recorder never completed the header */
  bool has_thread_files; /* more records are in data.0, data.1 and so on */
  uint64_t file_end;     /* of the last section; 0 in the pipe form, which does not tell */
} PdDataSection;

void pd_metadata_init (PdMetadata *metadata);
void pd_metadata_clear (PdMetadata *metadata);

/* Adds the event whose attr is next in @attr, and moves past it. Returns: (nullable): the event. */
PdEvent *pd_metadata_add_event (PdMetadata *metadata, PdCursor *attr);
void pd_metadata_add_id (PdMetadata *metadata, PdEvent *event, uint64_t id);
PdEvent *pd_metadata_find_event (const PdMetadata *metadata, uint64_t id);
/* Returns: (nullable): the event that the kernel's @record belongs to. */
const PdEvent *pd_metadata_identify (const PdMetadata *metadata, const PdRecord *record);
/* Names the events of this type and config that have no name yet. */
void
pd_metadata_suggest_name (PdMetadata *metadata, uint32_t type, uint64_t config, const char *name);

/* Takes in a record of a type from PD_RECORD_HEADER_ATTR up. */
void pd_metadata_read_record (PdMetadata *metadata, const PdRecord *record);
void pd_metadata_read_build_id (PdMetadata *metadata, uint16_t misc, PdCursor *body);
void pd_metadata_read_event_type (PdMetadata *metadata, PdCursor *cursor);

/* pd-attr.c: decodes the perf_event_attr that is next in @cursor, of whatever size. */
bool pd_attr_read (PdCursor *cursor, PdEvent *event);
/* pd-event-name.c. Returns: (transfer full): a name for an event that the file does not name. */
char *pd_event_make_name (const PdEvent *event);
/* pd-features.c. Damaged and unknown features are passed over. */
void pd_feature_read (PdMetadata *metadata, uint64_t feature, PdCursor *cursor);
bool pd_feature_is_wanted (uint64_t feature);
/* pd-simpleperf.c */
void pd_simpleperf_read_feature (PdMetadata *metadata, uint64_t feature, PdCursor *cursor);
/* pd-file-header.c */
/* Reads the header of the recording that starts at @base in the file. */
bool pd_file_header_read (PdMetadata *metadata,
                          int fd,
                          uint64_t base,
                          uint64_t file_size,
                          PdDataSection *data,
                          GError **error);
