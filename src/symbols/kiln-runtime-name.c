#include "symbols/kiln-runtime-name.h"

#include "profile/kiln-profile.h"

void
kiln_runtime_name_clear (KilnRuntimeName *parsed)
{
  g_free (parsed->name);
  g_free (parsed->file);
  *parsed = (KilnRuntimeName){ 0 };
}

/* "py::QUALNAME:PATH". Only its file tells one "<module>" or "<lambda>" from another. */
static bool
parse_python (const char *symbol, KilnRuntimeName *parsed)
{
  const char *colon = g_str_has_prefix (symbol, "py::") ? strchr (symbol += 4, ':') : NULL;

  if (!colon)
    return false;
  parsed->language = KILN_LANGUAGE_PYTHON;
  parsed->file = g_strdup (colon + 1);
  parsed->name = *symbol == '<' ? g_strdup_printf ("%.*s (%s)", (int) (colon - symbol), symbol,
                                                   kiln_path_get_file_name (parsed->file))
                                : g_strndup (symbol, colon - symbol);
  return true;
}

/* Returns: (nullable): what follows the kind of code in one of V8's names for a script's code. */
static const char *
skip_v8_kind (const char *symbol)
{
  static const char *const kinds[] = { "JS:",   "LazyCompile:", "Function:",
                                       "Eval:", "Script:",      "InterpretedFunction:" };

  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_has_prefix (symbol, kinds[i]))
      return symbol + strlen (kinds[i]);
  return NULL;
}

bool
kiln_runtime_name_is_v8 (const char *symbol)
{
  return skip_v8_kind (symbol);
}

/* Cuts ":NUMBER" off @text. Returns: the number, or 0. */
static uint32_t
cut_number (char *text)
{
  char *colon = strrchr (text, ':');
  uint64_t number;

  if (!colon || !g_ascii_string_to_unsigned (colon + 1, 10, 0, INT32_MAX, &number, NULL))
    return 0;
  *colon = '\0';
  return number;
}

/* "KIND:", a mark for the tier, then "NAME PATH:LINE:COLUMN". Both name and path may hold spaces.
 */
static bool
parse_javascript (const char *symbol, KilnRuntimeName *parsed)
{
  const char *rest = skip_v8_kind (symbol);

  if (!rest)
    return false;

  size_t n_marks = strspn (rest, "~^*+'");
  g_autofree char *name = g_strdup (rest + n_marks);
  char *space = strstr (name, " /");
  if (!space && !(space = strstr (name, " file://")))
    space = strrchr (name, ' ');
  parsed->language = KILN_LANGUAGE_JAVASCRIPT;
  parsed->is_optimized = strcspn (rest, "*+") < n_marks;
  if (space)
    {
      *space++ = '\0';
      parsed->line = cut_number (space);
      if ((parsed->column = cut_number (space)))
        {
          uint32_t column = parsed->line;

          parsed->line = parsed->column;
          parsed->column = column;
        }
      parsed->file = g_str_has_prefix (space, "file://") ? g_filename_from_uri (space, NULL, NULL)
                     : *space                            ? g_strdup (space)
                                                         : NULL;
    }
  parsed->name = *name || !parsed->file
                     ? g_strdup (*name ? name : "<anonymous>")
                     : g_strdup_printf ("<anonymous> (%s:%u)",
                                        kiln_path_get_file_name (parsed->file), parsed->line);
  return true;
}

/* The JVM writes "TYPE pkg.Class.method(ARGUMENTS)". Agents write "Lpkg/Class;method(SIGNATURE)"
 * or "Lpkg/Class;::method". */
static bool
parse_java (const char *symbol, KilnRuntimeName *parsed)
{
  size_t length = strcspn (symbol, "(");
  const char *space = memchr (symbol, ' ', length), *semicolon = memchr (symbol, ';', length);
  g_autoptr (GString) name = g_string_new (NULL);

  if (symbol[0] == 'L' && semicolon && !space)
    {
      g_string_append_len (name, symbol + 1, semicolon - symbol - 1);
      g_strdelimit (name->str, "/", '.');
      g_string_append_printf (name, ".%s", semicolon + 1 + strspn (semicolon + 1, ":"));
    }
  else if (space && g_str_has_suffix (symbol, ")")
           && strcspn (space + 1, " (:") == strcspn (space + 1, "(")
           && strcspn (space, ".") < strcspn (space, "("))
    g_string_append (name, space + 1);
  else
    return false;

  /* The class of a lambda has its address in its name, which differs between processes. */
  char *address = strstr (name->str, "/0x");
  if (address)
    g_string_erase (name, address - name->str, (gssize) strcspn (address, ".("));

  const char *method = g_strrstr_len (name->str, (gssize) strcspn (name->str, "("), ".");
  g_autofree char *class = g_strndup (name->str, method ? method - name->str : 0);
  class[strcspn (class, "$")] = '\0';
  parsed->language = KILN_LANGUAGE_JAVA;
  parsed->file = g_strconcat (g_strdelimit (class, ".", '/'), ".java", NULL);
  parsed->name = g_strdup (name->str);
  parsed->is_optimized = true;
  return true;
}

bool
kiln_runtime_name_parse (const char *symbol, KilnRuntimeName *parsed)
{
  *parsed = (KilnRuntimeName){ 0 };
  return parse_python (symbol, parsed) || parse_javascript (symbol, parsed)
         || parse_java (symbol, parsed);
}
