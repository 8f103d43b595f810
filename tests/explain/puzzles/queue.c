/* Four threads queue for a lock that its holder keeps while it sleeps. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *
deliver (void *data)
{
  for (int i = 0; i < 8; i++)
    {
      pthread_mutex_lock (&lock);
      usleep (10000);
      pthread_mutex_unlock (&lock);
    }
  return data;
}

int
main (void)
{
  pthread_t threads[4];

  for (int i = 0; i < 4; i++)
    pthread_create (&threads[i], NULL, deliver, NULL);
  for (int i = 0; i < 4; i++)
    pthread_join (threads[i], NULL);
  return 0;
}
