/* Loads a recording from a workspace, and looks at its stacks as text. */
#pragma once

#include "ingest/kiln-load.h"
#include "test-workspace.h"

/* @options may be NULL. The test fails if the load does. */
KilnProfile *
test_load (const TestWorkspace *workspace, const char *name, const KilnLoadOptions *options);

/* Each returns (transfer full) frames from the root, joined by ";". */
char *test_describe_stack (const KilnProfile *profile, uint32_t stack, bool with_inlines);
/* One line for each sample, with inlines. */
char *test_describe_samples (const KilnProfile *profile);

void test_assert_stacks (const KilnProfile *profile, const char *expected);
/* Returns: how many samples have a stack in which the regular expression @pattern is found. */
uint32_t test_count_stacks (const KilnProfile *profile, const char *pattern);

/* The test fails if there is none. */
const KilnBinary *test_find_binary (const KilnProfile *profile, const char *name);
