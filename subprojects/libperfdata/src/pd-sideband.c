#include "pd-origin.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "pd-cursor.h"
#include "pd-format.h"

#define KSYMBOL_UNREGISTER 1

static size_t
get_trailer_size (const PdRecord *record)
{
  size_t size = pd_count_bits (record->event->sample_type & PD_TRAILER_FIELDS) * sizeof (uint64_t);

  return record->event->flags & PD_ATTR_SAMPLE_ID_ALL && size <= record->size ? size : 0;
}

PdOrigin
pd_record_get_trailer (const PdRecord *record)
{
  size_t size = get_trailer_size (record);
  uint64_t type = size ? record->event->sample_type : 0;
  PdCursor cursor = pd_cursor (record->body + record->size - size, size, record->swap);
  PdOrigin origin = { 0, PD_ABSENT, PD_ABSENT, PD_ABSENT };

  if (type & PD_SAMPLE_TID)
    {
      origin.pid = pd_cursor_u32 (&cursor);
      origin.tid = pd_cursor_u32 (&cursor);
    }
  if (type & PD_SAMPLE_TIME)
    origin.time = pd_cursor_u64 (&cursor);
  pd_cursor_words (&cursor, pd_count_bits (type & (PD_SAMPLE_ID | PD_SAMPLE_STREAM_ID)));
  if (type & PD_SAMPLE_CPU)
    origin.cpu = pd_cursor_u32 (&cursor);
  return origin;
}

static void
read_mmap (PdCursor *cursor, const PdRecord *record, PdMmap *map)
{
  map->pid = pd_cursor_u32 (cursor);
  map->tid = pd_cursor_u32 (cursor);
  map->start = pd_cursor_u64 (cursor);
  map->length = pd_cursor_u64 (cursor);
  map->offset = pd_cursor_u64 (cursor);
  map->executable = !(record->misc & PD_MISC_MMAP_DATA);
  if (record->type == PD_RECORD_MMAP2)
    {
      if (record->misc & PD_MISC_MMAP_BUILD_ID)
        {
          pd_cursor_copy (cursor, &map->build_id.size, 1);
          pd_cursor_take (cursor, 3);
          pd_cursor_copy (cursor, map->build_id.bytes, sizeof map->build_id.bytes);
          map->build_id.size = MIN (map->build_id.size, sizeof map->build_id.bytes);
        }
      else
        {
          map->device_major = pd_cursor_u32 (cursor);
          map->device_minor = pd_cursor_u32 (cursor);
          map->inode = pd_cursor_u64 (cursor);
          map->inode_generation = pd_cursor_u64 (cursor);
        }
      uint32_t protection = pd_cursor_u32 (cursor);
      pd_cursor_u32 (cursor);
      /* perf inject --jit writes the file's mode here. */
      if (protection && !(protection & S_IFMT))
        map->executable = protection & PROT_EXEC;
    }
  map->path = pd_cursor_string (cursor);
}

bool
pd_record_parse_sideband (const PdRecord *record, PdSideband *sideband)
{
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);

  memset (sideband, 0, sizeof *sideband);
  sideband->type = record->type;
  sideband->misc = record->misc;
  sideband->origin = pd_record_get_trailer (record);
  switch (record->type)
    {
    case PD_RECORD_MMAP:
    case PD_RECORD_MMAP2:
      sideband->type = PD_RECORD_MMAP2;
      read_mmap (&cursor, record, &sideband->mmap);
      sideband->mmap.time = sideband->origin.time;
      break;
    case PD_RECORD_COMM:
      sideband->comm.pid = pd_cursor_u32 (&cursor);
      sideband->comm.tid = pd_cursor_u32 (&cursor);
      sideband->comm.name = pd_cursor_string (&cursor);
      break;
    case PD_RECORD_FORK:
    case PD_RECORD_EXIT:
      sideband->task.pid = pd_cursor_u32 (&cursor);
      sideband->task.parent_pid = pd_cursor_u32 (&cursor);
      sideband->task.tid = pd_cursor_u32 (&cursor);
      sideband->task.parent_tid = pd_cursor_u32 (&cursor);
      break;
    case PD_RECORD_LOST:
      pd_cursor_u64 (&cursor);
      G_GNUC_FALLTHROUGH;
    case PD_RECORD_LOST_SAMPLES:
      sideband->lost = pd_cursor_u64 (&cursor);
      break;
    case PD_RECORD_KSYMBOL:
      sideband->ksymbol.address = pd_cursor_u64 (&cursor);
      sideband->ksymbol.length = pd_cursor_u32 (&cursor);
      pd_cursor_u16 (&cursor);
      sideband->ksymbol.removed = pd_cursor_u16 (&cursor) & KSYMBOL_UNREGISTER;
      sideband->ksymbol.name = pd_cursor_string (&cursor);
      break;
    case PD_RECORD_CALLCHAIN_DEFERRED:
      sideband->deferred.cookie = pd_cursor_u64 (&cursor);
      sideband->deferred.callchain = pd_cursor_words (&cursor, pd_cursor_u64 (&cursor));
      break;
    case PD_RECORD_THROTTLE:
    case PD_RECORD_SWITCH:
    case PD_RECORD_SWITCH_CPU_WIDE:
      break;
    default:
      return false;
    }
  return !cursor.failed;
}
