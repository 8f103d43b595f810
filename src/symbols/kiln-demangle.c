#include "symbols/kiln-demangle.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* libiberty's own guard refuses real names of over 1,024 bytes; this one bounds its stack. */
#define MAX_MANGLED_LENGTH 8192
/* Back references let a short name stand for gigabytes. */
#define MAX_NAME_LENGTH 65536

typedef struct
{
  GString *text;
  jmp_buf full;
} Output;

bool
kiln_name_is_mangled (const char *name)
{
  return name[0] == '_'
         && (name[1] == 'Z' || name[1] == 'R' || (name[1] == 'D' && g_ascii_isdigit (name[2])));
}

/* Returns: the length of @name less one suffix such as ".cold" or ".isra.0". */
static size_t
strip_suffix (const char *name, size_t length)
{
  static const char *const words[] = { ".cold", ".localalias", ".part",
                                       ".isra", ".constprop",  ".lto_priv",
                                       ".llvm", ".__uniq",     ".specialized" };
  const size_t n_unnumbered = 2;
  size_t end = length;

  while (end > 0 && g_ascii_isdigit (name[end - 1]))
    end--;

  bool numbered = end < length && end > 0 && name[end - 1] == '.';
  end = numbered ? end - 1 : length;
  for (size_t i = 0; i < (numbered ? G_N_ELEMENTS (words) : n_unnumbered); i++)
    {
      size_t size = strlen (words[i]);

      if (end > size && memcmp (name + end - size, words[i], size) == 0)
        return end - size;
    }
  return length;
}

static void
append_text (const char *text, size_t length, void *data)
{
  Output *output = data;

  g_string_append_len (output->text, text, length);
  if (output->text->len > MAX_NAME_LENGTH)
    longjmp (output->full, 1);
}

static bool
demangle_into (const char *name, GString *text)
{
  Output output = { .text = text };

  if (setjmp (output.full))
    {
      g_string_append (text, "…");
      return true;
    }
  if (name[1] == 'D')
    {
      char *readable = strlen (name) < 1024 ? dlang_demangle (name, DMGL_DLANG) : NULL;

      g_string_append (text, readable ? readable : "");
      free (readable);
      return text->len > 0;
    }
  /* Rust's older scheme is also valid C++, so it goes first. */
  if ((name[1] == 'R' || strstr (name, "17h"))
      && rust_demangle_callback (name, 0, append_text, &output))
    return true;
  g_string_truncate (text, 0);
  return cplus_demangle_v3_callback (name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                     append_text, &output);
}

KilnMangling
kiln_mangling_guess (const char *symbol)
{
  if (!g_ascii_islower (*symbol) && !g_str_has_prefix (symbol, "_ada_"))
    return 0;

  size_t length = strcspn (symbol, ".@");
  return (*symbol == '_' || strstr (symbol, "__") ? KILN_MANGLING_ADA : 0)
         | (symbol[length - 1] == '_' ? KILN_MANGLING_FORTRAN : 0);
}

/* Free Pascal writes "UNIT$_$CLASS_$__$$_METHOD$ARGUMENT$$RESULT", and "P$" before a program. */
static bool
demangle_pascal (const char *name, GString *text)
{
  const char *routine = strstr (name, "_$$_");

  if (!routine || routine == name)
    return false;
  name += g_str_has_prefix (name, "P$") ? 2 : 0;

  g_autoptr (GString) owners = g_string_new_len (name, MAX (routine - name, 0));
  g_string_replace (owners, "$_$", ".", 0);
  g_string_replace (owners, "_$_", ".", 0);

  g_auto (GStrv) scopes = g_strsplit (owners->str, ".", -1);
  g_auto (GStrv) words = g_strsplit (routine + 4, "$", -1);
  for (char **scope = scopes; *scope; scope++)
    if (**scope)
      g_string_append_printf (text, "%.*s.", (int) strcspn (*scope, "$"), *scope);
  for (size_t i = 0; words[i] && *words[i]; i++)
    {
      g_string_append_printf (text, "%s%s", i == 0 ? "" : i == 1 ? "(" : ", ", words[i]);
      if (i > 0 && (!words[i + 1] || !*words[i + 1]))
        g_string_append_c (text, ')');
    }
  return words[0] && *words[0];
}

static bool
demangle_other (const char *name, KilnMangling schemes, GString *text)
{
  const char *mark = g_str_has_prefix (name, "__") ? strstr (name + 2, "_MOD_") : NULL;

  schemes &= kiln_mangling_guess (name);
  if (mark)
    g_string_printf (text, "%.*s::%s", (int) (mark - name - 2), name + 2, mark + 5);
  else if (schemes & KILN_MANGLING_ADA)
    {
      char *readable = ada_demangle (name, 0);

      g_string_assign (text, readable[0] == '<' ? name : readable);
      free (readable);
    }
  else if (schemes & KILN_MANGLING_FORTRAN)
    g_string_append_len (text, name, (gssize) strlen (name) - 1);
  else
    return demangle_pascal (name, text);
  return true;
}

char *
kiln_demangle (const char *symbol, bool whole)
{
  return kiln_demangle_in (symbol, whole, 0);
}

char *
kiln_demangle_in (const char *symbol, bool whole, KilnMangling schemes)
{
  size_t unversioned = strcspn (symbol + (*symbol == '@'), "@") + (*symbol == '@'),
         length = unversioned;

  for (size_t shorter; (shorter = strip_suffix (symbol, length)) < length;)
    length = shorter;

  g_autofree char *base = g_strndup (symbol, length);
  g_autoptr (GString) text = g_string_new (NULL);
  bool demangled = length <= MAX_MANGLED_LENGTH
                   && (kiln_name_is_mangled (base) ? demangle_into (base, text)
                                                   : demangle_other (base, schemes, text));
  if (!demangled)
    g_string_assign (text, base);
  /* Names that were demangled before they were stored have the suffix in this form. */
  const char *clone = whole ? strstr (text->str, " [clone .") : NULL;
  if (clone)
    g_string_truncate (text, clone - text->str);
  if (!whole && length < unversioned)
    g_string_append_printf (text, demangled ? " [clone %.*s]" : "%.*s",
                            (int) (unversioned - length), symbol + length);
  if (g_str_equal (symbol + unversioned, "@plt") || g_str_equal (symbol + unversioned, "@got"))
    g_string_append (text, symbol + unversioned);
  return g_utf8_make_valid (text->str, text->len);
}
