/* Shortens demangled names. They may be C++, Rust, Go, Java or whatever a JIT compiler wrote, so
 * this scans brackets instead of parsing, and leaves alone what does not balance. */
#include "analysis/kiln-names.h"

#define NAMELESS_SCOPE "(anonymous namespace)::"

static bool
is_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$' || (c & 0x80);
}

/* Returns: (nullable): what follows the bracket that closes the '<' or '(' at @p. */
static const char *
skip_brackets (const char *p)
{
  int angles = 0, parentheses = 0;

  for (const char *start = p; *p; p++)
    {
      parentheses += (*p == '(') - (*p == ')');
      if (parentheses == 0)
        angles += (*p == '<') - (*p == '>' && p > start && p[-1] != '-');
      if (angles == 0 && parentheses == 0)
        return p + 1;
    }
  return NULL;
}

/* Returns: the length of the first of @words that @p starts with, or 0. */
static size_t
match_any (const char *p, const char *const *words)
{
  for (; *words; words++)
    if (g_str_has_prefix (p, *words))
      return strlen (*words);
  return 0;
}

/* Returns: the length of the "operator..." at @p, or 0. */
static size_t
measure_operator (const char *p)
{
  static const char *const signs[] = { "()", "<=>", "<<=", ">>=", "->*", "<<", ">>",
                                       "<=", ">=",  "->",  "<",   ">",   NULL };
  const size_t word = strlen ("operator");

  if (!g_str_has_prefix (p, "operator") || is_word (p[word]))
    return 0;
  size_t sign = match_any (p + word, signs);
  return word + (sign ? sign : strcspn (p + word, "(<"));
}

static char *
strip_name (const char *name, bool keep_templates)
{
  static const char *const qualifiers[] = { " const", " volatile", " &&", " &", NULL };
  g_autoptr (GString) out = g_string_new (NULL);
  size_t return_type = 0, length; /* of what precedes the last space */
  bool in_name = false, in_braces = false, had_parameters = false;

  for (const char *p = name, *end; *p; p = end)
    {
      bool keep = true, was_in_name = in_name;

      end = p + 1;
      in_name = is_word (*p);
      if (!was_in_name && *p == 'o' && (length = measure_operator (p)))
        end = p + length + g_str_has_prefix (p + length, " <");
      else if (in_name)
        while (is_word (*end))
          end++;
      else if (*p == ' ' && g_str_has_prefix (p, " [clone "))
        end = p + strlen (p);
      else if (g_str_has_prefix (p, "[abi:") && strchr (p, ']'))
        {
          end = strchr (p, ']') + 1;
          keep = false;
          in_name = true;
        }
      else if (*p == ':' && p[1] == ':' && p[2] == '<' && !g_str_has_prefix (p, "::<impl "))
        {
          end = skip_brackets (p + 2);
          keep = keep_templates;
        }
      else if (*p == '<' && was_in_name)
        {
          end = skip_brackets (p);
          keep = keep_templates;
          in_name = true;
        }
      else if (*p == '(' && !keep_templates && g_str_has_prefix (p, NAMELESS_SCOPE))
        {
          end = p + strlen (NAMELESS_SCOPE);
          keep = false;
        }
      else if (*p == '(')
        {
          end = skip_brackets (p);
          keep = !was_in_name;
          while (end && !keep && (length = match_any (end, qualifiers)))
            end += length;
          if (!keep && !had_parameters)
            g_string_erase (out, 0, return_type);
          had_parameters |= !keep;
        }
      else if (*p == '{' || *p == '}')
        in_braces = *p == '{';
      else if (*p == ' ' && !in_braces)
        return_type = out->len + 1;

      if (!end)
        return g_strdup (name);
      if (keep)
        g_string_append_len (out, p, end - p);
    }
  return g_strdup (*g_strchomp (out->str) ? out->str : name);
}

char *
kiln_name_shorten (const char *name)
{
  const char *path = strstr (name, " /");

  /* JIT compilers put the script's path after the name; its folders say little. */
  if (path || (path = strstr (name, " file://")))
    return g_strdup_printf ("%.*s %s", (int) (path - name), name, strrchr (path, '/') + 1);
  return strpbrk (name, "(<") && name[0] != '[' ? strip_name (name, false) : g_strdup (name);
}

bool
kiln_name_matches (const char *name, const char *typed)
{
  if (g_str_equal (name, typed))
    return true;

  /* Stripping is slow, and only removes: every word of @typed must be there already. */
  const char *colon = strrchr (typed, ':'), *word = colon ? colon + 1 : typed;
  size_t length = 0;
  while (is_word (word[length]))
    length++;
  if (!memmem (name, strlen (name), word, length))
    return false;

  g_autofree char *brief = kiln_name_shorten (name);
  g_autofree char *perf = strip_name (name, true);
  return g_str_equal (brief, typed) || g_str_equal (perf, typed);
}

/* Returns: the length of the build-specific part that starts at @p, or 0. */
static size_t
measure_unstable (const char *p)
{
  static const char *const clones[] = { ".cold",     ".constprop", ".isra",       ".part",
                                        ".lto_priv", ".llvm",      ".localalias", ".specialized",
                                        ".__uniq",   NULL };
  const char *hex = "0123456789abcdef";
  size_t length = *p == '.' ? match_any (p, clones) : 0;

  if (length && !is_word (p[length]))
    {
      while (p[length] == '.' && g_ascii_isdigit (p[length + 1]))
        length += 1 + strspn (p + length + 1, "0123456789");
      return length;
    }
  if (*p == ' ' && g_str_has_prefix (p, " [clone ") && strchr (p, ']'))
    return strchr (p, ']') + 1 - p;
  if (*p == ':' && g_str_has_prefix (p, "::h") && strspn (p + 3, hex) == 16 && !is_word (p[19]))
    return 19;
  if (*p == '[' && (length = strspn (p + 1, hex)) >= 12 && p[length + 1] == ']')
    return length + 2;
  return 0;
}

char *
kiln_name_stabilize (const char *name)
{
  static const char *const scripts[] = { "JS:", "LazyCompile:", "Function:", NULL };
  size_t prefix = match_any (name, scripts);
  g_autofree char *script = prefix ? kiln_name_shorten (name) : NULL;
  GString *out = g_string_new_len (name, prefix);

  if (script)
    name = script + prefix + strspn (script + prefix, "*~^+");
  for (const char *p = name; *p;)
    {
      size_t unstable = p > name ? measure_unstable (p) : 0;
      if (unstable)
        p += unstable;
      else
        g_string_append_c (out, *p++);
    }
  return g_string_free (out, FALSE);
}
