/* Recording from the window, with the real perf. */
#include <glib/gstdio.h>

#include "analysis/kiln-function-table.h"
#include "analysis/kiln-names.h"
#include "test-window.h"

typedef struct
{
  TestWorkspace *workspace;
  KilnWindow *window; /* NULL without perf */
  KilnSession *session;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  static const KilnLoadOptions options = { 0 };

  self->workspace = test_workspace_new ();
  if (!test_workspace_require_perf (self->workspace))
    return;
  test_workspace_run (self->workspace, "cc -O2 -g \"$TESTS/record/workload.c\" -o w");
  g_assert_cmpint (g_chdir (self->workspace->dir), ==, 0);
  self->window = test_window_new (&options);
  self->session = kiln_window_get_session (self->window);
  test_window_paint (self->window);
}

static void
close_window (Fixture *self)
{
  if (self->window)
    gtk_widget_destroy (GTK_WIDGET (g_steal_pointer (&self->window)));
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  close_window (self);
  g_assert_cmpint (g_chdir ("/"), ==, 0);
  test_workspace_free (self->workspace);
}

static GtkWidget *
open_dialog (Fixture *self, const char *action)
{
  test_window_activate (self->window, action);
  test_wait_until (test_find_dialog (self->window));
  return test_find_dialog (self->window);
}

static void
fill (GtkWidget *dialog, const char *field, const char *text)
{
  gtk_entry_set_text (test_window_find (dialog, GTK_TYPE_ENTRY, field), text);
}

static bool
holds (Fixture *self, const char *condition)
{
  g_autofree char *output =
      test_workspace_output (self->workspace, "if %s; then echo yes; fi", condition);

  return *output;
}

static void
await_end (Fixture *self)
{
  test_wait_until (!kiln_session_is_recording (self->session));
  test_window_settle (self->window);
}

static const KilnProfile *
get_profile (Fixture *self)
{
  KilnDocument *document = kiln_session_get_document (self->session);

  return document ? kiln_document_get_profile (document) : NULL;
}

static uint32_t
find_function (Fixture *self, const char *name)
{
  return get_profile (self) ? kiln_function_find (get_profile (self), name, false, NULL)
                            : KILN_NONE;
}

/* Waits for the view to grow, and selects in it. */
static void
explore_growing (Fixture *self)
{
  test_wait_until (find_function (self, "counted") != KILN_NONE);
  kiln_document_select (kiln_session_get_document (self->session), find_function (self, "counted"));

  uint32_t n_samples = get_profile (self)->n_samples;
  test_wait_until (get_profile (self)->n_samples > n_samples
                   && !get_profile (self)->recording.damage);
}

static void
assert_final (Fixture *self, const char *name)
{
  g_autoptr (KilnProfile) fresh = kiln_load (name, &(KilnLoadOptions){ 0 }, NULL, NULL, NULL, NULL);

  g_assert_null (fresh->recording.damage);
  test_wait_until (!kiln_loader_get_state (kiln_session_get_loader (self->session))->growing);
  test_window_settle (self->window);
  g_assert_cmpuint (get_profile (self)->n_samples, ==, fresh->n_samples);
  g_assert_cmpuint (get_profile (self)->n_stacks, ==, fresh->n_stacks);
  g_assert_cmpuint (kiln_document_get_selection (kiln_session_get_document (self->session)), ==,
                    find_function (self, "counted"));
}

static void
test_live (Fixture *self, gconstpointer unused)
{
  if (!self->window)
    return;
  test_workspace_run (self->workspace, "echo earlier >taken");

  GtkWidget *dialog = open_dialog (self, "win.record");
  fill (dialog, "Command", "./w | cat");
  g_assert_false (gtk_widget_is_sensitive (test_window_find (dialog, GTK_TYPE_BUTTON, "Record")));
  fill (dialog, "Command", "./w endless 'a b'");
  fill (dialog, "File name", "taken");
  test_window_press (dialog, "Record");
  test_wait_until (test_find_dialog (dialog));
  g_assert_true (holds (self, "grep -q earlier taken && ! test -e running"));
  test_window_press (test_find_dialog (dialog), "Replace");
  explore_growing (self);
  g_assert_true (holds (self, "grep -q earlier taken"));
  test_window_press (self->window, "Stop");
  await_end (self);
  assert_final (self, "taken");
}

static void
test_follow (Fixture *self, gconstpointer unused)
{
  if (!self->window)
    return;
  test_workspace_run (self->workspace,
                      "perf record -N --no-bpf-event --user-callchains -e cpu-clock -F 999 "
                      "--call-graph dwarf,2048 -m 64 -o perf.data ./w endless >/dev/null 2>&1 & "
                      "echo $! >pid");
  test_wait_until (holds (self, "test -e running"));
  test_window_open (self->window, self->workspace, "perf.data");
  explore_growing (self);
  test_workspace_run (self->workspace, "kill $(cat pid)");
  test_wait_until (holds (self, "! test -e /proc/$(cat pid)/exe"));
  assert_final (self, "perf.data");
}

static void
test_again (Fixture *self, gconstpointer unused)
{
  if (!self->window)
    return;

  const char *command = "WORD=given sh -c 'echo $WORD >>runs; exec ./w brief'";
  GtkWidget *dialog = open_dialog (self, "win.record");
  fill (dialog, "Command", command);
  fill (dialog, "Event", "task-clock");
  test_window_press (dialog, "Record");
  await_end (self);

  test_window_activate (self->window, "win.record-again('')");
  await_end (self);
  g_assert_true (
      holds (self, "test \"$(echo $(cat runs) perf*)\" = 'given given perf-2.data perf.data'"));
  g_assert_cmpstr (kiln_loader_get_state (kiln_session_get_base (self->session))->name, ==,
                   "perf.data");

  /* A remedy changes only its own options. */
  test_window_activate (self->window, "win.record-again('kiln-cli record -F 500 -- other')");
  await_end (self);
  g_assert_true (g_str_has_prefix (get_profile (self)->events[0].name, "task-clock"));
  g_assert_cmpuint (get_profile (self)->events[0].frequency, ==, 500);

  /* What a file says is offered, and nothing more. */
  test_window_open (self->window, self->workspace, "perf.data");
  test_window_settle (self->window);
  dialog = open_dialog (self, "win.record-again('')");
  g_assert_cmpstr (gtk_entry_get_text (test_window_find (dialog, GTK_TYPE_ENTRY, "Command")), ==,
                   command);
  g_assert_cmpstr (gtk_entry_get_text (test_window_find (dialog, GTK_TYPE_ENTRY, "Event")), ==,
                   "task-clock");
  g_assert_false (kiln_session_is_recording (self->session));
  test_window_press (dialog, "Cancel");
  g_assert_true (holds (self, "test $(wc -l <runs) = 3"));
}

static void
test_failure (Fixture *self, gconstpointer unused)
{
  if (!self->window)
    return;

  GtkWidget *dialog = open_dialog (self, "win.record");
  fill (dialog, "Command", "./w endless");
  fill (dialog, "Event", "no-such-event");
  test_window_press (dialog, "Record");
  test_window_press (self->window, "Change Settings…");
  test_wait_until (dialog = test_find_dialog (self->window));
  g_assert_true (holds (self, "! test -e running && ! test -e perf.data"));
  fill (dialog, "Event", "");
  fill (dialog, "Duration", "0.2");
  test_window_press (dialog, "Record");
  await_end (self);
  g_assert_cmpuint (get_profile (self)->n_samples, >, 0);
}

static void
test_counting (Fixture *self, gconstpointer unused)
{
  if (!self->window
      || !test_workspace_require (self->workspace, "the right to probe",
                                  "perf probe -x w -a test_$$:may=main; perf probe -d test_$$:may"))
    return;

  GtkWidget *dialog = open_dialog (self, "win.record");
  fill (dialog, "Command", "./w");
  fill (dialog, "Function to count", "counted");
  test_window_press (dialog, "Record");
  await_end (self);

  KilnDocument *document = test_window_get_document (self->window);
  g_autoptr (KilnFunctionTable) table =
      kiln_function_table_new (kiln_document_get_analysis (document), false, NULL);
  g_assert_cmpuint (table->calls[find_function (self, "counted")], ==, 1234);

  g_assert_cmpuint (kiln_document_get_selection (document), ==, find_function (self, "counted"));
  g_assert_nonnull (test_window_find (self->window, GTK_TYPE_LABEL, "counted: 1,234 calls"));

  /* Closing the window ends the recording, and removes the probes. */
  dialog = open_dialog (self, "win.count-calls");
  fill (dialog, "Command", "./w endless");
  test_window_press (dialog, "Record");
  test_wait_until (holds (self, "test -e running"));
  g_assert_true (holds (self, "grep -q \"$PWD\" /sys/kernel/tracing/uprobe_events"));

  g_autoptr (KilnRecorder) recorder = g_object_ref (kiln_session_get_recorder (self->session));
  close_window (self);
  test_wait_until (!kiln_recorder_is_running (recorder));
  g_assert_false (holds (self, "grep -q \"$PWD\" /sys/kernel/tracing/uprobe_events"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/record/live", Fixture, NULL, set_up, test_live, tear_down);
  g_test_add ("/record/follow", Fixture, NULL, set_up, test_follow, tear_down);
  g_test_add ("/record/again", Fixture, NULL, set_up, test_again, tear_down);
  g_test_add ("/record/failure", Fixture, NULL, set_up, test_failure, tear_down);
  g_test_add ("/record/counting", Fixture, NULL, set_up, test_counting, tear_down);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
