/* Causes page faults, in bursts of different speed, from inlined, cold and recursive code. */
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE 4096L
#define PAGES 2000

static volatile long spin;

static inline __attribute__ ((always_inline)) void
touch (volatile char *page)
{
  *page = 1; /* the store */
}

static __attribute__ ((noipa, cold)) void
complain (void)
{
  spin = 0;
}

static __attribute__ ((noipa)) void
fill (char *pages, int pause)
{
  for (long i = 0; i < PAGES; i += 2)
    {
      touch (pages + i * PAGE); /* the inlined call */
      for (int j = 0; j < pause; j++)
        spin++;
      ((volatile char *) pages)[(i + 1) * PAGE] = 2;
      if (spin < 0)
        complain ();
    }
}

static __attribute__ ((noipa)) void
descend (char *pages, int depth)
{
  for (long i = 0; i < PAGES / 4; i++)
    touch (pages + (depth * PAGES / 4 + i) * PAGE);
  if (depth > 0)
    descend (pages, depth - 1); /* the recursive call */
  spin++;
}

int
main (void)
{
  for (int round = 0; round < 30; round++)
    {
      char *pages =
          mmap (NULL, PAGES * PAGE * 2, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

      madvise (pages, PAGES * PAGE * 2, MADV_NOHUGEPAGE);
      fill (pages, round % 3 * 2000);
      descend (pages + PAGES * PAGE, 3);
      munmap (pages, PAGES * PAGE * 2);
    }
  return EXIT_SUCCESS;
}
