#include "ingest/kiln-data-source.h"

#include <linux/perf_event.h>
#include <stdbool.h>

const char *
kiln_data_source_part_get_name (KilnDataSourcePart part)
{
  return (const char *const[]){ "mem_op", "mem_level", "mem_snoop", "mem_tlb" }[part];
}

/* Appends the name of each bit that is set, from the lowest on. */
#define APPEND_BITS(text, bits, ...)                                                               \
  append_bits (text, bits, (const char *const[]){ __VA_ARGS__, NULL })

static void
append_bits (GString *text, uint64_t bits, const char *const *names)
{
  for (; *names; names++, bits >>= 1)
    if (bits & 1)
      g_string_append_printf (text, "%s%s", text->len ? " or " : "", *names);
}

/* Levels and TLBs both start with the bits for unknown, hit and miss. */
static void
append_outcome (GString *text, uint64_t bits)
{
  if (text->len > 0 && bits & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS))
    g_string_append (text, bits & PERF_MEM_LVL_HIT ? " hit" : " miss");
}

static void
append_level (GString *text, uint64_t source)
{
  static const char *const numbered[16] = {
    NULL,  "L1",  "L2",        "L3",      "L4",  "L2 MHB", "Memory-side cache", "L0", "Uncached",
    "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM",
  };
  const char *level = numbered[source >> PERF_MEM_LVLNUM_SHIFT & 0xf];
  uint64_t bits = source >> PERF_MEM_LVL_SHIFT;

  if (level)
    g_string_printf (text, "%s%s", source >> PERF_MEM_REMOTE_SHIFT & 1 ? "Remote " : "", level);
  else
    APPEND_BITS (text, bits >> 3, "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
                 "Remote RAM (2 hops)", "Remote cache (1 hop)", "Remote cache (2 hops)", "I/O",
                 "Uncached");
  append_outcome (text, bits);
}

char *
kiln_data_source_describe (uint64_t source, KilnDataSourcePart part)
{
  GString *text = g_string_new (NULL);

  switch (part)
    {
    case KILN_DATA_SOURCE_OPERATION:
      APPEND_BITS (text, source >> (PERF_MEM_OP_SHIFT + 1), "load", "store", "prefetch", "execute");
      break;
    case KILN_DATA_SOURCE_LEVEL:
      append_level (text, source);
      break;
    case KILN_DATA_SOURCE_SNOOP:
      APPEND_BITS (text, source >> (PERF_MEM_SNOOP_SHIFT + 1), "None", "Hit", "Miss", "HitM");
      APPEND_BITS (text, source >> PERF_MEM_SNOOPX_SHIFT, "Fwd", "Peer");
      break;
    default:
      APPEND_BITS (text, source >> (PERF_MEM_TLB_SHIFT + 3), "L1", "L2", "Walker", "Fault");
      append_outcome (text, source >> PERF_MEM_TLB_SHIFT);
      break;
    }
  return g_string_free (text->len ? text : g_string_assign (text, "N/A"), FALSE);
}
