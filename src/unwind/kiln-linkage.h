/* What the dynamic loader does with an x86-64 binary: the functions that it exports, and those that
 * its global offset table is to point at. Any thread may read it. */
#pragma once

#include "symbols/kiln-elf.h"

typedef struct _KilnLinkage KilnLinkage;

typedef struct
{
  const char *name; /* NULL for a function of the same file that a slot points at */
  uint64_t address; /* 0 for one that a slot only names */
  bool is_resolver; /* it is an IFUNC, which picks the function that is really called */
} KilnCallTarget;

/* @file must outlive the result: (transfer full). For another CPU it is empty. */
KilnLinkage *kiln_linkage_new (const KilnElf *file);
void kiln_linkage_free (KilnLinkage *linkage);

/* Returns: the slot that the PLT stub at @address jumps through, or 0 if there is no stub. */
uint64_t kiln_linkage_get_stub_slot (const KilnLinkage *linkage, uint64_t address);
bool kiln_linkage_find_slot (const KilnLinkage *linkage, uint64_t slot, KilnCallTarget *link);
bool kiln_linkage_find_export (KilnLinkage *linkage, const char *name, KilnCallTarget *link);
