/* step-branches PROGRAM SAMPLES OUTPUT
 *
 * Makes a recording with branch stacks where the CPU cannot. It single-steps PROGRAM, a static
 * x86-64 executable, and writes SAMPLES samples spread over the run. The branches and call chains
 * are true. The cycles and predictions are made up, and the event's name says so.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "annotate/kiln-disassembler.h"
#include "pd-writer.h"

#define DEPTH 32
#define MAX_CHAIN 16
#define MAX_STEPS 200000
#define STRIDE 7919 /* a prime, so that samples visit every step in turn */
#define PID 100

enum
{
  TYPE_COND = 1,
  TYPE_UNCOND,
  TYPE_IND,
  TYPE_CALL,
  TYPE_IND_CALL,
  TYPE_RET
};

/* The moment before an instruction ran. */
typedef struct
{
  uint64_t chain[MAX_CHAIN + 2];
  uint32_t chain_length;
  uint32_t n_branches;
} Step;

typedef uint64_t Words[3];

#ifdef __x86_64__
static uint8_t
get_type (const KilnDecoded *decoded)
{
  switch (decoded->flow)
    {
    case KILN_FLOW_CONDITIONAL:
      return TYPE_COND;
    case KILN_FLOW_JUMP:
      return decoded->has_target ? TYPE_UNCOND : TYPE_IND;
    case KILN_FLOW_CALL:
      return decoded->has_target ? TYPE_CALL : TYPE_IND_CALL;
    case KILN_FLOW_RETURN:
      return TYPE_RET;
    default:
      return 0;
    }
}

static void
follow (pid_t child, GArray *steps, GArray *branches)
{
  g_autoptr (KilnDisassembler) disassembler = kiln_disassembler_new (EM_X86_64, NULL);
  g_autoptr (GArray) returns = g_array_new (FALSE, FALSE, sizeof (uint64_t));
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  struct user_regs_struct before, after;
  int status;

  while (steps->len < MAX_STEPS && ptrace (PTRACE_GETREGS, child, NULL, &before) == 0)
    {
      long code[] = { ptrace (PTRACE_PEEKTEXT, child, before.rip, NULL),
                      ptrace (PTRACE_PEEKTEXT, child, before.rip + 8, NULL) };
      Step step = { { PD_CONTEXT_USER, before.rip },
                    2 + MIN (returns->len, MAX_CHAIN),
                    branches->len };
      KilnDecoded decoded;

      for (uint32_t i = 2; i < step.chain_length; i++)
        step.chain[i] = g_array_index (returns, uint64_t, returns->len + 1 - i);
      if (branches->len > 0)
        g_array_append_val (steps, step);
      kiln_disassembler_decode (disassembler, (uint8_t *) code, sizeof code, before.rip,
                                KILN_SYNTAX_ATT, &decoded);
      if (ptrace (PTRACE_SINGLESTEP, child, NULL, NULL) != 0 || waitpid (child, &status, 0) != child
          || !WIFSTOPPED (status) || ptrace (PTRACE_GETREGS, child, NULL, &after) != 0)
        return;

      uint64_t next = before.rip + decoded.size;
      PdBranch branch = { before.rip, after.rip, before.r15 ? before.r15 : 1 + before.rip % 23,
                          get_type (&decoded) };
      Words words;
      if (!branch.type || after.rip == next)
        continue;
      branch.mispredicted = branch.type == TYPE_COND && g_rand_int_range (random, 0, 10) == 0;
      branch.predicted = !branch.mispredicted;
      pd_branch_to_words (&branch, words);
      g_array_append_vals (branches, words, 1);
      if (decoded.flow == KILN_FLOW_CALL)
        g_array_append_val (returns, next);
      else if (decoded.flow == KILN_FLOW_RETURN && returns->len > 0)
        g_array_set_size (returns, returns->len - 1);
    }
  kill (child, SIGKILL);
  waitpid (child, &status, 0);
}
#else
static void
follow (pid_t child, GArray *steps, GArray *branches)
{
  kill (child, SIGKILL);
}
#endif

static void
write_mappings (PdWriter *writer, pid_t child, const char *program)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", child);
  g_autofree char *text = NULL;
  PdOrigin origin = { 1, PID, PID };

  pd_writer_write_sideband (writer, &(PdSideband){ PD_RECORD_COMM, PD_MISC_USER, origin,
                                                   .comm = { PID, PID, "stepped" } });
  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line; line++)
    if (strstr (*line, " r-xp ") && strchr (*line, '/'))
      {
        char *rest;
        uint64_t start = g_ascii_strtoull (*line, &rest, 16),
                 end = g_ascii_strtoull (rest + 1, &rest, 16);
        PdMmap mmap = { PID,
                        PID,
                        start,
                        end - start,
                        g_ascii_strtoull (rest + strlen (" r-xp "), NULL, 16),
                        .executable = true,
                        .path = program };

        pd_writer_write_sideband (
            writer, &(PdSideband){ PD_RECORD_MMAP2, PD_MISC_USER, origin, .mmap = mmap });
      }
}

static void
write_samples (PdWriter *writer, const GArray *steps, const GArray *branches, uint64_t count)
{
  for (uint64_t i = 0; i < count; i++)
    {
      const Step *step = &g_array_index (steps, Step, i * STRIDE % steps->len);
      uint32_t depth = MIN (step->n_branches, DEPTH);
      Words stack[DEPTH];

      for (uint32_t j = 0; j < depth; j++)
        memcpy (stack[j], g_array_index (branches, Words, step->n_branches - 1 - j),
                sizeof (Words));
      pd_writer_write_sample (
          writer, 0, PD_MISC_USER,
          &(PdSample){
              .origin = { (i + 1) * 250000, PID, PID },
              .ip = step->chain[1],
              .period = 100000,
              .callchain = pd_words_from_array (step->chain, step->chain_length),
              .branches = pd_words_from_array ((uint64_t *) stack, 3 * depth),
          });
      if (i % 1000 == 999)
        pd_writer_finish_round (writer);
    }
}

int
main (int argc, char **argv)
{
  const PdInfo info = { .arch = "x86_64", .n_cpus = 1 };
  const PdEvent event = {
    .name = "made-up-cycles",
    .type = PD_TYPE_HARDWARE,
    .sample_period = 100000,
    .precise_ip = 2,
    .sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_PERIOD
                   | PD_SAMPLE_CALLCHAIN | PD_SAMPLE_BRANCH_STACK,
    .flags = PD_ATTR_EXCLUDE_KERNEL | PD_ATTR_SAMPLE_ID_ALL,
    .branch_sample_type = PD_BRANCH_SAMPLE_USER | PD_BRANCH_SAMPLE_ANY | PD_BRANCH_SAMPLE_TYPE_SAVE,
  };
  guint64 count;
  int status;

  if (argc != 4 || !g_ascii_string_to_unsigned (argv[2], 10, 1, UINT32_MAX, &count, NULL))
    {
      g_printerr ("Usage: step-branches PROGRAM SAMPLES OUTPUT\n");
      return 2;
    }

  g_autofree char *program = g_canonicalize_filename (argv[1], NULL);
  pid_t child = fork ();
  if (child == 0)
    {
      if (ptrace (PTRACE_TRACEME, 0, NULL, NULL) == 0)
        execl (program, program, NULL);
      _exit (1);
    }
  if (child < 0 || waitpid (child, &status, 0) != child || !WIFSTOPPED (status))
    {
      g_printerr ("Cannot trace %s\n", program);
      return 1;
    }

  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GArray) branches = g_array_new (FALSE, FALSE, sizeof (Words));
  g_autoptr (GError) error = NULL;
  g_autoptr (PdWriter) writer =
      pd_writer_new (open (argv[3], O_WRONLY | O_CREAT | O_TRUNC, 0600), 0, &info);

  pd_writer_add_event (writer, &event);
  write_mappings (writer, child, program);
  follow (child, steps, branches);
  if (steps->len > 0)
    write_samples (writer, steps, branches, count);
  if (pd_writer_finish (writer, &error) && steps->len > 0)
    return 0;
  g_printerr ("%s\n", error ? error->message : "The program took no branch.");
  return 1;
}
