/* The switch records from which a reader of a pack derives the same thread states again. */
#pragma once

#include "pack/kiln-pack.h"

typedef struct
{
  uint64_t time;
  uint32_t thread;
  uint32_t comm; /* or KILN_NONE */
  uint16_t cpu;
  uint16_t misc; /* PdMisc */
} KilnPackSwitch;

/* Returns: (transfer full) (element-type KilnPackSwitch): in time order, for the selected threads.
 * States that reach beyond the selected time are cut at its ends. */
GArray *kiln_pack_list_switches (const KilnPack *pack);
