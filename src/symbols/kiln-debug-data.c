#include "symbols/kiln-debug-data.h"

#include "profile/kiln-id-map.h"

bool
kiln_debug_data_is_live (const KilnDebugData *data, uint64_t address)
{
  return address >= data->code_start && address < data->code_end;
}

bool
kiln_debug_data_add_ranges (
    const KilnDebugData *data, KilnRangeIndex *index, Dwarf_Die *die, uint64_t bias, uint32_t value)
{
  Dwarf_Addr base, start, end;
  uint32_t count = index->count;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0;)
    if (kiln_debug_data_is_live (data, start + bias))
      kiln_range_index_add (index, start + bias, end + bias, value);
  return index->count > count;
}

static void
measure_code (KilnDebugData *data, const KilnElf *elf)
{
  data->code_start = UINT64_MAX;
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;

      if (!(header->sh_flags & SHF_EXECINSTR))
        continue;
      data->code_start = MIN (data->code_start, header->sh_addr);
      data->code_end = MAX (data->code_end, header->sh_addr + header->sh_size);
    }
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
          || !kiln_debug_data_is_live (data, start))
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
          && kiln_debug_data_add_ranges (data, &data->unit_index, &die, 0, data->unit_offsets->len))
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
  measure_code (data, elf);
  index_listed_units (data, dwarf, &listed);
  index_other_units (data, dwarf, &listed);
  kiln_range_index_sort (&data->unit_index);
  data->unit_ends = g_new0 (uint64_t, data->unit_offsets->len);
  for (uint32_t i = 0; i < data->unit_index.count; i++)
    {
      const KilnRange *range = &data->unit_index.ranges[i];

      data->unit_ends[range->value] = MAX (data->unit_ends[range->value], range->end);
    }
  data->spare = dwarf;
  return data;
}

Dwarf *
kiln_debug_data_open (KilnDebugData *data)
{
  Dwarf *spare = g_atomic_pointer_exchange (&data->spare, NULL);

  return spare ? spare : kiln_dwarf_image_open (&data->sections);
}

void
kiln_debug_data_free (KilnDebugData *data)
{
  kiln_range_index_clear (&data->unit_index);
  g_array_unref (data->unit_offsets);
  g_clear_pointer (&data->spare, kiln_dwarf_image_close);
  g_free (data->unit_ends);
  g_strfreev (data->split_dirs);
  g_clear_pointer (&data->package, kiln_elf_free);
  g_free (data->symfs);
  g_free (data);
}
