#include "record/kiln-record-probes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/kiln-record-entries.h"

/* The kernel refuses to remove a probe while a dying perf still has it open. */
#define REMOVAL_TRIES 100
#define REMOVAL_PAUSE_US 200000

struct _KilnProbes
{
  pid_t watcher;
  int line; /* closing it sets the watcher off; a byte before that says to try only once */
};

static bool
succeeds (pid_t child)
{
  int status = -1;

  while (child > 0 && waitpid (child, &status, 0) < 0 && errno == EINTR)
    continue;
  return status == 0;
}

/* This runs after a fork, so it makes system calls only. */
G_GNUC_NORETURN static void
watch (int line, char *const *removal)
{
  char byte;
  ssize_t n_read;

  setsid ();
  dup2 (line, STDIN_FILENO);
  dup2 (open ("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2 (STDOUT_FILENO, STDERR_FILENO);
  closefrom (STDERR_FILENO + 1);
  while ((n_read = read (STDIN_FILENO, &byte, 1)) < 0 && errno == EINTR)
    continue;
  for (int tries = n_read > 0 ? 1 : REMOVAL_TRIES; tries > 0; tries--)
    {
      pid_t child = _Fork ();

      if (child == 0)
        {
          execv (removal[0], removal);
          _exit (EXIT_FAILURE);
        }
      if (succeeds (child))
        _exit (EXIT_SUCCESS);
      usleep (REMOVAL_PAUSE_US);
    }
  _exit (EXIT_FAILURE);
}

static KilnProbes *
start_watcher (const KilnRecordPlan *plan, GError **error)
{
  g_autofree char *perf = g_find_program_in_path ("perf");
  KilnProbes probes = { .watcher = -1 };
  int ends[2] = { -1, -1 };

  if (perf && socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
    probes = (KilnProbes){ fork (), ends[0] };
  if (probes.watcher == 0)
    watch (ends[1], (char *[]){ perf, "probe", "-d", plan->probes, NULL });
  if (probes.watcher < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      close (ends[0]);
    }
  close (ends[1]);
  return probes.watcher < 0 ? NULL : g_memdup2 (&probes, sizeof probes);
}

bool
kiln_probes_remove (KilnProbes *probes)
{
  pid_t watcher = probes->watcher;

  close (probes->line);
  g_free (probes);
  return succeeds (watcher);
}

static bool
add_definitions (GStrvBuilder *builder, const KilnRecordPlan *plan, GError **error)
{
  g_auto (GStrv) pattern = g_strsplit (plan->probes, "*", 2);
  unsigned count = 0;

  for (char **typed = plan->counted; *typed; typed++)
    {
      g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (uint64_t));
      g_autofree char *path = kiln_record_find_entries (plan, *typed, offsets, error);
      g_autofree char *real = path ? realpath (path, NULL) : NULL;

      if (!path)
        return false;
      if (!real || strpbrk (real, " \t\n#"))
        {
          g_set_error (
              error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME,
              _ ("The kernel cannot probe “%s”, because its path holds a space or a #. Move it."),
              path);
          return false;
        }
      if (count + offsets->len > KILN_RECORD_MAX_PROBES)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                       _ ("Too many functions are called “%s”. Give the full name of one."),
                       *typed);
          return false;
        }
      g_strv_builder_add_many (builder, "-x", real, NULL);
      for (uint32_t i = 0; i < offsets->len; i++)
        {
          g_autofree char *definition =
              g_strdup_printf ("%scalls%u%s=0x%" PRIx64, pattern[0], ++count, pattern[1],
                               g_array_index (offsets, uint64_t, i));
          g_strv_builder_add_many (builder, "-a", definition, NULL);
        }
    }
  return true;
}

/* So that Ctrl+C cannot stop it half way. */
static void
leave_terminal (gpointer unused)
{
  setsid ();
}

KilnProbes *
kiln_probes_add (const KilnRecordPlan *plan,
                 KilnCommandFunc show,
                 gpointer user_data,
                 GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *complaint = NULL;
  int status = -1;

  g_strv_builder_add_many (builder, "perf", "probe", NULL);
  if (!add_definitions (builder, plan, error))
    return NULL;

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  KilnProbes *probes = start_watcher (plan, error);
  if (!probes)
    return NULL;
  show ((const char *const *) arguments, user_data);
  if (g_spawn_sync (NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                    leave_terminal, NULL, NULL, &complaint, &status, NULL)
      && status == 0)
    return probes;

  send (probes->line, "", 1, MSG_NOSIGNAL);
  kiln_probes_remove (probes);
  g_autofree char *words = g_utf8_make_valid (complaint ? g_strstrip (complaint) : "", -1);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s\n%s",
               geteuid () == 0 ? _ ("The probe that counts calls could not be added. perf said:")
                               : _ ("Counting calls needs a probe, which only an administrator may "
                                    "add. Run “kiln-cli record” with sudo. perf said:"),
               words);
  return NULL;
}
