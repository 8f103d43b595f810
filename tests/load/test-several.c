/* Several recordings given together, in an archive, or one after another in a stream. */
#include "test-synthetic.h"

static const PdEvent CLOCK = { .name = "cpu-clock", .type = PD_TYPE_SOFTWARE, .sample_period = 10 };
static const PdEvent FAULTS = {
  .name = "page-faults", .type = PD_TYPE_SOFTWARE, .config = 2, .sample_period = 1
};

/* Writes @name, with one sample in the binary @binary, which it maps unless that is NULL. */
static void
write_recording (const TestWorkspace *workspace,
                 const char *name,
                 const PdEvent *event,
                 PdWriterFlags flags,
                 const char *binary,
                 char *option)
{
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, event, flags);
  file.info.command_line = (char *[]){ "perf", "record", option, NULL };
  if (binary)
    test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, binary);
  test_synthetic_hit (&file, 0x1000);
  test_synthetic_end (&file);
  test_workspace_run (workspace, "mv perf.data %s", name);
}

static void
test_read_as_one (void)
{
  const char *const commands[] = {
    "tar cf all 3 2 1",
    "cat 1 2 3 > all",
    "cat 1 2 3 | gzip > all",
    "cat 2 3 > 23 && cp 1 1.old && tar czf all 1 1.old 23",
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  write_recording (workspace, "1", &CLOCK, 0, "/none/first", NULL);
  write_recording (workspace, "2", &CLOCK, PD_WRITER_PIPE, "/none/second", NULL);
  write_recording (workspace, "3", &CLOCK, PD_WRITER_BIG_ENDIAN, "/none/first", NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      test_workspace_run (workspace, "%s", commands[i]);

      g_autoptr (KilnProfile) profile = test_load (workspace, "all", NULL);
      test_assert_stacks (profile, "[first]\n[second]\n[first]");
      g_assert_null (profile->recording.damage);
      g_assert_cmpuint (profile->recording.n_recordings, ==, 3);
      g_assert_cmpuint (profile->recording.bytes_read, ==, profile->recording.file_bytes);
      g_assert_cmpuint (profile->n_binaries, ==, 2);
      g_assert_cmpuint (profile->threads[2].process, ==, 2);
    }
}

/* A later file of --switch-output does not repeat the mappings. */
static void
test_files_of_one_run (gconstpointer option)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *first = test_workspace_path (workspace, "1");
  g_autofree char *second = test_workspace_path (workspace, "2");

  write_recording (workspace, "1", &CLOCK, 0, "/none/first", (char *) option);
  write_recording (workspace, "2", &CLOCK, 0, NULL, (char *) option);

  g_autoptr (KilnProfile) profile = kiln_load_several (
      (const char *[]){ first, second, NULL }, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, NULL);
  g_assert_cmpuint (test_count_stacks (profile, "first"), ==, option ? 2 : 1);
  g_assert_cmpuint (profile->n_threads, ==, option ? 1 : 2);
}

static void
test_events_in_another_order (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  for (int i = 0; i < 2; i++)
    {
      PdEvent second = i ? CLOCK : FAULTS;
      TestSynthetic file;

      second.sample_type = TEST_FIELDS;
      second.flags = PD_ATTR_SAMPLE_ID_ALL;
      test_synthetic_begin (&file, workspace, i ? &FAULTS : &CLOCK, 0);
      pd_writer_add_event (file.writer, &second);
      test_synthetic_sample (&file, i, PD_MISC_USER, (PdSample){ .ip = 1 });
      test_synthetic_end (&file);
      test_workspace_run (workspace, "cat perf.data >> all");
    }

  g_autoptr (KilnProfile) profile = test_load (workspace, "all", NULL);
  g_assert_cmpuint (profile->events[0].period, ==, 20);
  g_assert_cmpuint (profile->events[1].n_samples, ==, 0);
}

static void
test_ask_which (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "all");
  const char *const names[] = { "a", "b", "b#2" };
  const char *const events[] = { "cpu-clock", "page-faults", "cpu-clock" };
  const char *const stacks[] = { "[first]", "[second]", "[third]" };
  g_autoptr (GError) error = NULL;

  write_recording (workspace, "a", &CLOCK, 0, "/none/first", NULL);
  write_recording (workspace, "b", &FAULTS, PD_WRITER_PIPE, "/none/second", NULL);
  write_recording (workspace, "c", &CLOCK, PD_WRITER_PIPE, "/none/third", NULL);
  test_workspace_run (workspace, "cat c >> b && tar cf all a b");
  g_assert_null (kiln_load (path, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, &error));
  g_assert_error (error, KILN_LOAD_ERROR, KILN_LOAD_ERROR_SEVERAL);

  const GArray *choices = kiln_load_error_get_choices (error);
  g_assert_cmpuint (choices->len, ==, 3);
  for (uint32_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const KilnLoadChoice *choice = &g_array_index (choices, KilnLoadChoice, i);
      char number[] = { (char) ('1' + i), '\0' };
      g_autoptr (KilnProfile) by_name =
          test_load (workspace, "all", &(KilnLoadOptions){ .recording = choice->name });
      g_autoptr (KilnProfile) by_number =
          test_load (workspace, "all", &(KilnLoadOptions){ .recording = number });

      g_assert_cmpstr (choice->name, ==, names[i]);
      g_assert_cmpstr (choice->events, ==, events[i]);
      test_assert_stacks (by_name, stacks[i]);
      test_assert_stacks (by_number, stacks[i]);
    }
  g_clear_error (&error);
  g_assert_null (
      kiln_load (path, &(KilnLoadOptions){ .recording = "d" }, NULL, NULL, NULL, &error));
  g_assert_error (error, KILN_LOAD_ERROR, KILN_LOAD_ERROR_SEVERAL);
}

static void
test_header_of_threads_folder (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (
          workspace, "a perf that has --threads",
          "perf record -q -N --no-bpf-event --threads -e page-faults:u -c 1 -o folder true"))
    return;
  test_workspace_run (workspace, "cp folder/data alone");

  g_autoptr (KilnProfile) folder = test_load (workspace, "folder", NULL);
  g_autoptr (KilnProfile) header = test_load (workspace, "folder/data", NULL);
  g_autoptr (KilnProfile) alone = test_load (workspace, "alone", NULL);
  g_assert_cmpuint (folder->n_samples, >, 0);
  g_assert_cmpuint (header->n_samples, ==, folder->n_samples);
  g_assert_false (header->recording.lacks_thread_files);
  g_assert_true (alone->recording.lacks_thread_files);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/several/read-as-one", test_read_as_one);
  g_test_add_data_func ("/several/files-of-one-run", "--switch-output", test_files_of_one_run);
  g_test_add_data_func ("/several/files-of-two-runs", NULL, test_files_of_one_run);
  g_test_add_func ("/several/events-in-another-order", test_events_in_another_order);
  g_test_add_func ("/several/ask-which", test_ask_which);
  g_test_add_func ("/several/header-of-threads-folder", test_header_of_threads_folder);
  return g_test_run ();
}
