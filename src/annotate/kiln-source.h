/* Finds and reads the source files that debug data names. */
#pragma once

#include "annotate/kiln-codebase.h"
#include "annotate/kiln-tokens.h"

typedef enum
{
  KILN_SOURCE_FOUND,
  KILN_SOURCE_CHANGED,    /* it is not what was compiled, or is newer and cannot be checked */
  KILN_SOURCE_UNVERIFIED, /* a local file without a checksum, for a binary from an archive */
  KILN_SOURCE_MISSING,
} KilnSourceState;

typedef struct
{
  char *path;       /* as the compiler saw it */
  char *found_path; /* NULL if missing */
  KilnSourceState state;
  bool is_only_newer; /* it counts as changed for its date alone */
  bool is_compiled;   /* it is unchanged, and really went into the program */
  GBytes *contents;
  GArray *starts; /* uint32_t: the offset of each line, and of the end */
} KilnSource;

/* Looks for @path, a source of the code at @address in @binary: in an archive, through the
 * codebase's source maps and then @more_maps (nullable), under the symfs, and where it was.
 * Returns: (transfer full): the source, also if it is missing. */
KilnSource *kiln_source_new (KilnCodebase *codebase,
                             uint32_t binary,
                             uint64_t address,
                             const char *path,
                             const char *const *more_maps);
void kiln_source_free (KilnSource *self);

uint32_t kiln_source_count_lines (const KilnSource *self);
/* Returns: (transfer full) (nullable): the line as printable text with tabs expanded. */
char *kiln_source_get_line (const KilnSource *self, uint32_t number);
KilnLexer kiln_source_get_lexer (const KilnSource *self, uint32_t number);
/* Returns: (transfer full) (nullable): a sentence on why the source is missing or in doubt. */
char *kiln_source_describe_problem (const KilnSource *self);

/* kiln-source-checks.c */

/* Sets the state of a file that was found, and whether it was compiled. */
void kiln_source_judge (
    KilnSource *self, KilnCodebase *codebase, uint32_t binary, uint64_t address, bool is_packed);
/* Returns: the line that defines the Python or Java @function, or 0. */
uint32_t kiln_source_find_definition (const KilnSource *self, const KilnFunction *function);
/* Returns: the last line of the block that starts at the line @first, going by indentation. */
uint32_t kiln_source_find_block_end (const KilnSource *self, uint32_t first);

/* Returns: (transfer full): the widest "OLD=NEW" that leads from @path to @found_path. */
char *kiln_source_map_infer (const char *path, const char *found_path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSource, kiln_source_free)
