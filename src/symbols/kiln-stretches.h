/* Shares out among threads the work of looking up a profile's addresses. Each gets a module of its
 * own and consecutive addresses of one binary, so that few units are read twice. */
#pragma once

#include <gio/gio.h>

#include "symbols/kiln-module.h"
#include "symbols/kiln-range-index.h"

typedef struct
{
  KilnModule *module;
  const KilnRange *addresses; /* by rising offset; their values are rows */
  uint32_t count;
  gpointer result;

  /*< private >*/
  uint32_t binary;
  bool is_fork;
} KilnStretch;

typedef struct
{
  const KilnAddress *addresses;
  uint32_t n_addresses;
  const bool *wanted; /* (nullable): per address */
  uint32_t n_binaries;
  uint32_t n_threads;
  GCancellable *cancellable;

  /* These two are called from any thread. The first returns (transfer none) the binary's module,
   * or NULL to pass over it; the second, the stretch's result. */
  KilnModule *(*get_module) (uint32_t binary, gpointer user_data);
  gpointer (*visit) (const KilnStretch *stretch, gpointer user_data);
  GDestroyNotify free_result;
  /* (nullable): called from the caller's thread. */
  void (*progress) (double fraction, gpointer user_data);
  gpointer user_data;
} KilnStretchWork;

typedef struct
{
  GPtrArray *visited; /* KilnStretch, by binary and offset */

  /*< private >*/
  KilnRangeIndex *lists;
  uint32_t n_lists;
  GDestroyNotify free_result;
} KilnStretches;

/* Returns: (transfer full): the stretches; only some if cancelled. Free them before the modules. */
KilnStretches *kiln_stretches_visit (const KilnStretchWork *work);
void kiln_stretches_free (KilnStretches *stretches);

/* Returns: how many threads to use if the user has not said. */
uint32_t kiln_count_default_threads (void);
