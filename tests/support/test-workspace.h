/* A scratch folder in which a test builds programs, records them and runs other tools. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct
{
  char *dir;
} TestWorkspace;

TestWorkspace *test_workspace_new (void);
/* Removes the folder with all that it holds. */
void test_workspace_free (TestWorkspace *workspace);

/* Returns: (transfer full): the path of @name inside the folder. */
char *test_workspace_path (const TestWorkspace *workspace, const char *name);
void test_workspace_write (const TestWorkspace *workspace, const char *name, const char *text);

/* Runs a shell command in the folder, with HOME set to it and $TESTS naming the tests' source
 * folder. The test fails if the command does. Returns: (transfer full): its standard output. */
char *test_workspace_output (const TestWorkspace *workspace, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
#define test_workspace_run(...) g_free (test_workspace_output (__VA_ARGS__))

/* Runs a shell command likewise. Returns: whether it succeeded; if not, the test is marked as
 * skipped for the lack of @what. */
bool test_workspace_require (const TestWorkspace *workspace, const char *what, const char *command);
/* The same, for a perf that may record. */
bool test_workspace_require_perf (const TestWorkspace *workspace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestWorkspace, test_workspace_free)
