/* A program to record. Its argument chooses what it does. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define N_CALLS 1234

static volatile unsigned sink;

static inline __attribute__ ((always_inline)) void
always_inlined (unsigned rounds)
{
  for (unsigned i = 0; i < rounds; i++)
    sink += i;
}

__attribute__ ((noinline)) static void
counted (void)
{
  always_inlined (100000);
}

__attribute__ ((noinline)) static void
work (void)
{
  volatile unsigned char frame[4096];

  frame[0] = 0;
  for (int i = frame[0]; i < N_CALLS; i++)
    counted ();
  while (clock () < CLOCKS_PER_SEC / 5)
    always_inlined (1000000);
}

/* If it is @named, it runs twice, and the map gives its address another name each time. */
static void
run_generated_code (bool named)
{
  /* mov $0x20000000, %ecx; 1: dec %ecx; jnz 1b; ret */
  static const unsigned char loop[] = { 0xb9, 0, 0, 0, 0x20, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };
  void *code = mmap (NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  memcpy (code, loop, sizeof loop);
  for (int turn = 1; turn <= 1 + named; turn++)
    {
      char path[64];

      snprintf (path, sizeof path, "/tmp/perf-%d.map", getpid ());

      FILE *map = named ? fopen (path, "a") : NULL;
      if (map)
        {
          fprintf (map, "%p %zx generated_%d\n", code, sizeof loop, turn);
          fclose (map);
          puts (path);
        }
      ((void (*) (void)) code) ();
    }
}

/* The kernel samples few switches after a burst of them. */
__attribute__ ((noinline)) static void
nap_after_burst (unsigned microseconds)
{
  for (int i = 0; i < 300; i++)
    sleep (0);
  fclose (fopen ("running", "w"));
  usleep (microseconds);
  sink++;
}

__attribute__ ((noinline)) static void
descend (int depth)
{
  volatile unsigned char frame[1024];

  frame[0] = 0;
  if (depth > 0)
    descend (depth - 1);
  while (clock () < CLOCKS_PER_SEC / 5 && depth % 3 == 0 && frame[0]++ < 3)
    counted ();
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";

  if (strcmp (mode, "brief") == 0)
    while (clock () < CLOCKS_PER_SEC / 30)
      counted ();
  else if (strcmp (mode, "generated") == 0 || strcmp (mode, "named") == 0)
    run_generated_code (*mode == 'n');
  else if (strcmp (mode, "sleepy") == 0)
    for (int i = 0; i < 20; i++)
      {
        always_inlined (2000000);
        usleep (30000);
      }
  else if (strcmp (mode, "nap") == 0 || strcmp (mode, "hang") == 0)
    nap_after_burst (*mode == 'n' ? 500000 : 60000000);
  else if (strcmp (mode, "deep") == 0)
    while (clock () < CLOCKS_PER_SEC / 5)
      descend (24);
  else if (strcmp (mode, "endless") == 0)
    {
      alarm (60);
      fclose (fopen ("running", "w"));
      for (;;)
        counted ();
    }
  else
    work ();
  return 0;
}
