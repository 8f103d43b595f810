#include "record/kiln-record-plan.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/kiln-output.h"

#define FAIL(...) (g_set_error (error, __VA_ARGS__), false)
#define MISUSED(...) FAIL (G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__)

KilnRecordPlan *
kiln_record_plan_new_like (const KilnRecordPlan *other)
{
  KilnRecordPlan *plan = g_new0 (KilnRecordPlan, 1);

  plan->host = other->host;
  plan->probes = g_strdup (other->probes);
  plan->frequency = (int) MIN (KILN_RECORD_FREQUENCY, plan->host.max_frequency);
  plan->stack_size = KILN_RECORD_STACK_SIZE;
  return plan;
}

KilnRecordPlan *
kiln_record_plan_new (void)
{
  /* Probes belong to the whole system, where a pid need not be unique. */
  g_autofree char *probes = g_strdup_printf ("kiln_%d:*_%06x", getpid (), g_random_int () >> 8);

  return kiln_record_plan_new_like (&(KilnRecordPlan){ kiln_record_host_inspect (), probes });
}

void
kiln_record_plan_free (KilnRecordPlan *plan)
{
  g_free (plan->probes);
  g_strfreev (plan->command);
  g_free (plan->folder);
  g_free (plan->output);
  g_strfreev (plan->events);
  g_strfreev (plan->counted);
  g_free (plan);
}

/* GLib does not know $'…', so that becomes plain quoting. Other quoted text is copied. */
static gboolean
expand_escapes (const GMatchInfo *match, GString *line, gpointer unused)
{
  g_autofree char *text = g_match_info_fetch (match, 0);
  g_autofree char *inner = *text == '$' ? g_strndup (text + 2, strlen (text) - 3) : NULL;
  g_autofree char *bytes = inner ? g_strcompress (inner) : NULL;
  g_autofree char *quoted = bytes ? g_shell_quote (bytes) : NULL;

  g_string_append (line, quoted ? quoted : text);
  return FALSE;
}

bool
kiln_record_plan_parse_command (KilnRecordPlan *plan, const char *typed_line, GError **error)
{
  g_autoptr (GRegex) quoted = g_regex_new (
      "\\\\.|\\$'(\\\\.|[^'\\\\])*'|'[^']*'|\"(\\\\.|[^\"\\\\])*\"", G_REGEX_RAW, 0, NULL);
  g_autofree char *line =
      g_regex_replace_eval (quoted, typed_line, -1, 0, 0, expand_escapes, NULL, NULL);
  g_autofree char *bare = g_regex_replace_literal (quoted, typed_line, -1, 0, "", 0, NULL);

  g_clear_pointer (&plan->command, g_strfreev);
  if (line && !line[strspn (line, " \t")])
    return true;
  if (!line || !g_shell_parse_argv (line, NULL, &plan->command, NULL))
    return MISUSED (_ ("The command has a quote that is not closed."));
  if (!bare || strpbrk (bare, "|&;<>$`*"))
    return MISUSED (_ ("No shell runs this command. For pipes, redirections, wildcards or "
                       "variables, write sh -c '…'."));
  for (char **word = plan->command; *word; word++)
    if (g_str_has_prefix (*word, "~/") && strstr (bare, "~/"))
      {
        g_autofree char *typed = *word;
        *word = g_strconcat (g_get_home_dir (), typed + 1, NULL);
      }
  return true;
}

char *
kiln_record_plan_resolve (const KilnRecordPlan *plan, const char *path)
{
  g_autofree char *current = g_get_current_dir ();

  return g_path_is_absolute (path)
             ? g_strdup (path)
             : g_build_filename (plan->folder ? plan->folder : current, path, NULL);
}

char *
kiln_record_plan_find_program (const KilnRecordPlan *plan)
{
  g_autofree char *path = kiln_record_plan_resolve (plan, plan->command[0]);

  return g_find_program_in_path (strchr (plan->command[0], '/') ? path : plan->command[0]);
}

char *
kiln_record_plan_suggest_output (const KilnRecordPlan *plan)
{
  for (unsigned i = 1;; i++)
    {
      g_autofree char *name = i == 1 ? g_strdup ("perf.data") : g_strdup_printf ("perf-%u.data", i);
      g_autofree char *path = kiln_record_plan_resolve (plan, name);
      struct stat status;

      if (lstat (path, &status) != 0)
        return g_steal_pointer (&name);
    }
}

static bool
check_settings (const KilnRecordPlan *plan, GError **error)
{
  if (!plan->command == !plan->pid || plan->pid < 0)
    return MISUSED (_ ("Name either a program to launch or a process to attach to."));
  if (!*plan->output || g_str_equal (plan->output, "-"))
    return MISUSED (_ ("The recording needs the name of a file."));
  if (plan->stack_size < 0 || plan->stack_size > KILN_RECORD_MAX_STACK_SIZE)
    return MISUSED (_ ("The stack size must be between 0 and %d bytes."),
                    KILN_RECORD_MAX_STACK_SIZE);
  if (plan->frequency < 1 || (uint32_t) plan->frequency > plan->host.max_frequency)
    return MISUSED (_ ("The frequency must be between 1 and %u, the kernel’s limit."),
                    plan->host.max_frequency);
  if (!(plan->seconds >= 0) || plan->period < 0)
    return MISUSED (_ ("A duration or period cannot be negative."));
  if ((plan->branches || plan->events || plan->period) && (plan->waits || plan->counted))
    return MISUSED (_ ("Waits and calls are recorded beside CPU time only. Record branches, "
                       "another event or a fixed period separately."));
  return true;
}

static bool
check_target (const KilnRecordPlan *plan, GError **error)
{
  if (plan->pid)
    return kill (plan->pid, 0) == 0 || errno != ESRCH
           || FAIL (G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no process %d."), plan->pid);

  g_autofree char *program = kiln_record_plan_find_program (plan);
  g_autofree char *local = kiln_record_plan_resolve (plan, plan->command[0]);
  if (program)
    return true;
  return FAIL (G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
               !strchr (plan->command[0], '/') && g_file_test (local, G_FILE_TEST_IS_REGULAR)
                   ? _ ("To run the program in this folder, write “./%s”.")
                   : _ ("There is no program “%s” that can be run."),
               plan->command[0]);
}

bool
kiln_record_plan_check (const KilnRecordPlan *plan, GError **error)
{
  g_autofree char *output = kiln_record_plan_resolve (plan, plan->output);
  g_autoptr (GError) refusal = NULL;
  struct stat status;

  if (!check_settings (plan, error) || !check_target (plan, error))
    return false;
  if (plan->branches && plan->host.lacks_branches)
    return FAIL (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("This processor cannot record branches. Most virtual machines cannot."));
  if (!kiln_output_check (output, KILN_OUTPUT_RECORDING, &refusal))
    return FAIL (G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME, "%s", refusal->message);
  if (lstat (output, &status) != 0)
    return true;
  if (!S_ISREG (status.st_mode))
    return FAIL (G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                 _ ("“%s” is not a plain file. Choose another name."), plan->output);
  return plan->overwrite
         || FAIL (G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("“%s” already exists."), plan->output);
}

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

static void
add_events (GStrvBuilder *builder, const KilnRecordPlan *plan)
{
  /* -F would have perf sample the probes too, rather than count every hit. */
  if (plan->counted)
    {
      add_option (builder, "-e", "cpu-clock/freq=%d,name=cpu-clock/", plan->frequency);
      add_option (builder, "-e", "%s/call-graph=no/", plan->probes);
    }
  else
    {
      for (char **event = plan->events; event && *event; event++)
        add_option (builder, "-e", "%s", *event);
      if (!plan->events && (plan->waits || plan->host.lacks_counters))
        add_option (builder, "-e", "cpu-clock");
      add_option (builder, plan->period ? "-c" : "-F", "%" G_GINT64_FORMAT,
                  plan->period ? plan->period : plan->frequency);
    }
  /* A switch happens in the kernel, so only those who may sample there get its stack. */
  if (plan->waits && plan->host.may_sample_kernel)
    add_option (builder, "-e", "context-switches/period=1,name=context-switches/");
  if (plan->waits)
    g_strv_builder_add (builder, "--switch-events");
  if (plan->branches)
    g_strv_builder_add (builder, "-b");
}

GStrv
kiln_record_plan_get_arguments (const KilnRecordPlan *plan)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "perf", "record", NULL);
  add_events (builder, plan);
  add_option (builder, "--call-graph", plan->stack_size ? "dwarf,%d" : "fp", plan->stack_size);
  /* Newer kernels refuse the kernel's half of a stack, even of a sample in user space. */
  if (!plan->host.may_sample_kernel)
    g_strv_builder_add (builder, "--user-callchains");
  if (plan->host.buffer_kib)
    add_option (builder, "-m", "%uM", plan->host.buffer_kib / 1024);
  /* Watching for BPF programs makes perf up to a second slower to stop. */
  g_strv_builder_add_many (builder, "--no-bpf-event", "-o", plan->output, NULL);
  if (plan->pid)
    add_option (builder, "-p", "%d", plan->pid);
  else if (plan->command)
    {
      g_strv_builder_add (builder, "--");
      g_strv_builder_addv (builder, (const char **) plan->command);
    }
  return g_strv_builder_end (builder);
}
