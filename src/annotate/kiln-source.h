/* Finds and reads the source files that debug data names. */
#pragma once

#include "annotate/kiln-codebase.h"
#include "annotate/kiln-tokens.h"

typedef enum
{
  KILN_SOURCE_FOUND,
  KILN_SOURCE_CHANGED,    /* it is newer than the binary, or shorter than what was compiled */
  KILN_SOURCE_UNVERIFIED, /* a local file for a binary from an archive */
  KILN_SOURCE_MISSING,
} KilnSourceState;

typedef struct
{
  char *path;       /* as the compiler saw it */
  char *found_path; /* NULL if missing */
  KilnSourceState state;
  GBytes *contents;
  GArray *starts; /* uint32_t: the offset of each line, and of the end */
} KilnSource;

/* Looks for @path, a source of @binary: in an archive, through the codebase's source maps and
 * then @more_maps (nullable), under the symfs, and where it was.
 * Returns: (transfer full): the source, also if it is missing. */
KilnSource *kiln_source_open (const KilnCodebase *codebase,
                              const KilnBinary *binary,
                              const char *path,
                              const char *const *more_maps);
void kiln_source_free (KilnSource *self);

uint32_t kiln_source_count_lines (const KilnSource *self);
/* Returns: (transfer full) (nullable): the line as printable text with tabs expanded. */
char *kiln_source_get_line (const KilnSource *self, uint32_t number);
KilnLexer kiln_source_get_lexer (const KilnSource *self, uint32_t number);
/* Returns: (transfer full) (nullable): a sentence on why the source is missing or in doubt. */
char *kiln_source_describe_problem (const KilnSource *self);

/* Returns: (transfer full): the widest "OLD=NEW" that leads from @path to @found_path. */
char *kiln_source_map_infer (const char *path, const char *found_path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSource, kiln_source_free)
