#include "ingest/kiln-input.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ingest/kiln-unpack.h"

#define DIR_PREFIX "kiln-unpacked-"

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  remove (path);
  return 0;
}

static void
remove_dir (const char *path)
{
  nftw (path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static int
open_dir (const char *path)
{
  return open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* A folder is locked while it is in use. One that is not, and is no longer new, was left by a
 * Kiln that was killed. */
static void
remove_abandoned_dirs (void)
{
  g_autoptr (GDir) dir = g_dir_open (g_get_tmp_dir (), 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (g_get_tmp_dir (), name, NULL);
      int fd = g_str_has_prefix (name, DIR_PREFIX) ? open_dir (path) : -1;
      struct stat status;

      if (fd < 0)
        continue;
      if (fstat (fd, &status) == 0 && status.st_uid == geteuid ()
          && status.st_mtime < time (NULL) - 10 && flock (fd, LOCK_EX | LOCK_NB) == 0)
        remove_dir (path);
      close (fd);
    }
}

static bool
make_dir (KilnInput *input, GError **error)
{
  remove_abandoned_dirs ();
  input->unpacked_dir = g_dir_make_tmp (DIR_PREFIX "XXXXXX", error);
  if (input->unpacked_dir)
    flock (input->dir_lock = open_dir (input->unpacked_dir), LOCK_SH);
  return input->unpacked_dir;
}

void
kiln_input_free (KilnInput *input)
{
  if (input->unpacked_dir)
    {
      remove_dir (input->unpacked_dir);
      close (input->dir_lock);
    }
  g_free (input->unpacked_dir);
  g_free (input->path);
  g_free (input->damage);
  g_free (input);
}

static bool
is_read_in_place (int fd, const struct stat *status)
{
  char start[KILN_MAGIC_SIZE];

  if (S_ISDIR (status->st_mode))
    return true;
  return S_ISREG (status->st_mode)
         && (pread (fd, start, sizeof start, 0) != sizeof start || kiln_is_perf_magic (start));
}

static bool
prepare (KilnInput *input, int fd, const char *path, const KilnUnpackWatch *watch, GError **error)
{
  struct stat status;

  if (fd < 0 || fstat (fd, &status) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return false;
    }
  if (isatty (fd))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("A recording cannot be read from a terminal."));
      return false;
    }
  if (S_ISREG (status.st_mode) || S_ISDIR (status.st_mode))
    input->time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
  if (path && is_read_in_place (fd, &status))
    {
      input->path = g_strdup (path);
      if (S_ISDIR (status.st_mode) && fstatat (fd, "data", &status, 0) == 0)
        input->time = (status.st_mtime + 1) * G_USEC_PER_SEC;
      return true;
    }
  return make_dir (input, error)
         && kiln_unpack (fd, S_ISREG (status.st_mode) ? status.st_size : 0, watch, input, error);
}

KilnInput *
kiln_input_open (const char *path,
                 KilnLoadProgress progress,
                 gpointer user_data,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (KilnInput) input = g_new0 (KilnInput, 1);
  bool is_stdin = g_str_equal (path, "-");
  int fd = is_stdin ? STDIN_FILENO : open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  bool ready = prepare (input, fd, is_stdin ? NULL : path,
                        &(KilnUnpackWatch){ progress, user_data, cancellable }, error);

  if (!is_stdin && fd >= 0)
    close (fd);
  return ready ? g_steal_pointer (&input) : NULL;
}
