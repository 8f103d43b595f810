#include "record/kiln-runtimes.h"

#include <glib/gi18n-lib.h>
#include <signal.h>

#include "record/kiln-processes.h"

#define FIRST_PYTHON_WITH_NAMES 12
#define JCMD_SECONDS "10"

static const struct
{
  const char *name, *value;
  bool is_list; /* of flags; any other value of the user's stays as it is */
} settings[] = {
  { "PYTHONPERFSUPPORT", "1", false },
  { "NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack", true },
  /* Java before 17 does not know the last flag, and would not start. */
  { "JAVA_TOOL_OPTIONS",
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
    "-XX:+DumpPerfMapAtExit",
    true },
  { "DOTNET_PerfMapEnabled", "3", false },
};

/* The user's flags come last, and so win. */
void
kiln_runtimes_extend_variable (char **variable)
{
  g_auto (GStrv) parts = g_strsplit (*variable, "=", 2);

  for (size_t i = 0; i < G_N_ELEMENTS (settings); i++)
    if (settings[i].is_list && g_str_equal (parts[0], settings[i].name)
        && !strstr (parts[1], settings[i].value))
      {
        g_free (*variable);
        *variable =
            g_strconcat (parts[0], "=", settings[i].value, *parts[1] ? " " : NULL, parts[1], NULL);
      }
}

GStrv
kiln_runtimes_get_variables (const KilnRecordPlan *plan)
{
  GStrv variables = plan->variables ? g_strdupv (plan->variables) : g_new0 (char *, 1);

  if (!plan->runtime_flags || !plan->command)
    return variables;
  for (size_t i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      const char *inherited = g_getenv (settings[i].name);

      if (settings[i].is_list || !inherited)
        variables = g_environ_setenv (variables, settings[i].name,
                                      inherited ? inherited : settings[i].value, FALSE);
    }
  for (char **variable = variables; *variable; variable++)
    kiln_runtimes_extend_variable (variable);
  return variables;
}

char *
kiln_runtimes_judge_binary (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = !slash ? "" : slash + (g_str_has_prefix (slash, "/lib") ? 4 : 1);

  if (!g_str_has_prefix (name, "python2.") && !g_str_has_prefix (name, "python3."))
    return NULL;

  unsigned major = name[strlen ("python")] - '0';
  unsigned minor = g_ascii_strtoull (strchr (name, '.') + 1, NULL, 10);
  if (major == 3 && minor >= FIRST_PYTHON_WITH_NAMES)
    return NULL;
  return g_strdup_printf (_ ("Python %u.%u cannot name its functions, so only those of the "
                             "interpreter will show. Python 3.12 and later can."),
                          major, minor);
}

/* jcmd attaches by sending SIGQUIT, which ends a JVM that was told to leave signals alone. */
static bool
is_attachable_jvm (uint32_t pid)
{
  g_autofree char *maps = kiln_process_read (pid, "maps");
  g_autofree char *caught = kiln_process_read_status (pid, "SigCgt");

  return maps && caught && strstr (maps, "/libjvm.so")
         && g_ascii_strtoull (caught, NULL, 16) >> (SIGQUIT - 1) & 1;
}

bool
kiln_runtimes_request_map (uint32_t pid)
{
  g_autofree char *number = g_strdup_printf ("%u", pid);
  int status = -1;

  /* The jcmd beside the process's own java would be a program of that process's choosing. */
  return is_attachable_jvm (pid)
         && g_spawn_sync (
             NULL, (char *[]){ "timeout", JCMD_SECONDS, "jcmd", number, "Compiler.perfmap", NULL },
             NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
             NULL, NULL, NULL, NULL, &status, NULL)
         && status == 0;
}
