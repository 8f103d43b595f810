/* What makes Python, Node, Java and .NET tell the names of their code. */
#pragma once

#include "record/kiln-record-plan.h"

/* Adds Kiln's flags to *@variable, NAME=VALUE, if it is one that holds a runtime's flags. */
void kiln_runtimes_extend_variable (char **variable);

/* Returns: (transfer full): NAME=VALUE for each variable that the plan's program gets and this
 * process lacks or has otherwise: the user's own and the runtimes'. */
GStrv kiln_runtimes_get_variables (const KilnRecordPlan *plan);

/* Returns: (transfer full) (nullable): what to tell the user, if @path is a runtime that cannot
 * name its code. */
char *kiln_runtimes_judge_binary (const char *path);

/* Has the process @pid write its JIT map, if it is a JVM. It blocks for a few seconds at most.
 * Returns: whether it did. */
bool kiln_runtimes_request_map (uint32_t pid);
