#include "pd-sorter.h"

#define CHUNK_RECORDS 1024

/* Storage for consecutive arrivals, reused once all of them have left. */
typedef struct _Chunk
{
  struct _Chunk *next_spare;
  uint32_t taken;
  PdRecord records[CHUNK_RECORDS];
} Chunk;

/* Records of one chunk whose times do not fall. */
typedef struct
{
  uint64_t time; /* of the record at `next` */
  uint64_t serial;
  Chunk *chunk;
  uint32_t next;
  uint32_t end;
} Run;

struct _PdSorter
{
  GArray *heap; /* Run, the one with the oldest record first */
  Run open;     /* the run that is still growing; not yet in the heap */
  GPtrArray *chunks;
  Chunk *spare;
};

PdSorter *
pd_sorter_new (void)
{
  PdSorter *sorter = g_new0 (PdSorter, 1);

  sorter->heap = g_array_new (FALSE, FALSE, sizeof (Run));
  sorter->chunks = g_ptr_array_new_with_free_func (g_free);
  return sorter;
}

void
pd_sorter_free (PdSorter *sorter)
{
  for (PdRecord record; pd_sorter_pop (sorter, UINT64_MAX, &record);)
    pd_block_unref (record.block);
  g_array_unref (sorter->heap);
  g_ptr_array_unref (sorter->chunks);
  g_free (sorter);
}

static inline bool
precedes (const Run *a, const Run *b)
{
  return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static void
close_run (PdSorter *sorter)
{
  Run *open = &sorter->open;

  if (!open->chunk || open->next == open->end)
    return;
  open->time = open->chunk->records[open->next].time;
  g_array_append_val (sorter->heap, *open);

  Run *heap = (Run *) sorter->heap->data;
  size_t at = sorter->heap->len - 1;
  for (; at > 0 && precedes (open, &heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = *open;
  open->next = open->end;
  open->serial++;
}

static void
open_chunk (PdSorter *sorter)
{
  Chunk *chunk = sorter->spare;

  if (chunk)
    sorter->spare = chunk->next_spare;
  else
    g_ptr_array_add (sorter->chunks, chunk = g_new (Chunk, 1));
  chunk->taken = 0;
  sorter->open.chunk = chunk;
  sorter->open.next = sorter->open.end = 0;
}

void
pd_sorter_push (PdSorter *sorter, const PdRecord *record)
{
  Run *open = &sorter->open;

  if (!open->chunk || open->end == CHUNK_RECORDS)
    {
      close_run (sorter);
      open_chunk (sorter);
    }
  else if (open->next < open->end && record->time < open->chunk->records[open->end - 1].time)
    close_run (sorter);
  open->chunk->records[open->end++] = *record;
  pd_block_ref (record->block);
}

static void
sink_top (Run *heap, size_t length)
{
  for (size_t at = 0, child; (child = 2 * at + 1) < length; at = child)
    {
      if (child + 1 < length && precedes (&heap[child + 1], &heap[child]))
        child++;
      if (!precedes (&heap[child], &heap[at]))
        break;

      Run lower = heap[at];
      heap[at] = heap[child];
      heap[child] = lower;
    }
}

bool
pd_sorter_pop (PdSorter *sorter, uint64_t limit, PdRecord *record)
{
  close_run (sorter);

  Run *top = (Run *) sorter->heap->data;
  if (sorter->heap->len == 0 || top->time > limit)
    return false;

  Chunk *chunk = top->chunk;
  *record = chunk->records[top->next++];
  if (++chunk->taken == CHUNK_RECORDS)
    {
      chunk->next_spare = sorter->spare;
      sorter->spare = chunk;
    }
  if (top->next < top->end)
    top->time = chunk->records[top->next].time;
  else
    g_array_remove_index_fast (sorter->heap, 0);
  sink_top (top, sorter->heap->len);
  return true;
}

uint64_t
pd_sorter_get_oldest_time (PdSorter *sorter)
{
  close_run (sorter);
  return g_array_index (sorter->heap, Run, 0).time;
}
