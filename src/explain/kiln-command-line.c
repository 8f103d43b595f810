#include "explain/kiln-command-line.h"

#include "analysis/kiln-format.h"

/* The kernel keeps this much of a program's name. */
#define COMM_LENGTH 15

char *
kiln_command_line_quote (const char *const *arguments)
{
  GString *line = g_string_new (NULL);

  for (; *arguments; arguments++)
    {
      g_autofree char *printable = kiln_format_printable (*arguments);
      g_autofree char *quoted = g_shell_quote (printable);
      bool plain = g_regex_match_simple ("^[A-Za-z0-9_./,:=+@%-]+$", printable, 0, 0);

      g_string_append_printf (line, "%s%s", line->len ? " " : "", plain ? printable : quoted);
    }
  return g_string_free (line, FALSE);
}

static bool
names_thread (const KilnProfile *profile, const char *argument)
{
  g_autofree char *name = g_path_get_basename (argument);

  for (uint32_t i = 0; i < profile->n_comms; i++)
    if (strncmp (profile->comms[i], name, COMM_LENGTH) == 0)
      return true;
  return false;
}

const char *const *
kiln_command_line_find_program (const KilnProfile *profile)
{
  const char *const *arguments = profile->recording.command_line;

  /* perf's options end at "--", or at the program, which is known by having run. */
  for (size_t i = 0; arguments && arguments[i]; i++)
    if (g_str_equal (arguments[i], "--"))
      return arguments[i + 1] ? arguments + i + 1 : NULL;
    else if (i >= 2 && !g_str_equal (arguments[i - 1], "-o")
             && names_thread (profile, arguments[i]))
      return arguments + i;
  return NULL;
}
