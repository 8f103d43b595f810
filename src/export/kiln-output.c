#include "export/kiln-output.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "analysis/kiln-format.h"

#define BLOCK_SIZE 65536

typedef enum
{
  CONTENTS_ORDINARY,
  CONTENTS_RECORDING,
  CONTENTS_PACK,
  CONTENTS_ARCHIVE,
  CONTENTS_PROGRAM,
} Contents;

static bool
fail (const char *path, GError **error)
{
  int code = errno ? errno : EIO;
  g_autofree char *name = g_filename_display_name (path ? path : _ ("standard output"));

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot write %s: %s"), name,
               g_strerror (code));
  return false;
}

/* @start: the first bytes of a file, then zeros. A jitdump is part of its recording. */
static Contents
identify_start (const char *start)
{
  static const char *const recordings[] = { "PERFILE2", "2ELIFREP", "PERFFILE", "DTiJ\1" };

  for (size_t i = 0; i < G_N_ELEMENTS (recordings); i++)
    if (g_str_has_prefix (start, recordings[i]))
      return CONTENTS_RECORDING;
  return g_str_has_prefix (start, "\177ELF") || g_str_has_prefix (start, "#!") ? CONTENTS_PROGRAM
                                                                               : CONTENTS_ORDINARY;
}

/* A pack starts with its perf.data, which has no owner. tar would have named one. */
static bool
is_pack (struct archive *archive, struct archive_entry *first)
{
  const char *owner = archive_entry_uname (first);

  return archive_filter_code (archive, 0) == ARCHIVE_FILTER_ZSTD && !(owner && *owner)
         && archive_entry_uid (first) == 0
         && g_strcmp0 (archive_entry_pathname (first), "perf.data") == 0;
}

/* Looks through compression. What is missing, or no plain file, counts as ordinary. */
static Contents
identify (const char *path)
{
  struct archive_entry *entry;
  Contents contents = CONTENTS_ORDINARY;
  char start[9] = { 0 };
  int status;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return contents;

  struct archive *archive = archive_read_new ();
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_zip_streamable (archive);
  archive_read_support_format_raw (archive);
  if (archive_read_open_filename (archive, path, BLOCK_SIZE) == ARCHIVE_OK
      && ((status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK
          || status == ARCHIVE_WARN))
    {
      if (archive_format (archive) != ARCHIVE_FORMAT_RAW)
        contents = is_pack (archive, entry) ? CONTENTS_PACK : CONTENTS_ARCHIVE;
      else if (archive_read_data (archive, start, sizeof start - 1) > 0)
        contents = identify_start (start);
    }
  archive_read_free (archive);
  return contents;
}

/* perf record --threads and --kcore write a folder, whose header is the file "data". */
static bool
is_recording_folder (const char *folder)
{
  g_autofree char *header = g_build_filename (folder, "data", NULL);
  g_autofree char *samples = g_build_filename (folder, "data.0", NULL);
  g_autofree char *kernel = g_build_filename (folder, "kcore_dir", NULL);

  return (g_file_test (samples, G_FILE_TEST_EXISTS) || g_file_test (kernel, G_FILE_TEST_IS_DIR))
         && identify (header) == CONTENTS_RECORDING;
}

static bool
is_in_recording_folder (const char *path)
{
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *typed = g_path_get_dirname (target ? target : path);
  g_autofree char *folder = realpath (typed, NULL);

  if (folder && g_str_has_suffix (folder, "/kcore_dir"))
    strrchr (folder, '/')[1] = '\0';
  return folder && is_recording_folder (folder);
}

/* @reason has a %s for the path. */
static bool
refuse (const char *reason, const char *path, GError **error)
{
  g_autofree char *name = kiln_format_printable (path);
  g_autofree char *sentence = g_strdup_printf (reason, name);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, "%s %s", sentence, _ ("Choose another name."));
  return false;
}

bool
kiln_output_check (const char *path, KilnOutputKind kind, GError **error)
{
  Contents contents = identify (path);

  /* What cannot be read cannot be judged. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && access (path, R_OK | W_OK) != 0)
    return fail (path, error);
  if (is_in_recording_folder (path))
    return refuse (_ ("“%s” would be inside a recording, which is that whole folder."), path,
                   error);
  if (contents == CONTENTS_PROGRAM)
    return refuse (_ ("The output would overwrite the program “%s”."), path, error);
  if (contents == CONTENTS_ARCHIVE)
    return refuse (_ ("The output would overwrite the archive “%s”, which may hold a recording."),
                   path, error);
  if ((contents == CONTENTS_RECORDING && kind != KILN_OUTPUT_RECORDING)
      || (contents == CONTENTS_PACK && kind == KILN_OUTPUT_RESULT))
    return refuse (_ ("The output would overwrite the recording “%s”."), path, error);
  return true;
}

static bool
check_not_input (const char *path, const char *const *inputs, GError **error)
{
  struct stat old, input;

  for (; inputs && *inputs && stat (path, &old) == 0 && S_ISREG (old.st_mode); inputs++)
    if ((g_str_equal (*inputs, "-") ? fstat (STDIN_FILENO, &input) : stat (*inputs, &input)) == 0
        && old.st_dev == input.st_dev && old.st_ino == input.st_ino)
      return refuse (_ ("The output would overwrite the recording “%s”."), path, error);
  return true;
}

/* Returns: (transfer full): a hidden name beside @path, for the moment before a rename. */
static char *
make_spare_name (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_strdup_printf ("%s/.kiln-%08x", folder, g_random_int ());
}

/* Returns: a file without a name in the folder of @path, or -1. */
static int
open_nameless (const char *path, mode_t mode)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *spare = make_spare_name (path);
  int fd = open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

  /* NFS and FAT have no O_TMPFILE. */
  if (fd < 0 && (fd = open (spare, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode)) >= 0)
    g_unlink (spare);
  return fd;
}

KilnOutput *
kiln_output_open_as (const char *path,
                     KilnOutputKind kind,
                     const char *const *inputs,
                     GError **error)
{
  g_autoptr (KilnOutput) output = g_new0 (KilnOutput, 1);
  struct stat old;

  if (!path || g_str_equal (path, "-"))
    {
      *output = (KilnOutput){ .stream = stdout, .is_direct = true };
      return g_steal_pointer (&output);
    }
  if (!check_not_input (path, inputs, error) || !kiln_output_check (path, kind, error))
    return NULL;

  bool exists = stat (path, &old) == 0;
  /* A symbolic link stays, and its target is replaced. */
  g_autofree char *target = realpath (path, NULL);
  output->kind = kind;
  output->path = g_strdup (target ? target : path);
  output->is_direct = exists && !S_ISREG (old.st_mode);

  int fd = output->is_direct ? open (path, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                             : open_nameless (output->path, exists ? old.st_mode & 0666 : 0666);
  if (fd >= 0 && (output->stream = fdopen (fd, "w")))
    return g_steal_pointer (&output);
  fail (path, error);
  return NULL;
}

KilnOutput *
kiln_output_open (const char *path, const char *const *inputs, GError **error)
{
  return kiln_output_open_as (path, KILN_OUTPUT_RESULT, inputs, error);
}

/* For a nameless file that cannot be linked, since it is not from O_TMPFILE. */
static bool
copy_to_path (int fd, const char *path, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);
  size_t size = file ? g_mapped_file_get_length (file) : 0;
  struct stat status;

  return file && (fstat (fd, &status) == 0 || fail (path, error))
         && g_file_set_contents_full (path, size ? g_mapped_file_get_contents (file) : "",
                                      (gssize) size, G_FILE_SET_CONTENTS_CONSISTENT,
                                      (int) status.st_mode & 0666, error);
}

static bool
give_name (int fd, const char *path, GError **error)
{
  g_autofree char *handle = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *spare = make_spare_name (path);

  if (linkat (AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
    return true;
  /* A link cannot replace a file, but a rename can. */
  if (linkat (AT_FDCWD, handle, AT_FDCWD, spare, AT_SYMLINK_FOLLOW) != 0)
    return copy_to_path (fd, path, error);
  if (g_rename (spare, path) == 0)
    return true;
  fail (path, error);
  g_unlink (spare);
  return false;
}

bool
kiln_output_commit (KilnOutput *output, GError **error)
{
  int fd = fileno (output->stream);

  if (fflush (output->stream) != 0 || ferror (output->stream)
      || (!output->is_direct && fsync (fd) != 0))
    return fail (output->path, error);
  /* A recording may have taken the name meanwhile. */
  return output->is_direct
         || (kiln_output_check (output->path, output->kind, error)
             && give_name (fd, output->path, error));
}

void
kiln_output_free (KilnOutput *output)
{
  if (output->stream && output->stream != stdout)
    fclose (output->stream);
  g_free (output->path);
  g_free (output);
}
