/* Fetches from elfutils' own server, started for the test and reached over loopback. */
#include <signal.h>

#include "symbols/kiln-debuginfod.h"
#include "test-synthetic.h"

static uint16_t
find_free_port (void)
{
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  uint16_t port = g_socket_listener_add_any_inet_port (listener, NULL, NULL);

  g_socket_listener_close (listener);
  return port;
}

static GSubprocess *
start_server (const TestWorkspace *workspace, const char *url, uint16_t port)
{
  g_autofree char *port_text = g_strdup_printf ("%u", port);
  g_autofree char *dir = test_workspace_path (workspace, "served");
  GSubprocess *server = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "timeout", "120",
      "debuginfod", "-d", ":memory:", "-p", port_text, "-F", dir, NULL);

  /* It has no way to say that its first scan is over, other than by answering. */
  test_workspace_run (workspace,
                      "for file in served/*; do id=$(readelf -n $file 2> /dev/null | awk '/Build "
                      "ID/ { print $3 }'); for try in $(seq 300); do rm -rf probe;"
                      " DEBUGINFOD_CACHE_PATH=probe DEBUGINFOD_URLS=%s debuginfod-find debuginfo "
                      "$id && break; sleep 0.1; done; done",
                      url);
  return server;
}

static void
cancel_at_once (const KilnBinary *binary,
                uint64_t bytes,
                uint64_t total_bytes,
                gpointer cancellable)
{
  g_assert_cmpstr (binary->name, ==, "program");
  g_cancellable_cancel (cancellable);
}

static void
test_fetch (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *cache = test_workspace_path (workspace, "cache");
  uint16_t port = find_free_port ();
  g_autofree char *url = g_strdup_printf ("http://127.0.0.1:%u", port);
  TestSynthetic file;

  if (!test_workspace_require (workspace, "debuginfod and dwz",
                               "command -v debuginfod && command -v dwz"))
    return;
  test_workspace_run (workspace,
                      "gcc -O2 -g -no-pie $TESTS/load/programs/inlines.c -o program && cp program "
                      "twin && dwz -m shared -M /nowhere/shared program twin");

  g_autofree char *address = test_workspace_output (workspace, "nm program | grep ' main$'");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  test_synthetic_hit (&file, g_ascii_strtoull (address, NULL, 16));
  test_workspace_run (workspace, "mkdir served && mv program shared served");
  g_setenv ("DEBUGINFOD_CACHE_PATH", cache, TRUE);
  g_setenv ("no_proxy", "127.0.0.1", TRUE);
  g_unsetenv ("DEBUGINFOD_URLS");

  g_autoptr (KilnProfile) before = test_synthetic_load (&file, NULL);
  g_autoptr (GSubprocess) server = start_server (workspace, url, port);
  test_assert_stacks (before, "[program]");
  g_assert_false (kiln_debuginfod_is_wanted (before));
  g_assert_cmpuint (kiln_debuginfod_fetch (before, NULL, NULL, NULL), ==, 0);

  g_setenv ("DEBUGINFOD_URLS", url, TRUE);
  g_assert_cmpuint (kiln_debuginfod_fetch (before, cancel_at_once, cancellable, cancellable), ==,
                    0);
  g_assert_cmpuint (kiln_debuginfod_fetch (before, NULL, NULL, NULL), ==, 3);
  g_assert_cmpuint (kiln_debuginfod_fetch (before, NULL, NULL, NULL), ==, 0);
  g_subprocess_send_signal (server, SIGTERM);
  g_subprocess_wait (server, NULL, NULL);

  g_autoptr (KilnProfile) after = test_load (workspace, "perf.data", NULL);
  test_assert_stacks (after, "main");
  g_assert_cmpint (test_find_binary (after, "program")->found, ==, KILN_FOUND_DEBUG_INFO);
  g_assert_false (kiln_debuginfod_is_wanted (after));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/debuginfod/fetch", test_fetch);
  return g_test_run ();
}
