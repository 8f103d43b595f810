/* Everything that a recording maps as code. Only the DSOs that a sample touches become binaries of
 * the profile. */
#pragma once

#include <pd-reader.h>

#include "symbols/kiln-dso.h"
#include "unwind/kiln-unwind-tables.h"

typedef struct _KilnDsos KilnDsos;

/* @reader and @locator must outlive every call but the last, which frees the result and may come
 * from any thread. The others are for the thread that reads. */
KilnDsos *kiln_dsos_new (PdReader *reader, KilnLocator *locator);
void kiln_dsos_free (KilnDsos *dsos);
/* Goes on with the mappings of another recording. A DSO that both have stays one. */
void kiln_dsos_set_recording (KilnDsos *dsos, PdReader *reader, KilnLocator *locator);

/* For what has no mapping: @kind is KILN_BINARY_UNKNOWN, _TRUNCATED or _KERNEL. */
KilnDso *kiln_dsos_get_special (KilnDsos *dsos, KilnBinaryKind kind);
/* Returns: what stands in a stack for a caller that cannot be known. */
KilnDso *kiln_dsos_get_gap (KilnDsos *dsos);

/* Each returns the DSO that @map maps, and sets @offset to the offset in it of the start. */
KilnDso *kiln_dsos_get_user (KilnDsos *dsos, const PdMmap *map, uint64_t *offset);
KilnDso *kiln_dsos_get_kernel (KilnDsos *dsos, const PdMmap *map, uint64_t *offset);
KilnDso *kiln_dsos_get_generated (KilnDsos *dsos, const PdKsymbol *symbol, uint64_t *offset);

/* Has other threads read ahead for the names of each DSO that is hit, if the load's @n_threads
 * are several. */
void kiln_dsos_start_reading_ahead (KilnDsos *dsos, uint32_t n_threads);
/* For any thread: @dso has its first address in a stack. */
void kiln_dsos_note_hit (KilnDsos *dsos, KilnDso *dso);
/* Waits until no thread uses the locators. */
void kiln_dsos_stop_reading_ahead (KilnDsos *dsos);

/* Call it after the last record, before asking for names. */
void kiln_dsos_finish (KilnDsos *dsos);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDsos, kiln_dsos_free)
