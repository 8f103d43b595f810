#include <sys/mman.h>

#include "pd-format.h"
#include "pd-record.h"
#include "pd-writer-private.h"

static void
put_optional (PdWriter *writer, uint64_t sample_type, uint64_t field, uint64_t value)
{
  if (sample_type & field)
    pd_put_u64 (writer, value);
}

static void
put_pair (PdWriter *writer, uint32_t first, uint32_t second)
{
  pd_put_u32 (writer, first);
  pd_put_u32 (writer, second);
}

static void
put_words (PdWriter *writer, const PdWords *words)
{
  if (words->swap == writer->swap)
    pd_put_bytes (writer, words->data, words->count * sizeof (uint64_t));
  else
    for (uint32_t i = 0; i < words->count; i++)
      pd_put_u64 (writer, pd_words_get (words, i));
}

static void
put_callchain (PdWriter *writer, const PdWords *callchain)
{
  pd_put_u64 (writer, callchain->count);
  put_words (writer, callchain);
}

static void
put_padded (PdWriter *writer, const PdBytes *bytes, size_t size)
{
  pd_put_bytes (writer, bytes->data, bytes->size);
  pd_put_zeros (writer, size - bytes->size);
}

static uint64_t
encode_branch_flags (const PdBranch *branch, bool big)
{
#define FIELD(value, place) ((uint64_t) (value) << pd_bit_field_shift (place, big))
  return FIELD (branch->mispredicted, PD_BRANCH_MISPREDICTED)
         | FIELD (branch->predicted, PD_BRANCH_PREDICTED)
         | FIELD (branch->in_transaction, PD_BRANCH_IN_TRANSACTION)
         | FIELD (branch->aborted, PD_BRANCH_ABORTED) | FIELD (branch->cycles, PD_BRANCH_CYCLES)
         | FIELD (branch->type, PD_BRANCH_TYPE) | FIELD (branch->new_type, PD_BRANCH_NEW_TYPE);
#undef FIELD
}

void
pd_branch_to_words (const PdBranch *branch, uint64_t words[3])
{
  words[0] = branch->from;
  words[1] = branch->to;
  words[2] = encode_branch_flags (branch, pd_is_big_endian (false));
}

uint32_t
pd_frame_to_words (
    uint64_t address, bool in_kernel, bool starts_part, bool is_inferred, uint64_t *words)
{
  uint32_t count = 0;

  if (starts_part || is_inferred)
    words[count++] = in_kernel ? PD_CONTEXT_KERNEL : PD_CONTEXT_USER;
  if (is_inferred)
    words[count++] = PD_CONTEXT_USER;
  words[count] = address + (count == 0);
  return count + 1;
}

static void
put_branches (PdWriter *writer, const PdEvent *event, const PdSample *sample)
{
  uint32_t count = sample->branches.count / 3;

  pd_put_u64 (writer, count);
  put_optional (writer, event->branch_sample_type, PD_BRANCH_SAMPLE_HW_INDEX, UINT64_MAX);
  if (sample->branches.swap == writer->swap)
    put_words (writer, &sample->branches);
  for (uint32_t i = 0; i < count && sample->branches.swap != writer->swap; i++)
    {
      PdBranch branch = pd_sample_get_branch (sample, i);

      pd_put_u64 (writer, branch.from);
      pd_put_u64 (writer, branch.to);
      pd_put_u64 (writer, encode_branch_flags (&branch, pd_is_big_endian (writer->swap)));
    }
  if (event->branch_sample_type & PD_BRANCH_SAMPLE_COUNTERS)
    pd_put_zeros (writer, count * sizeof (uint64_t));
}

static void
put_registers (PdWriter *writer, const PdRegisters *registers)
{
  pd_put_u64 (writer, registers->abi);
  put_words (writer, &registers->values);
}

static size_t
round_up (size_t size)
{
  return (size + 7) / 8 * 8;
}

/* The fields that a sample and a trailer have in the same order; only a sample has an address. */
static void
put_origin (
    PdWriter *writer, uint64_t type, const PdOrigin *origin, uint64_t id, const PdSample *sample)
{
  if (type & PD_SAMPLE_TID)
    put_pair (writer, origin->pid, origin->tid);
  put_optional (writer, type, PD_SAMPLE_TIME, origin->time);
  if (sample)
    put_optional (writer, type, PD_SAMPLE_ADDR, sample->addr);
  put_optional (writer, type, PD_SAMPLE_ID, id);
  put_optional (writer, type, PD_SAMPLE_STREAM_ID, sample ? sample->stream_id : id);
  if (type & PD_SAMPLE_CPU)
    put_pair (writer, origin->cpu, 0);
}

void
pd_writer_write_sample (PdWriter *writer,
                        uint32_t event_index,
                        uint16_t misc,
                        const PdSample *sample)
{
  const PdEvent *event = &g_array_index (writer->events, PdEvent, event_index);
  uint64_t type = event->sample_type;

  pd_writer_prepare (writer);

  size_t start = pd_begin_record (writer, PD_RECORD_SAMPLE, misc);
  put_optional (writer, type, PD_SAMPLE_IDENTIFIER, event_index + 1);
  put_optional (writer, type, PD_SAMPLE_IP, sample->ip);
  put_origin (writer, type, &sample->origin, event_index + 1, sample);
  put_optional (writer, type, PD_SAMPLE_PERIOD, sample->period);
  if (type & PD_SAMPLE_READ)
    put_words (writer, &sample->read);
  if (type & PD_SAMPLE_CALLCHAIN)
    put_callchain (writer, &sample->callchain);
  if (type & PD_SAMPLE_RAW)
    {
      size_t size = round_up (sample->raw.size + sizeof (uint32_t)) - sizeof (uint32_t);
      pd_put_u32 (writer, size);
      put_padded (writer, &sample->raw, size);
    }
  if (type & PD_SAMPLE_BRANCH_STACK)
    put_branches (writer, event, sample);
  if (type & PD_SAMPLE_REGS_USER)
    put_registers (writer, &sample->user_registers);
  if (type & PD_SAMPLE_STACK_USER)
    {
      pd_put_u64 (writer, round_up (sample->stack.size));
      put_padded (writer, &sample->stack, round_up (sample->stack.size));
      if (sample->stack.size > 0)
        pd_put_u64 (writer, sample->stack.size);
    }
  put_optional (writer, type, PD_SAMPLE_WEIGHT | PD_SAMPLE_WEIGHT_STRUCT, sample->weight);
  put_optional (writer, type, PD_SAMPLE_DATA_SRC, sample->data_src);
  put_optional (writer, type, PD_SAMPLE_TRANSACTION, sample->transaction);
  if (type & PD_SAMPLE_REGS_INTR)
    put_registers (writer, &sample->interrupt_registers);
  put_optional (writer, type, PD_SAMPLE_PHYS_ADDR, sample->phys_addr);
  put_optional (writer, type, PD_SAMPLE_CGROUP, sample->cgroup);
  put_optional (writer, type, PD_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
  put_optional (writer, type, PD_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
  if (type & PD_SAMPLE_AUX)
    {
      pd_put_u64 (writer, round_up (sample->aux.size));
      put_padded (writer, &sample->aux, round_up (sample->aux.size));
    }
  pd_end_record (writer, start);
}

static void
put_mmap (PdWriter *writer, const PdMmap *map)
{
  put_pair (writer, map->pid, map->tid);
  pd_put_u64 (writer, map->start);
  pd_put_u64 (writer, map->length);
  pd_put_u64 (writer, map->offset);
  if (map->build_id.size)
    {
      pd_put_bytes (writer, &map->build_id.size, 1);
      pd_put_zeros (writer, 3);
      pd_put_bytes (writer, map->build_id.bytes, sizeof map->build_id.bytes);
    }
  else
    {
      put_pair (writer, map->device_major, map->device_minor);
      pd_put_u64 (writer, map->inode);
      pd_put_u64 (writer, map->inode_generation);
    }
  put_pair (writer, PROT_READ | (map->executable ? PROT_EXEC : 0), MAP_PRIVATE);
  pd_put_string (writer, map->path);
}

static void
put_sideband_body (PdWriter *writer, const PdSideband *record)
{
  switch (record->type)
    {
    case PD_RECORD_MMAP2:
      put_mmap (writer, &record->mmap);
      break;
    case PD_RECORD_COMM:
      put_pair (writer, record->comm.pid, record->comm.tid);
      pd_put_string (writer, record->comm.name);
      break;
    case PD_RECORD_FORK:
    case PD_RECORD_EXIT:
      put_pair (writer, record->task.pid, record->task.parent_pid);
      put_pair (writer, record->task.tid, record->task.parent_tid);
      pd_put_u64 (writer, record->origin.time);
      break;
    case PD_RECORD_LOST:
      pd_put_u64 (writer, 1);
      G_GNUC_FALLTHROUGH;
    case PD_RECORD_LOST_SAMPLES:
      pd_put_u64 (writer, record->lost);
      break;
    case PD_RECORD_THROTTLE:
      pd_put_u64 (writer, record->origin.time);
      pd_put_u64 (writer, 1);
      pd_put_u64 (writer, 1);
      break;
    case PD_RECORD_SWITCH_CPU_WIDE:
      put_pair (writer, 0, 0);
      break;
    case PD_RECORD_KSYMBOL:
      pd_put_u64 (writer, record->ksymbol.address);
      pd_put_u32 (writer, record->ksymbol.length);
      pd_put_u16 (writer, 1);
      pd_put_u16 (writer, record->ksymbol.removed);
      pd_put_string (writer, record->ksymbol.name);
      break;
    case PD_RECORD_CALLCHAIN_DEFERRED:
      pd_put_u64 (writer, record->deferred.cookie);
      put_callchain (writer, &record->deferred.callchain);
      break;
    default:
      break;
    }
}

void
pd_writer_write_sideband (PdWriter *writer, const PdSideband *record)
{
  const PdEvent *event = &g_array_index (writer->events, PdEvent, 0);
  bool has_build_id = record->type == PD_RECORD_MMAP2 && record->mmap.build_id.size;

  pd_writer_prepare (writer);

  size_t start = pd_begin_record (writer, record->type,
                                  record->misc | (has_build_id ? PD_MISC_MMAP_BUILD_ID : 0));
  put_sideband_body (writer, record);
  if (event->flags & PD_ATTR_SAMPLE_ID_ALL)
    {
      put_origin (writer, event->sample_type, &record->origin, 1, NULL);
      put_optional (writer, event->sample_type, PD_SAMPLE_IDENTIFIER, 1);
    }
  pd_end_record (writer, start);
}

void
pd_writer_finish_round (PdWriter *writer)
{
  pd_writer_prepare (writer);
  pd_end_record (writer, pd_begin_record (writer, PD_RECORD_FINISHED_ROUND, 0));
}
