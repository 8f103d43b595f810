/* A profile and the way it is being looked at: the query, selection, zoom and search that all views
 * share, and their history. All that stays when the profile is replaced.
 *
 * Signal: changed (KilnAspects aspects)
 */
#pragma once

#include "explain/kiln-findings.h"
#include "model/kiln-job.h"
#include "model/kiln-snapshot.h"

typedef enum
{
  KILN_ASPECT_QUERY = 1 << 0,    /* every answer to the last query is now overtaken */
  KILN_ASPECT_ANALYSIS = 1 << 1, /* that of the current query has arrived */
  KILN_ASPECT_SELECTION = 1 << 2,
  KILN_ASPECT_ZOOM = 1 << 3,
  KILN_ASPECT_SEARCH = 1 << 4,
  KILN_ASPECT_MARK = 1 << 5,
  KILN_ASPECT_LIMIT = 1 << 6,   /* only the percent limit has changed, and the analysis with it */
  KILN_ASPECT_PROFILE = 1 << 7, /* it comes with a change of the query */
  KILN_ASPECT_ALL = (1 << 8) - 1,
} KilnAspects;

#define KILN_TYPE_DOCUMENT (kiln_document_get_type ())
G_DECLARE_FINAL_TYPE (KilnDocument, kiln_document, KILN, DOCUMENT, GObject)

/* Starts the first analysis. Returns: (transfer full). */
KilnDocument *kiln_document_new (const KilnCodebase *codebase, const KilnQuery *query);
/* Shows the profile of @codebase from now on, compared with the earlier one @base: (nullable). */
void kiln_document_set_profiles (KilnDocument *self,
                                 const KilnCodebase *codebase,
                                 const KilnProfile *base);

const KilnProfile *kiln_document_get_profile (KilnDocument *self);
const KilnSearchPaths *kiln_document_get_search_paths (KilnDocument *self);

const KilnQuery *kiln_document_get_query (KilnDocument *self);
/* @query: (transfer full) */
void kiln_document_set_query (KilnDocument *self, KilnQuery *query);
/* Returns: (nullable): the analysis of the current query; NULL while it is being made. */
const KilnAnalysis *kiln_document_get_analysis (KilnDocument *self);

/* Fills @snapshot, which is to be cleared. The document must have its analysis. */
void kiln_document_take_snapshot (KilnDocument *self, KilnSnapshot *snapshot);

/* The selected function, or KILN_NONE. */
uint32_t kiln_document_get_selection (KilnDocument *self);
/* @function may also be a KilnDiffRow.id. */
void kiln_document_select (KilnDocument *self, uint32_t function);

/* The address, as objdump shows it, at which Annotate is to open next. Taking it gives 0 after the
 * first time. */
void kiln_document_set_goal (KilnDocument *self, uint64_t address);
uint64_t kiln_document_take_goal (KilnDocument *self);
/* Returns: (nullable): the comparison that came with the current analysis; or why there is none. */
const KilnDiff *kiln_document_get_diff (KilnDocument *self);
const GError *kiln_document_get_refusal (KilnDocument *self);
/* Returns: (nullable): the selected row of that comparison. If its function has vanished, the
 * selection is KILN_NONE. */
const KilnDiffRow *kiln_document_get_selected_change (KilnDocument *self);

/* The path, as from kiln_tree_get_path(), to the frame that the flame graph is zoomed to.
 * @path: (transfer full) (nullable). The getter never gives NULL. */
const GArray *kiln_document_get_zoom (KilnDocument *self);
void kiln_document_set_zoom (KilnDocument *self, GArray *path);

/* Returns to the last zoom that was wider. */
void kiln_document_zoom_out (KilnDocument *self);

/* Returns: the settings of the views, as actions with a state. */
GActionMap *kiln_document_get_options (KilnDocument *self);

/* Adds the option with @value: (transfer floating): a string or a boolean, unless it exists.
 * Returns: (transfer none): its action. */
GAction *kiln_document_ensure_option (KilnDocument *self, const char *name, GVariant *value);

void kiln_document_set_order (KilnDocument *self, KilnTableKind table, KilnOrder order);

/* Returns: whether the option has @value; for a boolean one, pass NULL. */
bool kiln_option_is (GAction *option, const char *value);

/* The pattern that is searched for; NULL for none. */
const char *kiln_document_get_search (KilnDocument *self);
void kiln_document_set_search (KilnDocument *self, const char *pattern);

/* The parts of the selected function's cost that are pointed at, as bits 1 << KilnPart. */
uint32_t kiln_document_get_mark (KilnDocument *self);
void kiln_document_set_mark (KilnDocument *self, uint32_t parts);

/* Lights the samples of a finding, until the selection or the query changes. That is a change of
 * the mark. It also turns to the event of @findings: (nullable): NULL for none. */
void kiln_document_show_finding (KilnDocument *self, const KilnFindings *findings, uint32_t row);
/* Returns: (nullable): that finding. */
const KilnFinding *kiln_document_get_finding (KilnDocument *self);
/* Returns: (nullable): its samples as a column like KilnTree.sums, if they are samples of @tree. */
const KilnCost *kiln_document_get_finding_sums (KilnDocument *self, const KilnTree *tree);

/* Each change of query, selection or zoom is a step of the history, except that while @amending,
 * one that follows a change of the same kind replaces it. That is for drags and held keys. */
void kiln_document_set_amending (KilnDocument *self, bool amending);
/* @steps is negative for back. */
bool kiln_document_can_go (KilnDocument *self, int steps);
void kiln_document_go (KilnDocument *self, int steps);

/* A document is busy while its analysis or one of the jobs that it watches is pending. */
void kiln_document_watch_job (KilnDocument *self, KilnJob *job);
void kiln_document_unwatch_job (KilnDocument *self, KilnJob *job);
bool kiln_document_is_busy (KilnDocument *self);
