#include "record/kiln-jit-keeper.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kiln-build-id-cache.h"
#include "record/kiln-processes.h"
#include "record/kiln-runtimes.h"

#define DUMP_MAGIC 0x4a695444
#define READ_SIZE 65536
/* No function is larger; a load record could not hold much more. */
#define MAX_CODE_SIZE (64 << 20)
#define UNTRUSTED (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

typedef struct
{
  uint32_t magic, version, size, machine, padding, pid;
  uint64_t time, flags;
} DumpHeader;

typedef struct
{
  uint32_t kind, size;
  uint64_t time;
  uint32_t pid, tid;
  uint64_t vma, address, code_size, index;
} LoadRecord;

typedef struct
{
  KilnJitKeeper *keeper;
  uint32_t pid, inner_pid;
  uid_t owner;
  int handle;     /* a pidfd, or -1 if the process had gone */
  int tmp, cwd;   /* its folders, which outlast its container while they are open */
  int source;     /* its map or jitdump, or -1 */
  off_t position; /* in that */
  bool has_own_dump, is_mapped;
  char *path;
  FILE *kept;
  GTree *named; /* the start of each range of addresses that has had a name, to its end */
  uint64_t n_lines;
  uint64_t last_look; /* on perf's clock */
} Process;

struct _KilnJitKeeper
{
  const KilnRecordPlan *plan;
  char *folder;
  time_t start;
  GHashTable *processes; /* by pid */
};

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  return (a > b) - (a < b);
}

/* Returns: whether some of the range had a name already. */
static bool
claim_range (GTree *named, uintptr_t start, uintptr_t end)
{
  for (bool overlaps = false;; overlaps = true)
    {
      GTreeNode *after = g_tree_lower_bound (named, GSIZE_TO_POINTER (end));
      GTreeNode *node = after ? g_tree_node_previous (after) : g_tree_node_last (named);

      if (!node || GPOINTER_TO_SIZE (g_tree_node_value (node)) <= start)
        {
          g_tree_insert (named, GSIZE_TO_POINTER (start), GSIZE_TO_POINTER (end));
          return overlaps;
        }
      start = MIN (start, GPOINTER_TO_SIZE (g_tree_node_key (node)));
      end = MAX (end, GPOINTER_TO_SIZE (g_tree_node_value (node)));
      g_tree_remove (named, g_tree_node_key (node));
    }
}

static bool
create_kept (Process *process)
{
  DumpHeader header = { DUMP_MAGIC, 1, sizeof header, EM_NONE, 0, process->pid };

  if (process->kept)
    return true;
  if (g_mkdir_with_parents (process->keeper->folder, 0700) == 0)
    process->kept = fopen (process->path, "we");
  if (process->kept && !process->has_own_dump)
    fwrite (&header, sizeof header, 1, process->kept);
  return process->kept;
}

/* A compiler may write a line some time after its code has run, so the first name of an address
 * holds from the start. */
static void
keep_line (Process *process, char *line)
{
  uint64_t start = g_ascii_strtoull (line, &line, 16), size = g_ascii_strtoull (line, &line, 16);
  const char *name = g_strstrip (line);

  if (size == 0 || size > MAX_CODE_SIZE || start + size < start || !*name)
    return;

  LoadRecord record = {
    .size = sizeof record + strlen (name) + 1 + size,
    .time = claim_range (process->named, start, start + size) ? process->last_look : 0,
    .pid = process->pid,
    .tid = process->pid,
    .vma = start,
    .address = start,
    .code_size = size,
    .index = process->n_lines++,
  };
  fwrite (&record, sizeof record, 1, process->kept);
  fputs (name, process->kept);
  fseeko (process->kept, (off_t) size, SEEK_CUR);
  fputc ('\0', process->kept);
}

/* Returns: how many of the bytes are whole lines, or too long for one. */
static size_t
keep_lines (Process *process, char *text, size_t length)
{
  char *line = text;

  for (char *end; (end = memchr (line, '\n', text + length - line)); line = end + 1)
    {
      *end = '\0';
      keep_line (process, line);
    }
  return line == text && length == READ_SIZE ? length : (size_t) (line - text);
}

/* Anyone may have put a file in /tmp, and an earlier process may have had the same number. */
static int
open_map (const Process *process)
{
  g_autofree char *name = g_strdup_printf ("perf-%u.map", process->inner_pid);
  int fd = openat (process->tmp, name, UNTRUSTED);
  struct stat status;

  if (fd < 0
      || (fstat (fd, &status) == 0 && S_ISREG (status.st_mode)
          && (status.st_uid == process->owner || status.st_uid == 0)
          && (!process->keeper->plan->command || status.st_mtime >= process->keeper->start)))
    return fd;
  close (fd);
  return -1;
}

static void
catch_up (Process *process)
{
  uint64_t now = g_get_monotonic_time () * 1000;
  char buffer[READ_SIZE];
  struct stat status;

  if (process->source < 0)
    process->source = open_map (process);
  if (process->source >= 0 && !process->has_own_dump && fstat (process->source, &status) == 0
      && status.st_size < process->position)
    process->position = 0;
  for (size_t taken = 1; process->source >= 0 && taken > 0; process->position += (off_t) taken)
    {
      ssize_t length = pread (process->source, buffer, sizeof buffer, process->position);

      taken = length <= 0 || !create_kept (process) ? 0
              : process->has_own_dump               ? fwrite (buffer, 1, length, process->kept)
                                                    : keep_lines (process, buffer, length);
    }
  if (process->kept)
    fflush (process->kept);
  process->last_look = now;
}

static void
forget_source (Process *process)
{
  close (process->source);
  process->source = -1;
  process->position = 0;
}

static bool
has_ended (const Process *process)
{
  return process->handle < 0 || poll (&(struct pollfd){ process->handle, POLLIN }, 1, 0) > 0;
}

/* With Kiln's flags alone, V8's log has a few lines about itself and no samples. */
static bool
is_idle_log (int folder, const char *name)
{
  char start[READ_SIZE];
  int fd = openat (folder, name, UNTRUSTED);
  ssize_t length = read (fd, start, sizeof start);

  close (fd);
  return length >= 0 && !memmem (start, length, "\nprofiler,", strlen ("\nprofiler,"));
}

/* Closes @folder. */
static void
remove_v8_logs (const Process *process, int folder)
{
  g_autofree char *pattern = g_strdup_printf ("isolate-0x*-%u-v8.log", process->inner_pid);
  DIR *entries = fdopendir (folder);

  for (struct dirent *entry; entries && (entry = readdir (entries));)
    if (fnmatch (pattern, entry->d_name, 0) == 0 && is_idle_log (folder, entry->d_name))
      unlinkat (folder, entry->d_name, 0);
  if (entries)
    closedir (entries);
}

/* After sudo, the user who opens the recording cannot read root's cache, and needs the map. */
static void
remove_map (const Process *process)
{
  g_autofree char *map = g_strdup_printf ("perf-%u.map", process->inner_pid);
  g_autofree char *dotnet_images = g_strdup_printf ("perfinfo-%u.map", process->inner_pid);
  int fd = open_map (process);

  if (fd >= 0 && !g_getenv ("SUDO_USER")
      && (process->kept ? !ferror (process->kept) : lseek (fd, 0, SEEK_END) == 0))
    {
      unlinkat (process->tmp, map, 0);
      unlinkat (process->tmp, dotnet_images, 0);
    }
  close (fd);
}

static int
open_own_folder (const KilnRecordPlan *plan)
{
  return open (plan->folder ? plan->folder : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A JVM's map is a picture of one moment, and replaces any earlier one. */
static void
request_map (Process *process)
{
  bool is_new = process->source < 0;

  if (!kiln_runtimes_request_map (process->pid))
    return;
  forget_source (process);
  g_tree_remove_all (process->named);
  catch_up (process);
  if (is_new)
    remove_map (process);
}

static void
process_free (gpointer data)
{
  Process *process = data;
  const KilnRecordPlan *plan = process->keeper->plan;
  bool is_over = has_ended (process);

  catch_up (process);
  if (!is_over && plan->runtime_flags && !process->has_own_dump)
    request_map (process);
  if (is_over && plan->command && plan->runtime_flags)
    {
      remove_map (process);
      remove_v8_logs (process, dup (process->cwd));
      remove_v8_logs (process, open_own_folder (plan));
    }
  forget_source (process);
  close (process->handle);
  close (process->tmp);
  close (process->cwd);
  g_clear_pointer (&process->kept, fclose);
  g_tree_unref (process->named);
  g_free (process->path);
  g_free (process);
}

static Process *
process_new (KilnJitKeeper *keeper, uint32_t pid)
{
  g_autofree char *pids = kiln_process_read_status (pid, "NSpid");
  g_autofree char *uids = kiln_process_read_status (pid, "Uid");
  const char *innermost = pids ? strrchr (pids, '\t') : NULL;
  Process process = {
    .keeper = keeper,
    .pid = pid,
    .inner_pid = innermost ? g_ascii_strtoull (innermost, NULL, 10) : pid,
    .owner = uids ? g_ascii_strtoull (strrchr (uids, '\t'), NULL, 10) : geteuid (),
    .handle = (int) syscall (SYS_pidfd_open, pid, 0),
    .tmp = kiln_process_open (pid, "root/tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW),
    .cwd = kiln_process_open (pid, "cwd", O_RDONLY | O_DIRECTORY),
    .source = -1,
    .named = g_tree_new (compare_addresses),
  };

  if (process.tmp < 0 && process.inner_pid == pid)
    process.tmp = open ("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
  /* A pid may come again during one recording. */
  process.path = g_strdup_printf ("%s/jit-%u.dump", keeper->folder, pid);
  for (unsigned turn = 2; g_file_test (process.path, G_FILE_TEST_EXISTS); turn++)
    {
      g_free (process.path);
      process.path = g_strdup_printf ("%s/jit-%u-%u.dump", keeper->folder, pid, turn);
    }
  return g_memdup2 (&process, sizeof process);
}

KilnJitKeeper *
kiln_jit_keeper_new (const KilnRecordPlan *plan)
{
  KilnJitKeeper *keeper = g_new (KilnJitKeeper, 1);
  g_autofree char *cache = kiln_build_id_cache_get_dir ();
  g_autofree char *absolute = g_canonicalize_filename (cache, NULL);
  g_autofree char *name = g_uuid_string_random ();

  *keeper = (KilnJitKeeper){ plan, g_build_filename (absolute, "[jit]", name, NULL), time (NULL),
                             g_hash_table_new_full (NULL, NULL, NULL, process_free) };
  return keeper;
}

void
kiln_jit_keeper_free (KilnJitKeeper *keeper)
{
  g_hash_table_unref (keeper->processes);
  g_free (keeper->folder);
  g_free (keeper);
}

/* A jitdump of the process's own tells more than its map. */
static bool
take_own_dump (Process *process, const char *path)
{
  g_autofree char *rooted = g_strdup_printf ("/proc/%u/root%s", process->pid, path);
  int fd = open (has_ended (process) ? path : rooted, UNTRUSTED);
  uint32_t magic = 0;

  if (pread (fd, &magic, sizeof magic, 0) != sizeof magic || magic != DUMP_MAGIC)
    {
      close (fd);
      return false;
    }
  forget_source (process);
  g_clear_pointer (&process->kept, fclose);
  process->source = fd;
  process->has_own_dump = true;
  return create_kept (process);
}

const char *
kiln_jit_keeper_add (KilnJitKeeper *keeper, uint32_t pid, const char *dump_path)
{
  Process *process = g_hash_table_lookup (keeper->processes, GUINT_TO_POINTER (pid));

  if (!process)
    g_hash_table_insert (keeper->processes, GUINT_TO_POINTER (pid),
                         process = process_new (keeper, pid));
  if (dump_path ? !take_own_dump (process, dump_path) : process->is_mapped)
    return NULL;
  process->is_mapped = true;
  return process->path;
}

void
kiln_jit_keeper_restart (KilnJitKeeper *keeper, uint32_t pid)
{
  Process *process = g_hash_table_lookup (keeper->processes, GUINT_TO_POINTER (pid));

  if (process && process->has_own_dump)
    g_hash_table_remove (keeper->processes, GUINT_TO_POINTER (pid));
  else if (process)
    {
      catch_up (process);
      forget_source (process);
      process->is_mapped = false;
    }
}

void
kiln_jit_keeper_update (KilnJitKeeper *keeper)
{
  GHashTableIter iter;
  gpointer process;

  for (g_hash_table_iter_init (&iter, keeper->processes);
       g_hash_table_iter_next (&iter, NULL, &process);)
    if (has_ended (process))
      g_hash_table_iter_remove (&iter);
    else
      catch_up (process);
}
