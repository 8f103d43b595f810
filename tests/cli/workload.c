/* Two threads with recursion and a library call; or, given an argument, two naps. */
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef WEIGHT
#define WEIGHT 1
#endif
#define FUNCTION static __attribute__ ((noinline))

static volatile unsigned long sink;

FUNCTION void
steady (void)
{
  for (int i = 0; i < 100000; i++)
    sink += i;
}

FUNCTION void
tuned (void)
{
  for (int i = 0; i < 30000 * WEIGHT; i++)
    sink ^= i;
}

FUNCTION void
descend (int depth)
{
  if (depth > 0)
    descend (depth - 1);
  else
    steady ();
  sink++;
}

FUNCTION void *
work (void *data)
{
  static _Thread_local char block[1 << 20];
  struct timespec used = { 0 };

  for (int round = 0; used.tv_sec == 0 && used.tv_nsec < 200000000; round++)
    {
      descend (round % 7);
      tuned ();
      memset (block, round, sizeof block);
      sink += block[sink % sizeof block];
      /* Not through the vDSO, which perf cannot unwind without its build-id cache. */
      syscall (SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    }
  return data;
}

FUNCTION void
long_nap (void)
{
  sink += nanosleep (&(struct timespec){ 0, 300000000 }, NULL);
}

FUNCTION void
short_nap (void)
{
  sink += nanosleep (&(struct timespec){ 0, 100000000 }, NULL);
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  if (argc > 1)
    {
      long_nap ();
      short_nap ();
      return 0;
    }
  pthread_create (&thread, NULL, work, NULL);
  pthread_setname_np (thread, "helper");
  work (NULL);
  return pthread_join (thread, NULL);
}
