/* What to record, and the perf command that does it. */
#pragma once

#include "record/kiln-record-host.h"

#define KILN_RECORD_FREQUENCY 999
#define KILN_RECORD_STACK_SIZE 16384
#define KILN_RECORD_MAX_STACK_SIZE 65528

/* It owns its strings. The types are those of GOptionEntry. */
typedef struct
{
  KilnRecordHost host;
  char *probes; /* a pattern, "GROUP:*SUFFIX", that matches only the probes of this plan */

  GStrv command; /* to launch; or else */
  int pid;       /* to attach to */
  char *folder;  /* to run in; NULL for the current one */
  char *output;
  gboolean overwrite;
  GStrv events; /* NULL for the best there is */
  int frequency;
  gint64 period;  /* unless 0, it replaces the frequency */
  int stack_size; /* 0 follows frame pointers instead */
  double seconds; /* 0 for no limit */
  gboolean waits;
  gboolean branches;
  GStrv counted; /* NULL, or the functions whose calls are counted: NAME or NAME@BINARY */
} KilnRecordPlan;

/* Returns: (transfer full): a plan with the defaults for this computer, and nothing to record. */
KilnRecordPlan *kiln_record_plan_new (void);
/* Returns: (transfer full): the same, with the host and the probes' names of @other. */
KilnRecordPlan *kiln_record_plan_new_like (const KilnRecordPlan *other);
void kiln_record_plan_free (KilnRecordPlan *plan);

/* Sets the command from a line that is quoted as for a shell. No shell ever sees it. */
bool kiln_record_plan_parse_command (KilnRecordPlan *plan, const char *line, GError **error);

/* An error of G_OPTION_ERROR means that the settings make no sense, G_IO_ERROR_EXISTS that the
 * output would be overwritten unasked. */
bool kiln_record_plan_check (const KilnRecordPlan *plan, GError **error);

/* Returns: (transfer full): perf and its arguments. */
GStrv kiln_record_plan_get_arguments (const KilnRecordPlan *plan);
/* Returns: (transfer full): @path, made absolute from the plan's folder. */
char *kiln_record_plan_resolve (const KilnRecordPlan *plan, const char *path);
/* Returns: (transfer full) (nullable): the path of the program to launch. */
char *kiln_record_plan_find_program (const KilnRecordPlan *plan);
/* Returns: (transfer full): perf.data, or the like if the plan's folder has that already. */
char *kiln_record_plan_suggest_output (const KilnRecordPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnRecordPlan, kiln_record_plan_free)
