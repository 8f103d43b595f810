/* What the commands that show machine code share. */
#pragma once

#include <glib/gi18n.h>

#include "annotate/kiln-codebase.h"
#include "cli/kiln-cli.h"

/* The option that fills @name, a char *, for kiln_cli_parse_syntax(). */
#define KILN_CLI_SYNTAX_ENTRY(name)                                                                \
  {                                                                                                \
    "disassembler-style", 'M', 0, G_OPTION_ARG_STRING, &(name),                                    \
        N_ ("Write x86 code as “att” or “intel”"), N_ ("STYLE")                                    \
  }

/* @name: (nullable) */
bool kiln_cli_parse_syntax (const char *name, KilnSyntax *syntax, GError **error);
/* Loads a recording that must have branch stacks. Sets @function to the
 * one that the operand names, or to KILN_NONE without an operand. */
bool kiln_cli_load_branches (KilnCli *cli, uint32_t *function, GError **error);
