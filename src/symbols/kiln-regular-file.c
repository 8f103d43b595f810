#include "symbols/kiln-regular-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/kiln-rows.h"

static void
set_errno_error (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (code), g_strerror (code));
}

int
kiln_regular_file_open (const char *path, GError **error)
{
  struct stat status;
  int fd = -1;

  /* Merely opening a device can set it going, so look first. */
  bool exists = stat (path, &status) == 0;
  if (exists && !S_ISREG (status.st_mode))
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, _ ("It is not a regular file."));
  else if (!exists || (fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) < 0)
    set_errno_error (error);
  return fd;
}

GBytes *
kiln_regular_file_read (const char *path, size_t max_size, GError **error)
{
  int fd = kiln_regular_file_open (path, error);
  struct stat status;

  if (fd < 0)
    return NULL;

  /* The files of /proc claim to be empty, so the stated size is only a first guess. */
  size_t size = 0, stated = fstat (fd, &status) == 0 ? status.st_size : 0;
  size_t capacity = (stated <= max_size ? stated : 0) + 4096;
  g_autofree char *data = kiln_rows_new (char, capacity);
  ssize_t length = 1;
  while (length > 0 && MAX (size, stated) <= max_size)
    {
      if (size + 1 >= capacity)
        data = kiln_rows_grow (data, size, &capacity, 1);
      length = read (fd, data + size, capacity - size - 1);
      size += MAX (length, 0);
    }
  if (length < 0)
    set_errno_error (error);
  else if (length > 0)
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_NOMEM, _ ("It is too large."));
  close (fd);
  if (length != 0)
    return NULL;
  data[size] = '\0';
  return g_bytes_new_take (g_steal_pointer (&data), size);
}
