#include "pd-cursor.h"
#include "pd-format.h"
#include "pd-origin.h"

#define REGISTERS_ABI_SIMD 4

static inline uint64_t
optional_u64 (PdCursor *cursor, uint64_t sample_type, uint64_t field)
{
  return sample_type & field ? pd_cursor_u64 (cursor) : 0;
}

static inline void
read_leading_fields (PdCursor *cursor, uint64_t type, PdSample *sample)
{
  sample->origin = (PdOrigin){ 0, PD_ABSENT, PD_ABSENT, PD_ABSENT };
  sample->id = optional_u64 (cursor, type, PD_SAMPLE_IDENTIFIER);
  sample->ip = optional_u64 (cursor, type, PD_SAMPLE_IP);
  if (type & PD_SAMPLE_TID)
    {
      sample->origin.pid = pd_cursor_u32 (cursor);
      sample->origin.tid = pd_cursor_u32 (cursor);
    }
  sample->origin.time = optional_u64 (cursor, type, PD_SAMPLE_TIME);
  sample->addr = optional_u64 (cursor, type, PD_SAMPLE_ADDR);
  if (type & PD_SAMPLE_ID)
    sample->id = pd_cursor_u64 (cursor);
  sample->stream_id = optional_u64 (cursor, type, PD_SAMPLE_STREAM_ID);
  if (type & PD_SAMPLE_CPU)
    {
      sample->origin.cpu = pd_cursor_u32 (cursor);
      pd_cursor_u32 (cursor);
    }
}

static unsigned
count_time_words (uint64_t read_format)
{
  return !!(read_format & PD_READ_TIME_ENABLED) + !!(read_format & PD_READ_TIME_RUNNING);
}

static unsigned
count_counter_words (uint64_t read_format)
{
  return 1 + !!(read_format & PD_READ_ID) + !!(read_format & PD_READ_LOST);
}

static PdWords
read_counters (PdCursor *cursor, uint64_t format)
{
  PdCursor ahead = *cursor;
  uint64_t words = count_counter_words (format);

  if (format & PD_READ_GROUP)
    {
      uint64_t members = pd_cursor_u64 (&ahead);
      words = 1 + words * MIN (members, UINT32_MAX);
    }
  return pd_cursor_words (cursor, words + count_time_words (format));
}

static PdWords
read_branches (PdCursor *cursor, const PdEvent *event, bool index_always)
{
  uint64_t count = pd_cursor_u64 (cursor);

  if (event->branch_sample_type & PD_BRANCH_SAMPLE_HW_INDEX && (count > 0 || index_always))
    pd_cursor_u64 (cursor);

  PdWords branches = pd_cursor_words (cursor, MIN (count, UINT32_MAX) * 3);
  if (event->has_branch_counters)
    pd_cursor_words (cursor, count);
  return branches;
}

static PdRegisters
read_registers (PdCursor *cursor, uint64_t mask)
{
  PdRegisters registers = { .abi = pd_cursor_u64 (cursor) };

  if (registers.abi)
    registers.values = pd_cursor_words (cursor, __builtin_popcountll (mask));
  if (registers.abi & REGISTERS_ABI_SIMD)
    {
      uint64_t vectors = pd_cursor_u64 (cursor), vector_words = pd_cursor_u64 (cursor);
      uint64_t predicates = pd_cursor_u64 (cursor), predicate_words = pd_cursor_u64 (cursor);

      pd_cursor_words (cursor, vectors * vector_words + predicates * predicate_words);
    }
  return registers;
}

static PdBytes
read_stack (PdCursor *cursor)
{
  PdBytes stack = pd_cursor_bytes (cursor, pd_cursor_u64 (cursor));

  if (stack.size > 0)
    {
      uint64_t valid = pd_cursor_u64 (cursor);
      stack.size = MIN (stack.size, valid);
    }
  return stack;
}

static inline void
read_closing_fields (PdCursor *cursor, const PdEvent *event, PdSample *sample)
{
  uint64_t type = event->sample_type;

  sample->user_registers = type & PD_SAMPLE_REGS_USER
                               ? read_registers (cursor, event->sample_regs_user)
                               : (PdRegisters){ 0 };
  sample->stack = type & PD_SAMPLE_STACK_USER ? read_stack (cursor) : (PdBytes){ 0 };
  sample->weight = optional_u64 (cursor, type, PD_SAMPLE_WEIGHT | PD_SAMPLE_WEIGHT_STRUCT);
  sample->data_src = optional_u64 (cursor, type, PD_SAMPLE_DATA_SRC);
  sample->transaction = optional_u64 (cursor, type, PD_SAMPLE_TRANSACTION);
  sample->interrupt_registers = type & PD_SAMPLE_REGS_INTR
                                    ? read_registers (cursor, event->sample_regs_intr)
                                    : (PdRegisters){ 0 };
  sample->phys_addr = optional_u64 (cursor, type, PD_SAMPLE_PHYS_ADDR);
  sample->cgroup = optional_u64 (cursor, type, PD_SAMPLE_CGROUP);
  sample->data_page_size = optional_u64 (cursor, type, PD_SAMPLE_DATA_PAGE_SIZE);
  sample->code_page_size = optional_u64 (cursor, type, PD_SAMPLE_CODE_PAGE_SIZE);
  sample->aux =
      type & PD_SAMPLE_AUX ? pd_cursor_bytes (cursor, pd_cursor_u64 (cursor)) : (PdBytes){ 0 };
}

static inline void
read_through_callchain (PdCursor *cursor, const PdEvent *event, PdSample *sample)
{
  uint64_t type = event->sample_type;

  read_leading_fields (cursor, type, sample);
  sample->period = type & PD_SAMPLE_PERIOD ? pd_cursor_u64 (cursor) : event->sample_period;
  sample->read =
      type & PD_SAMPLE_READ ? read_counters (cursor, event->read_format) : (PdWords){ 0 };
  sample->callchain = type & PD_SAMPLE_CALLCHAIN ? pd_cursor_words (cursor, pd_cursor_u64 (cursor))
                                                 : (PdWords){ 0 };
}

bool
pd_record_parse_callchain (const PdRecord *record, PdSample *sample)
{
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);

  read_through_callchain (&cursor, record->event, sample);
  return !cursor.failed;
}

PdBytes
pd_record_get_raw (const PdRecord *record)
{
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);
  PdSample sample;

  read_through_callchain (&cursor, record->event, &sample);
  return pd_cursor_bytes (&cursor,
                          record->event->sample_type & PD_SAMPLE_RAW ? pd_cursor_u32 (&cursor) : 0);
}

static bool
parse_sample (const PdRecord *record, bool index_always, PdSample *sample)
{
  const PdEvent *event = record->event;
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);
  uint64_t type = event->sample_type;

  /* Each field is set in turn, since clearing them all first would take as long as the rest. */
  read_through_callchain (&cursor, event, sample);
  sample->raw =
      type & PD_SAMPLE_RAW ? pd_cursor_bytes (&cursor, pd_cursor_u32 (&cursor)) : (PdBytes){ 0 };
  sample->branches =
      type & PD_SAMPLE_BRANCH_STACK ? read_branches (&cursor, event, index_always) : (PdWords){ 0 };
  read_closing_fields (&cursor, event, sample);
  return !cursor.failed;
}

bool
pd_record_parse_sample (const PdRecord *record, PdSample *sample)
{
  /* A kernel with no branch stack to give leaves out the hardware index, while one with an empty
   * stack writes it. Only the record's size tells them apart. */
  return parse_sample (record, true, sample) || parse_sample (record, false, sample);
}

PdOrigin
pd_record_get_sample_origin (const PdRecord *record)
{
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);
  PdSample sample;

  read_leading_fields (&cursor, record->event->sample_type, &sample);
  return sample.origin;
}

PdBranch
pd_sample_get_branch (const PdSample *sample, uint32_t index)
{
  const PdWords *words = &sample->branches;
  uint64_t flags = pd_words_get (words, index * 3 + 2);
  bool big = pd_is_big_endian (words->swap);

  return (PdBranch){
    .from = pd_words_get (words, index * 3),
    .to = pd_words_get (words, index * 3 + 1),
    .mispredicted = pd_bit_field (flags, PD_BRANCH_MISPREDICTED, big),
    .predicted = pd_bit_field (flags, PD_BRANCH_PREDICTED, big),
    .in_transaction = pd_bit_field (flags, PD_BRANCH_IN_TRANSACTION, big),
    .aborted = pd_bit_field (flags, PD_BRANCH_ABORTED, big),
    .cycles = pd_bit_field (flags, PD_BRANCH_CYCLES, big),
    .type = pd_bit_field (flags, PD_BRANCH_TYPE, big),
    .new_type = pd_bit_field (flags, PD_BRANCH_NEW_TYPE, big),
  };
}

bool
pd_sample_get_counter (const PdSample *sample,
                       const PdEvent *event,
                       uint32_t index,
                       PdCounter *counter)
{
  uint64_t format = event->read_format;
  size_t times = count_time_words (format), value = 0, id = 1 + times;

  if (format & PD_READ_GROUP)
    {
      value = 1 + times + (size_t) index * count_counter_words (format);
      id = value + 1;
    }
  else if (index > 0)
    return false;
  if (value >= sample->read.count)
    return false;
  counter->value = pd_words_get (&sample->read, value);
  counter->id = format & PD_READ_ID ? pd_words_get (&sample->read, id) : sample->id;
  return true;
}
