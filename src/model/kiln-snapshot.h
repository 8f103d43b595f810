/* What a document showed at one moment, for a worker to make a picture or a table from. A view and
 * an export ask for the same things here, so what is exported is what is on screen.
 *
 * The snapshots of one analysis share what is worked out from it. Sorting, searching and changing
 * the percent limit thus find their trees and sums ready.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/kiln-flame.h"
#include "tables/kiln-tables.h"

typedef enum
{
  KILN_TABLE_FUNCTIONS,
  KILN_TABLE_TREE,
  KILN_TABLE_CALLERS,
  KILN_TABLE_CALLEES,
  KILN_TABLE_LINES,
  KILN_TABLE_BRANCHES,
  KILN_TABLE_HISTORY,
  KILN_TABLE_WAIT_PLACES,
  KILN_TABLE_WAITS,
  KILN_TABLE_STACK,
  KILN_TABLE_EVENTS,
  KILN_TABLE_SPANS,
  KILN_N_TABLES
} KilnTableKind;

typedef struct _KilnResults KilnResults;

/* Returns: (transfer full): room for the results of one analysis. */
KilnResults *kiln_results_new (void);
KilnResults *kiln_results_ref (const KilnResults *result);
void kiln_results_unref (KilnResults *result);

typedef struct
{
  KilnCodebase *codebase;
  KilnAnalysis *analysis;
  KilnDiff *diff;            /* (nullable): while two recordings are compared */
  const KilnDiffRow *change; /* (nullable): its selected row */
  uint32_t function;         /* the selected one */
  char *search;
  bool all_events, bottom_up, absolute;
  KilnOrder orders[KILN_N_TABLES];
  KilnResults *results;
  gconstpointer user_data;
} KilnSnapshot;

void kiln_snapshot_clear (KilnSnapshot *snapshot);

/* Returns: (nullable): the selected function, even one that has vanished. */
const KilnFunction *kiln_snapshot_get_function (const KilnSnapshot *snapshot);

/* The rest may take long. Each is (transfer full), and NULL if cancelled or as it says. */

/* Returns: the call tree of the later recording, or if it @compares and can, that of both. */
KilnTree *kiln_snapshot_get_tree (const KilnSnapshot *snapshot,
                                  bool inverted,
                                  bool compares,
                                  GCancellable *cancellable);
/* NULL without a search. */
KilnSearch *kiln_snapshot_get_search (const KilnSnapshot *snapshot, GCancellable *cancellable);
/* NULL without a selection. */
KilnNeighbours *kiln_snapshot_get_neighbours (const KilnSnapshot *snapshot,
                                              GCancellable *cancellable);
/* Returns: one of the tables up to KILN_TABLE_CALLEES, sorted; NULL if it needs a selection. */
KilnTable *kiln_snapshot_make_table (const KilnSnapshot *snapshot,
                                     KilnTableKind kind,
                                     GCancellable *cancellable);
