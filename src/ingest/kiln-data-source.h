/* What the CPU says about a memory access: perf_mem_data_src, in words. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum
{
  KILN_DATA_SOURCE_OPERATION,
  KILN_DATA_SOURCE_LEVEL,
  KILN_DATA_SOURCE_SNOOP,
  KILN_DATA_SOURCE_TLB,
  KILN_N_DATA_SOURCE_PARTS
} KilnDataSourcePart;

/* Returns: the name of the field. */
const char *kiln_data_source_part_get_name (KilnDataSourcePart part);
/* Returns: (transfer full): such as "L1 hit"; "N/A" where the CPU is silent. */
char *kiln_data_source_describe (uint64_t data_source, KilnDataSourcePart part);
