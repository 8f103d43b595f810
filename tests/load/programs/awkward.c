/* Spends a little time under each kind of stack that is hard to unwind. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP __attribute__ ((noinline))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define FOR_A_WHILE                                                                                \
  for (clock_t end = clock () + CLOCKS_PER_SEC / 40; clock () < end;)                              \
    for (int i = 0; i < 20000; i++)

static volatile int unknown = 1;

KEEP static void
spin (void)
{
  FOR_A_WHILE NO_TAIL_CALL ();
}

#ifdef PLUGIN

void enter (void);

KEEP static void
PLUGIN (void)
{
  volatile char frame[PADDING];

  frame[0] = unknown;
  spin ();
  NO_TAIL_CALL ();
}

void
enter (void)
{
  PLUGIN ();
  NO_TAIL_CALL ();
}

#else

KEEP static void
descend (int depth)
{
  if (depth > 1)
    descend (depth - 1);
  else
    spin ();
  NO_TAIL_CALL ();
}

KEEP static void
handler (int number)
{
  spin ();
  NO_TAIL_CALL ();
}

KEEP static void
signalled (void)
{
  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
  raise (SIGUSR1);
  NO_TAIL_CALL ();
}

KEEP static void
aside (int number)
{
  spin ();
  NO_TAIL_CALL ();
}

KEEP static void
signalled_aside (void)
{
  static char stack[1 << 16];

  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
  sigaction (SIGUSR2, &(struct sigaction){ .sa_handler = aside, .sa_flags = SA_ONSTACK }, NULL);
  raise (SIGUSR2);
}

KEEP static void
realigned (int size)
{
  _Alignas(128) volatile char aligned[128];
  volatile char *variable = __builtin_alloca (size);

  aligned[0] = variable[0] = 1;
  spin ();
  NO_TAIL_CALL ();
}

KEEP static void
too_deep (void)
{
  volatile char frame[40000];

  frame[0] = 1;
  spin ();
  NO_TAIL_CALL ();
}

KEEP static void
ask_the_time (void)
{
  struct timespec now;

  FOR_A_WHILE clock_gettime (CLOCK_MONOTONIC, &now);
}

#ifdef __x86_64__
/* Keeps its frame address in rbx, which its callees must be made to give back. */
void based_on_rbx (void (*function) (void));
__asm__(".text\n.type based_on_rbx, @function\nbased_on_rbx: .cfi_startproc\n"
        "push %rbx\n.cfi_def_cfa_offset 16\n.cfi_offset rbx, -16\nmov %rsp, "
        "%rbx\n.cfi_def_cfa_register rbx\n"
        "sub $320, %rsp\ncall *%rdi\nmov %rbx, %rsp\npop %rbx\n.cfi_def_cfa rsp, 8\nret\n"
        ".cfi_endproc\n.size based_on_rbx, . - based_on_rbx");

/* Its frame address is the expression rsp + (1 << 4). */
void by_expression (void (*function) (void));
__asm__(".text\n.type by_expression, @function\nby_expression: .cfi_startproc\n"
        "push %rax\n.cfi_escape 0x0f, 6, 0x77, 0, 0x31, 0x34, 0x24, 0x22\n"
        "call *%rdi\npop %rax\n.cfi_def_cfa rsp, 8\nret\n"
        ".cfi_endproc\n.size by_expression, . - by_expression");

KEEP static void
run_generated_code (void)
{
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
  void *page = mmap (NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  ((void (*) (void (*) (void))) memcpy (page, code, sizeof code)) (spin);
  NO_TAIL_CALL ();
}
#endif

KEEP static void
use_plugin (const char *path)
{
  void *plugin = dlopen (path, RTLD_NOW);

  ((void (*) (void)) dlsym (plugin, "enter")) ();
  dlclose (plugin);
}

KEEP __attribute__ ((noreturn)) static void
never_returns (void)
{
  spin ();
  _exit (0);
}

KEEP static void
ends_in_call (void)
{
  never_returns ();
}

KEEP static void
coroutine (void)
{
  spin ();
  NO_TAIL_CALL ();
}

KEEP static void
run_coroutine (void)
{
  static char stack[1 << 16];
  static ucontext_t outer, inner;

  getcontext (&inner);
  inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  inner.uc_link = &outer;
  makecontext (&inner, coroutine, 0);
  swapcontext (&outer, &inner);
}

KEEP static void *
outlive_main (void *data)
{
  spin ();
  return data;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  descend (unknown * 400);
  signalled ();
  signalled_aside ();
  realigned (unknown * 100);
  too_deep ();
  ask_the_time ();
  run_coroutine ();
#ifdef __x86_64__
  based_on_rbx (spin);
  by_expression (spin);
  run_generated_code ();
#endif
  for (int i = 1; i < argc; i++)
    use_plugin (argv[i]);
  if (fork () == 0)
    ends_in_call ();
  wait (NULL);
  pthread_create (&thread, NULL, outlive_main, NULL);
  pthread_exit (NULL);
}

#endif
