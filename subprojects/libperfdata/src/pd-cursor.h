/* Every read of untrusted bytes goes through a cursor that knows its end and byte order.
 * Reading past the end gives zeros and sets `failed`, so a parser checks once, at its end. */
#pragma once

#include "pd-types.h"

typedef struct
{
  const uint8_t *next;
  const uint8_t *end;
  bool swap;
  bool failed;
} PdCursor;

static inline PdCursor
pd_cursor (const void *data, size_t size, bool swap)
{
  return (PdCursor){ data, (const uint8_t *) data + size, swap, false };
}

static inline size_t
pd_cursor_left (const PdCursor *cursor)
{
  return cursor->end - cursor->next;
}

/* Returns: (nullable): the next @size bytes. */
static inline const uint8_t *
pd_cursor_take (PdCursor *cursor, uint64_t size)
{
  const uint8_t *start = cursor->next;

  if (G_UNLIKELY (size > pd_cursor_left (cursor)))
    {
      cursor->failed = true;
      cursor->next = cursor->end;
      return NULL;
    }
  cursor->next += size;
  return start;
}

static inline void
pd_cursor_copy (PdCursor *cursor, void *to, size_t size)
{
  const uint8_t *from = pd_cursor_take (cursor, size);

  if (G_LIKELY (from))
    memcpy (to, from, size);
  else
    memset (to, 0, size);
}

/* Returns: a cursor over the next @size bytes, which has failed if they are not there. */
static inline PdCursor
pd_cursor_part (PdCursor *cursor, uint64_t size)
{
  const uint8_t *start = pd_cursor_take (cursor, size);

  return (PdCursor){ start ? start : cursor->next, cursor->next, cursor->swap, !start };
}

#define PD_DEFINE_READ(bits)                                                                       \
  static inline uint##bits##_t pd_cursor_u##bits (PdCursor *cursor)                                \
  {                                                                                                \
    uint##bits##_t value;                                                                          \
    pd_cursor_copy (cursor, &value, sizeof value);                                                 \
    return G_UNLIKELY (cursor->swap) ? GUINT##bits##_SWAP_LE_BE (value) : value;                   \
  }
PD_DEFINE_READ (16)
PD_DEFINE_READ (32)
PD_DEFINE_READ (64)
#undef PD_DEFINE_READ

static inline PdWords
pd_cursor_words (PdCursor *cursor, uint64_t count)
{
  const uint8_t *data = pd_cursor_take (cursor, MIN (count, UINT32_MAX) * 8);

  return (PdWords){ data, data ? count : 0, cursor->swap };
}

static inline PdBytes
pd_cursor_bytes (PdCursor *cursor, uint64_t size)
{
  const uint8_t *data = pd_cursor_take (cursor, size);

  return (PdBytes){ data, data ? size : 0 };
}

/* Returns: the NUL-terminated string that comes next, or "". */
static inline const char *
pd_cursor_string (PdCursor *cursor)
{
  size_t left = pd_cursor_left (cursor);
  const uint8_t *text = pd_cursor_take (
      cursor, left && cursor->next ? strnlen ((const char *) cursor->next, left) + 1 : 1);

  return text ? (const char *) text : "";
}

/* For a few bits, this is quicker than the library call that __builtin_popcountll() may be. */
static inline unsigned
pd_count_bits (uint64_t bits)
{
  unsigned count = 0;

  for (; bits; bits &= bits - 1)
    count++;
  return count;
}

static inline bool
pd_is_big_endian (bool swap)
{
  return swap != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

/* C bit fields start at the other end of their word on a big-endian machine. Returns: the shift
 * of the field that a little-endian machine has at @position. */
static inline unsigned
pd_bit_field_shift (unsigned position, unsigned width, bool big_endian)
{
  return big_endian ? 64 - position - width : position;
}

static inline uint64_t
pd_bit_field (uint64_t word, unsigned position, unsigned width, bool big_endian)
{
  return word >> pd_bit_field_shift (position, width, big_endian) & ((UINT64_C (1) << width) - 1);
}
