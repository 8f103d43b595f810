#include "test-workspace.h"

TestWorkspace *
test_workspace_new (void)
{
  TestWorkspace *workspace = g_new (TestWorkspace, 1);

  workspace->dir = g_dir_make_tmp ("kiln-test-XXXXXX", NULL);
  g_assert_nonnull (workspace->dir);
  return workspace;
}

void
test_workspace_free (TestWorkspace *workspace)
{
  const char *argv[] = { "rm", "-rf", workspace->dir, NULL };

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
  g_free (workspace->dir);
  g_free (workspace);
}

char *
test_workspace_path (const TestWorkspace *workspace, const char *name)
{
  return g_build_filename (workspace->dir, name, NULL);
}

void
test_workspace_write (const TestWorkspace *workspace, const char *name, const char *text)
{
  g_autofree char *path = test_workspace_path (workspace, name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

static bool
run_shell (const TestWorkspace *workspace, const char *command, char **output, char **errors)
{
  const char *argv[] = { "/bin/sh", "-ec", command, NULL };
  g_auto (GStrv) env = g_environ_setenv (g_get_environ (), "HOME", workspace->dir, TRUE);
  int status = 0;

  env = g_environ_setenv (env, "TESTS", g_test_get_dir (G_TEST_DIST), TRUE);
  g_assert_true (g_spawn_sync (workspace->dir, (char **) argv, env, 0, NULL, NULL, output, errors,
                               &status, NULL));
  return status == 0;
}

char *
test_workspace_output (const TestWorkspace *workspace, const char *format, ...)
{
  g_autofree char *errors = NULL;
  char *output = NULL;
  va_list args;

  va_start (args, format);
  g_autofree char *command = g_strdup_vprintf (format, args);
  va_end (args);
  if (!run_shell (workspace, command, &output, &errors))
    g_error ("Failed: %s\n%s", command, errors);
  return output;
}

bool
test_workspace_require (const TestWorkspace *workspace, const char *what, const char *command)
{
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;

  if (run_shell (workspace, command, &output, &errors))
    return true;
  g_test_skip_printf ("needs %s", what);
  return false;
}

bool
test_workspace_require_perf (const TestWorkspace *workspace)
{
  return test_workspace_require (
      workspace, "a perf that may record",
      "perf record -q -N --no-bpf-event -e cpu-clock:u -g -o probe.data true");
}
