/* All that is read from the files of one binary, each part when it is first needed and from any
 * thread. A module and its forks share it. */
#pragma once

#include "symbols/kiln-debug-data.h"
#include "symbols/kiln-locate.h"

typedef struct
{
  GRecMutex lock;
  bool sought_code, sought_debug, prepared;
  bool with_lines;
  KilnFiles files;
  KilnElf *mini_debug;
  KilnSymbolTable *symbols;
  KilnSymbolTable *offered;
  uint64_t offered_shift;
  bool by_segments; /* else an address is its offset plus shift */
  uint64_t shift;
  KilnDebugData *debug_data;
  KilnFound found;
} KilnContents;

/* @identity and @site must outlive the result: (transfer full). */
KilnContents *kiln_contents_new (const KilnIdentity *identity, KilnSite *site);
void kiln_contents_free (KilnContents *contents);

/* Returns: the files, with the code or jitdump if there is one. */
KilnFiles *kiln_contents_seek_code (KilnContents *contents);
/* Returns: (nullable): the separate debug file. */
KilnElf *kiln_contents_seek_debug (KilnContents *contents);
/* Reads the symbols and indexes the debug data. Returns: whether there is debug data. */
bool kiln_contents_prepare (KilnContents *contents);
