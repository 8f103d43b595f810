/* A file that is written whole or not at all, and never over a recording or a program. It has no
 * name until it is complete, so nothing is left behind however the process ends. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdio.h>

/* What is being written. That decides what it may replace, besides ordinary files. */
typedef enum
{
  KILN_OUTPUT_RESULT,    /* a report, picture or export: nothing more */
  KILN_OUTPUT_PACK,      /* an earlier pack */
  KILN_OUTPUT_RECORDING, /* an earlier recording or pack, once the user has agreed */
} KilnOutputKind;

typedef struct
{
  FILE *stream; /* write here; failures are noticed by kiln_output_commit() */

  /*< private >*/
  KilnOutputKind kind;
  char *path;
  bool is_direct; /* standard output, a device or a pipe */
} KilnOutput;

/* Returns: whether an output of @kind may be written to @path. */
bool kiln_output_check (const char *path, KilnOutputKind kind, GError **error);

/* @path: (nullable): NULL or "-" for standard output. @inputs: (nullable): NULL-terminated paths of
 * what was read, which are refused whatever they hold. Returns: (transfer full) (nullable). */
KilnOutput *kiln_output_open_as (const char *path,
                                 KilnOutputKind kind,
                                 const char *const *inputs,
                                 GError **error);
/* The same for KILN_OUTPUT_RESULT. */
KilnOutput *kiln_output_open (const char *path, const char *const *inputs, GError **error);
bool kiln_output_commit (KilnOutput *output, GError **error);
/* Discards what was written, unless it was committed. */
void kiln_output_free (KilnOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnOutput, kiln_output_free)
