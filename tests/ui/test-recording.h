/* A made-up recording whose numbers are known, and which needs neither perf nor a compiler.
 *
 * Two threads take a sample each in every round, with the stack main;run;LEAF. The leaf is
 *
 *   worker-0   parse
 *   worker-1   parse in the first half of the rounds, and after that hash&co three times in four
 *              and emit once
 *
 * With @n_rare, a third thread runs that many further functions, rare_0 and on, once each.
 * The names are found if the workspace is given as symfs.
 */
#pragma once

#include "test-workspace.h"

/* @n_rounds is a multiple of 8. Returns: (transfer full): the path of @name in @workspace. */
char *test_recording_write (const TestWorkspace *workspace,
                            const char *name,
                            unsigned n_rounds,
                            unsigned n_rare);

/* The same for one with two events, two threads, and @n_samples random stacks of this @depth. */
char *test_recording_write_distinct (const TestWorkspace *workspace,
                                     const char *name,
                                     unsigned n_samples,
                                     unsigned depth);
