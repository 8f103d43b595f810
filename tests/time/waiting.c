/* The main thread waits for a lock, a pipe and a child in turn. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__ ((noipa))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

KEEP static void *
feed (void *result)
{
  usleep (100000);
  pthread_mutex_unlock (&mutex);
  usleep (100000);
  return write (ends[1], "x", 1) == 1 ? result : NULL;
}

int
main (void)
{
  pthread_t thread;
  char byte;

  if (pipe (ends) != 0)
    return 1;
  pthread_mutex_lock (&mutex);
  pthread_create (&thread, NULL, feed, NULL);
  pthread_mutex_lock (&mutex);
  if (read (ends[0], &byte, 1) == 1 && fork () == 0)
    _exit (usleep (100000));
  return wait (NULL) < 0;
}
