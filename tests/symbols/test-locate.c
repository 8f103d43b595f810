/* The file that ran is found wherever it is, and no other lends its names. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "symbols/kiln-elf.h"
#include "test-sampling.h"

#define START 0x10000
#define BUILD(name)                                                                                \
  "printf '.text\\n.globl " name "\\n" name ": .ascii \"" name                                     \
  "\"\\n.skip 4096\\n' | as -o code.o"                                                             \
  " && ld --build-id -e " name " -z max-page-size=4096 -z separate-code code.o -o " name
#define RECORD "perf record -q -N -e cpu-clock:u -F 2000 -o perf.data "

typedef struct
{
  TestWorkspace *workspace;
  TestSynthetic file;
  struct utsname here;
} Fixture;

/* Starts a recording on this machine, beside two programs that each have a function of their name.
 */
static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->workspace = test_workspace_new ();
  test_workspace_run (fixture->workspace, BUILD ("old") " && " BUILD ("new") " && mkdir kept");
  test_synthetic_begin (&fixture->file, fixture->workspace, NULL, 0);
  uname (&fixture->here);
  fixture->file.info.hostname = fixture->here.nodename;
  fixture->file.info.os_release = fixture->here.release;
  fixture->file.info.arch = fixture->here.machine;
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  test_workspace_free (fixture->workspace);
}

/* Maps the file @actual under the name @claimed, and samples it. */
static void
run (Fixture *fixture, const char *claimed, const char *actual, uint64_t generation)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, claimed);
  g_autofree char *real = test_workspace_path (fixture->workspace, actual);
  struct stat status;

  g_assert_cmpint (stat (real, &status), ==, 0);
  test_synthetic_add (&fixture->file, (PdSideband){ .type = PD_RECORD_MMAP2,
                                                    .misc = PD_MISC_USER,
                                                    .mmap = { .pid = fixture->file.origin.pid,
                                                              .tid = fixture->file.origin.tid,
                                                              .start = START,
                                                              .length = 4096,
                                                              .offset = 4096,
                                                              .inode = status.st_ino,
                                                              .inode_generation = generation,
                                                              .device_major = major (status.st_dev),
                                                              .device_minor = minor (status.st_dev),
                                                              .executable = true,
                                                              .path = path } });
  test_synthetic_hit (&fixture->file, START + 8);
}

/* Files the build id of @actual under the name @claimed. */
static void
add_build_id (Fixture *fixture, const char *claimed, const char *actual)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, claimed);
  g_autofree char *text = test_workspace_output (
      fixture->workspace, "readelf -n %s | awk '/Build ID/ { printf $3 }'", actual);
  PdBuildId id = { .size = strlen (text) / 2 };

  for (size_t i = 0; i < id.size; i++)
    id.bytes[i] = g_ascii_xdigit_value (text[2 * i]) << 4 | g_ascii_xdigit_value (text[2 * i + 1]);
  pd_writer_add_build_id (fixture->file.writer, path, &id, false);
}

static void
assert_names (Fixture *fixture, const char *expected)
{
  g_autofree char *dir = test_workspace_path (fixture->workspace, "kept");
  g_autoptr (KilnProfile) profile =
      test_load (fixture->workspace, "perf.data",
                 &(KilnLoadOptions){ .paths.debug_dirs = (char *[]){ dir, NULL } });

  test_assert_stacks (profile, expected);
}

static void
test_same_path_other_file (Fixture *fixture, gconstpointer data)
{
  run (fixture, "new", "new", 0);
  run (fixture, "new", "old", 0);
  run (fixture, "new", "new", 0);
  test_synthetic_end (&fixture->file);
  assert_names (fixture, "new\n[new]\nnew");
}

static void
test_other_machine (Fixture *fixture, gconstpointer data)
{
  fixture->file.info.hostname = "elsewhere";
  run (fixture, "new", "old", 0);
  test_synthetic_end (&fixture->file);
  assert_names (fixture, "[new]");
}

/* The header has one build id for the path, that of the last file. */
static void
test_replaced (Fixture *fixture, gconstpointer data)
{
  fixture->file.info.hostname = "elsewhere";
  add_build_id (fixture, "program", "new");
  run (fixture, "program", "old", 0);
  run (fixture, "program", "new", 0);
  test_synthetic_end (&fixture->file);
  test_workspace_run (fixture->workspace, "cp new kept/program");
  assert_names (fixture, "[program]\nnew");
}

static void
test_injected (Fixture *fixture, gconstpointer data)
{
  run (fixture, "new", "new", 1);
  test_synthetic_end (&fixture->file);
  assert_names (fixture, "new");
}

static void
test_renamed (Fixture *fixture, gconstpointer data)
{
  add_build_id (fixture, "program", "old");
  run (fixture, "program", "old", 0);
  test_synthetic_end (&fixture->file);
  test_workspace_run (fixture->workspace, "cp new kept/program");
  assert_names (fixture, "[program]");
  test_workspace_run (fixture->workspace, "mkdir kept/1.0 && mv old kept/1.0/anything");
  assert_names (fixture, "old");
}

static void
test_deleted (Fixture *fixture, gconstpointer data)
{
  run (fixture, "new (deleted)", "old", 0);
  test_synthetic_end (&fixture->file);
  assert_names (fixture, "[new]");
  test_workspace_run (fixture->workspace, "cp old kept/new");
  assert_names (fixture, "old");
}

static void
test_apk (Fixture *fixture, gconstpointer data)
{
  add_build_id (fixture, "gone/base.apk!/lib/libold.so", "old");
  run (fixture, "gone/base.apk!/lib/libold.so", "old", 0);
  test_synthetic_end (&fixture->file);
  test_workspace_run (fixture->workspace, "mkdir lib && mv new lib/liba.so && mv old lib/libold.so "
                                          "&& python3 -m zipfile -c kept/base.apk lib");
  assert_names (fixture, "old");
  test_workspace_run (fixture->workspace, "mkdir gone && mv kept/base.apk gone");
  assert_names (fixture, "old");
}

static void
test_cut_short (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "old");
  g_autoptr (KilnElf) elf = kiln_elf_open (path, NULL);

  test_synthetic_end (&fixture->file);
  g_assert_false (kiln_elf_has_changed (elf));
  test_workspace_run (fixture->workspace, ": > old");
  g_assert_cmpuint (kiln_bytes_get (elf->file, 8192, 8, false), ==, 0);
  g_assert_true (kiln_elf_has_changed (elf));
}

/* Builds "old" and "new", which each spin in a function of that name; for ever if given an
 * argument. */
static bool
build_spinners (const TestWorkspace *workspace)
{
  test_workspace_write (
      workspace, "spin.c",
      "#include <time.h>\n"
      "void NAME (void) { for (volatile int i = 0; i < 1000000; i++) continue; }\n"
      "int main (int n, char **words) { while (n > 1 || clock () < 50000) NAME (); }\n");
  test_workspace_run (workspace,
                      "gcc -g -DNAME=old spin.c -o old && gcc -g -DNAME=new spin.c -o new");
  return test_workspace_require_perf (workspace);
}

/* @command runs "old" and then "new" under one path. The first gets no names. */
static void
test_changed_while_recorded (gconstpointer command)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!build_spinners (workspace)
      || (strstr (command, "unshare")
          && !test_workspace_require (workspace, "namespaces", "unshare -rm true")))
    return;
  test_workspace_run (workspace, "cp old program && " RECORD "sh -c \"%s\"",
                      (const char *) command);

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  const char *nameless = strstr (command, "unshare") ? "\n[new]\n" : "\n[program]\n";
  g_autofree char *stacks = test_describe_samples (profile);
  g_assert_nonnull (strstr (stacks, "\nnew\n"));
  g_assert_nonnull (strstr (stacks, nameless));
  g_assert_true (g_strrstr (stacks, nameless) < strstr (stacks, "\nnew\n"));
}

/* The process has its own /tmp and number. */
static void
test_running_container (Fixture *fixture, gconstpointer data)
{
  const TestWorkspace *workspace = fixture->workspace;

  if (!test_workspace_require (workspace, "namespaces", "unshare -rmpf true"))
    {
      test_synthetic_end (&fixture->file);
      return;
    }
  test_workspace_write (workspace, "inside.sh",
                        "mount -t tmpfs none /tmp && echo 20000 100 compiled > /tmp/perf-1.map"
                        " && read -r pid rest < /proc/self/stat && echo $pid && exec sleep 30\n");

  g_autoptr (GSubprocess) container = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "env", "-C",
      workspace->dir, "unshare", "-rmpf", "--kill-child", "sh", "inside.sh", NULL);
  char pid[16] = "";
  g_assert_cmpint (g_input_stream_read (g_subprocess_get_stdout_pipe (container), pid,
                                        sizeof pid - 1, NULL, NULL),
                   >, 0);
  fixture->file.origin.pid = fixture->file.origin.tid = g_ascii_strtoull (pid, NULL, 10);
  test_synthetic_map (&fixture->file, PD_MISC_USER, 0x20000, 0x1000, 0, "//anon");
  test_synthetic_hit (&fixture->file, 0x20000);
  test_synthetic_end (&fixture->file);
  test_workspace_run (workspace, "touch -d '2 seconds' perf.data");
  assert_names (fixture, "compiled");
  g_subprocess_force_exit (container);
  g_subprocess_wait (container, NULL, NULL);
}

static void
test_running_deleted (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "old");

  if (!build_spinners (workspace))
    return;

  g_autoptr (GSubprocess) program = g_subprocess_new (0, NULL, path, "for ever", NULL);
  test_workspace_run (workspace, "mv new old && " RECORD "-p %s sleep 0.2",
                      g_subprocess_get_identifier (program));

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  g_subprocess_force_exit (program);
  g_subprocess_wait (program, NULL, NULL);
  g_assert_cmpuint (test_count_stacks (profile, "^old$"), >, profile->n_samples / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name, test) g_test_add ("/locate/" name, Fixture, NULL, set_up, test, tear_down)
  ADD ("same-path-other-file", test_same_path_other_file);
  ADD ("other-machine", test_other_machine);
  ADD ("replaced", test_replaced);
  ADD ("injected", test_injected);
  ADD ("renamed", test_renamed);
  ADD ("deleted", test_deleted);
  ADD ("apk", test_apk);
  ADD ("cut-short", test_cut_short);
  ADD ("running/container", test_running_container);
  g_test_add_func ("/locate/running/deleted", test_running_deleted);
  g_test_add_data_func ("/locate/while-recorded/moved", "./program; mv new program; ./program",
                        test_changed_while_recorded);
  g_test_add_data_func ("/locate/while-recorded/overwritten",
                        "./program; sleep 1; cp new program; ./program",
                        test_changed_while_recorded);
  g_test_add_data_func ("/locate/while-recorded/container",
                        "unshare -rm sh -c 'mount --bind old new; ./new'; ./new",
                        test_changed_while_recorded);
  return g_test_run ();
}
