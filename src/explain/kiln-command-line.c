#include "explain/kiln-command-line.h"

#include "analysis/kiln-format.h"

/* The kernel keeps this much of a program's name. */
#define COMM_LENGTH 15

/* The options of perf record whose value may be the next word. */
#define TAKES_VALUE                                                                                \
  "^(-[abdgBfinNPqRsTvW]*[ceCDFGjkmoprtu]|--(affinity|branch-filter|call-graph|cgroup|clockid|"    \
  "control|count|cpu|"                                                                             \
  "delay|event|filter|freq|max-size|mmap-flush|mmap-pages|num-thread-synthesize|off-cpu-thresh|"   \
  "output|pid|"                                                                                    \
  "proc-map-timeout|realtime|switch-max-files|switch-output-event|synth|tid|uid|vmlinux))$"

static void
append_word (GString *line, const char *word, bool is_first)
{
  g_autofree char *printable = kiln_format_printable (word);

  if (!g_str_equal (printable, word))
    {
      g_string_append (line, "$'");
      for (const char *c = word; *c; c++)
        g_string_append_printf (line, g_ascii_isprint (*c) && !strchr ("'\\", *c) ? "%c" : "\\%03o",
                                (guchar) *c);
      g_string_append_c (line, '\'');
    }
  /* As the first word, NAME=VALUE would set a variable. */
  else if (g_regex_match_simple ("^[A-Za-z0-9_./,:=+@%-]+$", word, 0, 0)
           && !(is_first && strchr (word, '=')))
    g_string_append (line, word);
  else
    {
      g_autofree char *quoted = g_shell_quote (word);
      g_string_append (line, quoted);
    }
}

char *
kiln_command_line_quote (const char *const *arguments)
{
  GString *line = g_string_new (NULL);

  for (size_t i = 0; arguments[i]; i++)
    {
      if (i > 0)
        g_string_append_c (line, ' ');
      append_word (line, arguments[i], i == 0);
    }
  return g_string_free (line, FALSE);
}

/* Returns: the index of the first word that is not perf's own. The value of an unknown option is
 * taken for it, so the mistake is always towards too early. */
static size_t
skip_perf_words (const char *const *words)
{
  size_t i = words[0] ? 1 : 0;

  /* As in "perf sched record". A program may be called "record" too, so only this far. */
  for (size_t j = 1; j <= 4 && words[j - 1] && words[j] && i == 1; j++)
    if (g_str_equal (words[j], "record"))
      i = j + 1;
  for (; words[i] && words[i][0] == '-'; i++)
    if (g_str_equal (words[i], "--"))
      return i + 1;
    else if (words[i + 1] && g_regex_match_simple (TAKES_VALUE, words[i], G_REGEX_RAW, 0))
      i++;
  return i;
}

GStrv
kiln_command_line_hide_arguments (const char *const *words)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  size_t program = skip_perf_words (words);

  for (size_t i = 0; i <= program + 1 && words[i]; i++)
    g_strv_builder_add (builder, i <= program ? words[i] : "…");
  return g_strv_builder_end (builder);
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

  size_t first = arguments ? skip_perf_words (arguments) : 0;

  /* Unless "--" ends perf's options, the program is known by having run. */
  for (size_t i = first; arguments && arguments[i]; i++)
    if ((i > 0 && g_str_equal (arguments[i - 1], "--")) || names_thread (profile, arguments[i]))
      return arguments + i;
  return NULL;
}
