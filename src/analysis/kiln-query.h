/* Everything that decides which numbers are shown, as one value.
 *
 * A query names things instead of holding row indexes, so it outlives a reload and applies to
 * both sides of a comparison. Set the fields directly; all are owned, and zero is the default.
 */
#pragma once

#include "analysis/kiln-cost.h"

#define KILN_QUERY_ERROR (kiln_query_error_quark ())
GQuark kiln_query_error_quark (void);

typedef enum
{
  KILN_QUERY_ERROR_NO_MATCH,
  KILN_QUERY_ERROR_AMBIGUOUS,
  KILN_QUERY_ERROR_UNLIKE_EVENTS,
} KilnQueryError;

typedef enum
{
  KILN_TRANSFORM_FOCUS, /* keep stacks with the function, from its outermost call down */
  KILN_TRANSFORM_DROP,  /* leave out samples that have the function on the stack */
  KILN_TRANSFORM_MERGE, /* take the function out; its caller gets its self cost and callees */
  KILN_TRANSFORM_COLLAPSE_RECURSION, /* a call to a function on the stack continues there */
  KILN_TRANSFORM_COLLAPSE_BINARY,    /* a run of frames in a binary or library becomes its first */
  KILN_TRANSFORM_OWN_CODE,           /* merge all but the user's own and JIT code */
} KilnTransformKind;

typedef struct
{
  KilnTransformKind kind;
  char *name;   /* of the function, in full or as typed; or of the binary; else NULL */
  char *binary; /* (nullable): these two tell functions of one name apart */
  char *file;
} KilnTransform;

typedef enum
{
  KILN_TIME_ALL,
  KILN_TIME_RELATIVE, /* nanoseconds since KilnRecording.first_time */
  KILN_TIME_ABSOLUTE, /* nanoseconds on the recording's clock */
  KILN_TIME_FRACTION, /* millionths of the recording's length */
} KilnTimeBase;

/* Both ends belong to it. */
typedef struct
{
  KilnTimeBase base;
  uint64_t start;
  uint64_t end;
} KilnTimeRange;

/* A level above the functions of a call tree. Binary and file are those of the innermost frame. */
typedef enum
{
  KILN_GROUP_NONE,
  KILN_GROUP_BINARY,
  KILN_GROUP_FILE,
  KILN_GROUP_THREAD,
  KILN_GROUP_PROCESS,
  KILN_GROUP_WAIT,  /* its kind, or running */
  KILN_GROUP_FIELD, /* the value of KilnQuery.group_field */
} KilnGrouping;

typedef struct
{
  char *event; /* the name of a KilnMeasure; NULL for the default */
  KilnTimeRange time;
  GArray *pids; /* uint32_t; here and in the next five, NULL or empty selects all */
  GArray *tids;
  GArray *cpus;
  GStrv comms;
  GStrv dsos; /* these two test the sampled address, as perf's do */
  GStrv symbols;
  GArray *transforms; /* KilnTransform, in order; never NULL */
  bool no_inline;
  bool no_children; /* inclusive cost is not shown */
  double percent_limit;
  KilnGrouping grouping;
  char *group_field; /* these three are nullable */
  char *cost_field;  /* weighs a sample in place of its period */
  char *where;       /* see kiln-field-condition.h */
} KilnQuery;

KilnQuery *kiln_query_new (void);
KilnQuery *kiln_query_copy (const KilnQuery *query);
void kiln_query_free (KilnQuery *query);
bool kiln_query_equal (const KilnQuery *a, const KilnQuery *b);
/* Returns: whether the two have the same inlining and transforms. */
bool kiln_query_reshapes_alike (const KilnQuery *a, const KilnQuery *b);
/* Returns: whether the two select the same samples too, given one event. */
bool kiln_query_counts_alike (const KilnQuery *a, const KilnQuery *b);

/* Makes a query of @from fit @to. Another run has other process and thread ids, so those that @to
 * lacks are joined by the ids there that bear the same name. */
void kiln_query_translate (KilnQuery *query, const KilnProfile *from, const KilnProfile *to);

/* Appends a transform. @name: (nullable): as in KilnTransform. */
void kiln_query_add_transform (KilnQuery *query, KilnTransformKind kind, const char *name);
/* Appends a transform of exactly this function; for COLLAPSE_BINARY, of its library. */
void kiln_query_add_function_transform (KilnQuery *query,
                                        KilnTransformKind kind,
                                        const KilnProfile *profile,
                                        uint32_t function);

/* Gives the range on the recording's clock. Returns: whether the query limits time at all. */
bool kiln_query_get_time_range (const KilnQuery *query,
                                const KilnProfile *profile,
                                uint64_t *start,
                                uint64_t *end);

/* The percent limit, for every view. Returns: whether a row with these costs is shown. */
bool kiln_query_shows (const KilnQuery *query, KilnCost self, KilnCost inclusive, KilnCost total);

/* Completes the event's name, and checks the other names that a user typed. The error says what
 * has no match or several, and what could be meant. */
bool kiln_query_resolve (KilnQuery *query, const KilnProfile *profile, GError **error);

/* Returns: (transfer full): the command-line options that fill @query, which must outlive it. */
GOptionGroup *kiln_query_get_option_group (KilnQuery *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnQuery, kiln_query_free)
