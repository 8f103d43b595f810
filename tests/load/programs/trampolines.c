/* Calls its "interpreter" as CPython does, through a trampoline without a frame and one with. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef void (*Interpreter) (char *page, int depth);
typedef void (*Trampoline) (char *page, int depth, long unused, Interpreter interpreter);

void _PyEval_EvalFrameDefault (char *page, int depth);

__attribute__ ((noipa)) void
_PyEval_EvalFrameDefault (char *page, int depth)
{
  if (depth == 0)
    ((Trampoline) (page + 16)) (page, 1, 0, _PyEval_EvalFrameDefault);
  while (clock () < CLOCKS_PER_SEC / 20)
    for (int i = 0; i < 20000; i++)
      __asm__ volatile("");
}

int
main (void)
{
  char *page =
      mmap (NULL, 32, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  /* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
  memcpy (page, "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 12);
  /* push %rbp; mov %rsp,%rbp; call *%rcx; pop %rbp; ret */
  memcpy (page + 16, "\x55\x48\x89\xe5\xff\xd1\x5d\xc3", 9);
  ((Trampoline) page) (page, 0, 0, _PyEval_EvalFrameDefault);
  return 0;
}
