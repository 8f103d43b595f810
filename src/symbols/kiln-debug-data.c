#include "symbols/kiln-debug-data.h"

#include "profile/kiln-id-map.h"

/* Linkers move the functions that they discard to address 0 or 1. */
#define FIRST_REAL_ADDRESS 2

uint64_t
kiln_range_index_add_die (KilnRangeIndex *index, Dwarf_Die *die, uint64_t bias, uint32_t value)
{
  Dwarf_Addr base, start, end;
  uint64_t first = 0;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0;)
    if (start + bias >= FIRST_REAL_ADDRESS)
      {
        kiln_range_index_add (index, start + bias, end + bias, value);
        first = first ? first : start + bias;
      }
  return first;
}

static void
index_listed_units (KilnDebugData *data, Dwarf *dwarf, KilnIdMap *listed)
{
  Dwarf_Aranges *ranges;
  size_t count;

  if (dwarf_getaranges (dwarf, &ranges, &count) != 0)
    return;
  for (size_t i = 0; i < count; i++)
    {
      Dwarf_Addr start;
      Dwarf_Word length;
      Dwarf_Off offset;

      if (dwarf_getarangeinfo (dwarf_onearange (ranges, i), &start, &length, &offset) != 0
          || start < FIRST_REAL_ADDRESS)
        continue;

      uint32_t unit = kiln_id_map_intern (listed, offset, 0, data->unit_offsets->len);
      if (unit == data->unit_offsets->len)
        g_array_append_val (data->unit_offsets, offset);
      kiln_range_index_add (&data->unit_index, start, start + length, unit);
    }
}

/* clang lists no units in .debug_aranges, so a program may have any part of them there. */
static void
index_other_units (KilnDebugData *data, Dwarf *dwarf, const KilnIdMap *listed)
{
  size_t header_size;
  Dwarf_Die die;

  for (Dwarf_Off at = 0, next; dwarf_nextcu (dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0;
       at = next)
    {
      Dwarf_Off offset = at + header_size;

      if (kiln_id_map_lookup (listed, offset, 0) == KILN_NONE && dwarf_offdie (dwarf, offset, &die)
          && kiln_range_index_add_die (&data->unit_index, &die, 0, data->unit_offsets->len))
        g_array_append_val (data->unit_offsets, offset);
    }
}

KilnDebugData *
kiln_debug_data_new (KilnElf *elf, KilnElf *shared)
{
  KilnDwarfSections sections = kiln_dwarf_sections_read (elf, false);
  Dwarf *dwarf = sections.bytes[KILN_DWARF_INFO].size ? kiln_dwarf_image_open (&sections) : NULL;
  g_auto (KilnIdMap) listed = { 0 };

  if (!dwarf)
    return NULL;

  KilnDebugData *data = g_new0 (KilnDebugData, 1);
  data->sections = sections;
  if (shared)
    data->shared = kiln_dwarf_sections_read (shared, false);
  data->unit_offsets = g_array_new (FALSE, FALSE, sizeof (Dwarf_Off));
  index_listed_units (data, dwarf, &listed);
  index_other_units (data, dwarf, &listed);
  kiln_range_index_sort (&data->unit_index);
  kiln_dwarf_image_close (dwarf);
  return data;
}

void
kiln_debug_data_free (KilnDebugData *data)
{
  kiln_range_index_clear (&data->unit_index);
  g_array_unref (data->unit_offsets);
  g_strfreev (data->split_dirs);
  g_clear_pointer (&data->package, kiln_elf_free);
  g_free (data->symfs);
  g_free (data);
}
