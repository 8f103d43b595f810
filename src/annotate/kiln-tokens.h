/* Splits lines of assembly and source for syntax colours. It needs no more than the line, so a
 * view colours only the rows that it draws. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum
{
  KILN_TOKEN_PLAIN,
  KILN_TOKEN_KEYWORD,
  KILN_TOKEN_REGISTER,
  KILN_TOKEN_LITERAL,
  KILN_TOKEN_COMMENT
} KilnToken;

typedef enum
{
  KILN_LEXER_ASSEMBLY,
  KILN_LEXER_SOURCE,  /* C and the languages that look like it */
  KILN_LEXER_COMMENT, /* source that starts inside a block comment */
} KilnLexer;

/* Returns: the length of the token at @offset in @text; 0 at its end. */
size_t kiln_read_token (KilnLexer lexer, const char *text, size_t offset, KilnToken *token);
