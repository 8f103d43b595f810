#include "test-files.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

int
test_file_new (void)
{
  int fd = memfd_create ("recording", MFD_CLOEXEC);

  g_assert_cmpint (fd, >=, 0);
  return fd;
}

GByteArray *
test_file_finish (int fd)
{
  GByteArray *bytes = g_byte_array_set_size (g_byte_array_new (), lseek (fd, 0, SEEK_END));

  g_assert_cmpint (pread (fd, bytes->data, bytes->len, 0), ==, bytes->len);
  close (fd);
  return bytes;
}

PdReader *
test_file_open (const GByteArray *bytes, size_t size, GError **error)
{
  int fd = test_file_new ();
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_cmpint (write (fd, bytes->data, size), ==, size);

  PdReader *reader = pd_reader_open (path, error);
  close (fd);
  return reader;
}

GByteArray *
test_file_from_times (PdWriterFlags flags, const uint64_t *times, size_t count)
{
  int fd = test_file_new ();
  const PdInfo info = { 0 };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, flags, &info);

  pd_writer_add_event (writer, &(PdEvent){ .name = "ticks",
                                           .sample_period = 7,
                                           .sample_type = PD_SAMPLE_IP | PD_SAMPLE_TIME });
  for (size_t i = 0; i < count; i++)
    if (times[i] == 0)
      pd_writer_finish_round (writer);
    else
      pd_writer_write_sample (writer, 0, PD_MISC_USER,
                              &(PdSample){ .origin.time = times[i], .ip = i });
  g_assert_true (pd_writer_finish (writer, NULL));
  return test_file_finish (fd);
}

char *
test_file_list_samples (PdReader *reader)
{
  GString *text = g_string_new (NULL);
  PdSample sample;

  g_assert_nonnull (reader);
  for (PdRecord record; pd_reader_next (reader, &record);)
    if (record.type == PD_RECORD_SAMPLE && pd_record_parse_sample (&record, &sample))
      g_string_append_printf (text, "%s%" PRIu64 ":%" PRIu64, text->len ? " " : "",
                              sample.origin.time, sample.ip);
  return g_string_free (text, FALSE);
}
