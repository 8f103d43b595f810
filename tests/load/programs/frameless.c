/* Built with frame pointers, it spends its time in the C library, which may have none. */
#include <string.h>
#include <time.h>

#define KEEP __attribute__ ((noipa))

static char buffer[1 << 20];

KEEP static void
clear (size_t size)
{
  memset (buffer, 0, size);
  __asm__ volatile("" ::: "memory");
}

KEEP static void
ask_the_time (void)
{
  struct timespec now;

  for (int i = 0; i < 1000; i++)
    clock_gettime (CLOCK_MONOTONIC, &now);
}

int
main (void)
{
  while (clock () < CLOCKS_PER_SEC / 8)
    {
      clear (sizeof buffer);
      ask_the_time ();
    }
  return 0;
}
