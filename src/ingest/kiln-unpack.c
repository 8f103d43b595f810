#include "ingest/kiln-unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "import/kiln-import.h"

/* A recording of idle threads compresses about 2,000 to 1. */
#define MAX_EXPANSION 8192
#define FREE_EXPANSION (UINT64_C (256) << 20)
#define MAX_ENTRIES 200000
#define BLOCK_SIZE (256 * 1024)

/* libarchive stops at the end of a tar file, before the checksum of the compressed stream around
 * it. So one reader decompresses, to the very end, and another takes the entries out of that. */
typedef struct
{
  int fd;
  GCancellable *cancellable;
  struct archive *stream;
  struct archive *entries;
  bool is_open;
  bool stream_failed;
  char block[BLOCK_SIZE];
} Archive;

typedef struct
{
  KilnInput *input;
  const KilnUnpackWatch *watch;
  uint64_t size;
  Archive *outer;
  uint64_t written;
  uint32_t n_entries;
  bool is_in_place;  /* it turned out to need no unpacking */
  GPtrArray *links;  /* pairs of paths: the link, then its target */
  GPtrArray *nested; /* the output of perf archive, packed along with the recording */
  char buffer[BLOCK_SIZE];
} Unpacker;

bool
kiln_is_perf_magic (const char start[KILN_MAGIC_SIZE])
{
  return memcmp (start, "PERFILE2", KILN_MAGIC_SIZE) == 0
         || memcmp (start, "2ELIFREP", KILN_MAGIC_SIZE) == 0
         || memcmp (start, "PERFFILE", KILN_MAGIC_SIZE) == 0;
}

/* Returns: (transfer full): where @name goes. No ".." can lead out of the folder. perf archive
 * writes .build-id at the top, and people pack its cache as .debug in some folder. */
static char *
place (const Unpacker *unpacker, const char *name)
{
  g_autofree char *rooted = g_canonicalize_filename (name, "/");
  const char *cache = strstr (rooted, "/.debug/.build-id/");

  return g_build_filename (unpacker->input->unpacked->path,
                           cache ? cache + strlen ("/.debug") : rooted, NULL);
}

static bool
fail_to_write (GError **error)
{
  g_autofree char *dir = g_filename_display_name (g_get_tmp_dir ());

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
               _ ("It could not be unpacked into the temporary folder %s (%s). Set TMPDIR to a "
                  "folder that has room for it."),
               dir, g_strerror (errno));
  return false;
}

static bool
check_limits (Unpacker *unpacker, GError **error)
{
  uint64_t consumed = archive_filter_bytes (unpacker->outer->stream, -1);
  const KilnUnpackWatch *watch = unpacker->watch;

  if (watch->progress)
    watch->progress (KILN_LOAD_UNPACKING,
                     unpacker->size ? MIN ((double) consumed / unpacker->size, 1) : -1,
                     watch->user_data);
  if (unpacker->written > FREE_EXPANSION + consumed * MAX_EXPANSION
      || unpacker->n_entries > MAX_ENTRIES)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("The archive expands further than any real recording does."));
      return false;
    }
  return !g_cancellable_set_error_if_cancelled (watch->cancellable, error);
}

static void
note_damage (Unpacker *unpacker, const Archive *archive)
{
  const char *reason =
      archive_error_string (archive->stream_failed ? archive->stream : archive->entries);

  if (!unpacker->input->damage)
    unpacker->input->damage =
        g_strdup_printf (_ ("The archive is damaged or cut off (%s)."), reason ? reason : "?");
}

static void
make_parent (const char *path)
{
  g_autofree char *dir = g_path_get_dirname (path);

  g_mkdir_with_parents (dir, 0700);
}

/* Writes the entry, whose first @length bytes are in the buffer, to @fd. */
static bool
copy_contents (Unpacker *unpacker, Archive *archive, int fd, la_ssize_t length, GError **error)
{
  bool fine = fd >= 0 || fail_to_write (error);

  for (; fine && length > 0;
       length = archive_read_data (archive->entries, unpacker->buffer, BLOCK_SIZE))
    {
      unpacker->written += length;
      errno = ENOSPC;
      fine = write (fd, unpacker->buffer, length) == length ? check_limits (unpacker, error)
                                                            : fail_to_write (error);
    }
  if (length < 0)
    note_damage (unpacker, archive);
  return fine;
}

static bool
starts_recording (const Unpacker *unpacker, la_ssize_t length)
{
  return length >= KILN_MAGIC_SIZE && kiln_is_perf_magic (unpacker->buffer);
}

/* A recording alone goes to a file without a name, which no ending of Kiln can leave behind. */
static bool
copy_recording (Unpacker *unpacker, Archive *archive, GError **error)
{
  KilnInput *input = unpacker->input;
  la_ssize_t length = archive_read_data (archive->entries, unpacker->buffer, BLOCK_SIZE);
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "kiln-XXXXXX", NULL);

  if (archive != unpacker->outer || length <= 0)
    return true;
  if (!starts_recording (unpacker, length)
      && !(input->is_imported = kiln_import_recognizes (unpacker->buffer, length)))
    return true;
  unpacker->is_in_place = input->is_imported && unpacker->size > 0
                          && archive_filter_code (archive->stream, 0) == ARCHIVE_FILTER_NONE
                          && (input->copy_fd = fcntl (archive->fd, F_DUPFD_CLOEXEC, 0)) >= 0;
  if (unpacker->is_in_place)
    {
      g_ptr_array_add (input->files, g_strdup_printf ("/proc/self/fd/%d", input->copy_fd));
      return true;
    }
  if ((input->copy_fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
    unlink (path);
  g_ptr_array_add (input->files, g_strdup_printf ("/proc/self/fd/%d", input->copy_fd));
  return copy_contents (unpacker, archive, input->copy_fd, length, error);
}

/* Links are made as hard links at the end, so that nothing is ever written through one. */
static void
note_link (Unpacker *unpacker, struct archive_entry *entry, const char *name)
{
  const char *target = archive_entry_hardlink (entry);
  g_autofree char *dir = g_path_get_dirname (name);
  g_autofree char *joined =
      target ? NULL : g_build_filename (dir, archive_entry_symlink (entry), NULL);

  g_ptr_array_add (unpacker->links, place (unpacker, name));
  g_ptr_array_add (unpacker->links, place (unpacker, target ? target : joined));
}

static bool
unpack_entry (Unpacker *unpacker, Archive *archive, struct archive_entry *entry, GError **error)
{
  KilnInput *input = unpacker->input;
  const char *name = archive_entry_pathname (entry);

  unpacker->n_entries++;
  if (!input->unpacked && !(input->unpacked = kiln_temp_dir_new ()))
    return fail_to_write (error);
  if (name && (archive_entry_hardlink (entry) || archive_entry_symlink (entry)))
    note_link (unpacker, entry, name);
  if (!name || archive_entry_hardlink (entry) || archive_entry_filetype (entry) != AE_IFREG)
    return check_limits (unpacker, error);

  g_autofree char *path = place (unpacker, name);
  la_ssize_t length = archive_read_data (archive->entries, unpacker->buffer, BLOCK_SIZE);
  if (starts_recording (unpacker, length))
    g_ptr_array_add (input->files, g_strdup (path));
  else if (archive == unpacker->outer && strstr (name, ".tar"))
    g_ptr_array_add (unpacker->nested, g_strdup (path));
  make_parent (path);

  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
  bool fine = copy_contents (unpacker, archive, fd, length, error);
  if (fd >= 0)
    close (fd);
  return fine;
}

/* A pipe can keep us waiting for ever, so that wait must notice Cancel. */
static la_ssize_t
read_block (struct archive *archive, void *data, const void **block)
{
  Archive *source = data;
  GPollFD fds[2] = { { source->fd, G_IO_IN } };
  bool can_cancel = g_cancellable_make_pollfd (source->cancellable, &fds[1]);
  ssize_t length = -1;

  for (errno = EAGAIN; length < 0 && (errno == EAGAIN || errno == EINTR)
                       && !g_cancellable_is_cancelled (source->cancellable);)
    if (g_poll (fds, 1 + can_cancel, -1) > 0 && fds[0].revents)
      length = read (source->fd, source->block, sizeof source->block);
  if (length < 0)
    archive_set_error (archive, errno, "%s", g_strerror (errno));
  if (can_cancel)
    g_cancellable_release_fd (source->cancellable);
  *block = source->block;
  return length;
}

static la_ssize_t
read_decompressed (struct archive *entries, void *data, const void **block)
{
  Archive *archive = data;
  size_t size = 0;
  la_int64_t offset;
  int status = archive->stream_failed
                   ? ARCHIVE_FATAL
                   : archive_read_data_block (archive->stream, block, &size, &offset);

  archive->stream_failed = status < ARCHIVE_OK;
  return archive->stream_failed ? -1 : (la_ssize_t) size;
}

static void
close_archive (Archive *archive)
{
  archive_read_free (archive->entries);
  archive_read_free (archive->stream);
  g_free (archive);
}

static Archive *
open_archive (int fd, GCancellable *cancellable)
{
  Archive *archive = g_new0 (Archive, 1);
  struct archive_entry *entry;

  archive->fd = fd;
  archive->cancellable = cancellable;
  archive->stream = archive_read_new ();
  archive->entries = archive_read_new ();
  /* Only these, because for some other formats libarchive would start a program. */
  archive_read_support_filter_gzip (archive->stream);
  archive_read_support_filter_bzip2 (archive->stream);
  archive_read_support_filter_xz (archive->stream);
  archive_read_support_filter_zstd (archive->stream);
  archive_read_support_format_raw (archive->stream);
  archive_read_support_format_tar (archive->entries);
  archive_read_support_format_zip_streamable (archive->entries);
  archive_read_support_format_raw (archive->entries);
  archive->stream_failed =
      archive_read_open (archive->stream, archive, NULL, read_block, NULL) != ARCHIVE_OK
      || archive_read_next_header (archive->stream, &entry) != ARCHIVE_OK;
  archive->is_open =
      archive_read_open (archive->entries, archive, NULL, read_decompressed, NULL) == ARCHIVE_OK;
  return archive;
}

/* What came before a cut is sound. After a wrong checksum, any byte may be the changed one. */
static bool
check_stream (Unpacker *unpacker, Archive *archive, GError **error)
{
  const void *block;

  for (la_ssize_t length; (length = read_decompressed (NULL, archive, &block)) > 0;)
    {
      unpacker->written += length;
      if (!check_limits (unpacker, error))
        return false;
    }
  if (!archive->stream_failed)
    return true;
  note_damage (unpacker, archive);

  const char *reason = archive_error_string (archive->stream);
  if (!reason || !g_regex_match_simple ("checksum|corrupt", reason, G_REGEX_CASELESS, 0))
    return true;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("The file was damaged after it was made (%s). Get a new copy of it."), reason);
  return false;
}

static bool
unpack_all (Unpacker *unpacker, Archive *archive, GError **error)
{
  struct archive_entry *entry;
  bool fine = true, is_raw = false;

  for (int status;
       fine && archive->is_open && !is_raw
       && (status = archive_read_next_header (archive->entries, &entry)) != ARCHIVE_EOF;)
    {
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        {
          note_damage (unpacker, archive);
          break;
        }
      is_raw = archive_format (archive->entries) == ARCHIVE_FORMAT_RAW;
      fine = is_raw ? copy_recording (unpacker, archive, error)
                    : unpack_entry (unpacker, archive, entry, error);
    }

  /* Something else than a recording or an archive may have no end. */
  bool is_foreign = is_raw && (archive != unpacker->outer || unpacker->input->files->len == 0);
  return fine && (is_foreign || unpacker->is_in_place || check_stream (unpacker, archive, error));
}

static bool
unpack_nested (Unpacker *unpacker, const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return true;

  Archive *archive = open_archive (fd, unpacker->watch->cancellable);
  bool fine = !archive->is_open || unpack_all (unpacker, archive, error);
  close_archive (archive);
  close (fd);
  return fine;
}

static void
link_file (const char *path, const char *target)
{
  if (!g_file_test (target, G_FILE_TEST_IS_REGULAR))
    return;
  make_parent (path);
  if (link (target, path) != 0)
    g_debug ("Could not link %s: %s", path, g_strerror (errno));
}

/* perf archive links each build id to the folder that has its files. */
static void
make_link (Unpacker *unpacker, const char *path, const char *target)
{
  g_autoptr (GDir) dir = strstr (path, "/.build-id/") ? g_dir_open (target, 0, NULL) : NULL;

  link_file (path, target);
  for (const char *name;
       dir && unpacker->n_entries++ < MAX_ENTRIES && (name = g_dir_read_name (dir));)
    {
      g_autofree char *from = g_build_filename (target, name, NULL);
      g_autofree char *to = g_build_filename (path, name, NULL);

      link_file (to, from);
    }
}

bool
kiln_unpack (int fd, uint64_t size, const KilnUnpackWatch *watch, KilnInput *input, GError **error)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) nested = g_ptr_array_new_with_free_func (g_free);
  g_autofree Unpacker *unpacker = g_new0 (Unpacker, 1);

  unpacker->input = input;
  unpacker->watch = watch;
  unpacker->size = size;
  unpacker->links = links;
  unpacker->nested = nested;
  unpacker->outer = open_archive (fd, watch->cancellable);

  bool fine = unpack_all (unpacker, unpacker->outer, error);
  for (uint32_t i = 0; fine && i < nested->len; i++)
    fine = unpack_nested (unpacker, nested->pdata[i], error);
  for (uint32_t i = 0; fine && i < links->len; i += 2)
    make_link (unpacker, links->pdata[i], links->pdata[i + 1]);

  close_archive (unpacker->outer);
  fine = fine && !g_cancellable_set_error_if_cancelled (watch->cancellable, error);
  if (fine && input->files->len == 0)
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        input->unpacked
            ? _ ("The archive holds no recording made by “perf record”.")
            : _ ("This is not a recording made by “perf record”, nor text from “perf script”, "
                 "folded stacks, or a pprof, speedscope or .cpuprofile file."));
  return fine && input->files->len > 0;
}
