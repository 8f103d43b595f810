/* Whatever is written reads back the same, in both forms and byte orders, and from any prefix. */
#include "test-files.h"

#define N_EVENTS 3
#define N_SAMPLES 12
#define ALL_FIELDS ((1u << 24) - 1)

typedef struct
{
  PdInfo info;
  PdEvent events[N_EVENTS];
  PdSample samples[N_SAMPLES];
  uint64_t noise[64];
  uint64_t counters[N_EVENTS][16];
  uint64_t branches[4 * 3];
} Recording;

static const PdSideband mapping = {
  .type = PD_RECORD_MMAP2,
  .mmap = { .pid = 3,
            .tid = 4,
            .start = 0x1000,
            .length = 0x2000,
            .offset = 0x3000,
            .build_id = { 3, { 1, 2, 3 } },
            .executable = true,
            .path = "/a b" },
};

static uint64_t
random_word (GRand *rand)
{
  uint64_t high = g_rand_int (rand);

  return high << 32 | g_rand_int (rand);
}

static void
make_event (GRand *rand, PdEvent *event)
{
  *event =
      (PdEvent){ .name = "cycles:Pu", .type = PD_TYPE_RAW, .clockid = -1, .sample_max_stack = 300 };
  event->config = random_word (rand);
  event->sample_period = g_rand_int (rand);
  event->sample_type = (g_rand_int (rand) & ALL_FIELDS) | PD_SAMPLE_IDENTIFIER | PD_SAMPLE_TIME;
  event->read_format = g_rand_int_range (rand, 0, 32);
  event->flags = (random_word (rand) & ~(UINT64_C (3) << 15)) | PD_ATTR_SAMPLE_ID_ALL;
  event->precise_ip = g_rand_int_range (rand, 0, 4);
  event->branch_sample_type =
      g_rand_int (rand) & (PD_BRANCH_SAMPLE_HW_INDEX | PD_BRANCH_SAMPLE_COUNTERS);
  event->sample_regs_user = g_rand_int (rand);
  event->sample_regs_intr = g_rand_int (rand);
}

static void
make_sample (GRand *rand, Recording *recording, uint32_t index)
{
  const PdEvent *event = &recording->events[index % N_EVENTS];
  const uint64_t *noise = recording->noise;
  uint64_t *counters = recording->counters[index % N_EVENTS];
  uint32_t times = __builtin_popcount (event->read_format & 3),
           each = 1 + __builtin_popcount (event->read_format & (PD_READ_ID | PD_READ_LOST));
  PdSample *sample = &recording->samples[index];

  memcpy (counters, noise, sizeof recording->counters[0]);
  counters[0] = 2;
  *sample = (PdSample){
    .origin = { 100 + index, 5, 6, 7 },
    .ip = noise[0],
    .addr = noise[1],
    .stream_id = noise[2],
    .period = noise[3],
    .weight = noise[4],
    .data_src = noise[5],
    .transaction = noise[6],
    .phys_addr = noise[7],
    .cgroup = noise[8],
    .data_page_size = noise[9],
    .code_page_size = noise[10],
    .read = pd_words_from_array (counters, event->read_format & PD_READ_GROUP ? 1 + times + 2 * each
                                                                              : times + each),
    .raw = { (const uint8_t *) noise, 12 },
    .aux = { (const uint8_t *) noise, 16 },
    .user_registers = { 2, pd_words_from_array (noise,
                                                __builtin_popcountll (event->sample_regs_user)) },
    .interrupt_registers = { 1, pd_words_from_array (
                                    noise + 1, __builtin_popcountll (event->sample_regs_intr)) },
  };
  sample->callchain = pd_words_from_array (noise, g_rand_int_range (rand, 0, 9));
  sample->branches = pd_words_from_array (recording->branches, 3 * g_rand_int_range (rand, 0, 5));
  sample->stack = (PdBytes){ (const uint8_t *) noise, g_rand_int_range (rand, 0, 3) * 21 };
}

static void
make_recording (uint32_t seed, Recording *recording)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  static char *command_line[] = { "perf", "record", "two words", NULL };

  recording->info = (PdInfo){ .hostname = "host",
                              .arch = "s390x",
                              .command_line = command_line,
                              .n_cpus = 6,
                              .memory_kb = 1234 };
  for (size_t i = 0; i < G_N_ELEMENTS (recording->noise); i++)
    recording->noise[i] = random_word (rand);
  for (size_t i = 0; i < 4; i++)
    {
      uint64_t bits = random_word (rand);
      PdBranch branch = { bits,     ~bits,    bits >> 8, bits >> 24 & 15, bits >> 28 & 15,
                          bits & 1, bits & 2, bits & 4,  bits & 8 };

      pd_branch_to_words (&branch, recording->branches + 3 * i);
    }
  for (size_t i = 0; i < N_EVENTS; i++)
    make_event (rand, &recording->events[i]);
  for (uint32_t i = 0; i < N_SAMPLES; i++)
    make_sample (rand, recording, i);
}

static GByteArray *
write_recording (const Recording *recording, PdWriterFlags flags)
{
  int fd = test_file_new ();
  g_autoptr (PdWriter) writer = pd_writer_new (fd, flags, &recording->info);

  for (size_t i = 0; i < N_EVENTS; i++)
    pd_writer_add_event (writer, &recording->events[i]);
  pd_writer_add_build_id (writer, "/lib.so", &(PdBuildId){ 2, { 9, 8 } }, false);
  pd_writer_write_sideband (writer, &mapping);
  for (uint32_t i = 0; i < N_SAMPLES; i++)
    pd_writer_write_sample (writer, i % N_EVENTS, PD_MISC_USER, &recording->samples[i]);
  g_assert_true (pd_writer_finish (writer, NULL));
  return test_file_finish (fd);
}

static bool
words_equal (const PdWords *a, const PdWords *b)
{
  for (uint32_t i = 0; i < a->count && a->count == b->count; i++)
    if (pd_words_get (a, i) != pd_words_get (b, i))
      return false;
  return a->count == b->count;
}

static bool
bytes_equal (const PdBytes *a, const PdBytes *b)
{
  return a->size == b->size && (a->size == 0 || memcmp (a->data, b->data, a->size) == 0);
}

static bool
branches_equal (const PdSample *a, const PdSample *b)
{
  for (uint32_t i = 0; i < a->branches.count / 3 && a->branches.count == b->branches.count; i++)
    {
      PdBranch branch = pd_sample_get_branch (a, i);
      uint64_t words[3];

      pd_branch_to_words (&branch, words);
      if (memcmp (words, b->branches.data + i * sizeof words, sizeof words) != 0)
        return false;
    }
  return a->branches.count == b->branches.count;
}

static void
assert_sample (const PdEvent *event, const PdSample *got, const PdSample *put)
{
#define CHECK(field, equal) g_assert_true (!(event->sample_type & PD_SAMPLE_##field) || (equal))
#define SAME(field, member) CHECK (field, got->member == put->member)
  SAME (IP, ip);
  SAME (TID, origin.pid);
  SAME (TID, origin.tid);
  SAME (TIME, origin.time);
  SAME (CPU, origin.cpu);
  SAME (ADDR, addr);
  SAME (STREAM_ID, stream_id);
  SAME (WEIGHT, weight);
  SAME (DATA_SRC, data_src);
  SAME (TRANSACTION, transaction);
  SAME (PHYS_ADDR, phys_addr);
  SAME (CGROUP, cgroup);
  SAME (DATA_PAGE_SIZE, data_page_size);
  SAME (CODE_PAGE_SIZE, code_page_size);
  CHECK (READ, words_equal (&got->read, &put->read));
  CHECK (CALLCHAIN, words_equal (&got->callchain, &put->callchain));
  CHECK (REGS_USER, words_equal (&got->user_registers.values, &put->user_registers.values));
  CHECK (REGS_INTR,
         words_equal (&got->interrupt_registers.values, &put->interrupt_registers.values));
  CHECK (RAW, bytes_equal (&got->raw, &put->raw));
  CHECK (STACK_USER, bytes_equal (&got->stack, &put->stack));
  CHECK (AUX, bytes_equal (&got->aux, &put->aux));
  CHECK (BRANCH_STACK, branches_equal (got, put));
  g_assert_cmpuint (got->period, ==,
                    event->sample_type & PD_SAMPLE_PERIOD ? put->period : event->sample_period);
}

/* Returns: how many samples there were; each must be the one that was written at its place. */
static uint32_t
assert_records (PdReader *reader, const Recording *recording)
{
  uint32_t count = 0;
  PdSideband sideband;
  PdSample sample;

  for (PdRecord record; pd_reader_next (reader, &record);)
    if (record.type == PD_RECORD_SAMPLE)
      {
        g_assert_true (pd_record_parse_sample (&record, &sample));
        g_assert_cmpuint (record.event->index, ==, count % N_EVENTS);
        assert_sample (record.event, &sample, &recording->samples[count++]);
      }
    else
      {
        g_assert_true (pd_record_parse_sideband (&record, &sideband));
        g_assert_cmpstr (sideband.mmap.path, ==, mapping.mmap.path);
        g_assert_cmpuint (sideband.mmap.offset, ==, mapping.mmap.offset);
        g_assert_cmpmem (&sideband.mmap.build_id, sizeof (PdBuildId), &mapping.mmap.build_id,
                         sizeof (PdBuildId));
      }
  return count;
}

static void
assert_metadata (const PdReader *reader, const Recording *recording)
{
  const PdInfo *info = pd_reader_get_info (reader);

  g_assert_cmpstr (info->hostname, ==, "host");
  g_assert_cmpstr (info->arch, ==, "s390x");
  g_assert_cmpstrv (info->command_line, recording->info.command_line);
  g_assert_cmpuint (info->n_cpus, ==, 6);
  g_assert_cmpuint (info->memory_kb, ==, 1234);
  g_assert_cmpuint (pd_reader_find_build_id (reader, "/lib.so")->size, ==, 2);
  for (uint32_t i = 0; i < N_EVENTS; i++)
    {
      const PdEvent *got = pd_reader_get_event (reader, i), *put = &recording->events[i];

      g_assert_cmpstr (got->name, ==, put->name);
      g_assert_cmpuint (got->config, ==, put->config);
      g_assert_cmpuint (got->flags, ==, put->flags);
      g_assert_cmpuint (got->precise_ip, ==, put->precise_ip);
      g_assert_cmpint (got->clockid, ==, put->clockid);
      g_assert_cmpuint (got->sample_max_stack, ==, put->sample_max_stack);
    }
}

static void
test_whole (void)
{
  for (uint32_t seed = 0; seed < 400; seed++)
    {
      Recording recording;

      make_recording (seed / 4, &recording);

      g_autoptr (GByteArray) bytes = write_recording (&recording, seed % 4);
      g_autoptr (PdReader) reader = test_file_open (bytes, bytes->len, NULL);
      g_assert_cmpuint (assert_records (reader, &recording), ==, N_SAMPLES);
      g_assert_null (pd_reader_get_damage (reader));
      assert_metadata (reader, &recording);
    }
}

static void
test_cut (void)
{
  for (PdWriterFlags flags = 0; flags < 4; flags++)
    {
      Recording recording;
      uint32_t before = 0;

      make_recording (flags, &recording);

      g_autoptr (GByteArray) bytes = write_recording (&recording, flags);
      for (size_t size = 0; size < bytes->len; size++)
        {
          g_autoptr (GError) error = NULL;
          g_autoptr (PdReader) reader = test_file_open (bytes, size, &error);
          uint32_t count = reader ? assert_records (reader, &recording) : 0;

          g_assert_true (reader || error);
          g_assert_true (count == before || count == before + 1);
          /* A pipe that ends between two records looks whole. */
          if (reader && count < N_SAMPLES && count > 0
              && (count == before || !(flags & PD_WRITER_PIPE)))
            g_assert_nonnull (pd_reader_get_damage (reader));
          before = count;
        }
      g_assert_cmpuint (before, ==, N_SAMPLES);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/round-trip/whole", test_whole);
  g_test_add_func ("/round-trip/cut", test_cut);
  return g_test_run ();
}
