/* A file that is written whole or not at all: it gets its name only once it is complete. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct
{
  FILE *stream;    /* write here; failures are noticed by kiln_output_commit() */
  char *temporary; /* NULL for standard output, devices and pipes, which are written directly */

  /*< private >*/
  char *path;
} KilnOutput;

/* @path: (nullable): NULL or "-" for standard output. @inputs: (nullable): NULL-terminated paths of
 * recordings, which are refused as the output. Returns: (transfer full) (nullable). */
KilnOutput *kiln_output_open (const char *path, const char *const *inputs, GError **error);
bool kiln_output_commit (KilnOutput *output, GError **error);
/* Discards what was written, unless it was committed. */
void kiln_output_free (KilnOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnOutput, kiln_output_free)
