#include "symbols/kiln-source-files.h"

#include <dwarf.h>

void
kiln_source_files_init (KilnSourceFiles *files, const KilnDebugData *data)
{
  *files = (KilnSourceFiles){
    .data = data,
    .tables = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) kiln_line_table_free),
    .strings = g_string_chunk_new (4096),
    .tidied = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
}

void
kiln_source_files_clear (KilnSourceFiles *files)
{
  g_hash_table_unref (files->tables);
  g_hash_table_unref (files->tidied);
  g_string_chunk_free (files->strings);
}

static KilnLineTable *
get_table (KilnSourceFiles *files, Dwarf_Die *unit, bool is_shared)
{
  KilnLineTable *table = g_hash_table_lookup (files->tables, unit->addr);
  Dwarf_Attribute attribute;
  Dwarf_Word offset;

  if (table)
    return table;
  if (dwarf_formudata (dwarf_attr (unit, DW_AT_stmt_list, &attribute), &offset) != 0)
    offset = UINT64_MAX;
  table = kiln_line_table_new (is_shared ? &files->data->shared : &files->data->sections, offset);
  g_hash_table_insert (files->tables, unit->addr, table);
  return table;
}

/* Returns: (transfer full): @path without needless parts. "dir/.." is one only where that can be
 * seen, since dir may be a symbolic link. A leading "./" stays for source maps to match. */
static char *
tidy_path (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  g_autoptr (GString) tidy = g_string_new (parts[0]);
  struct stat written, shortened;

  for (size_t i = 1; parts[0] && parts[i]; i++)
    if (*parts[i] && !g_str_equal (parts[i], "."))
      g_string_append_printf (tidy, "/%s", parts[i]);
  if (!g_path_is_absolute (path) || !strstr (path, "/../"))
    return g_strdup (tidy->str);

  g_autofree char *canonical = g_canonicalize_filename (path, "/");
  bool is_same = stat (canonical, &shortened) == 0
                 && (stat (path, &written) != 0
                     || (written.st_ino == shortened.st_ino && written.st_dev == shortened.st_dev));
  return g_strdup (is_same ? canonical : tidy->str);
}

static const char *
get_path (KilnSourceFiles *files, Dwarf_Die *unit, KilnLineTable *table, uint64_t number)
{
  Dwarf_Attribute attribute;

  if (number >= table->files->len)
    return NULL;

  KilnLineFile *file = &g_array_index (table->files, KilnLineFile, number);
  if (file->path || !file->name)
    return file->path;

  const char *dir = !g_path_is_absolute (file->name) && file->dir < table->dirs->len
                        ? g_array_index (table->dirs, KilnLineFile, file->dir).name
                        : NULL;
  const char *build_dir = dwarf_formstring (dwarf_attr (unit, DW_AT_comp_dir, &attribute));
  g_autofree char *name = g_build_filename (dir ? dir : "", file->name, NULL);
  bool is_complete = !build_dir || g_path_is_absolute (name)
                     || (g_str_has_prefix (name, build_dir) && name[strlen (build_dir)] == '/');
  g_autofree char *joined = g_build_filename (is_complete ? "" : build_dir, name, NULL);
  if ((file->path = g_hash_table_lookup (files->tidied, joined)))
    return file->path;

  g_autofree char *tidy = tidy_path (joined);
  file->path = g_string_chunk_insert_const (files->strings, tidy);
  g_hash_table_insert (files->tidied, g_steal_pointer (&joined), (gpointer) file->path);
  return file->path;
}

const char *
kiln_source_files_get (KilnSourceFiles *files, Dwarf_Die *unit, Dwarf_Attribute *attribute)
{
  Dwarf_Word number;
  Dwarf_Die owner;
  uint8_t type;

  if (dwarf_formudata (attribute, &number) != 0
      || dwarf_cu_info (attribute->cu, NULL, &type, &owner, NULL, NULL, NULL, NULL) != 0
      || type == DW_UT_split_type)
    return NULL;
  if (type == DW_UT_split_compile)
    owner = *unit;

  bool is_shared = dwarf_cu_getdwarf (owner.cu) != dwarf_cu_getdwarf (unit->cu);
  if (is_shared && !files->data->shared.elf)
    return NULL;

  KilnLineTable *table = get_table (files, &owner, is_shared);
  return get_path (files, dwarf_hasattr (&owner, DW_AT_comp_dir) ? &owner : unit, table, number);
}

const char *
kiln_source_files_find_line (KilnSourceFiles *files,
                             Dwarf_Die *unit,
                             uint64_t address,
                             uint32_t function_line,
                             uint32_t *line)
{
  KilnLineTable *table = get_table (files, unit, false);
  uint32_t number;

  kiln_line_table_decode (table, files->data);
  return kiln_line_table_find (table, address, function_line, &number, line)
             ? get_path (files, unit, table, number)
             : NULL;
}

KilnSourceFacts
kiln_source_files_describe (KilnSourceFiles *files, Dwarf_Die *unit, const char *path)
{
  KilnLineTable *table = get_table (files, unit, false);
  KilnSourceFacts facts = { 0 };

  kiln_line_table_decode (table, files->data);
  for (uint32_t i = 0; i < table->files->len; i++)
    {
      const KilnLineFile *file = &g_array_index (table->files, KilnLineFile, i);

      if (file->name && g_str_has_suffix (path, kiln_path_get_file_name (file->name))
          && g_str_equal (get_path (files, unit, table, i), path))
        facts = (KilnSourceFacts){ file->md5 ? file->md5 : facts.md5,
                                   MAX (facts.last_line, file->last_line) };
    }
  return facts;
}
