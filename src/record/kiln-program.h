/* The program that a plan launches. It is held back until perf has attached to it. */
#pragma once

#include "record/kiln-record-plan.h"

/* A zeroed one is no program. */
typedef struct
{
  uint32_t pid;
  bool has_ended;
  int exit_status; /* as a shell gives it */

  /*< private >*/
  bool is_held;
  int gate;
} KilnProgram;

/* Returns: (transfer full): this process's environment with @variables. */
GStrv kiln_program_make_environment (GStrv variables);

/* Makes its process, which ends with the calling thread. It gets @output for its output and no
 * input, or with -1 this process's streams. */
bool kiln_program_prepare (
    KilnProgram *program, const KilnRecordPlan *plan, GStrv variables, int output, GError **error);
/* Lets it run, once. */
void kiln_program_release (KilnProgram *program);
/* Returns: whether it has ended. */
bool kiln_program_poll (KilnProgram *program);
/* Returns: the exit status that a shell gives for a @status of waitpid(). */
int kiln_program_convert_status (int status);
