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
append_piece (const char *piece, size_t length, void *data)
{
  Output *output = data;

  g_string_append_len (output->text, piece, length);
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
      && rust_demangle_callback (name, 0, append_piece, &output))
    return true;
  g_string_truncate (text, 0);
  return cplus_demangle_v3_callback (name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                     append_piece, &output);
}

char *
kiln_demangle (const char *symbol, bool whole)
{
  size_t unversioned = strcspn (symbol + (*symbol == '@'), "@") + (*symbol == '@'),
         length = unversioned;

  for (size_t shorter; (shorter = strip_suffix (symbol, length)) < length;)
    length = shorter;

  g_autofree char *base = g_strndup (symbol, length);
  g_autoptr (GString) text = g_string_new (NULL);
  bool demangled =
      kiln_name_is_mangled (base) && length <= MAX_MANGLED_LENGTH && demangle_into (base, text);
  if (!demangled)
    g_string_assign (text, base);
  /* Names that were demangled before they were stored have the suffix in this form. */
  const char *clone = whole ? strstr (text->str, " [clone .") : NULL;
  if (clone)
    g_string_truncate (text, clone - text->str);
  if (!whole && length < unversioned)
    g_string_append_printf (text, demangled ? " [clone %.*s]" : "%.*s",
                            (int) (unversioned - length), symbol + length);
  if (g_str_equal (symbol + unversioned, "@plt"))
    g_string_append (text, "@plt");
  return g_utf8_make_valid (text->str, text->len);
}
