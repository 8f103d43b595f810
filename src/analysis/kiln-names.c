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
  return strpbrk (name, "(<") && name[0] != '[' ? strip_name (name, false) : g_strdup (name);
}

/* Turns "<a::Type as b::Trait>::f", "<a::Type>::f" and "m::<impl b::Trait for a::Type>::f", all
 * without type arguments, into "a::Type::f". */
static void
drop_trait (GString *name)
{
  const char *open = name->str[0] == '<' ? name->str : strstr (name->str, "<impl ");
  const char *end = open ? skip_brackets (open) : NULL;

  if (!end || !g_str_has_prefix (end, "::"))
    return;

  const char *type = open + (open == name->str ? 1 : strlen ("<impl "));
  const char *as = g_strrstr_len (type, end - type, " as "),
             *is_for = g_strstr_len (type, end - type, " for ");
  const char *type_end = as ? as : end - 1;

  type = is_for && !as ? is_for + strlen (" for ") : type;
  /* A bare parameter such as T says less than the trait does. */
  if (as && as - type <= 2 && g_ascii_isupper (as[-1]))
    {
      type = as + strlen (" as ");
      type_end = end - 1;
    }

  g_autofree char *plain = g_strdup_printf ("%.*s%s", (int) (type_end - type), type, end);
  g_string_assign (name, plain);
}

char *
kiln_function_shorten (const KilnFunction *function)
{
  if (function->language == KILN_LANGUAGE_JAVA)
    return g_strndup (function->name, strcspn (function->name, "("));
  if (function->language != KILN_LANGUAGE_NATIVE || function->unnamed)
    return g_strdup (function->name);

  g_autofree char *brief = kiln_name_shorten (function->name);
  GString *label = g_string_new (brief);
  const char *closure;

  drop_trait (label);
  closure = strrchr (label->str, ':');
  if (function->line && closure
      && (g_str_has_prefix (closure, ":{closure#") || g_str_equal (closure, ":{{closure}}")))
    g_string_append_printf (g_string_truncate (label, closure + 1 - label->str), "{closure:%u}",
                            function->line);
  return g_string_free (label, FALSE);
}

/* Returns: the length of the build-specific part that starts at @p, or 0. */
static size_t
measure_unstable (const char *p, bool is_rust)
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
  if (*p == ':' && (length = strspn (p, ":0123456789")) > 1 && g_ascii_isdigit (p[1]) && p[length]
      && strchr ("})", p[length]))
    return length;
  /* An instance of a Rust generic has its type arguments only if several were sampled. */
  if (*p == '<' && (is_word (p[-1]) || p[-1] == '}') && is_rust
      && skip_brackets (p) == p + strlen (p))
    return strlen (p);
  if (*p == '[' && (length = strspn (p + 1, hex)) >= 12 && p[length + 1] == ']')
    return length + 2;
  return 0;
}

/* Returns: (nullable): what follows the first "::", "." or "/" between the words of @label. */
static const char *
skip_scope (const char *label)
{
  bool has_colons = strstr (label, "::");

  for (const char *p = label; p && *p && *p != ' ';)
    if (g_str_has_prefix (p, "::") || (p > label && (*p == '.' || *p == '/') && !has_colons))
      return p + 1 + (*p == ':');
    else
      p = *p == '<' || *p == '(' ? skip_brackets (p) : p + 1;
  return NULL;
}

bool
kiln_label_drop_scope (char *label)
{
  const char *rest = skip_scope (label), *after = rest ? skip_scope (rest) : NULL;

  /* A closure is known by its function; a file name or a clone's suffix has no scopes. */
  if (!after || !*after || rest[0] == '{' || rest[0] == '<' || label[0] == '['
      || strstr (label, "+0x") || strstr (label, ".so") || measure_unstable (rest - 1, false))
    return false;
  memmove (label, rest, strlen (rest) + 1);
  return true;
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
  g_autofree char *label = kiln_function_shorten (&(KilnFunction){ name });
  return g_str_equal (brief, typed) || g_str_equal (perf, typed) || g_str_equal (label, typed);
}

char *
kiln_name_stabilize (const char *name)
{
  GString *out = g_string_new (NULL);
  bool is_rust = g_str_has_suffix (name, ">") && strstr (name, "::") && name[0] != '(';

  for (const char *p = name; *p;)
    {
      size_t unstable = p > name ? measure_unstable (p, is_rust) : 0;
      if (unstable)
        p += unstable;
      else
        g_string_append_c (out, *p++);
    }
  return g_string_free (out, FALSE);
}
