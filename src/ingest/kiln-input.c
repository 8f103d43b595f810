#include "ingest/kiln-input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/kiln-import.h"
#include "ingest/kiln-code-kind.h"
#include "ingest/kiln-unpack.h"
#include "pd-reader.h"

void
kiln_input_free (KilnInput *input)
{
  g_clear_pointer (&input->unpacked, kiln_temp_dir_free);
  if (input->copy_fd >= 0)
    close (input->copy_fd);
  g_ptr_array_unref (input->files);
  g_free (input->damage);
  g_free (input);
}

/* What “sudo perf record” writes is for root alone. */
static void
explain_open_failure (const char *path, int code, GError **error)
{
  struct stat status;
  struct passwd entry, *owner = NULL;
  char strings[4096];

  if (code != EACCES || !path || stat (path, &status) != 0 || status.st_uid == geteuid ())
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      return;
    }
  getpwuid_r (status.st_uid, &entry, strings, sizeof strings, &owner);

  g_autofree char *name =
      owner ? g_utf8_make_valid (owner->pw_name, -1) : g_strdup_printf ("%u", status.st_uid);
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *quoted = g_shell_quote (shown);
  g_autofree char *command = g_strdup_printf ("sudo chown %s\"$USER\" -- %s",
                                              S_ISDIR (status.st_mode) ? "-R " : "", quoted);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("It belongs to the user “%s”, and you may not read it. Make it yours with: %s"),
               name, command);
}

/* The file “data” of a --threads or --kcore folder is only its header. */
static void
prefer_folder (char **path)
{
  g_autofree char *name = g_path_get_basename (*path);
  g_autofree char *dir = g_path_get_dirname (*path);
  g_autofree char *first_thread = g_build_filename (dir, "data.0", NULL);
  g_autofree char *kcore = g_build_filename (dir, "kcore_dir", NULL);

  if (g_str_equal (name, "data") && g_file_test (*path, G_FILE_TEST_IS_REGULAR)
      && (g_file_test (first_thread, G_FILE_TEST_EXISTS)
          || g_file_test (kcore, G_FILE_TEST_EXISTS)))
    {
      g_free (*path);
      *path = g_steal_pointer (&dir);
    }
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* perf names the files of one run by their times. A tar file may hold a path twice. */
static void
tidy_files (GPtrArray *files)
{
  g_ptr_array_sort (files, compare_paths);
  for (uint32_t i = files->len; i-- > 1;)
    if (compare_paths (&files->pdata[i], &files->pdata[i - 1]) == 0)
      g_ptr_array_remove_index (files, i);
  for (uint32_t i = 0; i < files->len; i++)
    prefer_folder ((char **) &files->pdata[i]);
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
      explain_open_failure (path, errno, error);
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
      g_ptr_array_add (input->files, g_strdup (path));
      if (S_ISDIR (status.st_mode) && fstatat (fd, "data", &status, 0) == 0)
        input->time = (status.st_mtime + 1) * G_USEC_PER_SEC;
      return true;
    }
  return kiln_unpack (fd, S_ISREG (status.st_mode) ? status.st_size : 0, watch, input, error);
}

KilnInput *
kiln_input_open (const char *path,
                 KilnLoadProgress progress,
                 gpointer user_data,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (KilnInput) input = g_new0 (KilnInput, 1);

  input->copy_fd = -1;
  input->files = g_ptr_array_new_with_free_func (g_free);

  bool is_stdin = g_str_equal (path, "-");
  int fd = is_stdin ? STDIN_FILENO : open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  bool ready = prepare (input, fd, is_stdin ? NULL : path,
                        &(KilnUnpackWatch){ progress, user_data, cancellable }, error);

  if (!is_stdin && fd >= 0)
    close (fd);
  tidy_files (input->files);
  return ready ? g_steal_pointer (&input) : NULL;
}

GStrv
kiln_input_read_command_line (const char *path)
{
  g_autoptr (PdReader) reader = pd_reader_open (path, NULL);
  PdRecord record;

  /* The pipe form gives it among its first records. */
  if (reader && !pd_reader_get_info (reader)->command_line)
    pd_reader_next (reader, &record);
  return reader ? g_strdupv (pd_reader_get_info (reader)->command_line) : NULL;
}

static void
report_reading (double fraction, gpointer data)
{
  const KilnUnpackWatch *watch = data;

  if (watch->progress)
    watch->progress (KILN_LOAD_READING, fraction, watch->user_data);
}

bool
kiln_inputs_import (const GPtrArray *inputs,
                    const char *path,
                    KilnProfileBuilder *builder,
                    KilnLoadProgress progress,
                    gpointer user_data,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree const char **files = g_new0 (const char *, inputs->len + 1);

  for (uint32_t i = 0; i < inputs->len; i++)
    {
      const KilnInput *input = inputs->pdata[i];

      files[i] = input->files->pdata[0];
      if (input->damage)
        builder->recording.damage = kiln_profile_builder_add_text (builder, input->damage);
    }
  builder->recording.path = kiln_profile_builder_add_path (builder, path);
  if (!kiln_import (builder, files, report_reading, &(KilnUnpackWatch){ progress, user_data },
                    cancellable, error))
    return false;
  kiln_classify_functions (builder, NULL);
  return true;
}
