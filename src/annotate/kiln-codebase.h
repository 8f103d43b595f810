/* The binaries of a profile, opened when first needed and kept open. Safe from any thread, but a
 * call can wait for the disk or for another's work, so the main loop makes none. */
#pragma once

#include "annotate/kiln-disassembler.h"
#include "symbols/kiln-symbolizer.h"

typedef struct
{
  const KilnProfile *profile;
  KilnSearchPaths paths;
} KilnCodebase;

/* Returns: (transfer full): the codebase. Nothing is read yet. */
KilnCodebase *kiln_codebase_new (const KilnProfile *profile, const KilnSearchPaths *paths);
KilnCodebase *kiln_codebase_ref (const KilnCodebase *result);
void kiln_codebase_unref (KilnCodebase *result);

typedef struct
{
  KilnDso *dso;
  KilnSymbolizer *symbolizer;
  KilnDisassembler *disassembler;
  bool is_dump; /* of JIT code, whose functions do not lie as they did in memory */
} KilnCode;

/* Returns: (transfer full): the lock that must be held to open or use a KilnCode. */
GRecMutexLocker *kiln_codebase_lock (KilnCodebase *self);
/* A file that was written to is opened anew, if it is still the same build.
 * Returns: (transfer none) (nullable): the code of @binary. */
const KilnCode *kiln_codebase_open (KilnCodebase *self, uint32_t binary, GError **error);
/* The same, but it leaves the code as it is for those who are using it. */
const KilnCode *kiln_codebase_get_current (KilnCodebase *self, uint32_t binary);

/* Decodes the instruction at @address, and sets @target_name (transfer full) to "function" or
 * "function+0x10" if it leads out of its own. Data that it addresses is named in a comment.
 * Returns: whether there is code at @address. */
bool kiln_code_decode (const KilnCode *code,
                       uint64_t address,
                       KilnSyntax syntax,
                       KilnDecoded *decoded,
                       char **target_name);
/* Must precede the decoding of another function. Returns: (nullable): the one at @address. */
const KilnSymbol *kiln_code_enter (const KilnCode *code, uint64_t address);

/* Finds the source line of a row of the profile's addresses. The path lives as long as @self.
 * Returns: (nullable): the path. */
const char *kiln_codebase_find_line (KilnCodebase *self, uint32_t address, uint32_t *line);
/* Returns: (transfer full): "file.c:12" for that row, or else its address. */
char *kiln_codebase_format_place (KilnCodebase *self, uint32_t address);

/* Returns: (transfer full): "file.c:12", printable. */
char *kiln_format_line (const char *path, uint32_t line);

/* Returns: (transfer full): @text with the short form of @target_name (nullable), printable. */
char *kiln_format_instruction (const char *text, const char *target_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnCodebase, kiln_codebase_unref)
