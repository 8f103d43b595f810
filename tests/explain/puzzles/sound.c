/* Nothing is wrong with it, unless it is built without optimisation. */
#include <time.h>

__attribute__ ((noinline)) static unsigned
stir (unsigned state)
{
  for (int i = 0; i < 1000000; i++)
    state = state * 22695477 + (state >> 11);
  return state;
}

int
main (void)
{
  unsigned state = 1;

  while (clock () < CLOCKS_PER_SEC / 8)
    state = stir (state + 1);
  return state == 0;
}
