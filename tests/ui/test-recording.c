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
  static const char *const names[] = { "main", "run", "parse", "hash<&>", "emit" };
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

static void
write_sample (PdWriter *writer, unsigned thread, unsigned round, unsigned leaf)
{
  uint64_t chain[] = { PD_CONTEXT_USER, leaf, RUN, MAIN };

  for (size_t i = 1; i < G_N_ELEMENTS (chain); i++)
    chain[i] = CODE_START + chain[i] * FUNCTION_SIZE + 8;
  pd_writer_write_sample (
      writer, 0, PD_MISC_USER,
      &(PdSample){ .origin = { (uint64_t) (round + 1) * PERIOD, PID, PID + thread },
                   .ip = chain[1],
                   .period = PERIOD,
                   .callchain = pd_words_from_array (chain, G_N_ELEMENTS (chain)) });
}

char *
test_recording_write (const TestWorkspace *workspace,
                      const char *name,
                      unsigned n_rounds,
                      unsigned n_rare)
{
  static const char *const threads[] = { "worker-0", "worker-1", "rare" };
  char *path = test_workspace_path (workspace, name);
  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  PdInfo info = { .arch = "x86_64" };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, 0, &info);

  write_map (workspace, n_rare);
  pd_writer_add_event (writer,
                       &(PdEvent){ "cpu-clock", .type = 1, .sample_period = PERIOD,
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
                                           .mmap = { PID, PID, CODE_START, CODE_START,
                                                     .executable = true, .path = "//anon" } });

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
