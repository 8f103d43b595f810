/* What to record, and the commands that do it. */
#pragma once

#include "profile/kiln-profile.h"
#include "record/kiln-record-host.h"

#define KILN_RECORD_FREQUENCY 999
#define KILN_RECORD_AUTOMATIC_STACK_SIZE (-1)
#define KILN_RECORD_MAX_STACK_SIZE 65528
/* Unless a duration is given, counting ends once it has passed both of these. */
#define KILN_RECORD_COUNTING_SECONDS 10
#define KILN_RECORD_COUNTING_CALLS 1000000

/* It owns its strings. The types are those of GOptionEntry. */
typedef struct
{
  KilnRecordHost host;
  char *probes; /* a pattern, "GROUP:*SUFFIX", that matches only the probes of this plan */

  GStrv command;   /* to launch; or else */
  GArray *pids;    /* uint32_t: to attach to */
  GStrv variables; /* NULL, or what the user sets for the command: NAME=VALUE */
  char *folder;    /* to run in; NULL for the current one */
  char *output;
  gboolean overwrite;
  GStrv events; /* NULL for the best there is */
  int frequency;
  gint64 period;  /* unless 0, it replaces the frequency */
  int stack_size; /* 0 follows frame pointers instead */
  double seconds; /* 0 for no limit */
  gboolean waits, page_faults, syscalls, branches;
  gboolean runtime_flags; /* set the variables that make runtimes name their code */
  gboolean raw;           /* perf writes the file itself, with the copies of stacks */
  GStrv counted;          /* NULL, or the functions whose calls are counted: NAME or NAME@BINARY */
} KilnRecordPlan;

/* kiln-record-plan.c */

/* Returns: (transfer full): a plan with the defaults for this computer, and nothing to record. */
KilnRecordPlan *kiln_record_plan_new (void);
/* Returns: (transfer full). */
KilnRecordPlan *kiln_record_plan_copy (const KilnRecordPlan *plan);
void kiln_record_plan_free (KilnRecordPlan *plan);

/* Sets the command and its variables. @words (nullable) may start with NAME=VALUE, or with env. */
void kiln_record_plan_set_command (KilnRecordPlan *plan, const char *const *words);
/* The same from a line that is quoted as for a shell. No shell ever sees it. */
bool kiln_record_plan_parse_command (KilnRecordPlan *plan, const char *line, GError **error);
/* Returns: (transfer full): the command, after env and the variables if there are any. */
GStrv kiln_record_plan_get_command (const KilnRecordPlan *plan);

/* An error of G_OPTION_ERROR means that the settings make no sense, G_IO_ERROR_EXISTS that the
 * output would be overwritten unasked. */
bool kiln_record_plan_check (const KilnRecordPlan *plan, GError **error);

/* Returns: (transfer full): @path, made absolute from the plan's folder. */
char *kiln_record_plan_resolve (const KilnRecordPlan *plan, const char *path);
/* Returns: (transfer full) (nullable): the path of the program to launch. */
char *kiln_record_plan_find_program (const KilnRecordPlan *plan);
/* Returns: (transfer full): perf.data, or the like if the plan's folder has that already. */
char *kiln_record_plan_suggest_output (const KilnRecordPlan *plan);

/* kiln-record-arguments.c */

/* Returns: (transfer full): the perf command that writes the plan's file itself. */
GStrv kiln_record_plan_get_arguments (const KilnRecordPlan *plan);
/* Returns: (transfer full): the one that writes to its standard output, and takes commands on the
 * descriptors 3 and 4. It attaches to just @pids (element-type uint32_t). */
GStrv kiln_record_plan_get_streaming_arguments (const KilnRecordPlan *plan, const GArray *pids);

/* kiln-record-options.c */

/* Parses the words after "kiln-cli record", which *@arguments has from index 1, with the options
 * that @context has besides. What they do not mention stays as it is in @plan. */
bool kiln_record_plan_parse_options (KilnRecordPlan *plan,
                                     GOptionContext *context,
                                     GStrv *arguments,
                                     GError **error);
/* Returns: (transfer full): the kiln-cli command for @plan, less its output. */
GStrv kiln_record_plan_spell (const KilnRecordPlan *plan);
/* Returns: (transfer full): a plan that repeats @profile, as far as that tells how it was made. It
 * comes from a file, so the user must see it before it runs. */
KilnRecordPlan *kiln_record_plan_new_from_profile (const KilnProfile *profile);
/* Takes over the options of @line, a "kiln-cli record" command, but not its program.
 * Returns: whether it is one. */
bool kiln_record_plan_apply_remedy (KilnRecordPlan *plan, const char *line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnRecordPlan, kiln_record_plan_free)
