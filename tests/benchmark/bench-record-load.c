/* Programs to record: "compute", "ping-pong" and "endless". Each prints the seconds that it took.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ROUND_TRIPS 100000
#define DEPTH 30

static volatile unsigned sink;

__attribute__ ((noinline)) static void
compute (int depth)
{
  volatile char frame[256];

  frame[0] = 0;
  if (depth > 0)
    compute (depth - 1);
  for (unsigned i = (unsigned char) frame[0]; i < 100000; i++)
    sink = sink * 31 + i;
}

static int
ping_pong (void)
{
  int there[2], back[2];
  char byte = 0;

  if (pipe (there) != 0 || pipe (back) != 0)
    return 1;
  if (fork () == 0)
    {
      close (there[1]);
      while (read (there[0], &byte, 1) == 1 && write (back[1], &byte, 1) == 1)
        continue;
      _exit (0);
    }
  for (int i = 0; i < ROUND_TRIPS; i++)
    if (write (there[1], &byte, 1) != 1 || read (back[0], &byte, 1) != 1)
      return 1;
  return 0;
}

int
main (int argc, char **argv)
{
  struct timespec start, end;

  clock_gettime (CLOCK_MONOTONIC, &start);
  if (argc != 2 || (strcmp (argv[1], "ping-pong") == 0 && ping_pong () != 0))
    return 1;
  for (int i = 0; strcmp (argv[1], "endless") == 0 || (strcmp (argv[1], "compute") == 0 && i < 400);
       i = i % 1000 + 1)
    compute (DEPTH);
  clock_gettime (CLOCK_MONOTONIC, &end);
  printf ("%f\n",
          (double) (end.tv_sec - start.tv_sec) + (double) (end.tv_nsec - start.tv_nsec) / 1e9);
  return 0;
}
