#include "record/kiln-record-entries.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-symbol-table.h"

/* Adds the first group of each line of @text that matches. */
static void
add_matches (GPtrArray *paths, const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (paths, g_match_info_fetch (match, 1));
}

/* The program's own loader knows best where its libraries are. The user is about to run it anyway.
 */
static void
add_libraries (GPtrArray *paths, const KilnRecordPlan *plan, const char *program)
{
  g_autoptr (KilnElf) elf = kiln_elf_open (program, NULL);
  KilnBytes name = elf ? kiln_elf_read_section (elf, ".interp") : (KilnBytes){ 0 };
  g_autofree char *loader = name.size ? g_strndup ((const char *) name.data, name.size) : NULL;
  g_autofree char *real = realpath (program, NULL);
  g_autofree char *listing = NULL;

  if (loader && real
      && g_spawn_sync (plan->folder, (char *[]){ loader, "--list", real, NULL }, NULL,
                       G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL, NULL, NULL))
    add_matches (paths, "^\\s*(?:.* => )?(.*/.*) \\(0x", listing);
}

static GPtrArray *
list_binaries (const KilnRecordPlan *plan)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *maps_path = g_strdup_printf ("/proc/%d/maps", plan->pid);
  g_autofree char *maps = NULL;
  char *program = plan->command ? kiln_record_plan_find_program (plan) : NULL;

  if (program)
    {
      g_ptr_array_add (paths, program);
      add_libraries (paths, plan, program);
    }
  else if (g_file_get_contents (maps_path, &maps, NULL, NULL))
    add_matches (paths, "^\\S+ ..x. [^/\n]*(/.*)$", maps);
  return paths;
}

static bool
is_called (const char *symbol, const char *typed)
{
  g_autofree char *name = kiln_demangle (symbol, true);
  g_autofree char *short_name = kiln_name_shorten (name);
  g_autofree char *last_part = g_strconcat ("::", typed, NULL);

  /* A call enters a function once, and may go on into its split-off parts. */
  return !strstr (symbol, ".cold") && !strstr (symbol, ".part.")
         && (g_str_equal (symbol, typed) || kiln_name_matches (name, typed)
             || g_str_has_suffix (short_name, last_part));
}

static void
search_file (const char *path, const char *name, GArray *offsets)
{
  g_autoptr (KilnElf) elf = kiln_elf_open (path, NULL);
  g_autoptr (KilnSymbolTable) table = kiln_symbol_table_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (g_int64_hash, g_int64_equal);

  if (!elf
      || (!kiln_symbol_table_add_elf (table, elf, SHT_SYMTAB)
          && !kiln_symbol_table_add_elf (table, elf, SHT_DYNSYM)))
    return;
  for (uint32_t i = 0; i < table->n_symbols; i++)
    {
      KilnSymbol *symbol = &table->symbols[i];

      if (!is_called (symbol->name, name) || !g_hash_table_add (seen, &symbol->address))
        continue;
      for (uint32_t s = 0; s < elf->segments->len; s++)
        {
          const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, s);
          uint64_t offset = symbol->address - segment->p_vaddr + segment->p_offset;

          if (segment->p_flags & PF_X && symbol->address - segment->p_vaddr < segment->p_filesz)
            g_array_append_val (offsets, offset);
        }
    }
}

char *
kiln_record_find_entries (const KilnRecordPlan *plan,
                          const char *typed,
                          GArray *offsets,
                          GError **error)
{
  g_auto (GStrv) parts = g_strsplit (typed, "@", 2);
  const char *binary = parts[0] ? parts[1] : NULL;
  g_autoptr (GPtrArray) paths = list_binaries (plan);

  if (binary)
    g_ptr_array_add (paths, g_strdup (binary));
  for (uint32_t i = 0; parts[0] && i < paths->len; i++)
    {
      g_autofree char *path = kiln_record_plan_resolve (plan, paths->pdata[i]);
      g_autofree char *file_name = g_path_get_basename (path);

      if (!binary || i + 1 == paths->len || g_str_equal (file_name, binary))
        search_file (path, parts[0], offsets);
      if (offsets->len > 0)
        return g_steal_pointer (&path);
    }
  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
      _ ("Neither the program nor its libraries have a function “%s” to count. If the compiler "
         "inlined it everywhere, it is never called: mark it noinline and build again. If it is in "
         "a plug-in or another program, write NAME@PATH. A stripped file has no names."),
      typed);
  return NULL;
}
