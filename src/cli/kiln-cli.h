/* What the commands of kiln-cli share. A command is a function that parses its options, loads, and
 * prints; it has a row in the table of kiln-cli-commands.c. */
#pragma once

#include "export/kiln-output.h"
#include "export/kiln-picture.h"
#include "ingest/kiln-load.h"
#include "tables/kiln-tables.h"

typedef struct _KilnCli KilnCli;

typedef struct
{
  const char *name;
  const char *operands; /* these two are untranslated */
  const char *summary;
  /* An error of G_OPTION_ERROR is wrong usage, and gives exit status 2; any other gives 1. */
  bool (*run) (KilnCli *cli, GError **error);
} KilnCommand;

typedef enum
{
  KILN_FORMAT_TEXT,
  KILN_FORMAT_JSON,
  KILN_FORMAT_CSV,
} KilnFormat;

struct _KilnCli
{
  const KilnCommand *command;
  GStrv arguments; /* from the command's name on */
  int status;      /* to exit with if the command succeeds */

  /* Set by kiln_cli_parse(). */
  GStrv inputs;  /* recordings to read as one; NULL if none was named */
  char *operand; /* the one after the file, or NULL */
  char *output_path;
  char *format_name;
  KilnFormat format;
  int max_rows; /* negative if not given */
  KilnQuery *query;
  KilnLoadOptions load_options;
  GStrv ownership; /* rules, as in kiln-ownership.h */

  /* Set by kiln_cli_analyse() and kiln_cli_open_output(). */
  KilnProfile *profile;
  KilnAnalysis *analysis;
  KilnOutput *output;
  KilnJson json;

  /*< private >*/
  GPtrArray *loaded_paths;
  bool has_csv_header;
};

/* Runs the command that the arguments of main() name. Returns: the exit status. */
int kiln_cli_run (int argc, char **argv);

typedef enum
{
  KILN_CLI_MAY_HAVE_OPERAND = 1 << 0,
  KILN_CLI_NEEDS_OPERAND = 1 << 1, /* so a single argument is that, not the file */
  KILN_CLI_OWN_FORMATS = 1 << 2,   /* the command has its own --format, for format_name */
  KILN_CLI_GROUPS = 1 << 3,        /* it shows trees or stacks, to which --group-by applies */
} KilnCliFlags;

/* Returns: (transfer full): a context with the command's help and its @entries: (nullable). Only a
 * command that reads no recording needs this instead of kiln_cli_parse(). */
GOptionContext *kiln_cli_context_new (const KilnCli *cli, const GOptionEntry *entries);
/* Parses @entries: (nullable), the options of every command, and "[FILE…] [OPERAND]". */
bool kiln_cli_parse (KilnCli *cli, const GOptionEntry *entries, KilnCliFlags flags, GError **error);
/* Sets an error of wrong usage. Returns: false. */
bool kiln_cli_misused (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Says on standard error that @option has no effect here, if it was @given. */
void kiln_cli_warn_ignored (bool given, const char *option);
/* The same, for a command that shows no table of functions. */
void kiln_cli_warn_unused (const KilnCli *cli, bool uses_rows, bool uses_selection);

/* Loads @paths: (nullable): by default perf.data, as one, with progress on a terminal.
 * Returns: (transfer full) (nullable). */
KilnProfile *kiln_cli_load (KilnCli *cli, const char *const *paths, GError **error);
/* Names the recording's serious faults on standard error. */
void kiln_cli_warn (const KilnProfile *profile);
/* Loads the input into cli->profile, and applies the query to it. */
bool kiln_cli_analyse (KilnCli *cli, bool warn, GError **error);
/* Returns: the function that the operand names, or KILN_NONE. */
uint32_t kiln_cli_find_function (const KilnCli *cli, GError **error);

/* Opens cli->output, which is committed if the command succeeds. */
bool kiln_cli_open_output (KilnCli *cli, GError **error);
/* The same, for a result in cli->format. In JSON it begins the top object, which ends by itself. */
bool kiln_cli_begin (KilnCli *cli, GError **error);

/* Prints a line of text output, wrapped for the terminal; nothing in other formats. Control
 * characters are escaped. */
void kiln_cli_print (KilnCli *cli, const char *format, ...) G_GNUC_PRINTF (2, 3);
void kiln_cli_print_gap (KilnCli *cli);
/* Prints a command to copy, which is never wrapped. */
void kiln_cli_print_command (KilnCli *cli, const char *command);
/* Prints the event and totals of cli->analysis, in text and JSON. */
void kiln_cli_print_totals (KilnCli *cli);
/* Prints the diagnostics of cli->profile, in text and JSON. */
void kiln_cli_print_health (KilnCli *cli);
/* Prints the name and costs of the function that the command is about, in JSON only. */
void kiln_cli_print_function_keys (KilnCli *cli, uint32_t function);
/* Prints @table: (transfer full), as @key in JSON. On a terminal it gets one in @n_sharing of the
 * lines; with 0, all that it needs. In CSV, tables after the first continue it. */
void kiln_cli_print_table (KilnCli *cli, const char *key, KilnTable *table, unsigned n_sharing);

/* Returns: whether @name is that of a format of pictures. */
bool kiln_cli_is_picture (const char *name);
/* Writes @tree as a flame graph in that format, with the looks that @picture gives. */
bool kiln_cli_draw (KilnCli *cli, const KilnTree *tree, KilnPicture picture, GError **error);

bool kiln_command_annotate (KilnCli *cli, GError **error);
bool kiln_command_branches (KilnCli *cli, GError **error);
bool kiln_command_callers (KilnCli *cli, GError **error);
bool kiln_command_diff (KilnCli *cli, GError **error);
bool kiln_command_events (KilnCli *cli, GError **error);
bool kiln_command_explain (KilnCli *cli, GError **error);
bool kiln_command_export (KilnCli *cli, GError **error);
bool kiln_command_info (KilnCli *cli, GError **error);
bool kiln_command_pack (KilnCli *cli, GError **error);
bool kiln_command_record (KilnCli *cli, GError **error);
bool kiln_command_report (KilnCli *cli, GError **error);
bool kiln_command_spans (KilnCli *cli, GError **error);
bool kiln_command_trace (KilnCli *cli, GError **error);
bool kiln_command_tree (KilnCli *cli, GError **error);
bool kiln_command_waits (KilnCli *cli, GError **error);
