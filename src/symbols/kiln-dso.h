/* A DSO, in perf's sense: a program, a library, the kernel, a kernel module or the JIT code of a
 * process, with its files and what has been read from them. Once sampled, it is described by a
 * KilnBinary of the profile.
 *
 * A new one has touched no file. Each call finds and reads what it needs, and may be made from any
 * thread. Addresses are those that objdump shows, as in KilnAddress.address.
 */
#pragma once

#include "symbols/kiln-debug-data.h"
#include "symbols/kiln-frame-index.h"
#include "symbols/kiln-go-table.h"
#include "symbols/kiln-jit-dump.h"
#include "symbols/kiln-locator.h"

typedef struct _KilnDso
{
  KilnDsoId id;

  /* These four belong to the load. */
  struct _KilnUnwindTables *tables;
  const char *program; /* path of the one that first loaded it, or NULL */
  uint32_t binary;     /* its row, or KILN_NONE */
  bool was_replaced;   /* another file was mapped from its path later */

  /*< private >*/
  bool sought_code, sought_debug, sought_go_table, prepared;
  bool saw_other_build, addresses_hidden;
  bool by_segments; /* else an address is its offset plus shift */
  KilnFound found;
  KilnLocator *locator;
  struct _KilnDsoOrigin *origin; /* if it was reopened */
  GRecMutex lock;
  const char *later_build_id; /* of the file that took its place while it was recorded */

  KilnElf *code;
  KilnElf *debug;  /* a separate debug file */
  KilnElf *shared; /* the dwz file that its DWARF refers to */
  KilnElf *mini_debug;
  KilnJitDump *dump;
  char *list_path;  /* of the kallsyms, JIT map or jitdump that was used */
  GArray *refusals; /* KilnRefusal, owned; or NULL */

  const KilnRangeIndex *wanted; /* (nullable): while it is being prepared */
  uint64_t shift, offered_shift;
  KilnSymbolTable *symbols, *offered; /* either may be NULL */
  KilnFrameIndex *frame_index;
  KilnGoTable *go_table;
  KilnDebugData *debug_data;
  struct _KilnSymbolizer *symbolizer;
} KilnDso;

/* @locator and the strings of @id must outlive the result: (transfer full). */
KilnDso *kiln_dso_new (const KilnDsoId *id, KilnLocator *locator);
/* Opens the files that the load found for @binary, and checks again that they are that build.
 * Returns: (transfer full) (nullable): the DSO, prepared. */
KilnDso *kiln_dso_reopen (const KilnBinary *binary, const KilnSearchPaths *paths, GError **error);
void kiln_dso_free (KilnDso *dso);

/* Gives it names from the recording itself, to use if no file has any. They are at their offset
 * plus @shift. @table: (transfer full), finished. Call it before kiln_dso_prepare(). */
void kiln_dso_offer_symbols (KilnDso *dso, KilnSymbolTable *table, uint64_t shift);

/* Each returns NULL if there is none. */
KilnElf *kiln_dso_get_code_file (KilnDso *dso);
KilnElf *kiln_dso_get_debug_file (KilnDso *dso);
const KilnJitDump *kiln_dso_get_jit_dump (KilnDso *dso);
const KilnGoTable *kiln_dso_get_go_table (KilnDso *dso);

/* Finds the function at @address in .eh_frame or in Go's table. It reads no symbols. */
bool kiln_dso_find_frame_entry (KilnDso *dso, uint64_t address, KilnFrameEntry *entry);

/* Does those slow parts of kiln_dso_prepare() that do not depend on the rest of the recording:
 * unpacking debug data, and having the kernel write its symbols. Other calls can go on meanwhile.
 */
void kiln_dso_read_ahead (KilnDso *dso);
/* Gives back the pages of its code file that unwinding has touched. */
void kiln_dso_release_pages (KilnDso *dso);

/* Reads the symbols and indexes the debug data; the calls below need that.
 * Returns: whether there are inlines and lines. */
bool kiln_dso_prepare (KilnDso *dso);
/* The same if only the starts of @offsets, which is sorted, will ever be looked up. */
bool kiln_dso_prepare_for (KilnDso *dso, const KilnRangeIndex *offsets);

/* Returns: whether the address for @offset, as in KilnAddress, is known. */
bool kiln_dso_offset_to_address (const KilnDso *dso, uint64_t offset, uint64_t *address);
/* Returns: the EM_* constant of its instruction set. */
uint16_t kiln_dso_get_machine (const KilnDso *dso);
/* Returns: (nullable): the bytes at @address, of which *@available can be read. */
const uint8_t *kiln_dso_get_code (const KilnDso *dso, uint64_t address, size_t *available);
/* Returns: all function symbols, name@plt included, by rising address. */
const KilnSymbol *kiln_dso_get_symbols (const KilnDso *dso, size_t *n_symbols);

/* Returns: whether one of its files was written to while open, which spoils all that was read. */
bool kiln_dso_has_changed (const KilnDso *dso);
/* Sets @error to say that @binary has changed. */
void kiln_dso_set_changed_error (const KilnBinary *binary, GError **error);

/* Fills in what was found. The strings and refusals stay the DSO's. */
void kiln_dso_describe (KilnDso *dso, KilnBinary *binary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDso, kiln_dso_free)
