/* Recordings that arrive compressed, in an archive, through a pipe, or not at all. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test-synthetic.h"

static TestWorkspace *
make_recording (void)
{
  TestWorkspace *workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_run (workspace, "gcc -O2 -no-pie $TESTS/load/programs/inlines.c -o program");

  g_autofree char *address = test_workspace_output (workspace, "nm program | grep ' main$'");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  for (int i = 0; i < 20000; i++)
    test_synthetic_hit (&file, g_ascii_strtoull (address, NULL, 16));
  test_synthetic_end (&file);
  return workspace;
}

static void
test_packed (gconstpointer command)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();

  if (!test_workspace_require (workspace, "the program that makes this form", command))
    return;

  KilnProfile *profile = test_load (workspace, "packed", NULL);
  g_autofree char *dir = g_strdup (profile->recording.unpacked_dir);
  g_assert_cmpuint (test_count_stacks (profile, "^main$"), ==, 20000);
  g_assert_null (profile->recording.damage);
  kiln_profile_unref (profile);
  g_assert_true (!dir || !g_file_test (dir, G_FILE_TEST_EXISTS));
}

static void
test_cut (void)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();

  test_workspace_run (
      workspace,
      "gzip -k perf.data && head -c $(($(wc -c < perf.data.gz) * 3 / 4)) perf.data.gz > packed");

  g_autoptr (KilnProfile) profile = test_load (workspace, "packed", NULL);
  g_assert_cmpuint (profile->n_samples, >, 10000);
  g_assert_nonnull (profile->recording.damage);
}

static void
test_stays_inside (void)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();

  test_workspace_run (
      workspace,
      "mkdir out && ln -s $PWD/out link && echo text > note && tar cf packed perf.data link"
      " && for name in link/1 $PWD/out/2 ../../../../../..$PWD/out/3; do tar rPf packed "
      "--transform \"s|note|$name|\" note; done");

  g_autoptr (KilnProfile) profile = test_load (workspace, "packed", NULL);
  g_autofree char *written = test_workspace_output (
      workspace, "ls out; find %s ! -type f ! -type d", profile->recording.unpacked_dir);
  g_assert_cmpstr (written, ==, "");
}

static void
test_refused (void)
{
  static const char *const cases[][2] = {
    { "true", "No such file" },
    { "touch bad", "empty" },
    { "seq 1000 > bad", "not a recording" },
    { "seq 1000 | gzip > bad", "not a recording" },
    { "mkdir bad", "folder is not a recording" },
    { "tar cf bad program", "archive holds no recording" },
    { "head -c 60 perf.data > bad", "ends inside its header" },
    { "head -c 150 perf.data > bad", "list of events" },
  };
  g_autoptr (TestWorkspace) workspace = make_recording ();
  g_autofree char *path = test_workspace_path (workspace, "bad");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      test_workspace_run (workspace, "rm -rf bad && %s", cases[i][0]);
      g_assert_null (kiln_load (path, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, &error));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_silent_pipe (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *path = test_workspace_path (workspace, "pipe");
  g_autoptr (GError) error = NULL;

  test_workspace_run (workspace, "mkfifo pipe");

  GThread *thread = g_thread_new ("cancel", cancel, cancellable);
  g_assert_null (kiln_load (path, &(KilnLoadOptions){ 0 }, NULL, NULL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
}

static void
test_abandoned (void)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();
  g_autofree char *left = g_dir_make_tmp ("kiln-unpacked-XXXXXX", NULL);

  test_workspace_run (workspace, "tar cf perf.tar perf.data");

  g_autoptr (KilnProfile) open = test_load (workspace, "perf.tar", NULL);
  test_workspace_run (workspace, "touch %s/file && touch -d yesterday %s %s", left, left,
                      open->recording.unpacked_dir);
  kiln_profile_unref (test_load (workspace, "perf.tar", NULL));
  g_assert_false (g_file_test (left, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (open->recording.unpacked_dir, G_FILE_TEST_EXISTS));
}

/* Returns: (transfer full): why the workspace's file @name cannot be loaded. */
static char *
get_refusal (const TestWorkspace *workspace, const char *name)
{
  g_autofree char *path = test_workspace_path (workspace, name);
  g_autoptr (GError) error = NULL;

  g_assert_null (kiln_load (path, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, &error));
  return g_strdup (error->message);
}

/* The checksum comes long after the end of the tar file. */
static void
test_wrong_checksum (void)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();

  if (!test_workspace_require (workspace, "zstd",
                               "tar -b 4096 -cf - perf.data | zstd --check > packed"))
    return;
  kiln_profile_unref (test_load (workspace, "packed", NULL));
  test_workspace_run (workspace, "truncate -s -4 packed && printf sum! >> packed");

  g_autofree char *refusal = get_refusal (workspace, "packed");
  g_assert_nonnull (strstr (refusal, "damaged"));
}

/* The test that calls it must run in a subprocess. Returns: the workspace of its parent. */
static TestWorkspace
get_parent_workspace (void)
{
  return (TestWorkspace){ (char *) g_getenv ("TEST_WORKSPACE") };
}

/* Runs the current test again in a subprocess whose TMPDIR is the workspace's "tmp". */
static void
run_subprocess (const TestWorkspace *workspace)
{
  g_autofree char *tmp = test_workspace_path (workspace, "tmp");
  g_autofree char *old_tmp = g_strdup (g_get_tmp_dir ());

  test_workspace_run (workspace,
                      "mkdir -p tmp && tar cf packed perf.data program && gzip -kf perf.data");
  g_setenv ("TEST_WORKSPACE", workspace->dir, TRUE);
  g_setenv ("TMPDIR", tmp, TRUE);
  g_test_trap_subprocess (NULL, 0, 0);
  g_setenv ("TMPDIR", old_tmp, TRUE);
}

static void
test_signal (gconstpointer number)
{
  if (g_test_subprocess ())
    {
      TestWorkspace parent = get_parent_workspace ();

      (void) signal (GPOINTER_TO_INT (number), SIG_DFL);
      kiln_load_clean_up_on_signals ();

      g_autoptr (KilnProfile) profile = test_load (
          &parent, GPOINTER_TO_INT (number) == SIGKILL ? "perf.data.gz" : "packed", NULL);
      g_printerr ("loaded");
      (void) raise (GPOINTER_TO_INT (number));
      return;
    }

  g_autoptr (TestWorkspace) workspace = make_recording ();
  run_subprocess (workspace);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("loaded");

  g_autofree char *left = test_workspace_output (workspace, "ls -A tmp");
  g_assert_cmpstr (left, ==, "");
}

static void
test_no_room (void)
{
  if (g_test_subprocess ())
    {
      TestWorkspace parent = get_parent_workspace ();

      (void) signal (SIGXFSZ, SIG_IGN);
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 4096, 4096 });

      g_autofree char *refusal = get_refusal (&parent, "perf.data.gz");
      g_assert_nonnull (strstr (refusal, g_get_tmp_dir ()));
      g_assert_nonnull (strstr (refusal, "TMPDIR"));
      return;
    }

  g_autoptr (TestWorkspace) workspace = make_recording ();
  run_subprocess (workspace);
  g_test_trap_assert_passed ();
}

static void
test_owned_by_root (void)
{
  g_autoptr (TestWorkspace) workspace = make_recording ();

  if (!test_workspace_require (workspace, "root's rights", "test $(id -u) = 0 && chmod 755 ."))
    return;
  g_assert_cmpint (seteuid (65534), ==, 0);

  g_autofree char *refusal = get_refusal (workspace, "perf.data");
  g_assert_cmpint (seteuid (0), ==, 0);
  g_assert_nonnull (strstr (refusal, "“root”"));
  g_assert_nonnull (strstr (refusal, "sudo chown"));
}

#define PERF_ARCHIVE                                                                               \
  "perf buildid-cache -a program && rm program && tar cjf perf.data.tar.bz2 -C .debug . && "

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/archives/gzip", "gzip -c perf.data > packed", test_packed);
  g_test_add_data_func ("/archives/xz", "xz -c perf.data > packed", test_packed);
  g_test_add_data_func ("/archives/pipe",
                        "mkfifo packed; sh -c 'cat perf.data > packed' > /dev/null 2>&1 &",
                        test_packed);
  g_test_add_data_func ("/archives/beside-its-binary",
                        "mkdir run && mv program perf.data run && tar czf packed run", test_packed);
  g_test_add_data_func ("/archives/with-cache", PERF_ARCHIVE "tar cf packed perf.data .debug",
                        test_packed);
  g_test_add_data_func ("/archives/with-perf-archive",
                        PERF_ARCHIVE "tar czf packed perf.data.tar.bz2 perf.data", test_packed);
  g_test_add_func ("/archives/cut", test_cut);
  g_test_add_func ("/archives/stays-inside", test_stays_inside);
  g_test_add_func ("/archives/refused", test_refused);
  g_test_add_func ("/archives/silent-pipe", test_silent_pipe);
  g_test_add_func ("/archives/abandoned", test_abandoned);
  g_test_add_func ("/archives/wrong-checksum", test_wrong_checksum);
  g_test_add_data_func ("/archives/terminated", GINT_TO_POINTER (SIGTERM), test_signal);
  g_test_add_data_func ("/archives/broken-pipe", GINT_TO_POINTER (SIGPIPE), test_signal);
  g_test_add_data_func ("/archives/killed", GINT_TO_POINTER (SIGKILL), test_signal);
  g_test_add_func ("/archives/no-room", test_no_room);
  g_test_add_func ("/archives/owned-by-root", test_owned_by_root);
  return g_test_run ();
}
