/* One thread holds a lock while it sleeps, and another waits for it. Then the first writes 10
 * bytes. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#define FUNCTION static __attribute__ ((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long sink;

FUNCTION void *
contend (void *data)
{
  sink += pthread_mutex_lock (&lock);
  return data;
}

FUNCTION void
hold (void)
{
  for (int i = 0; i < 3; i++)
    usleep (100000);
  sink += pthread_mutex_unlock (&lock);
}

int
main (void)
{
  int null = open ("/dev/null", O_WRONLY);
  pthread_t thread;

  pthread_mutex_lock (&lock);
  pthread_create (&thread, NULL, contend, NULL);
  hold ();
  for (size_t size = 1; size <= 4; size++)
    sink += write (null, "four", size);
  return pthread_join (thread, NULL);
}
