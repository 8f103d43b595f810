#include "record/kiln-record-host.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kiln-processes.h"
#include "symbols/kiln-regular-file.h"

#define PERF_BUFFER_KIB 512
#define MAX_BUFFER_KIB 16384
#define MAX_SCRIPT_SIZE 65536
#define MAX_LOCKED_KIB (256 * UINT64_C (1024))

static int
read_setting (const char *name, int fallback)
{
  g_autofree char *path = g_strconcat ("/proc/sys/kernel/perf_event_", name, NULL);
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? (int) g_ascii_strtoll (text, NULL, 10)
                                                       : fallback;
}

/* Returns: 0 if this process may sample itself so, else an errno. */
static int
try_attr (struct perf_event_attr attr)
{
  attr.size = sizeof attr;
  attr.sample_period = 1000000;
  attr.disabled = 1;

  int fd = (int) syscall (SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return fd < 0 ? errno : close (fd);
}

static int
try_event (uint32_t type, bool kernel, bool branches)
{
  /* Event 0 is cycles in hardware, and cpu-clock in software. */
  return try_attr ((struct perf_event_attr){
      .type = type,
      .exclude_kernel = !kernel,
      .sample_type = branches ? PERF_SAMPLE_BRANCH_STACK : PERF_SAMPLE_IP,
      .branch_sample_type = branches ? PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER : 0,
  });
}

static bool
has_capability (unsigned capability)
{
  g_autofree char *mask = kiln_process_read_status (getpid (), "CapEff");

  return mask && g_ascii_strtoull (mask, NULL, 16) >> capability & 1;
}

/* Trying a tracepoint would take a tenth of a second. */
static bool
may_trace (int paranoid)
{
  return access ("/sys/kernel/tracing/events/sched/sched_waking/format", R_OK) == 0
         && (paranoid < 0 || has_capability (CAP_PERFMON) || has_capability (CAP_SYS_ADMIN));
}

static bool
is_unsupported (int code)
{
  return code != 0 && code != EACCES && code != EPERM;
}

/* Copied stacks soon fill perf's usual buffer. Half the limit is left to the user's programs. */
static uint32_t
choose_buffer (uint32_t n_cpus, bool is_unlimited)
{
  uint32_t size = MAX_BUFFER_KIB;
  struct rlimit limit = { 0 };

  getrlimit (RLIMIT_MEMLOCK, &limit);
  uint64_t spare =
      MIN (is_unlimited ? UINT64_MAX : limit.rlim_cur / 1024 / 2, MAX_LOCKED_KIB) / n_cpus;
  while (size > PERF_BUFFER_KIB && size > spare)
    size /= 2;
  return size > PERF_BUFFER_KIB ? size : 0;
}

/* Ubuntu's perf is a script that starts the one from the linux-tools of the running kernel. */
static bool
lacks_linux_tools (char *perf)
{
  g_autoptr (GBytes) script = kiln_regular_file_read (perf, MAX_SCRIPT_SIZE, NULL);
  size_t size = 0;
  const char *text = script ? g_bytes_get_data (script, &size) : NULL;
  int status = -1;

  if (size < 2 || memcmp (text, "#!", 2) != 0 || !g_strstr_len (text, (gssize) size, "linux-tools"))
    return false;
  g_spawn_sync (NULL, (char *[]){ perf, "--version", NULL }, NULL,
                G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                &status, NULL);
  return status != 0;
}

KilnRecordHost
kiln_record_host_inspect (void)
{
  g_autofree char *perf = g_find_program_in_path ("perf");
  bool is_idle_script = perf && lacks_linux_tools (perf);
  /* In a user namespace, where capabilities count for neither of their uses here, this is false. */
  bool may_sample_kernel = try_event (PERF_TYPE_SOFTWARE, true, false) == 0;
  uint32_t n_cpus = MAX (sysconf (_SC_NPROCESSORS_ONLN), 1);
  int paranoid = read_setting ("paranoid", 2);

  return (KilnRecordHost){
    .has_perf = perf && !is_idle_script,
    .lacks_linux_tools = is_idle_script,
    .may_sample = try_event (PERF_TYPE_SOFTWARE, false, false) == 0,
    .may_sample_kernel = may_sample_kernel,
    .may_trace = may_sample_kernel && may_trace (paranoid),
    .lacks_build_ids = try_attr ((struct perf_event_attr){
                           .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1, .build_id = 1 })
                       == EINVAL,
    .lacks_counters = is_unsupported (try_event (PERF_TYPE_HARDWARE, false, false)),
    .lacks_branches = is_unsupported (try_event (PERF_TYPE_HARDWARE, false, true)),
    .paranoid = paranoid,
    .n_cpus = n_cpus,
    .max_frequency = MAX (read_setting ("max_sample_rate", G_MAXINT), 1),
    .buffer_kib = choose_buffer (n_cpus, may_sample_kernel && has_capability (CAP_IPC_LOCK)),
  };
}

static const char *
find_install_command (const KilnRecordHost *host)
{
  static const char *const commands[][2] = {
    { "ubuntu", "sudo apt install linux-tools-$(uname -r)" },
    { "debian", "sudo apt install linux-perf" },
    { "fedora", "sudo dnf install perf" },
    { "suse", "sudo zypper install perf" },
    { "arch", "sudo pacman -S perf" },
  };
  g_autofree char *id = g_get_os_info (G_OS_INFO_KEY_ID);
  g_autofree char *like = g_get_os_info ("ID_LIKE");

  if (host->lacks_linux_tools)
    return commands[0][1];
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_strcmp0 (id, commands[i][0]) == 0 || (like && strstr (like, commands[i][0])))
      return commands[i][1];
  return NULL;
}

char *
kiln_record_host_explain (const KilnRecordHost *host, const char **fix)
{
  *fix = NULL;
  if (!host->has_perf)
    {
      *fix = find_install_command (host);
      return g_strdup (_ ("Recording needs the perf program, which is not installed. Opening a "
                          "recording does not need it."));
    }
  if (host->may_sample)
    return NULL;
  if (host->paranoid <= 2)
    return g_strdup (_ ("The system does not let programs take samples here, as is usual in a "
                        "container. Record outside it, or give it the PERFMON capability."));
  *fix = "sudo sysctl kernel.perf_event_paranoid=2";
  return g_strdup_printf (
      _ ("Only an administrator may record here, because kernel.perf_event_paranoid is %d. At 2, "
         "users may record their own programs. Kiln never changes it; this command does, until the "
         "next restart."),
      host->paranoid);
}
