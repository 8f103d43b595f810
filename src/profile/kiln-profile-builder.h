/* Fills the tables of a profile. Rows that need no interning are appended to the arrays directly.
 * A builder has no lock, but different tables may be filled from different threads. */
#pragma once

#include "profile/kiln-id-map.h"
#include "profile/kiln-stack-index.h"

/* Distinct strings, numbered in the order they came. */
typedef struct
{
  GPtrArray *strings;
  GHashTable *ids;
} KilnStringTable;

typedef struct
{
  KilnRecording recording;
  GArray *events;    /* KilnEvent; the totals of samples and period are filled in at the end */
  GArray *threads;   /* KilnThread; process is filled in at the end */
  GArray *samples;   /* KilnSample, in any order */
  GArray *stacks;    /* KilnStack */
  GArray *addresses; /* KilnAddress */
  GArray *frames;    /* KilnFrame */
  GArray *functions; /* KilnFunction; inlined is filled in at the end */
  GArray *binaries;  /* KilnBinary */
  GArray *branches;  /* KilnBranch */
  GArray *losses;    /* KilnLoss */
  GArray *fields;    /* KilnField; those of one event are adjacent */
  GArray *sample_branches; /* KilnSpan; may be shorter than samples */
  GArray *branch_entries;  /* uint32_t */

  GArray *field_values;  /* uint64_t */
  GArray *waits;         /* KilnWait */
  GArray *state_changes; /* KilnStateChange */
  uint32_t wait_binary;

  KilnStackIndex *stack_index; /* fills stacks */

  /*< private >*/
  GArray *sample_counts, *sample_fields;
  KilnStringTable comms, field_texts;
  GStringChunk *strings;
  GArray *kept;
  KilnIdMap address_ids, inferred_address_ids, frame_ids, branch_ids;
} KilnProfileBuilder;

KilnProfileBuilder *kiln_profile_builder_new (void);
void kiln_profile_builder_free (KilnProfileBuilder *builder);

/* Returns: (transfer none) (nullable): a copy that lives as long as the profile. Text is made
 * valid UTF-8; a path keeps its bytes. */
const char *kiln_profile_builder_add_text (KilnProfileBuilder *builder, const char *text);
const char *kiln_profile_builder_add_path (KilnProfileBuilder *builder, const char *path);

/* Has the profile own @data: (transfer full). Returns: @data. */
gpointer
kiln_profile_builder_keep (KilnProfileBuilder *builder, gpointer data, GDestroyNotify destroy);

/* Each returns the index of the row, which is added unless it exists. A new address has
 * KILN_NONE for its symbol and frame; both must be set before the builder finishes. */
uint32_t kiln_profile_builder_intern_comm (KilnProfileBuilder *builder, const char *name);
uint32_t kiln_profile_builder_intern_field_text (KilnProfileBuilder *builder, const char *text);
uint32_t
kiln_profile_builder_intern_address (KilnProfileBuilder *builder, uint32_t binary, uint64_t offset);
uint32_t
kiln_profile_builder_intern_stack (KilnProfileBuilder *builder, uint32_t parent, uint32_t address);
uint32_t
kiln_profile_builder_intern_frame (KilnProfileBuilder *builder, uint32_t host, uint32_t function);
uint32_t kiln_profile_builder_intern_branch (KilnProfileBuilder *builder, const KilnBranch *branch);

/* Returns: the row that is a copy of the row @address, marked as inferred. */
uint32_t kiln_profile_builder_intern_inferred (KilnProfileBuilder *builder, uint32_t address);

/* Each is for the sample that was appended last. A sample stands for one unless told otherwise.
 * @values has one value for each field of the sample's event. */
void kiln_profile_builder_set_count (KilnProfileBuilder *builder, uint64_t count);
void kiln_profile_builder_set_fields (KilnProfileBuilder *builder,
                                      const uint64_t *values,
                                      uint32_t n_values);

/* The same, for values that are in field_values already, from @first on. */
void kiln_profile_builder_link_fields (KilnProfileBuilder *builder, uint32_t first);
/* Returns: where the values of @sample start in field_values, or KILN_NONE. */
static inline uint32_t
kiln_profile_builder_get_fields (const KilnProfileBuilder *builder, uint32_t sample)
{
  return sample < builder->sample_fields->len
             ? g_array_index (builder->sample_fields, uint32_t, sample)
             : KILN_NONE;
}

/* Puts the samples in time order now, as finishing would. */
void kiln_profile_builder_sort_samples (KilnProfileBuilder *builder);
/* Merges @rows (element-type KilnSample) into the samples; both must be in time order. @fields
 * (nullable) has for each row its start in field_values. @places (optional) gets their indexes. */
void kiln_profile_builder_insert_samples (KilnProfileBuilder *builder,
                                          const GArray *rows,
                                          const uint32_t *fields,
                                          uint32_t *places);

const char *kiln_profile_builder_get_field_text (const KilnProfileBuilder *builder, uint32_t text);
/* Returns: (transfer none): the name that was interned as @comm. */
const char *kiln_profile_builder_get_comm (const KilnProfileBuilder *builder, uint32_t comm);

/* Consumes @builder: (transfer full). Returns: (transfer full): the frozen profile. */
KilnProfile *kiln_profile_builder_finish (KilnProfileBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnProfileBuilder, kiln_profile_builder_free)
