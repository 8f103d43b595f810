#include "symbols/kiln-split-dwarf.h"

#include <dwarf.h>
#include <inttypes.h>

#define INDEX_HEADER_SIZE 16

static uint64_t
read_number (Dwarf_Die *die, unsigned name, unsigned gnu_name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;

  if (dwarf_attr (die, name, &attribute) || dwarf_attr (die, gnu_name, &attribute))
    dwarf_formudata (&attribute, &value);
  return value;
}

static KilnBytes *
find_column_section (KilnDwarfSections *sections, uint64_t column, bool is_standard)
{
  switch (column)
    {
    case DW_SECT_INFO:
      return &sections->bytes[KILN_DWARF_INFO];
    case DW_SECT_ABBREV:
      return &sections->bytes[KILN_DWARF_ABBREV];
    case DW_SECT_STR_OFFSETS:
      return &sections->bytes[KILN_DWARF_STR_OFFSETS];
    case DW_SECT_RNGLISTS:
      return is_standard ? &sections->bytes[KILN_DWARF_RNGLISTS] : NULL;
    default:
      return NULL;
    }
}

/* Cuts a package's @sections down to the parts of one unit. The index is a hash table of ids,
 * a row number for each, a header naming the columns, and then rows of offsets and of sizes. */
static bool
select_from_package (KilnElf *package, uint64_t id, KilnDwarfSections *sections)
{
  KilnBytes index = kiln_elf_read_section (package, ".debug_cu_index");
  bool big = kiln_elf_is_big_endian (package);
  uint64_t n_columns = kiln_bytes_get (index, 4, 4, big),
           n_rows = kiln_bytes_get (index, 8, 4, big);
  uint64_t n_slots = kiln_bytes_get (index, 12, 4, big), slot = id, row = 0;

  if (n_slots > index.size || n_columns > 16)
    return false;
  for (uint64_t tries = 0; tries < n_slots && !row; tries++, slot += id >> 32 | 1)
    {
      slot &= n_slots - 1;
      if (kiln_bytes_get (index, INDEX_HEADER_SIZE + slot * 8, 8, big) == id)
        row = kiln_bytes_get (index, INDEX_HEADER_SIZE + n_slots * 8 + slot * 4, 4, big);
    }
  for (uint64_t i = 0; i < n_columns && row; i++)
    {
      uint64_t column = INDEX_HEADER_SIZE + n_slots * 12 + i * 4;
      KilnBytes *bytes = find_column_section (sections, kiln_bytes_get (index, column, 4, big),
                                              kiln_bytes_get (index, 0, 2, big) == 5);

      if (bytes)
        *bytes = kiln_bytes_slice (
            *bytes, kiln_bytes_get (index, column + row * n_columns * 4, 4, big),
            kiln_bytes_get (index, column + (n_rows + row) * n_columns * 4, 4, big));
    }
  return row > 0;
}

/* libdw takes a split unit that it has not itself tied to a skeleton to have the base address 0.
 * With all its addresses made relative to the true base, that is right but for the same bias. */
static KilnBytes
rebase_addresses (KilnSplitUnit *unit, KilnBytes table, unsigned width, bool big_endian)
{
  if (unit->bias == 0 || (width != 4 && width != 8))
    return table;

  g_free (unit->addresses);
  unit->addresses = g_malloc0 (table.size);
  for (size_t at = 0; at + width <= table.size; at += width)
    kiln_bytes_put (unit->addresses + at, width, big_endian,
                    kiln_bytes_get (table, at, width, big_endian) - unit->bias);
  return (KilnBytes){ unit->addresses, table.size };
}

static bool
try_sections (KilnSplitUnit *unit,
              const KilnDebugData *data,
              Dwarf_Die *skeleton,
              uint64_t id,
              KilnDwarfSections *sections)
{
  const KilnBytes *outer = data->sections.bytes;
  uint8_t width = 0, type;
  uint64_t found_id;

  dwarf_cu_info (skeleton->cu, NULL, NULL, NULL, NULL, NULL, &width, NULL);

  /* Each use of an address takes a byte of the unit at least, which bounds its part of the table.
   */
  uint64_t most =
      (sections->bytes[KILN_DWARF_INFO].size + sections->bytes[KILN_DWARF_RNGLISTS].size + 4096)
      * width;
  KilnBytes table = kiln_bytes_slice (
      outer[KILN_DWARF_ADDR], read_number (skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base), most);
  sections->bytes[KILN_DWARF_ADDR] =
      rebase_addresses (unit, table, width, kiln_elf_is_big_endian (data->sections.elf));
  sections->bytes[KILN_DWARF_RANGES] = kiln_bytes_slice (
      outer[KILN_DWARF_RANGES],
      read_number (skeleton, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base), SIZE_MAX);
  unit->dwarf = kiln_dwarf_image_open (sections);

  for (Dwarf_CU *cu = NULL;
       unit->dwarf && dwarf_get_units (unit->dwarf, cu, &cu, NULL, &type, &unit->root, NULL) == 0;)
    if (type == DW_UT_split_compile
        && dwarf_cu_info (cu, NULL, NULL, NULL, NULL, &found_id, NULL, NULL) == 0 && found_id == id)
      return true;
  g_clear_pointer (&unit->dwarf, kiln_dwarf_image_close);
  return false;
}

static GStrv
list_candidates (const KilnDebugData *data, Dwarf_Die *skeleton, const char *portable_name)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  Dwarf_Attribute attribute;
  const char *dir = dwarf_formstring (dwarf_attr (skeleton, DW_AT_comp_dir, &attribute));
  const char *name = dwarf_formstring (dwarf_attr (skeleton, DW_AT_dwo_name, &attribute));

  if (!name)
    name = dwarf_formstring (dwarf_attr (skeleton, DW_AT_GNU_dwo_name, &attribute));
  if (!name)
    return g_strv_builder_end (paths);

  g_autofree char *built =
      g_path_is_absolute (name) || !dir ? g_strdup (name) : g_build_filename (dir, name, NULL);
  g_autofree char *rooted = g_build_filename (data->symfs ? data->symfs : "", built, NULL);
  g_autofree char *base = g_path_get_basename (name);
  g_strv_builder_add (paths, rooted);
  for (char **folder = data->split_dirs; folder && *folder; folder++)
    {
      g_autofree char *nested = g_build_filename (*folder, name, NULL);
      g_autofree char *flat = g_build_filename (*folder, base, NULL);
      g_autofree char *portable = g_build_filename (*folder, portable_name, NULL);

      g_strv_builder_add_many (paths, nested, flat, portable, NULL);
    }
  return g_strv_builder_end (paths);
}

bool
kiln_split_unit_open (KilnSplitUnit *unit, const KilnDebugData *data, Dwarf_Die *skeleton)
{
  uint8_t type;
  uint64_t id;

  if (dwarf_cu_info (skeleton->cu, NULL, &type, NULL, NULL, &id, NULL, NULL) != 0
      || type != DW_UT_skeleton)
    return false;
  dwarf_lowpc (skeleton, &unit->bias);

  if (data->package)
    {
      KilnDwarfSections sections = kiln_dwarf_sections_read (data->package, true);

      unit->path = data->package->path;
      g_strlcpy (unit->portable_name, KILN_PORTABLE_PACKAGE_NAME, sizeof unit->portable_name);

      if (select_from_package (data->package, id, &sections)
          && try_sections (unit, data, skeleton, id, &sections))
        return true;
    }

  g_snprintf (unit->portable_name, sizeof unit->portable_name, "%016" PRIx64 ".dwo", id);

  g_auto (GStrv) paths = list_candidates (data, skeleton, unit->portable_name);
  for (char **path = paths; *path; path++)
    {
      if (!(unit->file = kiln_elf_open (*path, NULL)))
        continue;

      KilnDwarfSections sections = kiln_dwarf_sections_read (unit->file, true);
      unit->path = unit->file->path;
      /* With -fdebug-types-section, each type has a section of this name too. */
      for (size_t i = unit->file->n_sections; i-- > 0;)
        {
          KilnSection *section = &unit->file->sections[i];

          if (!g_str_has_suffix (section->name, "debug_info.dwo"))
            continue;
          sections.bytes[KILN_DWARF_INFO] = kiln_elf_get_contents (unit->file, section);
          if (try_sections (unit, data, skeleton, id, &sections))
            return true;
        }
      g_clear_pointer (&unit->file, kiln_elf_free);
    }
  kiln_split_unit_clear (unit);
  return false;
}

void
kiln_split_unit_clear (KilnSplitUnit *unit)
{
  g_clear_pointer (&unit->dwarf, kiln_dwarf_image_close);
  g_clear_pointer (&unit->file, kiln_elf_free);
  g_free (unit->addresses);
  *unit = (KilnSplitUnit){ 0 };
}
