/* A program without a C library that samples itself, so that it can be built for any CPU and run
 * under an emulator. For each sample it writes 33 registers in perf's order and 4 KiB of stack. */
typedef unsigned long Word;

#define KEEP __attribute__ ((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

typedef struct
{
  Word registers[33];
  char stack[4096];
} Sample;

static Sample samples[4];
static int n_samples;

#if defined(__aarch64__)
enum
{
  SP = 31,
  WRITE = 64,
  EXIT = 93
};
#define STORE_REGISTERS                                                                            \
  "stp x29, x30, [%0, #232]; str x19, [%0, #152]; mov x9, sp; adr x10, .; stp x9, x10, [%0, "      \
  "#248]" ::"r"(to)                                                                                \
      : "x9", "x10", "memory"
#define SYSTEM_CALL                                                                                \
  "mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; svc 0" ::"r"(number), "r"(a), "r"(b),           \
      "r"(c) : "x0", "x1", "x2", "x8", "memory"
#define START ".cfi_undefined x30; sub sp, sp, #4096; bl root"
#elif defined(__arm__)
enum
{
  SP = 13,
  WRITE = 4,
  EXIT = 1
};
#define STORE_REGISTERS                                                                            \
  "str r7, [%0, #28]; str r11, [%0, #44]; mov r12, sp; str r12, [%0, #52]; str lr, [%0, #56];"     \
  "adr r12, .; str r12, [%0, #60]" ::"r"(to)                                                       \
      : "r12", "memory"
#define SYSTEM_CALL                                                                                \
  "push {r7}; mov r0, %1; mov r1, %2; mov r2, %3; mov r7, %0; svc 0; pop {r7}" ::"r"(number),      \
      "r"(a), "r"(b), "r"(c) : "r0", "r1", "r2", "memory"
#define START ".fnstart; .cantunwind; .cfi_undefined lr; sub sp, sp, #4096; bl root; .fnend"
/* The tables name these, for exceptions. */
__asm__(".globl __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1\n"
        "__aeabi_unwind_cpp_pr0: __aeabi_unwind_cpp_pr1: nop");
#elif defined(__riscv)
enum
{
  SP = 2,
  WRITE = 64,
  EXIT = 93
};
#define STORE_REGISTERS                                                                            \
  "auipc t0, 0; sd t0, 0(%0); sd ra, 8(%0); sd sp, 16(%0); sd s0, 64(%0); sd s1, 72(%0)" ::"r"(to) \
      : "t0", "memory"
#define SYSTEM_CALL                                                                                \
  "mv a7, %0; mv a0, %1; mv a1, %2; mv a2, %3; ecall" ::"r"(number), "r"(a), "r"(b),               \
      "r"(c) : "a0", "a1", "a2", "a7", "memory"
#define START ".cfi_undefined ra; li t0, 4096; sub sp, sp, t0; jal root"
#else
enum
{
  SP = 7,
  WRITE = 4,
  EXIT = 1
};
#define STORE_REGISTERS                                                                            \
  "1: movl $1b, 32(%0); movl %%esp, 28(%0); movl %%ebp, 24(%0); movl %%ebx, 4(%0)" ::"a"(to)       \
      : "memory"
#define SYSTEM_CALL "int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory"
#define START ".cfi_undefined eip; sub $4096, %esp; call root"
#endif

/* A macro that calls nothing, so that a leaf function stays one. */
#define TAKE_SAMPLE()                                                                              \
  do                                                                                               \
    {                                                                                              \
      Word *to = samples[n_samples].registers;                                                     \
      __asm__ volatile(STORE_REGISTERS);                                                           \
      for (unsigned i = 0; i < sizeof samples->stack; i++)                                         \
        samples[n_samples].stack[i] = ((volatile char *) to[SP])[i];                               \
      n_samples++;                                                                                 \
    }                                                                                              \
  while (0)

__asm__(".globl _start\n.type _start, %function\n_start: .cfi_startproc\n" START
        "\n.cfi_endproc\n.size _start, . - _start");

static void
system_call (Word number, Word a, Word b, Word c)
{
  __asm__ volatile(SYSTEM_CALL);
}

KEEP static void
leaf (void)
{
  TAKE_SAMPLE ();
}

KEEP static void
realigned (int size)
{
  _Alignas(64) volatile char aligned[64];
  volatile char *variable = __builtin_alloca (size);

  aligned[0] = variable[0] = 1;
  leaf ();
  TAKE_SAMPLE ();
}

KEEP static void
recurse (int depth)
{
  if (depth > 1)
    recurse (depth - 1);
  else
    realigned (n_samples + 40);
  NO_TAIL_CALL ();
}

KEEP static void
root (void)
{
  recurse (n_samples + 3);
  system_call (WRITE, 1, (Word) samples, n_samples * sizeof *samples);
  system_call (EXIT, 0, 0, 0);
}
