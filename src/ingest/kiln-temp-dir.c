#include "ingest/kiln-temp-dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ingest/kiln-load.h"

/* A folder is called kiln-unpacked-PID-XXXXXX, so a signal handler needs no list of them. */
#define PREFIX "kiln-unpacked-"
#define ABANDONED_AFTER_SECONDS 10
#define MAX_SWEEPS 100

/* Returns: whether @name, in the folder @parent, is to be removed. */
typedef bool (*Chooser) (int parent, const char *name);

static int
open_dir (int parent, const char *name)
{
  return openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool
is_child (int parent, const char *name)
{
  return strcmp (name, ".") != 0 && strcmp (name, "..") != 0;
}

static void remove_tree (int parent, const char *name);

/* Takes the folder @fd. It makes only system calls, as a signal handler must.
 * Returns: whether anything was chosen. */
static bool
remove_chosen (int fd, Chooser choose)
{
  struct dirent64 buffer[2];
  bool found = false;

  for (ssize_t size; (size = getdents64 (fd, buffer, sizeof buffer)) > 0;)
    for (ssize_t at = 0; at < size;)
      {
        const struct dirent64 *entry = (const struct dirent64 *) ((const char *) buffer + at);

        at += entry->d_reclen;
        if (!choose (fd, entry->d_name))
          continue;
        remove_tree (fd, entry->d_name);
        found = true;
      }
  if (fd >= 0)
    close (fd);
  return found;
}

static void
remove_tree (int parent, const char *name)
{
  if (unlinkat (parent, name, 0) == 0)
    return;
  remove_chosen (open_dir (parent, name), is_child);
  unlinkat (parent, name, AT_REMOVEDIR);
}

static bool
sweep_tmp_dir (Chooser choose)
{
  return remove_chosen (open (g_get_tmp_dir (), O_RDONLY | O_DIRECTORY | O_CLOEXEC), choose);
}

/* A folder is locked while it is in use. One that is not, and is no longer new, was left by a
 * Kiln that was killed. */
static bool
is_abandoned (int parent, const char *name)
{
  int fd = g_str_has_prefix (name, PREFIX) ? open_dir (parent, name) : -1;
  struct stat status;

  if (fd < 0)
    return false;

  bool abandoned = fstat (fd, &status) == 0 && status.st_uid == geteuid ()
                   && status.st_mtime < time (NULL) - ABANDONED_AFTER_SECONDS
                   && flock (fd, LOCK_EX | LOCK_NB) == 0;
  close (fd);
  return abandoned;
}

static bool
is_ours (int parent, const char *name)
{
  struct stat status;
  uint32_t pid = 0;
  size_t at = strlen (PREFIX);

  if (strncmp (name, PREFIX, at) != 0)
    return false;
  for (; g_ascii_isdigit (name[at]); at++)
    pid = pid * 10 + (name[at] - '0');
  return name[at] == '-' && pid == (uint32_t) getpid ()
         && fstatat (parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0
         && status.st_uid == geteuid ();
}

KilnTempDir *
kiln_temp_dir_new (void)
{
  g_autofree char *path = g_strdup_printf ("%s/" PREFIX "%d-XXXXXX", g_get_tmp_dir (), getpid ());

  sweep_tmp_dir (is_abandoned);
  if (!g_mkdtemp (path))
    return NULL;

  KilnTempDir *dir = g_new (KilnTempDir, 1);
  dir->lock = open_dir (AT_FDCWD, path);
  dir->path = g_steal_pointer (&path);
  flock (dir->lock, LOCK_SH);
  return dir;
}

void
kiln_temp_dir_free (KilnTempDir *dir)
{
  remove_tree (AT_FDCWD, dir->path);
  close (dir->lock);
  g_free (dir->path);
  g_free (dir);
}

static void
clean_up_and_die (int number)
{
  /* Another thread may be unpacking still. */
  for (int i = 0; i < MAX_SWEEPS && sweep_tmp_dir (is_ours); i++)
    continue;
  signal (number, SIG_DFL);
  raise (number);
}

void
kiln_load_clean_up_on_signals (void)
{
  static const int endings[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGBUS,  SIGSEGV, SIGPIPE,
                                 SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGTRAP };
  struct sigaction action;

  /* Only the first call allocates. */
  g_get_tmp_dir ();
  for (size_t i = 0; i < G_N_ELEMENTS (endings); i++)
    if (sigaction (endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
      sigaction (endings[i], &(struct sigaction){ .sa_handler = clean_up_and_die }, NULL);
}
