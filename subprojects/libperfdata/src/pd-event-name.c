#include <inttypes.h>

#include "pd-metadata.h"

static const char *const hardware_names[] = {
  "cycles",
  "instructions",
  "cache-references",
  "cache-misses",
  "branches",
  "branch-misses",
  "bus-cycles",
  "stalled-cycles-frontend",
  "stalled-cycles-backend",
  "ref-cycles",
};

static const char *const software_names[] = {
  "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
  "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
  "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static const char *const cache_names[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
                                           "iTLB",      "branch",    "node" };
static const char *const cache_results[][2] = {
  { "loads", "load-misses" },
  { "stores", "store-misses" },
  { "prefetches", "prefetch-misses" },
};

static char *
make_base_name (const PdEvent *event)
{
  /* The upper half names the PMU on hybrid CPUs. */
  uint32_t config = (uint32_t) event->config;
  uint32_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

  if (event->type == PD_TYPE_HARDWARE && config < G_N_ELEMENTS (hardware_names))
    return g_strdup (hardware_names[config]);
  if (event->type == PD_TYPE_SOFTWARE && config < G_N_ELEMENTS (software_names))
    return g_strdup (software_names[config]);
  if (event->type == PD_TYPE_CACHE && cache < G_N_ELEMENTS (cache_names)
      && operation < G_N_ELEMENTS (cache_results) && result < 2)
    return g_strdup_printf ("%s-%s", cache_names[cache], cache_results[operation][result]);
  if (event->type == PD_TYPE_TRACEPOINT)
    return g_strdup_printf ("tracepoint-%" PRIu64, event->config);
  if (event->type == PD_TYPE_RAW)
    return g_strdup_printf ("r%" PRIx64, event->config);
  return g_strdup_printf ("pmu%" PRIu32 "-0x%" PRIx64, event->type, event->config);
}

char *
pd_event_make_name (const PdEvent *event)
{
  g_autofree char *base = make_base_name (event);
  const char *mode = event->flags & PD_ATTR_EXCLUDE_KERNEL ? "u"
                     : event->flags & PD_ATTR_EXCLUDE_USER ? "k"
                                                           : "";

  return g_strdup_printf ("%s%s%s%.*s", base, *mode || event->precise_ip ? ":" : "", mode,
                          event->precise_ip, "ppp");
}
