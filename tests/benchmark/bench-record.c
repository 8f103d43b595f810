/* bench-record SECONDS PROGRAM...: records in the window, and prints how far the view was behind at
 * worst and the longest stall of the main loop, in milliseconds, from the first picture on. */
#include "test-window.h"

#define BEAT_MS 2

typedef struct
{
  KilnSession *session;
  int64_t last_beat, stall, lag;
} Watch;

static gboolean
beat (gpointer data)
{
  Watch *watch = data;
  int64_t now = g_get_monotonic_time ();
  const KilnProfile *profile =
      kiln_document_get_profile (kiln_session_get_document (watch->session));

  watch->stall = MAX (watch->stall, now - watch->last_beat);
  watch->lag = MAX (watch->lag, now - (int64_t) (profile->recording.last_time / 1000));
  watch->last_beat = now;
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  static const KilnLoadOptions options = { 0 };
  g_autoptr (GtkApplication) application = test_application_start ();
  KilnWindow *window = test_window_new (&options);
  KilnRecordPlan *plan = kiln_record_plan_new ();
  Watch watch = { kiln_window_get_session (window) };

  g_assert_cmpint (argc, >, 2);
  kiln_record_plan_set_command (plan, (const char *const *) argv + 2);
  plan->output = kiln_record_plan_suggest_output (plan);
  kiln_session_record (watch.session, plan, NULL);
  test_wait_until (kiln_session_get_document (watch.session));
  test_window_settle (window);

  watch.last_beat = g_get_monotonic_time ();
  int64_t end = watch.last_beat + g_ascii_strtoll (argv[1], NULL, 10) * G_TIME_SPAN_SECOND;
  guint timer = g_timeout_add (BEAT_MS, beat, &watch);
  while (watch.last_beat < end)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
  kiln_recorder_stop (kiln_session_get_recorder (watch.session));
  test_wait_until (!kiln_session_is_recording (watch.session));
  g_print ("%d %d\n", (int) (watch.lag / 1000), (int) (watch.stall / 1000));
  gtk_widget_destroy (GTK_WIDGET (window));
  return 0;
}
