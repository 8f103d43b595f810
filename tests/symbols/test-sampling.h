/* Makes recordings of programs without running them. */
#pragma once

#include "test-synthetic.h"

/* Starts a recording of "program" with a sample on every instruction of "reference" that objdump
 * lists under a label matching @labels. Their addresses are left in the file "addresses". */
void
test_sample_instructions (TestSynthetic *file, const TestWorkspace *workspace, const char *labels);

/* The test fails unless there is exactly one. */
const KilnFunction *test_find_function (const KilnProfile *profile, const char *name);
