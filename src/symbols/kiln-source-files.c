#include "symbols/kiln-source-files.h"

#include <dwarf.h>

void
kiln_source_files_init (KilnSourceFiles *files, KilnDwarfSections *sections, bool with_lines)
{
  KilnBytes *tables = &sections->bytes[KILN_DWARF_LINE];

  *files = (KilnSourceFiles){
    .tables = *tables,
    .headers = with_lines ? NULL : g_try_malloc0 (tables->size),
    .big_endian = kiln_elf_is_big_endian (sections->elf),
    .paths = g_hash_table_new (NULL, NULL),
    .strings = g_string_chunk_new (4096),
  };
  if (files->headers)
    tables->data = files->headers;
}

void
kiln_source_files_clear (KilnSourceFiles *files)
{
  g_free (files->headers);
  g_hash_table_unref (files->paths);
  g_string_chunk_free (files->strings);
}

static void
copy_header (KilnSourceFiles *files, Dwarf_Die *unit)
{
  Dwarf_Attribute attribute;
  Dwarf_Word offset;

  if (!files->headers
      || dwarf_formudata (dwarf_attr (unit, DW_AT_stmt_list, &attribute), &offset) != 0)
    return;

  KilnBytes table = kiln_bytes_slice (files->tables, offset, SIZE_MAX);
  if (table.size == 0
      || kiln_bytes_get ((KilnBytes){ files->headers + offset, table.size }, 0, 4, false) != 0)
    return;

  unsigned width = kiln_bytes_get (table, 0, 4, false) == UINT32_MAX ? 8 : 4;
  size_t body = width == 8 ? 12 : 4;
  size_t before_length = kiln_bytes_get (table, body, 2, files->big_endian) >= 5 ? 4 : 2;
  uint64_t length = before_length + width
                    + kiln_bytes_get (table, body + before_length, width, files->big_endian);
  if (table.size < body || length > table.size - body)
    return;
  memcpy (files->headers + offset, table.data, body + length);
  kiln_bytes_put (files->headers + offset + body - width, width, files->big_endian, length);
}

/* Drops "." and "dir/.." from @path, which may be relative. */
static char *
tidy_path (const char *path)
{
  if (g_str_has_prefix (path, "../"))
    return g_strdup (path);

  g_autofree char *absolute = g_canonicalize_filename (path, "/");
  return g_strdup (absolute + !g_path_is_absolute (path));
}

const char *
kiln_source_files_resolve (KilnSourceFiles *files, Dwarf_Die *unit, const char *name)
{
  char *path = g_hash_table_lookup (files->paths, name);
  Dwarf_Attribute attribute;

  if (path)
    return path;

  /* libdw has already put a relative build folder before the names that are directly in it. */
  const char *dir = dwarf_formstring (dwarf_attr (unit, DW_AT_comp_dir, &attribute));
  bool complete = !dir || g_path_is_absolute (name)
                  || (g_str_has_prefix (name, dir) && name[strlen (dir)] == '/');
  g_autofree char *joined = g_build_filename (complete ? "" : dir, name, NULL);
  g_autofree char *tidy = tidy_path (joined);
  path = g_string_chunk_insert_const (files->strings, tidy);
  g_hash_table_insert (files->paths, (gpointer) name, path);
  return path;
}

const char *
kiln_source_files_get (KilnSourceFiles *files, Dwarf_Die *unit, Dwarf_Attribute *attribute)
{
  Dwarf_Word number;
  Dwarf_Half version;
  Dwarf_Files *table;
  Dwarf_Die owner;
  uint8_t type;

  if (dwarf_formudata (attribute, &number) != 0
      || dwarf_cu_info (attribute->cu, &version, &type, &owner, NULL, NULL, NULL, NULL) != 0)
    return NULL;
  if (type == DW_UT_split_compile)
    owner = *unit;
  if (dwarf_cu_getdwarf (owner.cu) == dwarf_cu_getdwarf (unit->cu))
    copy_header (files, &owner);
  if ((number == 0 && version < 5) || dwarf_getsrcfiles (&owner, &table, NULL) != 0)
    return NULL;

  const char *name = dwarf_filesrc (table, number, NULL, NULL);
  return name ? kiln_source_files_resolve (
             files, dwarf_hasattr (&owner, DW_AT_comp_dir) ? &owner : unit, name)
              : NULL;
}
