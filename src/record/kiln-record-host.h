/* What this computer lets the user record. Finding out changes nothing. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct
{
  bool has_perf;
  bool
      lacks_linux_tools; /* the perf on the PATH is only Ubuntu's script, which found no real one */
  /* A perf with capabilities of its own may do more than these two say. */
  bool may_sample;
  bool may_sample_kernel;
  bool may_trace;       /* use tracepoints */
  bool lacks_build_ids; /* in the records of mappings, as before Linux 5.12 */
  bool lacks_counters;
  bool lacks_branches;
  int paranoid;
  uint32_t n_cpus;
  uint32_t max_frequency;
  uint32_t buffer_kib; /* for each CPU; 0 leaves it to perf */
} KilnRecordHost;

KilnRecordHost kiln_record_host_inspect (void);

/* Says what stands in the way of recording. *@fix is set to a command for the user to run, or NULL.
 * Returns: (transfer full) (nullable): NULL if nothing does. */
char *kiln_record_host_explain (const KilnRecordHost *host, const char **fix);

/* Lets users record the stacks of their waits. */
#define KILN_RECORD_GRANT_WAITS "sudo sysctl kernel.perf_event_paranoid=1"
