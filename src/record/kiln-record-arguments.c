/* The perf command for a plan. */
#include "record/kiln-processes.h"
#include "record/kiln-record-plan.h"
#include "record/kiln-runtimes.h"

#define RAW_STACK_SIZE 16384
#define SWITCH_STACK_SIZE 16384
#define TRACEPOINT_STACK_SIZE 8192
#define PERF_BUFFER_BYTES (UINT64_C (512) * 1024)
/* perf's buffer is to be filled at most this often a second by a busy thread. */
#define MAX_FILLS_PER_SECOND 32
/* What one pipe and one unwinding thread keep up with. */
#define MAX_BYTES_PER_SECOND (UINT64_C (1) << 30)

G_GNUC_PRINTF (3, 4)
static void
add_option (GStrvBuilder *builder, const char *option, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *value = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_strv_builder_add_many (builder, option, value, NULL);
}

static int
choose_stack_size (const KilnRecordPlan *plan, bool streams)
{
  const KilnRecordHost *host = &plan->host;
  uint64_t buffer = MAX (host->buffer_kib * UINT64_C (1024), PERF_BUFFER_BYTES);
  uint64_t rate = MIN (buffer * MAX_FILLS_PER_SECOND, MAX_BYTES_PER_SECOND / host->n_cpus);
  uint64_t size = rate / MAX (plan->frequency, 1) / 1024 * 1024;

  if (plan->stack_size != KILN_RECORD_AUTOMATIC_STACK_SIZE)
    return plan->stack_size;
  /* With a fixed period the rate is unknown. */
  return streams && !plan->period ? (int) CLAMP (size, RAW_STACK_SIZE, KILN_RECORD_MAX_STACK_SIZE)
                                  : RAW_STACK_SIZE;
}

/* Returns: (transfer full): the terms that give one event less stack than the others. */
static char *
limit_stack (int stack_size, int limit)
{
  return stack_size ? g_strdup_printf ("call-graph=dwarf,stack-size=%d", MIN (stack_size, limit))
                    : g_strdup ("call-graph=fp");
}

/* perf's -F and -c apply to tracepoints too, which have no terms to say otherwise. So where every
 * hit of one counts, each sampled event gets its own frequency. */
static bool
wants_every_hit (const KilnRecordPlan *plan)
{
  return plan->counted || plan->syscalls;
}

static void
add_sampled_events (GStrvBuilder *builder, const KilnRecordPlan *plan)
{
  const char *only[] = { plan->branches ? "cycles" : "cpu-clock", NULL };
  bool perf_chooses =
      !plan->host.lacks_counters && !plan->waits && !plan->page_faults && !wants_every_hit (plan);

  for (const char **event = plan->events ? (const char **) plan->events : only + perf_chooses;
       *event; event++)
    if (wants_every_hit (plan) && !strpbrk (*event, ":/,{"))
      add_option (builder, "-e", "%s/freq=%d,name=%s/", *event, plan->frequency, *event);
    else
      add_option (builder, "-e", "%s", *event);
  if (!wants_every_hit (plan))
    add_option (builder, plan->period ? "-c" : "-F", "%" G_GINT64_FORMAT,
                plan->period ? plan->period : plan->frequency);
}

static bool
has_event (const KilnRecordPlan *plan, const char *name)
{
  for (char **event = plan->events; event && *event; event++)
    if (strstr (*event, name))
      return true;
  return false;
}

/* Every switch is recorded, which is cheap, but stacks only at the plan's frequency. A switch
 * happens in the kernel, so only those who may sample there get its stack. */
static void
add_waits (GStrvBuilder *builder, const KilnRecordPlan *plan, int stack_size)
{
  g_autofree char *stack = limit_stack (stack_size, SWITCH_STACK_SIZE);
  g_autofree char *waker_stack = limit_stack (stack_size, TRACEPOINT_STACK_SIZE);

  if (plan->host.may_sample_kernel && !has_event (plan, "context-switches"))
    add_option (builder, "-e", "context-switches/freq=%d,%s,%sname=context-switches/",
                plan->frequency, stack, plan->branches ? "branch_type=no," : "");
  if (plan->host.may_trace && !wants_every_hit (plan) && !plan->period && !plan->branches
      && !has_event (plan, "sched_waking"))
    add_option (builder, "-e", "sched:sched_waking/%s/", waker_stack);
  g_strv_builder_add (builder, "--switch-events");
}

static GStrvBuilder *
start_arguments (const KilnRecordPlan *plan, const GArray *pids, bool streams)
{
  GStrvBuilder *builder = g_strv_builder_new ();
  int stack_size = choose_stack_size (plan, streams);
  g_autofree char *syscall_stack = limit_stack (stack_size, TRACEPOINT_STACK_SIZE);

  g_strv_builder_add_many (builder, "perf", "record", NULL);
  add_sampled_events (builder, plan);
  if (plan->counted)
    add_option (builder, "-e", "%s/call-graph=no/", plan->probes);
  if (plan->page_faults && !has_event (plan, "page-faults"))
    add_option (builder, "-e", "page-faults/freq=%d,%sname=page-faults/", plan->frequency,
                plan->branches ? "branch_type=no," : "");
  if (plan->page_faults)
    g_strv_builder_add (builder, "-d");
  if (plan->syscalls)
    {
      add_option (builder, "-e", "raw_syscalls:sys_enter/%s/", syscall_stack);
      add_option (builder, "-e", "raw_syscalls:sys_exit/call-graph=no/");
    }
  if (plan->waits)
    add_waits (builder, plan, stack_size);
  if (plan->branches)
    g_strv_builder_add (builder, "-b");
  add_option (builder, "--call-graph", stack_size ? "dwarf,%d" : "fp", stack_size);
  /* Newer kernels refuse the kernel's half of a stack, even of a sample in user space. */
  if (!plan->host.may_sample_kernel)
    g_strv_builder_add (builder, "--user-callchains");
  if (plan->host.buffer_kib)
    add_option (builder, "-m", "%uM", plan->host.buffer_kib / 1024);
  /* Watching for BPF programs makes perf up to a second slower to stop. */
  g_strv_builder_add (builder, "--no-bpf-event");
  if (pids->len > 0)
    {
      g_autofree char *list = kiln_processes_join (pids);

      g_strv_builder_add_many (builder, "-p", list, NULL);
    }
  return builder;
}

GStrv
kiln_record_plan_get_arguments (const KilnRecordPlan *plan)
{
  g_autoptr (GArray) family = kiln_processes_add_descendants (plan->pids);
  g_autoptr (GStrvBuilder) builder = start_arguments (plan, family, false);
  g_autoptr (KilnRecordPlan) extended = kiln_record_plan_copy (plan);

  /* The user's own values would hide those in perf's environment. */
  for (char **variable = extended->variables; plan->runtime_flags && variable && *variable;
       variable++)
    kiln_runtimes_extend_variable (variable);

  g_auto (GStrv) command = kiln_record_plan_get_command (extended);
  g_strv_builder_add_many (builder, "-o", plan->output, *command ? "--" : NULL, NULL);
  g_strv_builder_addv (builder, (const char **) command);
  return g_strv_builder_end (builder);
}

GStrv
kiln_record_plan_get_streaming_arguments (const KilnRecordPlan *plan, const GArray *pids)
{
  g_autoptr (GStrvBuilder) builder = start_arguments (plan, pids, true);
  g_strv_builder_add_many (builder, "--buildid-mmap", "-k", "mono", "--control", "fd:3,4", "-o",
                           "-", NULL);
  return g_strv_builder_end (builder);
}
