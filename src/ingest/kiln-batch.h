/* A run of records, each with the state of its process at its time. The replay fills a batch, any
 * thread unwinds it, and batches are merged in the order they were filled. */
#pragma once

#include "ingest/kiln-dsos.h"
#include "ingest/kiln-events.h"
#include "unwind/kiln-unwinder.h"

/* All that decides which binary an address is in. It never changes once an entry refers to it. */
typedef struct
{
  KilnAddressSpace *user;
  KilnAddressSpace *kernel; /* modules and generated code */
  KilnDso *kernel_image;    /* NULL for a guest */
  KilnDso *jit_dump;        /* or NULL */
} KilnMemoryMap;

/* Returns: a number that is the same for as long as each user address keeps its meaning; or 0 if
 * there is none, because what a jitdump says changes without any mapping. */
static inline uint64_t
kiln_memory_map_get_user_version (const KilnMemoryMap *memory)
{
  return memory->jit_dump ? 0 : kiln_address_space_get_serial (memory->user);
}

typedef enum
{
  KILN_ENTRY_SAMPLE,
  KILN_ENTRY_DEFERRED_CHAIN,
} KilnEntryKind;

typedef struct
{
  PdRecord record;
  KilnMemoryMap memory;
  uint64_t period;   /* of a member of a sampled group; else 0 */
  uint64_t jit_time; /* as for kiln_jit_dump_find() */
  uint32_t thread;
  uint32_t comm;
  uint32_t fields; /* where its values start in the profile's field_values, or KILN_NONE */
  uint16_t event;
  uint8_t kind; /* KilnEntryKind */
  uint8_t role; /* KilnEventRole */

  /* Set by unwinding. */
  uint8_t cut;  /* KilnCut */
  bool unwound; /* `frames` is the user stack */
  /* Else `frames` takes the place of this many addresses after the chain's first in user space. */
  uint8_t n_replaced;
  uint16_t inferred; /* a bit for each of those frames */
  bool has_keys;
  KilnSpan frames;
} KilnBatchEntry;

/* Where Kiln's recorder has unwound the stacks, the AUX field of a sample is empty, or has 64-bit
 * words: a KilnCut, and then perhaps the key of each frame in user space. */

#define KILN_BATCH_ENTRIES 2048

typedef struct
{
  KilnBatchEntry entries[KILN_BATCH_ENTRIES];
  uint32_t n_entries;
  const char *arch_name; /* nullable */
  bool repair;
  uint64_t *frames;
  uint64_t *keys; /* one for each of the frames of an entry that has_keys */

  /*< private >*/
  size_t n_bytes;
  uint32_t n_changes; /* of mappings, between its entries */
  uint64_t newest_serial;
  size_t n_frames, frames_capacity;
  uint32_t keys_wanted_before; /* for this many entries of the batch before */
  uint32_t keys_end;           /* of the neighbours of the last cut stack; may be past the end */
  bool needs_unwinding;
  GPtrArray *blocks;
  GPtrArray *spaces;
} KilnBatch;

/* A record has left the cache since it was read, so those who go through a batch ask for the two
 * ends of one that they will parse soon. */
static inline void
kiln_batch_prefetch (const KilnBatch *batch, uint32_t index)
{
  const PdRecord *record = &batch->entries[MIN (index + 4, batch->n_entries - 1)].record;

  for (size_t at = 0; at < MIN (record->size, 320); at += 64)
    __builtin_prefetch (record->body + at);
  __builtin_prefetch (record->body + record->size - sizeof (uint64_t));
}

KilnBatch *kiln_batch_new (void);
void kiln_batch_free (KilnBatch *batch);

/* These two count references, so they are for the thread that reads. Adding keeps the entry's
 * record and mappings alive. Returns: whether the batch is now full. */
bool kiln_batch_add (KilnBatch *batch, const KilnBatchEntry *entry, const char *arch_name);
void kiln_batch_reset (KilnBatch *batch);

/* With @repair, the hidden callers of functions without a frame are put back. And stacks that are
 * cut short get keys, and so do their neighbours. */
void kiln_batch_unwind (KilnBatch *batch, KilnUnwinder *unwinder, bool repair);
/* Gives keys to the neighbours that are in the other of two successive batches.
 * Returns: whether @before got any. */
bool kiln_batch_add_keys_across (KilnBatch *before, KilnBatch *batch, KilnUnwinder *unwinder);
