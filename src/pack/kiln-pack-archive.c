#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "pack/kiln-pack-private.h"
#include "symbols/kiln-regular-file.h"

#define BLOCK_SIZE (256 * 1024)

typedef struct
{
  struct archive *archive;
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

/* Entries carry no owner. @target (nullable) makes a link. */
static bool
begin_entry (
    Archiver *archiver, const char *name, uint64_t size, const char *target, GError **error)
{
  struct archive_entry *entry = archive_entry_new ();

  archive_entry_copy_pathname (entry, name);
  archive_entry_copy_symlink (entry, target);
  archive_entry_set_mode (entry, target ? AE_IFLNK | 0777 : AE_IFREG | 0644);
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
copy_file (Archiver *archiver, const char *name, int fd, uint64_t size, GError **error)
{
  g_autofree char *block = g_malloc (BLOCK_SIZE);

  if (!begin_entry (archiver, name, size, NULL, error))
    return false;
  for (uint64_t at = 0; at < size;)
    {
      ssize_t length = pread (fd, block, MIN (BLOCK_SIZE, size - at), (off_t) at);

      if (length <= 0)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                       _ ("%s changed while it was being packed."), name);
          return false;
        }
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

  bool fine = copy_file (archiver, item->name, fd, item->size, error);
  close (fd);
  return fine;
}

/* A tar entry starts with its size, so the recording is first written to a nameless file. */
static bool
write_recording (Archiver *archiver, const KilnPack *pack, GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp ("kiln-XXXXXX", &path, error);

  if (fd < 0)
    return false;
  g_unlink (path);

  bool fine = kiln_pack_write_recording (pack, fd, archiver->cancellable, error);
  uint64_t size = lseek (fd, 0, SEEK_END);
  archiver->total += size;
  fine = fine && copy_file (archiver, "perf.data", fd, size, error);
  close (fd);
  return fine;
}

static const KilnPackItem *
get_wanted_item (const KilnPack *pack, uint32_t index, bool with_source)
{
  const KilnPackItem *item = &g_array_index (pack->items, KilnPackItem, index);

  return with_source || item->kind != KILN_PACK_SOURCE ? item : NULL;
}

bool
kiln_pack_write (const KilnPack *pack,
                 bool with_source,
                 FILE *stream,
                 KilnPackProgress progress,
                 gpointer user_data,
                 GCancellable *cancellable,
                 GError **error)
{
  Archiver archiver = { archive_write_new (), .progress = progress, .user_data = user_data,
                        .cancellable = cancellable };
  g_autofree char *threads = g_strdup_printf ("%u", g_get_num_processors ());
  const KilnPackItem *item;

  for (uint32_t i = 0; i < pack->items->len; i++)
    archiver.total += (item = get_wanted_item (pack, i, with_source)) ? item->size : 0;
  archive_write_set_format_gnutar (archiver.archive);
  archive_write_add_filter_zstd (archiver.archive);
  archive_write_set_filter_option (archiver.archive, "zstd", "threads", threads);
  archive_write_set_bytes_in_last_block (archiver.archive, 1);

  bool fine = check (&archiver, archive_write_open_FILE (archiver.archive, stream), error)
              && write_recording (&archiver, pack, error);
  for (uint32_t i = 0; fine && i < pack->items->len; i++)
    fine = !(item = get_wanted_item (pack, i, with_source)) || write_item (&archiver, item, error);
  for (uint32_t i = 0; fine && i < pack->links->len; i += 2)
    fine = begin_entry (&archiver, pack->links->pdata[i], 0, pack->links->pdata[i + 1], error);
  fine = fine && check (&archiver, archive_write_close (archiver.archive), error);
  archive_write_free (archiver.archive);
  return fine;
}
