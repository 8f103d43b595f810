/* Shares out among threads the work of looking up a profile's addresses. Each gets a symbolizer to
 * itself and consecutive addresses of one binary, so that few units are read twice. */
#pragma once

#include <gio/gio.h>

#include "symbols/kiln-range-index.h"
#include "symbols/kiln-symbolizer.h"

typedef struct
{
  KilnDso *dso;
  KilnSymbolizer *symbolizer;
  const KilnRange *addresses; /* by rising offset; their values are rows */
  uint32_t count;
  gpointer result;

  /*< private >*/
  uint32_t binary;
  bool is_share; /* split off from the binary's first batch */
  bool owns_symbolizer;
} KilnAddressBatch;

typedef struct
{
  const KilnAddress *addresses;
  uint32_t n_addresses;
  const bool *wanted; /* (nullable): per address */
  uint32_t n_binaries;
  uint32_t n_threads;
  GCancellable *cancellable;

  /* These two are called from any thread. The first returns (transfer none) the binary's DSO,
   * or NULL to pass over it; the second, the batch's result. */
  KilnDso *(*get_dso) (uint32_t binary, gpointer user_data);
  gpointer (*visit) (const KilnAddressBatch *batch, gpointer user_data);
  GDestroyNotify free_result;
  /* (nullable): called from the caller's thread. */
  void (*progress) (double fraction, gpointer user_data);
  gpointer user_data;
} KilnAddressBatchWork;

typedef struct
{
  GPtrArray *
      visited; /* KilnAddressBatch, by binary and offset; none for a binary without names or code */

  /*< private >*/
  KilnRangeIndex *lists;
  uint32_t n_lists;
  GDestroyNotify free_result;
} KilnAddressBatches;

/* Returns: (transfer full): the batches; only some if cancelled. Free them before the DSOs. */
KilnAddressBatches *kiln_address_batches_visit (const KilnAddressBatchWork *work);
void kiln_address_batches_free (KilnAddressBatches *batches);

/* Returns: how many threads to use if the user has not said. */
uint32_t kiln_count_default_threads (void);
