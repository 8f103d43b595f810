#include "test-synthetic.h"

#include <fcntl.h>
#include <unistd.h>

void
test_synthetic_begin (TestSynthetic *file,
                      const TestWorkspace *workspace,
                      const PdEvent *event,
                      PdWriterFlags flags)
{
  g_autofree char *path = test_workspace_path (workspace, "perf.data");
  PdEvent first = event ? *event
                        : (PdEvent){ .name = "cpu-clock",
                                     .type = PD_TYPE_SOFTWARE,
                                     .sample_period = 10,
                                     .sample_type = PD_SAMPLE_CALLCHAIN };

  *file = (TestSynthetic){ .workspace = workspace,
                           .fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600),
                           .origin = { 1, 1, 1, 0 } };
  file->writer = pd_writer_new (file->fd, flags, &file->info);
  first.sample_type |= TEST_FIELDS;
  first.flags |= PD_ATTR_SAMPLE_ID_ALL;
  pd_writer_add_event (file->writer, &first);
}

void
test_synthetic_end (TestSynthetic *file)
{
  g_assert_true (pd_writer_finish (file->writer, NULL));
  pd_writer_free (file->writer);
  close (file->fd);
}

KilnProfile *
test_synthetic_load (TestSynthetic *file, const KilnLoadOptions *options)
{
  test_synthetic_end (file);
  return test_load (file->workspace, "perf.data", options);
}

void
test_synthetic_add (TestSynthetic *file, PdSideband record)
{
  record.origin = file->origin;
  file->origin.time++;
  pd_writer_write_sideband (file->writer, &record);
}

void
test_synthetic_map (TestSynthetic *file,
                    uint16_t mode,
                    uint64_t start,
                    uint64_t length,
                    uint64_t offset,
                    const char *path)
{
  PdMmap map = { .pid = mode == PD_MISC_KERNEL ? PD_ABSENT : file->origin.pid,
                 .tid = file->origin.tid,
                 .start = start,
                 .length = length,
                 .offset = offset,
                 .executable = true,
                 .path = path };

  test_synthetic_add (file, (PdSideband){ .type = PD_RECORD_MMAP2, .misc = mode, .mmap = map });
}

void
test_synthetic_map_program (TestSynthetic *file, const char *name)
{
  g_autofree char *path = test_workspace_path (file->workspace, name);
  g_autofree char *id_text = test_workspace_output (
      file->workspace, "readelf -n %s | awk '/Build ID/ { printf $3 }'", name);
  g_autofree char *segment = test_workspace_output (
      file->workspace, "readelf -lW %s | awk '/LOAD.* R E / { print $2, $3, $5 }'", name);
  PdBuildId id = { .size = strlen (id_text) / 2 };
  char *next = segment;
  uint64_t offset = g_ascii_strtoull (next, &next, 16);
  uint64_t start = g_ascii_strtoull (next, &next, 16),
           end = start + g_ascii_strtoull (next, &next, 16);

  for (size_t i = 0; i < id.size; i++)
    id.bytes[i] =
        g_ascii_xdigit_value (id_text[2 * i]) << 4 | g_ascii_xdigit_value (id_text[2 * i + 1]);
  if (id.size)
    pd_writer_add_build_id (file->writer, path, &id, false);
  test_synthetic_map (file, PD_MISC_USER, start & ~0xfff,
                      ((end + 0xfff) & ~0xfff) - (start & ~0xfff), offset & ~0xfff, path);
}

void
test_synthetic_map_letters (TestSynthetic *file)
{
  test_workspace_run (file->workspace,
                      "n=0; for name in a b c d e f g h; do n=$((n + 1)); echo ${n}000 100 $name; "
                      "done > perf-%u.map",
                      file->origin.pid);
  test_synthetic_map (file, PD_MISC_USER, 0x1000, 0x8000, 0, "//anon");
}

void
test_synthetic_sample (TestSynthetic *file, uint32_t event, uint16_t mode, PdSample sample)
{
  sample.origin = file->origin;
  file->origin.time++;
  pd_writer_write_sample (file->writer, event, mode, &sample);
}

void
test_synthetic_hit (TestSynthetic *file, uint64_t ip)
{
  test_synthetic_sample (file, 0, ip > INT64_MAX ? PD_MISC_KERNEL : PD_MISC_USER,
                         (PdSample){ .ip = ip });
}
