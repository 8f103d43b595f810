/* Runs kiln-cli in a workspace. */
#pragma once

#include "test-workspace.h"

/* @arguments may go on with a pipe; "kiln" is the program. */
static inline void
assert_cli (const TestWorkspace *workspace, const char *arguments, const char *expected)
{
  g_autofree char *output =
      test_workspace_output (workspace, "kiln() { '" KILN_CLI "' \"$@\"; }; kiln %s", arguments);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

#define PICK(filter) " --format json 2>/dev/null | jq -cr '" filter "'"
