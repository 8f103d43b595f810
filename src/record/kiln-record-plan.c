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
kiln_record_plan_new (void)
{
  KilnRecordPlan *plan = g_new0 (KilnRecordPlan, 1);

  plan->host = kiln_record_host_inspect ();
  /* Probes belong to the whole system, where a pid need not be unique. */
  plan->probes = g_strdup_printf ("kiln_%d:*_%06x", getpid (), g_random_int () >> 8);
  plan->pids = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  plan->frequency = (int) MIN (KILN_RECORD_FREQUENCY, plan->host.max_frequency);
  plan->stack_size = KILN_RECORD_AUTOMATIC_STACK_SIZE;
  plan->waits = plan->runtime_flags = TRUE;
  plan->raw = plan->host.lacks_build_ids;
  return plan;
}

KilnRecordPlan *
kiln_record_plan_copy (const KilnRecordPlan *plan)
{
  KilnRecordPlan *copy = g_memdup2 (plan, sizeof *plan);

  copy->probes = g_strdup (plan->probes);
  copy->command = g_strdupv (plan->command);
  copy->pids = g_array_copy (plan->pids);
  copy->variables = g_strdupv (plan->variables);
  copy->folder = g_strdup (plan->folder);
  copy->output = g_strdup (plan->output);
  copy->events = g_strdupv (plan->events);
  copy->counted = g_strdupv (plan->counted);
  return copy;
}

void
kiln_record_plan_free (KilnRecordPlan *plan)
{
  g_free (plan->probes);
  g_strfreev (plan->command);
  g_array_unref (plan->pids);
  g_strfreev (plan->variables);
  g_free (plan->folder);
  g_free (plan->output);
  g_strfreev (plan->events);
  g_strfreev (plan->counted);
  g_free (plan);
}

static bool
is_assignment (const char *word)
{
  return word && g_regex_match_simple ("^[A-Za-z_]\\w*=", word, G_REGEX_RAW, 0);
}

void
kiln_record_plan_set_command (KilnRecordPlan *plan, const char *const *words)
{
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  g_clear_pointer (&plan->command, g_strfreev);
  g_clear_pointer (&plan->variables, g_strfreev);
  if (!words || !*words)
    return;
  words += g_str_equal (words[0], "env") && is_assignment (words[1]);

  bool has_variables = is_assignment (*words), sets_path = false;
  for (; is_assignment (*words); words++)
    {
      g_strv_builder_add (variables, *words);
      sets_path |= g_str_has_prefix (*words, "PATH=");
    }
  /* The program is then sought on the new PATH. */
  if (sets_path)
    g_strv_builder_add (command, "env");
  g_strv_builder_addv (command, (const char **) words);
  plan->command = *words ? g_strv_builder_end (command) : NULL;
  plan->variables = has_variables ? g_strv_builder_end (variables) : NULL;
}

GStrv
kiln_record_plan_get_command (const KilnRecordPlan *plan)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  char **command = plan->command;

  if (command && plan->variables)
    {
      g_strv_builder_add (builder, "env");
      g_strv_builder_addv (builder, (const char **) plan->variables);
      command += g_str_equal (command[0], "env") && command[1] && command[1][0] != '-';
    }
  if (command)
    g_strv_builder_addv (builder, (const char **) command);
  return g_strv_builder_end (builder);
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

  g_auto (GStrv) words = NULL;

  kiln_record_plan_set_command (plan, NULL);
  if (line && !line[strspn (line, " \t")])
    return true;
  if (!line || !g_shell_parse_argv (line, NULL, &words, NULL))
    return MISUSED (_ ("The command has a quote that is not closed."));
  if (!bare || strpbrk (bare, "|&;<>$`*"))
    return MISUSED (_ ("No shell runs this command. For pipes, redirections, wildcards or "
                       "variables, write sh -c '…'."));
  for (char **word = words; *word; word++)
    if (g_str_has_prefix (*word, "~/") && strstr (bare, "~/"))
      {
        g_autofree char *typed = *word;
        *word = g_strconcat (g_get_home_dir (), typed + 1, NULL);
      }
  kiln_record_plan_set_command (plan, (const char *const *) words);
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
  if (!plan->command == !plan->pids->len)
    return MISUSED (_ ("Name either a program to launch or a process to attach to."));
  if (!*plan->output || g_str_equal (plan->output, "-"))
    return MISUSED (_ ("The recording needs the name of a file."));
  if (plan->stack_size < KILN_RECORD_AUTOMATIC_STACK_SIZE
      || plan->stack_size > KILN_RECORD_MAX_STACK_SIZE)
    return MISUSED (_ ("The stack size must be between 0 and %d bytes."),
                    KILN_RECORD_MAX_STACK_SIZE);
  if (plan->frequency < 1 || (uint32_t) plan->frequency > plan->host.max_frequency)
    return MISUSED (_ ("The frequency must be between 1 and %u, the kernel’s limit."),
                    plan->host.max_frequency);
  if (!(plan->seconds >= 0) || plan->period < 0)
    return MISUSED (_ ("A duration or period cannot be negative."));
  if ((plan->branches || plan->events || plan->period) && plan->counted)
    return MISUSED (_ ("Calls are counted beside CPU time only. Record branches, another event or "
                       "a fixed period separately."));
  if ((plan->branches || plan->period) && plan->syscalls)
    return MISUSED (_ ("System calls cannot be recorded with branches or a fixed period."));
  return true;
}

static bool
check_target (const KilnRecordPlan *plan, GError **error)
{
  for (uint32_t i = 0; i < plan->pids->len; i++)
    {
      pid_t pid = (pid_t) g_array_index (plan->pids, uint32_t, i);

      if (kill (pid, 0) != 0 && errno == ESRCH)
        return FAIL (G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no process %d."), pid);
    }
  if (!plan->command)
    return true;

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
  if (plan->syscalls && !plan->host.may_trace)
    return FAIL (G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                 _ ("Only an administrator may record system calls here. Run “kiln-cli record” "
                    "with sudo."));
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
