/* Puts translated sentences together into paragraphs. Private to this part. */
#pragma once

#include "analysis/kiln-analysis.h"
#include "explain/kiln-text.h"

typedef struct
{
  const KilnProfile *profile;
  GString *sentences;
  GPtrArray *words;
} KilnWriter;

/* What an event's cost stands for. Sentences about hot code are true of work alone. */
typedef enum
{
  KILN_COST_IS_WORK, /* running time, cycles or instructions */
  KILN_COST_IS_WAITING,
  KILN_COST_IS_COUNT,  /* of things that any instruction can cause, such as page faults */
  KILN_COST_IS_VISITS, /* to one fixed place: a tracepoint, a probe or the scheduler */
} KilnCostMeaning;

KilnCostMeaning kiln_event_get_meaning (const KilnEvent *event);
/* Returns: whether the costs of @analysis stand for time, spent running or waiting. */
bool kiln_analysis_measures_time (const KilnAnalysis *analysis);
/* Returns: whether chance decided which occurrences of @event became samples. */
bool kiln_event_is_statistical (const KilnEvent *event);

/* @profile: (nullable): the one whose functions are linked. */
KilnWriter kiln_writer (const KilnProfile *profile);
void kiln_writer_clear (KilnWriter *writer);

/* These give words to pass to kiln_writer_say(). They live as long as @writer. */
const char *kiln_writer_keep (KilnWriter *writer, char *word);
const char *kiln_writer_link (KilnWriter *writer, uint32_t function);
const char *kiln_writer_count (KilnWriter *writer, uint64_t count);
const char *kiln_writer_share (KilnWriter *writer, KilnCost part, KilnCost whole);
/* Text from a recording must go through one of these two. The second quotes it for a shell. */
const char *kiln_writer_name (KilnWriter *writer, const char *name);
const char *kiln_writer_argument (KilnWriter *writer, const char *argument);
/* The recorded program with its arguments, quoted; a placeholder if the file does not tell. */
const char *kiln_writer_program (KilnWriter *writer);

void kiln_writer_say (KilnWriter *writer, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Each takes what was said since the last paragraph. Returns: (transfer full). */
KilnText *kiln_writer_take (KilnWriter *writer);
char *kiln_writer_take_plain (KilnWriter *writer);
/* Appends it to @paragraphs, unless nothing was said. */
void kiln_writer_end_paragraph (KilnWriter *writer, GPtrArray *paragraphs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnWriter, kiln_writer_clear)
