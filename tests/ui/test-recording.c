#include "test-recording.h"

#include <fcntl.h>
#include <unistd.h>

#include "pd-writer.h"

#define PID 4100000
#define CODE_START 0x10000000
#define FUNCTION_SIZE 0x100
#define PERIOD 1000000

enum
{
  MAIN,
  RUN,
  PARSE,
  HASH,
  EMIT,
  FIRST_RARE,
};

/* The functions are JIT code, whose names come from a text file. */
static void
write_map (const TestWorkspace *workspace, unsigned n_rare)
{
  static const char *const names[] = { "main", "run", "parse", "hash&co", "emit" };
  g_autoptr (GString) map = g_string_new (NULL);

  for (unsigned i = 0; i < FIRST_RARE + n_rare; i++)
    {
      g_autofree char *name =
          i < FIRST_RARE ? g_strdup (names[i]) : g_strdup_printf ("rare_%u", i - FIRST_RARE);
      g_string_append_printf (map, "%x %x %s\n", CODE_START + i * FUNCTION_SIZE, FUNCTION_SIZE,
                              name);
    }
  test_workspace_run (workspace, "mkdir -p tmp");
  test_workspace_write (workspace, "tmp/perf-" G_STRINGIFY (PID) ".map", map->str);
}

/* @chain has the functions of the stack, innermost first, after a spare entry. */
static void
write_chain (PdWriter *writer,
             unsigned event,
             unsigned thread,
             unsigned round,
             uint64_t *chain,
             size_t length)
{
  chain[0] = PD_CONTEXT_USER;
  for (size_t i = 1; i < length; i++)
    chain[i] = CODE_START + chain[i] * FUNCTION_SIZE + 8;
  pd_writer_write_sample (
      writer, event, PD_MISC_USER,
      &(PdSample){ .origin = { (uint64_t) (round + 1) * PERIOD, PID, PID + thread },
                   .ip = chain[1],
                   .period = PERIOD,
                   .callchain = pd_words_from_array (chain, length) });
}

static void
write_sample (PdWriter *writer, unsigned thread, unsigned round, unsigned leaf)
{
  write_chain (writer, 0, thread, round, (uint64_t[]){ 0, leaf, RUN, MAIN }, 4);
}

static void
write_start (PdWriter *writer, unsigned n_events)
{
  static const char *const threads[] = { "worker-0", "worker-1", "rare" };

  for (unsigned i = 0; i < n_events; i++)
    pd_writer_add_event (writer,
                         &(PdEvent){ i ? "task-clock" : "cpu-clock", .type = 1, .config = i,
                                     .sample_period = PERIOD,
                                     .sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME
                                                    | PD_SAMPLE_PERIOD | PD_SAMPLE_CALLCHAIN,
                                     .flags = PD_ATTR_SAMPLE_ID_ALL });
  for (unsigned i = 0; i < G_N_ELEMENTS (threads); i++)
    pd_writer_write_sideband (
        writer, &(PdSideband){
                    PD_RECORD_COMM, 0, { 1, PID, PID + i }, .comm = { PID, PID + i, threads[i] } });
  pd_writer_write_sideband (writer,
                            &(PdSideband){ PD_RECORD_MMAP2,
                                           PD_MISC_USER,
                                           { 2, PID, PID },
                                           .mmap = { PID, PID, .start = CODE_START, CODE_START,
                                                     .executable = true, .path = "//anon" } });
}

char *
test_recording_write_distinct (const TestWorkspace *workspace,
                               const char *name,
                               unsigned n_samples,
                               unsigned depth)
{
  const unsigned n_rare = 2000;
  char *path = test_workspace_path (workspace, name);
  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  PdInfo info = { .arch = "x86_64" };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, 0, &info);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree uint64_t *chain = g_new0 (uint64_t, depth + 1);

  write_map (workspace, n_rare);
  write_start (writer, 2);
  for (unsigned round = 0; round < n_samples; round++)
    {
      /* Each function calls one of six others, and the first of them most often. */
      chain[depth] = MAIN;
      for (unsigned i = depth - 1; i > 0; i--)
        chain[i] = FIRST_RARE + (chain[i + 1] * 7 + g_rand_int_range (random, 0, 7) % 6) % n_rare;
      write_chain (writer, round / 2 % 2, round % 2, round, chain, depth + 1);
    }
  g_assert_true (pd_writer_finish (writer, NULL));
  g_assert_no_errno (close (fd));
  return path;
}

char *
test_recording_write (const TestWorkspace *workspace,
                      const char *name,
                      unsigned n_rounds,
                      unsigned n_rare)
{
  char *path = test_workspace_path (workspace, name);
  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  PdInfo info = { .arch = "x86_64" };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, 0, &info);

  write_map (workspace, n_rare);
  write_start (writer, 1);
  for (unsigned round = 0; round < n_rounds; round++)
    {
      write_sample (writer, 0, round, PARSE);
      write_sample (writer, 1, round, round < n_rounds / 2 ? PARSE : round % 4 ? HASH : EMIT);
    }
  for (unsigned i = 0; i < n_rare; i++)
    write_sample (writer, 2, 0, FIRST_RARE + i);
  g_assert_true (pd_writer_finish (writer, NULL));
  g_assert_no_errno (close (fd));
  return path;
}
