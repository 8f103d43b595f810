#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <zstd.h>

#include "pack/kiln-pack-private.h"
#include "symbols/kiln-regular-file.h"

#define BLOCK_SIZE (256 * 1024)

typedef struct
{
  struct archive *archive;
  ZSTD_CCtx *compressor;
  FILE *stream;
  uint64_t done, total;
  KilnPackProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
} Archiver;

static bool
check (const Archiver *archiver, la_ssize_t status, GError **error)
{
  const char *reason = archive_error_string (archiver->archive);

  if (status >= 0 || status == ARCHIVE_WARN)
    return true;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("The archive could not be written: %s"),
               reason ? reason : "?");
  return false;
}

/* libarchive's own zstd filter writes no checksum. */
static bool
compress (Archiver *archiver, const void *data, size_t size, ZSTD_EndDirective directive)
{
  ZSTD_inBuffer input = { data, size };
  char block[BLOCK_SIZE / 4];
  size_t left;

  do
    {
      ZSTD_outBuffer output = { block, sizeof block };

      left = ZSTD_compressStream2 (archiver->compressor, &output, &input, directive);
      if (ZSTD_isError (left) || fwrite (block, 1, output.pos, archiver->stream) != output.pos)
        {
          archive_set_error (archiver->archive, errno, "%s",
                             ZSTD_isError (left) ? ZSTD_getErrorName (left) : g_strerror (errno));
          return false;
        }
    }
  while (directive == ZSTD_e_end ? left > 0 : input.pos < size);
  return true;
}

static la_ssize_t
on_block (struct archive *archive, void *archiver, const void *data, size_t size)
{
  return compress (archiver, data, size, ZSTD_e_continue) ? (la_ssize_t) size : ARCHIVE_FATAL;
}

/* Takes from the file at @stream each permission that the recording does not give. */
static void
match_privacy (const KilnRecording *recording, FILE *stream)
{
  g_autofree char *header = g_build_filename (recording->path, "data", NULL);
  const char *paths[] = { recording->path, header };
  mode_t allowed = g_file_test (recording->path, G_FILE_TEST_IS_REGULAR)
                           || g_file_test (header, G_FILE_TEST_IS_REGULAR)
                       ? 0666
                       : 0600;
  struct stat own, status;

  if (fstat (fileno (stream), &own) != 0 || !S_ISREG (own.st_mode))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    if (stat (paths[i], &status) == 0)
      allowed &= status.st_mode & (status.st_gid == own.st_gid ? 0666 : 0606);
  /* Of several recordings only the first is known here. */
  if (recording->n_recordings > 1)
    allowed = 0;
  fchmod (fileno (stream), own.st_mode & (allowed | 0600));
}

/* Entries carry no owner, and unpack as private files. @target (nullable) makes a link. */
static bool
begin_entry (
    Archiver *archiver, const char *name, uint64_t size, const char *target, GError **error)
{
  struct archive_entry *entry = archive_entry_new ();

  archive_entry_copy_pathname (entry, name);
  archive_entry_copy_symlink (entry, target);
  archive_entry_set_mode (entry, target ? AE_IFLNK | 0777 : AE_IFREG | 0600);
  archive_entry_set_size (entry, (la_int64_t) size);
  archive_entry_set_mtime (entry, g_get_real_time () / G_USEC_PER_SEC, 0);

  int status = archive_write_header (archiver->archive, entry);
  archive_entry_free (entry);
  return check (archiver, status, error);
}

static bool
write_data (Archiver *archiver, const void *data, size_t size, GError **error)
{
  archiver->done += size;
  if (archiver->progress)
    archiver->progress ((double) archiver->done / (double) MAX (archiver->total, 1),
                        archiver->user_data);
  return !g_cancellable_set_error_if_cancelled (archiver->cancellable, error)
         && check (archiver, archive_write_data (archiver->archive, data, size), error);
}

static bool
fail_as_changed (const char *name, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("%s changed while it was being packed."),
               name);
  return false;
}

static bool
copy_file (Archiver *archiver, const char *name, int fd, uint64_t size, GError **error)
{
  g_autofree char *block = g_malloc (BLOCK_SIZE);

  if (!begin_entry (archiver, name, size, NULL, error))
    return false;
  for (uint64_t at = 0; at < size;)
    {
      ssize_t length = pread (fd, block, MIN (BLOCK_SIZE, size - at), (off_t) at);

      if (length <= 0)
        return fail_as_changed (name, error);
      if (!write_data (archiver, block, length, error))
        return false;
      at += length;
    }
  return true;
}

static bool
write_item (Archiver *archiver, const KilnPackItem *item, GError **error)
{
  if (item->contents)
    return begin_entry (archiver, item->name, item->size, NULL, error)
           && write_data (archiver, g_bytes_get_data (item->contents, NULL), item->size, error);

  int fd = kiln_regular_file_open (item->origin, error);
  if (fd < 0)
    {
      g_prefix_error (error, "%s: ", item->origin);
      return false;
    }

  /* The program may have been rebuilt while Share was open. */
  struct stat status;
  bool fine = copy_file (archiver, item->name, fd, item->size, error)
              && ((fstat (fd, &status) == 0 && status.st_mtim.tv_sec == item->time.tv_sec
                   && status.st_mtim.tv_nsec == item->time.tv_nsec)
                  || fail_as_changed (item->origin, error));
  close (fd);
  return fine;
}

/* A tar entry starts with its size, so the recording is first written to a nameless file. */
static bool
write_recording (Archiver *archiver, const KilnPack *pack, KilnPackFlags flags, GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp ("kiln-XXXXXX", &path, error);

  if (fd < 0)
    return false;
  g_unlink (path);

  bool fine = kiln_pack_write_recording (pack, flags, fd, archiver->cancellable, error);
  if (!fine && !g_cancellable_is_cancelled (archiver->cancellable))
    g_prefix_error (error, "%s: ", g_get_tmp_dir ());

  uint64_t size = lseek (fd, 0, SEEK_END);
  archiver->total += size;
  fine = fine && copy_file (archiver, "perf.data", fd, size, error);
  close (fd);
  return fine;
}

static const KilnPackItem *
get_wanted_item (const KilnPack *pack, uint32_t index, KilnPackFlags flags)
{
  const KilnPackItem *item = &g_array_index (pack->items, KilnPackItem, index);

  return flags & KILN_PACK_WITH_SOURCE || item->kind != KILN_PACK_SOURCE ? item : NULL;
}

bool
kiln_pack_write (const KilnPack *pack,
                 KilnPackFlags flags,
                 FILE *stream,
                 KilnPackProgress progress,
                 gpointer user_data,
                 GCancellable *cancellable,
                 GError **error)
{
  Archiver archiver = { archive_write_new (), ZSTD_createCCtx (),     stream,
                        .progress = progress, .user_data = user_data, .cancellable = cancellable };

  const KilnPackItem *item;

  for (uint32_t i = 0; i < pack->items->len; i++)
    archiver.total += (item = get_wanted_item (pack, i, flags)) ? item->size : 0;
  archive_write_set_format_gnutar (archiver.archive);
  ZSTD_CCtx_setParameter (archiver.compressor, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter (archiver.compressor, ZSTD_c_nbWorkers, (int) g_get_num_processors ());
  match_privacy (&pack->profile->recording, stream);
  archive_write_set_bytes_in_last_block (archiver.archive, 1);

  bool fine = check (&archiver,
                     archive_write_open (archiver.archive, &archiver, NULL, on_block, NULL), error)
              && write_recording (&archiver, pack, flags, error);
  for (uint32_t i = 0; fine && i < pack->items->len; i++)
    fine = !(item = get_wanted_item (pack, i, flags)) || write_item (&archiver, item, error);
  for (uint32_t i = 0; fine && i < pack->links->len; i += 2)
    fine = begin_entry (&archiver, pack->links->pdata[i], 0, pack->links->pdata[i + 1], error);
  fine = fine && check (&archiver, archive_write_close (archiver.archive), error)
         && check (&archiver,
                   compress (&archiver, NULL, 0, ZSTD_e_end) ? ARCHIVE_OK : ARCHIVE_FATAL, error);

  archive_write_free (archiver.archive);
  ZSTD_freeCCtx (archiver.compressor);
  return fine;
}
