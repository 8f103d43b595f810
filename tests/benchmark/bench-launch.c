/* bench-launch KILN RECORDING
 *
 * Starts the real program on a display without a window manager, and prints the median time until
 * its title says that the first view has been painted.
 */
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <gio/gio.h>
#include <stdbool.h>

#define N_RUNS 5
#define PATIENCE (120 * G_TIME_SPAN_SECOND)

static int
ignore_vanished_window (Display *display, XErrorEvent *event)
{
  return 0;
}

static bool
has_title (Display *display, const char *prefix)
{
  Window root, parent, *windows = NULL;
  unsigned count = 0;
  bool found = false;

  XQueryTree (display, DefaultRootWindow (display), &root, &parent, &windows, &count);
  for (unsigned i = 0; i < count && !found; i++)
    {
      XTextProperty title = { 0 };

      found = XGetWMName (display, windows[i], &title)
              && g_str_has_prefix ((const char *) title.value, prefix);
      XFree (title.value);
    }
  XFree (windows);
  return found;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

int
main (int argc, char **argv)
{
  Display *display = XOpenDisplay (NULL);
  double times[N_RUNS];

  if (argc != 3 || !display)
    return 2;

  g_autofree char *name = g_path_get_basename (argv[2]);
  XSetErrorHandler (ignore_vanished_window);
  for (int run = 0; run < N_RUNS; run++)
    {
      int64_t start = g_get_monotonic_time ();
      g_autoptr (GSubprocess) kiln = g_subprocess_new (0, NULL, argv[1], argv[2], NULL);

      while (!has_title (display, name) && g_get_monotonic_time () - start < PATIENCE)
        g_usleep (4 * G_TIME_SPAN_MILLISECOND);
      times[run] = (double) (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
      g_subprocess_force_exit (kiln);
      g_subprocess_wait (kiln, NULL, NULL);
      g_usleep (100 * G_TIME_SPAN_MILLISECOND);
    }
  qsort (times, N_RUNS, sizeof *times, compare_times);
  g_print ("  %-34s %8.1f ms\n", "launch to first paint", times[N_RUNS / 2]);
  XCloseDisplay (display);
  return 0;
}
