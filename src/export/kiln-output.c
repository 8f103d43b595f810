#include "export/kiln-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

static bool
fail (const char *path, GError **error)
{
  int code = errno ? errno : EIO;
  g_autofree char *name = g_filename_display_name (path ? path : _ ("standard output"));

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot write %s: %s"), name,
               g_strerror (code));
  return false;
}

static bool
is_same_file (const char *path, const char *input)
{
  struct stat a, b;

  return stat (path, &a) == 0
         && (g_str_equal (input, "-") ? fstat (STDIN_FILENO, &b) : stat (input, &b)) == 0
         && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool
check_not_input (const char *path, const char *const *inputs, GError **error)
{
  /* A recording may be a folder of files. */
  g_autofree char *folder = g_path_get_dirname (path);

  for (; inputs && *inputs; inputs++)
    if (is_same_file (path, *inputs) || is_same_file (folder, *inputs))
      {
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                             _ ("The output would overwrite the recording. Choose another name."));
        return false;
      }
  return true;
}

KilnOutput *
kiln_output_open (const char *path, const char *const *inputs, GError **error)
{
  g_autoptr (KilnOutput) output = g_new0 (KilnOutput, 1);
  struct stat old;

  if (!path || g_str_equal (path, "-"))
    {
      output->stream = stdout;
      return g_steal_pointer (&output);
    }

  bool exists = stat (path, &old) == 0;
  /* A symbolic link stays, and its target is replaced. */
  g_autofree char *target = realpath (path, NULL);
  output->path = g_strdup (target ? target : path);
  if (exists && !S_ISREG (old.st_mode))
    output->stream = fopen (path, "we");
  else if (exists && !check_not_input (output->path, inputs, error))
    return NULL;
  else if (!exists || access (path, W_OK) == 0)
    {
      g_autofree char *folder = g_path_get_dirname (output->path);
      g_autofree char *temporary = g_build_filename (folder, ".kiln-XXXXXX", NULL);
      int fd = g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC,
                               exists ? (int) old.st_mode & 0777 : 0666);
      if (fd >= 0)
        {
          output->temporary = g_steal_pointer (&temporary);
          output->stream = fdopen (fd, "w");
        }
    }
  if (output->stream)
    return g_steal_pointer (&output);
  fail (path, error);
  return NULL;
}

bool
kiln_output_commit (KilnOutput *output, GError **error)
{
  if (fflush (output->stream) != 0 || ferror (output->stream))
    return fail (output->path, error);
  if (output->temporary
      && (fsync (fileno (output->stream)) != 0 || g_rename (output->temporary, output->path) != 0))
    return fail (output->path, error);
  g_clear_pointer (&output->temporary, g_free);
  return true;
}

void
kiln_output_free (KilnOutput *output)
{
  if (output->stream && output->stream != stdout)
    fclose (output->stream);
  if (output->temporary)
    g_unlink (output->temporary);
  g_free (output->temporary);
  g_free (output->path);
  g_free (output);
}
