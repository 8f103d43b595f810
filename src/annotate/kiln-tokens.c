#include "annotate/kiln-tokens.h"

#include <glib.h>

#define IDENTIFIER G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* Of C, C++, Rust and Go. */
static const char keywords[] =
    " auto bool break case catch char class const constexpr continue default defer delete do "
    "double else enum extern false float fn for func goto if impl inline int let long loop mut "
    "namespace new noexcept nullptr operator private pub public return short signed sizeof static "
    "struct switch template this throw true try typedef typename union unsafe unsigned using "
    "virtual void volatile while ";

/* @words are each between spaces. */
static bool
is_among (const char *words, const char *word, size_t length)
{
  char spaced[16];

  return length + 3 <= sizeof spaced
         && g_snprintf (spaced, sizeof spaced, " %.*s ", (int) length, word)
         && strstr (words, spaced);
}

static size_t
read_assembly (const char *text, size_t offset, KilnToken *token)
{
  const char *start = text + offset;
  size_t length = strspn (start, IDENTIFIER "%$#."), first = strcspn (text, " ");

  if (g_str_has_prefix (start, "# "))
    {
      *token = KILN_TOKEN_COMMENT;
      return strlen (start);
    }
  if (length == 0)
    return strcspn (start, IDENTIFIER "%$#.");
  if (offset == 0
      || (offset == first + strspn (text + first, " ")
          && is_among (" bnd lock notrack rep repe repne ", text, first)))
    *token = KILN_TOKEN_KEYWORD;
  else if (g_ascii_isdigit (*start) || *start == '$' || *start == '#')
    *token = KILN_TOKEN_LITERAL;
  else if (*start == '%'
           || (length <= strlen ("zmm31") && !g_str_has_prefix (start, "ptr ")
               && !g_str_has_prefix (start + length, " ptr ")))
    *token = KILN_TOKEN_REGISTER;
  return length;
}

static size_t
read_quoted (const char *start)
{
  size_t length = 1;

  while (start[length] && start[length] != *start)
    length += start[length] == '\\' && start[length + 1] ? 2 : 1;
  return length + (start[length] != '\0');
}

size_t
kiln_read_token (KilnLexer lexer, const char *text, size_t offset, KilnToken *token)
{
  const char *start = text + offset;
  bool resumes = lexer == KILN_LEXER_COMMENT && offset == 0;

  *token = KILN_TOKEN_PLAIN;
  if (lexer == KILN_LEXER_ASSEMBLY)
    return read_assembly (text, offset, token);
  if (resumes || g_str_has_prefix (start, "/*") || g_str_has_prefix (start, "//"))
    {
      const char *end = resumes           ? strstr (start, "*/")
                        : start[1] == '*' ? strstr (start + 2, "*/")
                                          : NULL;

      *token = KILN_TOKEN_COMMENT;
      return end ? (size_t) (end + 2 - start) : strlen (start);
    }
  /* An apostrophe may also start a Rust lifetime. */
  if (*start == '"' || (*start == '\'' && start[1] && (start[1] == '\\' || start[2] == '\'')))
    {
      *token = KILN_TOKEN_LITERAL;
      return read_quoted (start);
    }

  bool is_directive = *start == '#' && offset == strspn (text, " ");
  size_t length = is_directive + strspn (start + is_directive, IDENTIFIER);
  if (length == 0)
    return *start ? 1 + strcspn (start + 1, IDENTIFIER "/\"'#") : 0;
  if (g_ascii_isdigit (*start))
    *token = KILN_TOKEN_LITERAL;
  else if (is_directive || is_among (keywords, start, length))
    *token = KILN_TOKEN_KEYWORD;
  return length;
}
