#include "pd-format.h"
#include "pd-metadata.h"

#define FIRST_ATTR_SIZE 64

static void
set_flags (PdEvent *event, uint64_t word, bool big_endian)
{
  for (unsigned bit = 0; bit < 64; bit++)
    event->flags |= pd_bit_field (word, bit, 1, big_endian) << bit;
  event->flags &= ~(UINT64_C (3) << PD_PRECISE_IP_POSITION);
  event->precise_ip = pd_bit_field (word, PD_PRECISE_IP_POSITION, 2, big_endian);
}

bool
pd_attr_read (PdCursor *cursor, PdEvent *event)
{
  *event = (PdEvent){ .type = pd_cursor_u32 (cursor) };

  if (event->type == PD_TYPE_BARE_TRACEPOINT)
    event->type = PD_TYPE_TRACEPOINT;

  uint32_t size = pd_cursor_u32 (cursor);
  if (size == 0)
    size = FIRST_ATTR_SIZE;
  if (size < FIRST_ATTR_SIZE)
    return false;

  /* Fields that an older attr lacks read as zero. */
  PdCursor attr = pd_cursor_part (cursor, size - 2 * sizeof (uint32_t));
  event->config = pd_cursor_u64 (&attr);
  event->sample_period = pd_cursor_u64 (&attr);
  event->sample_type = pd_cursor_u64 (&attr);
  event->read_format = pd_cursor_u64 (&attr);
  set_flags (event, pd_cursor_u64 (&attr), pd_is_big_endian (attr.swap));
  pd_cursor_words (&attr, 3); /* wakeup_events, bp_type, config1, config2 */
  event->branch_sample_type = pd_cursor_u64 (&attr);
  event->sample_regs_user = pd_cursor_u64 (&attr);
  event->sample_stack_user = pd_cursor_u32 (&attr);
  event->clockid = (int32_t) pd_cursor_u32 (&attr);
  event->sample_regs_intr = pd_cursor_u64 (&attr);
  pd_cursor_u32 (&attr); /* aux_watermark */
  event->sample_max_stack = pd_cursor_u16 (&attr);
  event->has_branch_counters = event->branch_sample_type & PD_BRANCH_SAMPLE_COUNTERS;
  return !cursor->failed;
}
