/* Reads the numbers and strings of DWARF and its kin. Past the end, every read gives 0 or "". */
#pragma once

#include "symbols/kiln-elf.h"

typedef struct
{
  KilnBytes rest;
  bool big_endian;
} KilnCursor;

/* Returns: the next @size bytes, or as many as there are. */
static inline KilnBytes
kiln_cursor_take (KilnCursor *cursor, uint64_t size)
{
  KilnBytes taken = { cursor->rest.data, MIN (size, cursor->rest.size) };

  if (taken.size > 0)
    cursor->rest = (KilnBytes){ taken.data + taken.size, cursor->rest.size - taken.size };
  return taken;
}

static inline uint8_t
kiln_cursor_byte (KilnCursor *cursor)
{
  return cursor->rest.size ? *kiln_cursor_take (cursor, 1).data : 0;
}

static inline uint64_t
kiln_cursor_number (KilnCursor *cursor, unsigned size)
{
  return kiln_bytes_get (kiln_cursor_take (cursor, size), 0, size, cursor->big_endian);
}

static inline uint64_t
kiln_cursor_leb128 (KilnCursor *cursor, bool is_signed)
{
  uint64_t value = 0, byte;
  unsigned shift = 0;

  if (G_LIKELY (!is_signed && cursor->rest.size > 0 && *cursor->rest.data < 0x80))
    return kiln_cursor_byte (cursor);

  do
    {
      byte = kiln_cursor_byte (cursor);
      value |= (byte & 0x7f) << shift;
      shift += 7;
    }
  while (byte & 0x80 && shift < 64);
  return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline const char *
kiln_cursor_string (KilnCursor *cursor)
{
  const char *text = kiln_bytes_get_string (cursor->rest, 0);

  kiln_cursor_take (cursor, text ? strlen (text) + 1 : SIZE_MAX);
  return text ? text : "";
}

/* Takes a unit that starts with its length, and sets @offset_size to 4, or 8 in 64-bit DWARF. */
static inline KilnCursor
kiln_cursor_unit (KilnCursor *cursor, unsigned *offset_size)
{
  uint64_t length = kiln_cursor_number (cursor, 4);

  *offset_size = length == UINT32_MAX ? 8 : 4;
  if (length == UINT32_MAX)
    length = kiln_cursor_number (cursor, 8);
  return (KilnCursor){ kiln_cursor_take (cursor, length), cursor->big_endian };
}
