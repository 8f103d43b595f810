/* Everything that a recording maps as code, each with its lazily opened files. Only those that a
 * sample touches become binaries of the profile. */
#pragma once

#include <pd-reader.h>

#include "unwind/kiln-unwind-tables.h"

typedef struct
{
  KilnIdentity identity;
  KilnModule *module;
  KilnUnwindTables *tables; /* NULL unless it is a user-space file */
  uint32_t binary;          /* its row, or KILN_NONE; belongs to whoever merges */
} KilnObject;

typedef struct _KilnObjects KilnObjects;

/* @reader and @site must outlive every call but the last, which frees the result and may come
 * from any thread. The others are for the thread that reads. */
KilnObjects *kiln_objects_new (PdReader *reader, KilnSite *site);
void kiln_objects_free (KilnObjects *objects);

/* For what has no mapping: @kind is KILN_BINARY_UNKNOWN, _TRUNCATED or _KERNEL. */
KilnObject *kiln_objects_get_special (KilnObjects *objects, KilnBinaryKind kind);

/* Each returns the object that @map maps, and sets @offset to the offset in it of the start. */
KilnObject *kiln_objects_get_user (KilnObjects *objects, const PdMmap *map, uint64_t *offset);
KilnObject *kiln_objects_get_kernel (KilnObjects *objects, const PdMmap *map, uint64_t *offset);
KilnObject *
kiln_objects_get_generated (KilnObjects *objects, const PdKsymbol *symbol, uint64_t *offset);

/* Call it after the last record, before asking the modules for names. */
void kiln_objects_finish (KilnObjects *objects);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnObjects, kiln_objects_free)
