/* Nested inlining, a cold part and a clone, for the tests of names. It is built, never run. */
#include <stdio.h>
#include <stdlib.h>

volatile int sink;

static inline __attribute__ ((always_inline)) void
innermost (int value)
{
  sink = value * 3;
  if (sink > 100)
    puts ("large");
}

static inline __attribute__ ((always_inline)) void
between (int value)
{
  for (int i = 0; i < value; i++)
    innermost (i);
}

__attribute__ ((cold, noinline)) static void
complain (void)
{
  puts ("negative");
}

__attribute__ ((noinline)) static void
outer (int value, int unused)
{
  between (value);
  if (sink < 0)
    {
      complain ();
      innermost (value);
      abort ();
    }
}

int
main (int argc, char **argv)
{
  outer (argc, 1);
  return 0;
}
