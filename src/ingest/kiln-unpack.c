#include "ingest/kiln-unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

/* A recording of idle threads compresses about 2,000 to 1. */
#define MAX_EXPANSION 8192
#define FREE_EXPANSION (UINT64_C (256) << 20)
#define MAX_ENTRIES 200000
#define BLOCK_SIZE (256 * 1024)

typedef struct
{
  KilnInput *input;
  const KilnUnpackWatch *watch;
  uint64_t size;
  struct archive *outer;
  uint64_t written;
  uint32_t n_entries;
  GPtrArray *links;  /* pairs of paths: the link, then its target */
  GPtrArray *nested; /* the output of perf archive, packed along with the recording */
  char buffer[BLOCK_SIZE];
} Unpacker;

typedef struct
{
  int fd;
  GCancellable *cancellable;
  char block[BLOCK_SIZE];
} Source;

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

  return g_build_filename (unpacker->input->unpacked_dir,
                           cache ? cache + strlen ("/.debug") : rooted, NULL);
}

static bool
fail_to_write (GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
               _ ("It could not be unpacked into %s: %s"), g_get_tmp_dir (), g_strerror (errno));
  return false;
}

static bool
check_limits (Unpacker *unpacker, GError **error)
{
  uint64_t consumed = archive_filter_bytes (unpacker->outer, -1);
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
note_damage (Unpacker *unpacker, struct archive *archive)
{
  const char *reason = archive_error_string (archive);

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

static bool
copy_contents (Unpacker *unpacker,
               struct archive *archive,
               const char *path,
               la_ssize_t length,
               GError **error)
{
  make_parent (path);

  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
  bool fine = fd >= 0 || fail_to_write (error);

  for (; fine && length > 0; length = archive_read_data (archive, unpacker->buffer, BLOCK_SIZE))
    {
      unpacker->written += length;
      errno = ENOSPC;
      fine = write (fd, unpacker->buffer, length) == length ? check_limits (unpacker, error)
                                                            : fail_to_write (error);
    }
  if (length < 0)
    note_damage (unpacker, archive);
  if (fd >= 0)
    close (fd);
  return fine;
}

static void
note_recording (Unpacker *unpacker, const char *path)
{
  KilnInput *input = unpacker->input;

  if (input->path && !(g_str_has_suffix (input->path, ".old") && !g_str_has_suffix (path, ".old")))
    return;
  g_free (input->path);
  input->path = g_str_has_suffix (path, "/data") ? g_path_get_dirname (path) : g_strdup (path);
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
unpack_entry (Unpacker *unpacker,
              struct archive *archive,
              struct archive_entry *entry,
              GError **error)
{
  bool is_raw = archive_format (archive) == ARCHIVE_FORMAT_RAW;
  const char *name = is_raw ? "perf.data" : archive_entry_pathname (entry);

  unpacker->n_entries++;
  if (name && (archive_entry_hardlink (entry) || archive_entry_symlink (entry)))
    note_link (unpacker, entry, name);
  if (!name || archive_entry_hardlink (entry) || archive_entry_filetype (entry) != AE_IFREG)
    return check_limits (unpacker, error);

  g_autofree char *path = place (unpacker, name);
  la_ssize_t length = archive_read_data (archive, unpacker->buffer, BLOCK_SIZE);
  if (length >= KILN_MAGIC_SIZE && kiln_is_perf_magic (unpacker->buffer))
    note_recording (unpacker, path);
  else if (is_raw)
    return true;
  else if (archive == unpacker->outer && strstr (name, ".tar"))
    g_ptr_array_add (unpacker->nested, g_strdup (path));
  return copy_contents (unpacker, archive, path, length, error);
}

/* A pipe can keep us waiting for ever, so that wait must notice Cancel. */
static la_ssize_t
read_block (struct archive *archive, void *data, const void **block)
{
  Source *source = data;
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

static int
free_source (struct archive *archive, void *source)
{
  g_free (source);
  return ARCHIVE_OK;
}

static struct archive *
open_archive (int fd, GCancellable *cancellable)
{
  Source *source = g_new (Source, 1);
  struct archive *archive = archive_read_new ();

  /* Only these, because for some other formats libarchive would start a program. */
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_zip_streamable (archive);
  archive_read_support_format_raw (archive);
  source->fd = fd;
  source->cancellable = cancellable;
  if (archive_read_open (archive, source, NULL, read_block, free_source) != ARCHIVE_OK)
    g_clear_pointer (&archive, archive_read_free);
  return archive;
}

static bool
unpack_all (Unpacker *unpacker, struct archive *archive, GError **error)
{
  struct archive_entry *entry;

  for (int status; archive && (status = archive_read_next_header (archive, &entry)) != ARCHIVE_EOF;)
    {
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        {
          note_damage (unpacker, archive);
          break;
        }
      if (!unpack_entry (unpacker, archive, entry, error))
        return false;
      if (archive_format (archive) == ARCHIVE_FORMAT_RAW)
        break;
    }
  return true;
}

static bool
unpack_nested (Unpacker *unpacker, const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  struct archive *archive = fd >= 0 ? open_archive (fd, unpacker->watch->cancellable) : NULL;
  bool fine = unpack_all (unpacker, archive, error);

  archive_read_free (archive);
  if (fd >= 0)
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

  bool is_archive = unpacker->outer && archive_format (unpacker->outer) != ARCHIVE_FORMAT_RAW
                    && unpacker->n_entries > 0;
  archive_read_free (unpacker->outer);
  fine = fine && !g_cancellable_set_error_if_cancelled (watch->cancellable, error);
  if (fine && !input->path)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         is_archive ? _ ("The archive holds no recording made by “perf record”.")
                                    : _ ("This is not a recording made by “perf record”."));
  return fine && input->path;
}
