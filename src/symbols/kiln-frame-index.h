/* Finds the entry of .eh_frame for an address. There is one per function, also after stripping. */
#pragma once

#include "symbols/kiln-elf.h"

typedef struct _KilnFrameIndex KilnFrameIndex;

typedef struct
{
  uint64_t start, end; /* of its code */
  uint64_t fde;        /* the address of the entry itself; 0 if it is from Go's table */
} KilnFrameEntry;

/* @elf must outlive the result: (transfer full). Any thread may search it. */
KilnFrameIndex *kiln_frame_index_new (const KilnElf *elf);
void kiln_frame_index_free (KilnFrameIndex *index);

bool kiln_frame_index_find (const KilnFrameIndex *index, uint64_t address, KilnFrameEntry *entry);
