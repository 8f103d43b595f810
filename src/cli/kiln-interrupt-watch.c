#include "cli/kiln-interrupt-watch.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <signal.h>

#define STOP_WATCHING SIGUSR1

struct _KilnInterruptWatch
{
  char *path;
  sigset_t signals;
  pthread_t thread;
};

static void *
await_signal (void *data)
{
  const KilnInterruptWatch *watch = data;
  int number = STOP_WATCHING;

  sigwait (&watch->signals, &number);
  if (number == STOP_WATCHING)
    return NULL;
  g_unlink (watch->path);
  pthread_sigmask (SIG_UNBLOCK, &watch->signals, NULL);
  raise (number);
  return NULL;
}

KilnInterruptWatch *
kiln_interrupt_watch_new (const char *path)
{
  static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
  KilnInterruptWatch *watch = g_new (KilnInterruptWatch, 1);
  struct sigaction action;

  watch->path = g_strdup (path);
  sigemptyset (&watch->signals);
  sigaddset (&watch->signals, STOP_WATCHING);
  for (size_t i = 0; i < G_N_ELEMENTS (endings); i++)
    if (sigaction (endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset (&watch->signals, endings[i]);
  pthread_sigmask (SIG_BLOCK, &watch->signals, NULL);
  if (pthread_create (&watch->thread, NULL, await_signal, watch) != 0)
    g_error ("No thread could be started");
  return watch;
}

void
kiln_interrupt_watch_free (KilnInterruptWatch *watch)
{
  pthread_kill (watch->thread, STOP_WATCHING);
  pthread_join (watch->thread, NULL);
  pthread_sigmask (SIG_UNBLOCK, &watch->signals, NULL);
  g_free (watch->path);
  g_free (watch);
}
