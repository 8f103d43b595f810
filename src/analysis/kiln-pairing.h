/* Which functions and stacks of two shapes are the same. It does not depend on any filter. */
#pragma once

#include "analysis/kiln-diff.h"

typedef enum
{
  KILN_BEFORE,
  KILN_AFTER,
  KILN_N_SIDES
} KilnSide;

typedef struct
{
  KilnShape *shapes[KILN_N_SIDES];
  GArray *rows;                          /* KilnDiffRow, without changes */
  uint32_t *function_rows[KILN_N_SIDES]; /* per function, its row or KILN_NONE */

  /* Set by kiln_pairing_merge(): the shape of both, and its slot for each slot of the earlier side,
   * then for each of the later. */
  KilnShape *merged;
  uint32_t *merged_slots;

  /*< private >*/
  GMutex lock;
  bool *called; /* per row: not only inlined */
} KilnPairing;

/* Returns: (transfer full). */
KilnPairing *kiln_pairing_new (const KilnShape *before, const KilnShape *after);
KilnPairing *kiln_pairing_ref (const KilnPairing *result);
void kiln_pairing_unref (KilnPairing *result);

/* Does nothing the second time. Safe from any thread. Returns: false if cancelled. */
bool kiln_pairing_merge (KilnPairing *self, const KilnCancel *cancel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnPairing, kiln_pairing_unref)
