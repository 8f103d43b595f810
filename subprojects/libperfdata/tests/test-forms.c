/* Pipes put together by hand, in the shapes that other versions of perf and other tools write. */
#include <zstd.h>

#include "test-files.h"

#define ID 77

static void
add_record (GByteArray *file, uint32_t type, uint16_t misc, const void *body, size_t size)
{
  const struct
  {
    uint32_t type;
    uint16_t misc, size;
  } header = { type, misc, size + 8 };

  g_byte_array_append (file, (const uint8_t *) &header, sizeof header);
  g_byte_array_append (file, body, size);
}

static void
add_sample (GByteArray *file, uint64_t time)
{
  add_record (file, PD_RECORD_SAMPLE, PD_MISC_USER, (uint64_t[]){ 9, time }, 16);
}

static void
add_filler (GByteArray *file, size_t size)
{
  g_byte_array_set_size (file, file->len + size);
  memset (file->data + file->len - size, 0, size);
}

static GByteArray *
start_pipe (void)
{
  return g_byte_array_append (
      g_byte_array_new (), (const uint8_t *) (uint64_t[]){ UINT64_C (0x32454c4946524550), 16 }, 16);
}

static void
add_attr (GByteArray *file, uint32_t size, uint64_t more_fields, uint64_t branch_type)
{
  uint64_t attr[33] = { 0, 0, 1, PD_SAMPLE_IP | PD_SAMPLE_TIME | more_fields, [9] = branch_type };

  memcpy (attr, (uint32_t[]){ PD_TYPE_HARDWARE, size }, 8);
  attr[size / 8] = ID;
  add_record (file, PD_RECORD_HEADER_ATTR, 0, attr, size + 8);
}

static GByteArray *
start_recording (void)
{
  GByteArray *file = start_pipe ();

  add_attr (file, 128, 0, 0);
  return file;
}

/* Takes @file. @damage is a PdError, or -1. */
static void
assert_reads (GByteArray *file, const char *samples, const char *name, int damage)
{
  g_autoptr (PdReader) reader = test_file_open (file, file->len, NULL);
  g_autofree char *list = test_file_list_samples (reader);

  g_assert_cmpstr (list, ==, samples);
  g_assert_cmpstr (pd_reader_get_event (reader, 0)->name, ==, name);
  g_assert_cmpint (pd_reader_get_damage (reader) ? pd_reader_get_damage (reader)->code : -1, ==,
                   damage);
  g_byte_array_unref (file);
}

static void
test_attr_sizes (void)
{
  for (uint32_t size = 64; size <= 256; size += 8)
    {
      GByteArray *file = start_pipe ();

      add_attr (file, size, UINT64_C (1) << 40, 0);
      add_record (file, PD_RECORD_SAMPLE, PD_MISC_USER, (uint64_t[]){ 9, 1, 1234 }, 24);
      assert_reads (file, "1:9", "cycles", -1);
    }
}

static void
test_passed_over (void)
{
  GByteArray *file = start_recording ();

  add_record (file, 41, 0, "unknown", 8);
  add_record (file, 200, 0, "odd", 3);
  add_record (file, PD_RECORD_HEADER_FEATURE, 0, (uint64_t[]){ 99, 1 }, 16);
  add_record (file, PD_RECORD_HEADER_FEATURE, 0, (uint64_t[]){ 12 }, 8);
  add_sample (file, 1);
  add_record (file, PD_RECORD_AUXTRACE, 0, (uint64_t[5]){ 3 * PD_BLOCK_SIZE }, 40);
  add_filler (file, 3 * PD_BLOCK_SIZE);
  add_sample (file, 2);
  add_record (file, PD_RECORD_TRACING_DATA, 0, (uint32_t[]){ 24 }, 4);
  add_filler (file, 24);
  add_sample (file, 3);
  /* simpleperf: tracing data inside its record, and a record of over 64 KiB. */
  add_record (file, PD_RECORD_TRACING_DATA, 0, (uint32_t[7]){ 24 }, 28);
  add_record (file, 32769, 1, "", 0);
  add_filler (file, 65536);
  add_sample (file, 4);
  assert_reads (file, "1:9 2:9 3:9 4:9", "cycles", -1);
}

static void
test_name_before_attr (void)
{
  const struct
  {
    uint64_t feature;
    uint32_t count, attr_size, n_ids, length;
    char name[8];
    uint64_t id;
  } names = { 12, 1, 0, 1, 8, "early", ID };
  GByteArray *file = start_pipe ();

  add_record (file, PD_RECORD_HEADER_FEATURE, 0, &names, sizeof names);
  add_attr (file, 112, 0, 0);
  assert_reads (file, "", "early", -1);
}

static void
test_empty_branch_stack (void)
{
  GByteArray *file = start_pipe ();

  add_attr (file, 128, PD_SAMPLE_BRANCH_STACK | PD_SAMPLE_WEIGHT, PD_BRANCH_SAMPLE_HW_INDEX);
  add_record (file, PD_RECORD_SAMPLE, PD_MISC_USER, (uint64_t[]){ 9, 1, 0, UINT64_MAX, 5 }, 40);
  add_record (file, PD_RECORD_SAMPLE, PD_MISC_USER, (uint64_t[]){ 9, 2, 0, 5 }, 32);
  assert_reads (file, "1:9 2:9", "cycles", -1);
}

static void
add_compressed (
    GByteArray *file, uint32_t type, ZSTD_CStream *stream, const uint8_t *data, size_t size)
{
  uint64_t body[1024] = { 0 };
  ZSTD_inBuffer input = { data, size, 0 };
  ZSTD_outBuffer output = { body + 1, sizeof body - 16, 0 };

  g_assert_cmpuint (ZSTD_compressStream2 (stream, &output, &input, ZSTD_e_flush), ==, 0);
  body[0] = output.pos;
  if (type == PD_RECORD_COMPRESSED)
    add_record (file, type, 0, body + 1, output.pos);
  else
    add_record (file, type, 0, body, 8 + (output.pos + 7) / 8 * 8);
}

static void
test_compressed (void)
{
  g_autoptr (GByteArray) plain = g_byte_array_new ();

  for (uint64_t time = 1; time <= 3; time++)
    add_sample (plain, time);
  for (size_t cut = 1; cut < plain->len; cut++)
    {
      GByteArray *file = start_recording ();
      ZSTD_CStream *stream = ZSTD_createCStream ();
      uint32_t type = cut % 2 ? PD_RECORD_COMPRESSED : PD_RECORD_COMPRESSED2;

      add_compressed (file, type, stream, plain->data, cut);
      add_record (file, PD_RECORD_FINISHED_ROUND, 0, "", 0);
      add_compressed (file, type, stream, plain->data + cut, plain->len - cut);
      assert_reads (file, "1:9 2:9 3:9", "cycles", -1);
      ZSTD_freeCStream (stream);
    }
}

static void
test_expansion_limit (void)
{
  /* Bytes of all ones read as large records of an unknown type. */
  size_t size = 32 << 20;
  g_autofree uint8_t *ones = memset (g_malloc (size), 0xff, size);
  GByteArray *file = start_recording ();
  ZSTD_CStream *stream = ZSTD_createCStream ();

  add_sample (file, 1);
  for (int i = 0; i < 6; i++)
    add_compressed (file, PD_RECORD_COMPRESSED, stream, ones, size);
  assert_reads (file, "1:9", "cycles", PD_ERROR_LIMIT);
  ZSTD_freeCStream (stream);
}

static void
test_damaged (void)
{
  GByteArray *file = start_recording ();

  add_sample (file, 1);
  add_filler (file, 8);
  add_sample (file, 2);
  assert_reads (file, "1:9", "cycles", PD_ERROR_DAMAGED);
}

static void
test_unfinished (void)
{
  GByteArray *file = test_file_from_times (0, (uint64_t[]){ 1, 2 }, 2);
  uint64_t section[2];

  memcpy (section, file->data + 40, sizeof section);
  memset (file->data + 48, 0, 8);
  assert_reads (g_byte_array_set_size (file, section[0] + section[1]), "1:0 2:1", "cycles",
                PD_ERROR_DAMAGED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/forms/attr-sizes", test_attr_sizes);
  g_test_add_func ("/forms/passed-over", test_passed_over);
  g_test_add_func ("/forms/name-before-attr", test_name_before_attr);
  g_test_add_func ("/forms/empty-branch-stack", test_empty_branch_stack);
  g_test_add_func ("/forms/compressed", test_compressed);
  g_test_add_func ("/forms/expansion-limit", test_expansion_limit);
  g_test_add_func ("/forms/damaged", test_damaged);
  g_test_add_func ("/forms/unfinished", test_unfinished);
  return g_test_run ();
}
