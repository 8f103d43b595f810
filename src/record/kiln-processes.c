#include "record/kiln-processes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "explain/kiln-command-line.h"

char *
kiln_process_read (uint32_t pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", pid, name);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

char *
kiln_process_read_status (uint32_t pid, const char *field)
{
  g_autofree char *status = kiln_process_read (pid, "status");
  g_autofree char *label = g_strdup_printf ("\n%s:\t", field);
  const char *line = status ? strstr (status, label) : NULL;
  const char *value = line ? line + strlen (label) : NULL;

  return value ? g_strndup (value, strcspn (value, "\n")) : NULL;
}

int
kiln_process_open (uint32_t pid, const char *name, int flags)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", pid, name);

  return open (path, flags | O_CLOEXEC);
}

/* Returns: (transfer full) (element-type uint32_t): the names in @path that are numbers. */
static GArray *
list_numbers (const char *path)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint64 number;

  for (const char *name; folder && (name = g_dir_read_name (folder));)
    if (g_ascii_string_to_unsigned (name, 10, 1, G_MAXINT, &number, NULL))
      g_array_append_vals (numbers, &(uint32_t){ number }, 1);
  return numbers;
}

GArray *
kiln_process_list_threads (uint32_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/task", pid);

  return list_numbers (path);
}

static bool
contains (const GArray *pids, uint32_t pid)
{
  for (uint32_t i = 0; i < pids->len; i++)
    if (g_array_index (pids, uint32_t, i) == pid)
      return true;
  return false;
}

/* It fails for a zombie too. */
static bool
may_inspect (uint32_t pid)
{
  int fd = kiln_process_open (pid, "exe", O_PATH);

  return fd >= 0 && close (fd) == 0;
}

GArray *
kiln_processes_add_descendants (GArray *pids)
{
  GArray *family = g_array_copy (pids);
  g_autoptr (GArray) all = list_numbers (pids->len > 0 ? "/proc" : "");
  g_autofree uint32_t *parents = g_new (uint32_t, all->len + 1);

  for (uint32_t i = 0; i < all->len; i++)
    {
      g_autofree char *parent = kiln_process_read_status (g_array_index (all, uint32_t, i), "PPid");

      parents[i] = parent ? g_ascii_strtoull (parent, NULL, 10) : 0;
    }
  for (uint32_t member = 0; member < family->len; member++)
    for (uint32_t i = 0; i < all->len; i++)
      {
        uint32_t pid = g_array_index (all, uint32_t, i);

        if (parents[i] == g_array_index (family, uint32_t, member) && (pid_t) pid != getpid ()
            && !contains (family, pid) && may_inspect (pid))
          g_array_append_val (family, pid);
      }
  return family;
}

bool
kiln_processes_remove_ended (GArray *pids)
{
  uint32_t count = pids->len;

  for (uint32_t i = count; i-- > 0;)
    {
      g_autofree char *state =
          kiln_process_read_status (g_array_index (pids, uint32_t, i), "State");

      if (!state || *state == 'Z')
        g_array_remove_index (pids, i);
    }
  return pids->len < count;
}

char *
kiln_processes_join (const GArray *pids)
{
  GString *list = g_string_new (NULL);

  for (uint32_t i = 0; i < pids->len; i++)
    g_string_append_printf (list, i > 0 ? ",%u" : "%u", g_array_index (pids, uint32_t, i));
  return g_string_free (list, FALSE);
}

static void
process_clear (gpointer process)
{
  g_free (((KilnRunningProcess *) process)->command);
}

static int
compare_processes (gconstpointer a, gconstpointer b)
{
  return (int) ((const KilnRunningProcess *) b)->pid - (int) ((const KilnRunningProcess *) a)->pid;
}

GArray *
kiln_processes_list (void)
{
  GArray *processes = g_array_new (FALSE, FALSE, sizeof (KilnRunningProcess));
  g_autoptr (GArray) pids = list_numbers ("/proc");

  g_array_set_clear_func (processes, process_clear);
  for (uint32_t i = 0; i < pids->len; i++)
    {
      uint32_t pid = g_array_index (pids, uint32_t, i);
      g_autofree char *path = g_strdup_printf ("/proc/%u/cmdline", pid);
      g_autofree char *text = NULL;
      struct stat status;
      gsize length;

      if ((pid_t) pid == getpid () || stat (path, &status) != 0 || status.st_uid != geteuid ()
          || !g_file_get_contents (path, &text, &length, NULL) || length == 0)
        continue;

      g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (1, NULL, TRUE);
      for (char *word = text; word < text + length; word += strlen (word) + 1)
        g_ptr_array_add (words, word);
      KilnRunningProcess process = { pid,
                                     kiln_command_line_quote ((const char *const *) words->pdata) };
      g_array_append_val (processes, process);
    }
  g_array_sort (processes, compare_processes);
  return processes;
}
