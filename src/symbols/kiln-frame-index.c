#include "symbols/kiln-frame-index.h"

#include <dwarf.h>

#include "symbols/kiln-cursor.h"
#include "symbols/kiln-range-index.h"

/* Version 1, then the encodings that every linker uses for .eh_frame_hdr. */
#define USUAL_HEADER 0x011b033b
#define HEADER_SIZE 12
#define ROW_SIZE 8

struct _KilnFrameIndex
{
  const KilnElf *elf;
  KilnBytes rows; /* of the linker's sorted table: the code's start, and the entry */
  /* Without that table, all entries are read. The values are offsets in the section. */
  KilnRangeIndex ranges;
  uint64_t section_address;
};

static KilnCursor
open_entry (const KilnElf *elf, uint64_t address, uint64_t *body_address)
{
  KilnCursor cursor = { kiln_elf_read_address (elf, address), kiln_elf_is_big_endian (elf) };
  unsigned offset_size;
  KilnCursor body = kiln_cursor_unit (&cursor, &offset_size);

  *body_address = address + (offset_size == 8 ? 12 : 4);
  return body;
}

static uint64_t
read_encoded (const KilnElf *elf, KilnCursor *cursor, uint8_t encoding)
{
  bool is_signed = encoding & DW_EH_PE_signed;
  unsigned format = encoding & 7;

  if (format == DW_EH_PE_uleb128)
    return kiln_cursor_leb128 (cursor, is_signed);

  unsigned size = format == DW_EH_PE_udata2 ? 2
                  : format == DW_EH_PE_udata4
                          || (format == DW_EH_PE_absptr && kiln_elf_get_word_size (elf) == 4)
                      ? 4
                      : 8;
  uint64_t value = kiln_cursor_number (cursor, size), sign = UINT64_C (1) << (8 * size - 1);
  return is_signed ? (value ^ sign) - sign : value;
}

/* Returns: how the entries that refer to the CIE at @address encode their addresses. */
static uint8_t
read_address_encoding (const KilnElf *elf, uint64_t address)
{
  KilnCursor cie = open_entry (elf, address, &address);

  kiln_cursor_take (&cie, 5); /* id, version */
  const char *letter = kiln_cursor_string (&cie);
  if (*letter != 'z')
    return DW_EH_PE_absptr;
  for (int i = 0; i < 4; i++) /* two alignments, the return register, the length of the rest */
    kiln_cursor_leb128 (&cie, false);
  for (; *letter && *letter != 'R'; letter++)
    if (*letter == 'P')
      read_encoded (elf, &cie, kiln_cursor_byte (&cie));
    else if (*letter == 'L')
      kiln_cursor_byte (&cie);
  return *letter ? kiln_cursor_byte (&cie) : DW_EH_PE_absptr;
}

/* Gives a CIE no code. Returns: the address of the next entry, or 0 at the end. */
static uint64_t
read_entry (const KilnElf *elf, uint64_t address, KilnFrameEntry *entry)
{
  uint64_t body;
  KilnCursor fde = open_entry (elf, address, &body);
  uint64_t next = fde.rest.size ? body + fde.rest.size : 0, back = kiln_cursor_number (&fde, 4);

  *entry = (KilnFrameEntry){ .fde = address };
  if (back > 0)
    {
      uint8_t encoding = read_address_encoding (elf, body - back);

      entry->start =
          read_encoded (elf, &fde, encoding) + (encoding & DW_EH_PE_pcrel ? body + 4 : 0);
      entry->end = entry->start + read_encoded (elf, &fde, encoding);
    }
  return next;
}

KilnFrameIndex *
kiln_frame_index_new (const KilnElf *elf)
{
  KilnFrameIndex *index = g_new0 (KilnFrameIndex, 1);
  KilnBytes header =
      kiln_bytes_slice (elf->file, elf->eh_frame_header.p_offset, elf->eh_frame_header.p_filesz);
  const KilnSection *section = kiln_elf_find_section (elf, ".eh_frame");

  index->elf = elf;
  if (kiln_bytes_get (header, 0, 4, true) == USUAL_HEADER)
    index->rows =
        kiln_bytes_slice (header, HEADER_SIZE,
                          ROW_SIZE * kiln_bytes_get (header, 8, 4, kiln_elf_is_big_endian (elf)));
  if (index->rows.size > 0 || !section || elf->header.e_type == ET_REL)
    return index;

  uint64_t start = index->section_address = section->header.sh_addr;
  for (uint64_t at = start, next;
       at && at - start<MIN (section->header.sh_size, KILN_NONE); at = next> at ? next : 0)
    {
      KilnFrameEntry entry;

      next = read_entry (elf, at, &entry);
      kiln_range_index_add (&index->ranges, entry.start, entry.end, at - start);
    }
  kiln_range_index_sort (&index->ranges);
  return index;
}

void
kiln_frame_index_free (KilnFrameIndex *index)
{
  kiln_range_index_clear (&index->ranges);
  g_free (index);
}

static uint64_t
get_cell (const KilnFrameIndex *index, size_t row, unsigned column)
{
  return index->elf->eh_frame_header.p_vaddr
         + (int32_t) kiln_bytes_get (index->rows, row * ROW_SIZE + column * 4, 4,
                                     kiln_elf_is_big_endian (index->elf));
}

bool
kiln_frame_index_find (const KilnFrameIndex *index, uint64_t address, KilnFrameEntry *entry)
{
  size_t low = 0, high = index->rows.size / ROW_SIZE;
  uint32_t offset = kiln_range_index_find (&index->ranges, address);

  while (low < high)
    {
      size_t middle = low + (high - low) / 2;

      if (get_cell (index, middle, 0) <= address)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0 && offset == KILN_NONE)
    return false;
  read_entry (index->elf, low ? get_cell (index, low - 1, 1) : index->section_address + offset,
              entry);
  return address >= entry->start && address < entry->end;
}
