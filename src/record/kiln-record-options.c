/* A plan as the words of "kiln-cli record". Kiln's recordings hold them, for Record Again. */
#include <glib/gi18n-lib.h>

#include "explain/kiln-command-line.h"
#include "record/kiln-processes.h"
#include "record/kiln-record-plan.h"

#define MISUSED(...)                                                                               \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), false)

static bool
parse_pids (KilnRecordPlan *plan, GStrv lists, GError **error)
{
  g_autofree char *joined = g_strjoinv (",", lists);
  g_auto (GStrv) words = g_strsplit_set (joined, ", \n", -1);
  guint64 pid;

  g_array_set_size (plan->pids, 0);
  for (char **word = words; *word; word++)
    if (g_ascii_string_to_unsigned (*word, 10, 1, G_MAXINT, &pid, NULL))
      g_array_append_vals (plan->pids, &(uint32_t){ pid }, 1);
    else if (**word)
      return MISUSED (_ ("“%s” is not the number of a process."), *word);
  return true;
}

/* Moves *@given, unless it is NULL, to *@field. */
#define REPLACE(field, given, free)                                                                \
  if (*(given))                                                                                    \
    {                                                                                              \
      free (*(field));                                                                             \
      *(field) = g_steal_pointer (given);                                                          \
    }

bool
kiln_record_plan_parse_options (KilnRecordPlan *plan,
                                GOptionContext *context,
                                GStrv *arguments,
                                GError **error)
{
  int frequency = G_MININT, stack_size = G_MININT;
  gint64 period = G_MININT64;
  double seconds = -G_MAXDOUBLE;
  g_autofree char *folder = NULL;
  g_auto (GStrv) pids = NULL;
  g_auto (GStrv) counted = NULL;
  g_auto (GStrv) events = NULL;
  const GOptionEntry entries[] = {
    { "pid", 'p', 0, G_OPTION_ARG_STRING_ARRAY, &pids,
      N_ ("Attach to these processes and their children, until Ctrl+C"), "PID,…" },
    { "folder", 0, 0, G_OPTION_ARG_FILENAME, &folder,
      N_ ("Run the program, and save the recording, in this folder"), N_ ("PATH") },
    { "duration", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, N_ ("Stop after this long"),
      N_ ("SECONDS") },
    { "count-calls", 0, 0, G_OPTION_ARG_STRING_ARRAY, &counted,
      N_ ("Count the calls of this function; needs root"), N_ ("FUNCTION") },
    { "waits", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &plan->waits },
    { "no-waits", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &plan->waits,
      N_ ("Leave out the time spent waiting") },
    { "page-faults", 0, 0, G_OPTION_ARG_NONE, &plan->page_faults, N_ ("Also sample page faults") },
    { "syscalls", 0, 0, G_OPTION_ARG_NONE, &plan->syscalls,
      N_ ("Also record every system call; needs root") },
    { "branches", 'b', 0, G_OPTION_ARG_NONE, &plan->branches,
      N_ ("Also record the branches taken") },
    { "no-runtime-flags", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &plan->runtime_flags,
      N_ ("Do not ask Python, Node, Java and .NET for the names of their code") },
    { "raw", 0, 0, G_OPTION_ARG_NONE, &plan->raw,
      N_ ("Keep the copies of stacks in the file, as perf alone does") },
    { "stack-size", 0, 0, G_OPTION_ARG_INT, &stack_size,
      N_ ("Copy this much stack with each sample; 0 follows frame pointers"), N_ ("BYTES") },
    { "freq", 'F', 0, G_OPTION_ARG_INT, &frequency, N_ ("Take this many samples a second"), "N" },
    { "count", 'c', 0, G_OPTION_ARG_INT64, &period,
      N_ ("Take a sample every so many events instead"), "N" },
    { "event", 'e', 0, G_OPTION_ARG_STRING_ARRAY, &events,
      N_ ("Sample this event of “perf list”; may be repeated"), N_ ("NAME") },
    { NULL },
  };

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  /* Whatever follows the program's name is the program's. */
  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse_strv (context, arguments, error)
      || (pids && !parse_pids (plan, pids, error)))
    return false;
  if (frequency != G_MININT && period != G_MININT64)
    return MISUSED (_ ("Give either --freq or --count."));
  if (period == 0 || seconds == 0)
    return MISUSED (_ ("A duration or period cannot be zero."));
  if (stack_size < 0 && stack_size != G_MININT)
    return MISUSED (_ ("The stack size must be between 0 and %d bytes."),
                    KILN_RECORD_MAX_STACK_SIZE);

  plan->period = period != G_MININT64 ? period : frequency != G_MININT ? 0 : plan->period;
  plan->frequency = frequency == G_MININT ? plan->frequency : frequency;
  plan->stack_size = stack_size == G_MININT ? plan->stack_size : stack_size;
  plan->seconds = seconds == -G_MAXDOUBLE ? plan->seconds : seconds;
  REPLACE (&plan->folder, &folder, g_free)
  REPLACE (&plan->counted, &counted, g_strfreev)
  REPLACE (&plan->events, &events, g_strfreev)

  char **command = *arguments + 1 + (g_strcmp0 ((*arguments)[1], "--") == 0);
  if (*command)
    kiln_record_plan_set_command (plan, (const char *const *) command);
  return true;
}

G_GNUC_PRINTF (3, 4)
static void
add_word (GPtrArray *words, bool applies, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (applies)
    g_ptr_array_add (words, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

GStrv
kiln_record_plan_spell (const KilnRecordPlan *plan)
{
  GPtrArray *words = g_ptr_array_new_null_terminated (8, NULL, TRUE);
  g_auto (GStrv) command = kiln_record_plan_get_command (plan);
  g_autofree char *pids = kiln_processes_join (plan->pids);
  g_autofree char *folder = g_canonicalize_filename (plan->folder ? plan->folder : ".", NULL);
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  add_word (words, true, "kiln-cli");
  add_word (words, true, "record");
  add_word (words, true, "--folder=%s", folder);
  add_word (words, *pids, "--pid=%s", pids);
  add_word (words, plan->seconds > 0, "--duration=%s",
            g_ascii_formatd (seconds, sizeof seconds, "%g", plan->seconds));
  for (char **event = plan->events; event && *event; event++)
    add_word (words, true, "--event=%s", *event);
  for (char **function = plan->counted; function && *function; function++)
    add_word (words, true, "--count-calls=%s", *function);
  add_word (words, plan->period, "--count=%" G_GINT64_FORMAT, plan->period);
  add_word (words, !plan->period && plan->frequency != KILN_RECORD_FREQUENCY, "--freq=%d",
            plan->frequency);
  add_word (words, plan->stack_size >= 0, "--stack-size=%d", plan->stack_size);
  add_word (words, !plan->waits, "--no-waits");
  add_word (words, plan->page_faults, "--page-faults");
  add_word (words, plan->syscalls, "--syscalls");
  add_word (words, plan->branches, "--branches");
  add_word (words, !plan->runtime_flags, "--no-runtime-flags");
  add_word (words, plan->raw, "--raw");
  add_word (words, *command, "--");
  for (char **word = command; *word; word++)
    add_word (words, true, "%s", *word);
  return (GStrv) g_ptr_array_free (words, FALSE);
}

/* Returns: whether @words are a whole "kiln-cli record" command. */
static bool
apply_words (KilnRecordPlan *plan, const char *const *words)
{
  if (!words || g_strcmp0 (words[0], "kiln-cli") != 0 || g_strcmp0 (words[1], "record") != 0)
    return false;

  g_auto (GStrv) arguments = g_strdupv ((GStrv) words + 1);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_option_context_set_help_enabled (context, FALSE);
  return kiln_record_plan_parse_options (plan, context, &arguments, NULL);
}

/* Takes the events that a command of perf's own asked for by name, unless they are just time. */
static void
take_events (KilnRecordPlan *plan, const KilnProfile *profile)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  bool are_usual = true;

  for (uint32_t i = 0; i < profile->n_events; i++)
    {
      const KilnEvent *event = &profile->events[i];

      plan->branches |= event->records_all_branches && !plan->host.lacks_branches;
      if (event->derived
          || (event->kind != KILN_EVENT_SAMPLED && event->kind != KILN_EVENT_TRACEPOINT)
          || strstr (event->name, "context-switches") || strstr (event->name, "sched_waking"))
        continue;
      g_strv_builder_add (names, event->name);
      are_usual &= event->unit == KILN_UNIT_NANOSECONDS || event->unit == KILN_UNIT_CYCLES;
    }
  plan->events = are_usual ? NULL : g_strv_builder_end (names);
}

KilnRecordPlan *
kiln_record_plan_new_from_profile (const KilnProfile *profile)
{
  KilnRecordPlan *plan = kiln_record_plan_new ();

  if (!apply_words (plan, profile->recording.command_line))
    {
      kiln_record_plan_set_command (plan, kiln_command_line_find_program (profile));
      if (!plan->events)
        take_events (plan, profile);
    }
  return plan;
}

bool
kiln_record_plan_apply_remedy (KilnRecordPlan *plan, const char *line)
{
  const char *program = strstr (line, " -- ");
  g_autofree char *options = g_strndup (line, program ? (size_t) (program - line) : strlen (line));
  g_auto (GStrv) words = NULL;

  return g_shell_parse_argv (options, NULL, &words, NULL)
         && apply_words (plan, (const char *const *) words);
}
