/* "steady MILLISECONDS" computes for that long in a thread called "worker". */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

__attribute__ ((noinline)) static void
work (long milliseconds)
{
  while (clock () < milliseconds * (CLOCKS_PER_SEC / 1000))
    for (int i = 0; i < 1000000; i++)
      __asm__ volatile("");
}

static void *
run (void *length)
{
  prctl (PR_SET_NAME, "worker");
  work (strtol (length, NULL, 10));
  return length;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  return argc != 2 || pthread_create (&thread, NULL, run, argv[1]) || pthread_join (thread, NULL);
}
