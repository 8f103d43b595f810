/* Puts records in time order, ties in the order of arrival.
 *
 * Records arrive as long sorted runs, one per CPU and round, so runs are merged as they are taken
 * and nothing is ever moved. */
#pragma once

#include "pd-record.h"

typedef struct _PdSorter PdSorter;

PdSorter *pd_sorter_new (void);
void pd_sorter_free (PdSorter *sorter);

/* Takes a reference to the record's block. */
void pd_sorter_push (PdSorter *sorter, const PdRecord *record);

/* Takes the oldest record unless it is later than @limit. The reference to its block passes to
 * the caller. Returns: whether there was one. */
bool pd_sorter_pop (PdSorter *sorter, uint64_t limit, PdRecord *record);

/* The sorter must not be empty. */
uint64_t pd_sorter_get_oldest_time (PdSorter *sorter);
