/* The quick ways through debug data and symbol lists give what the thorough ones do. */
#include <dwarf.h>
#include <inttypes.h>

#include "symbols/kiln-die-scanner.h"
#include "symbols/kiln-dwarf-image.h"
#include "symbols/kiln-symbol-table.h"
#include "test-stacks.h"

/* Returns: how many DIEs are below @parent. */
static size_t
compare_children (KilnDieScanner *scanner, Dwarf_Die *parent)
{
  Dwarf_Die expected;
  KilnDieIter iter;
  bool more = kiln_die_scanner_first_child (scanner, parent, &iter);
  size_t count = 0;

  for (int status = dwarf_child (parent, &expected); status == 0;
       status = dwarf_siblingof (&expected, &expected), more = kiln_die_iter_next (&iter))
    {
      Dwarf_Die scope = *parent;

      g_assert_true (more);
      g_assert_cmpuint (dwarf_dieoffset (&iter.die), ==, dwarf_dieoffset (&expected));
      g_assert_cmpint (iter.tag, ==, dwarf_tag (&expected));
      g_assert_cmpint (iter.has_code, ==,
                       dwarf_hasattr (&expected, DW_AT_low_pc)
                           || dwarf_hasattr (&expected, DW_AT_ranges));
      g_assert_true (kiln_die_scanner_descend (scanner, &scope, &expected));
      g_assert_true (scope.addr == expected.addr);
      count += 1 + compare_children (scanner, &expected);
    }
  g_assert_false (more);
  return count;
}

static void
test_like_libdw (gconstpointer compiler)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "program");

  test_workspace_run (workspace, "%s -O2 -pthread $TESTS/load/programs/awkward.c -o program",
                      (const char *) compiler);

  g_autoptr (KilnElf) elf = kiln_elf_open (path, NULL);
  KilnDwarfSections sections = kiln_dwarf_sections_read (elf, false);
  Dwarf *dwarf = kiln_dwarf_image_open (&sections);
  KilnDieScanner *scanner = kiln_die_scanner_new ();
  Dwarf_Die root;
  size_t count = 0;

  for (Dwarf_CU *unit = NULL; dwarf_get_units (dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    count += compare_children (scanner, &root);
  g_assert_cmpuint (count, >, 100);
  kiln_die_scanner_free (scanner);
  kiln_dwarf_image_close (dwarf);
}

static KilnSymbolTable *
read_kallsyms (const char *text, const KilnRangeIndex *wanted)
{
  KilnSymbolTable *table = kiln_symbol_table_new ();

  kiln_symbol_table_add_kallsyms (table, text, "", 0x100, wanted);
  kiln_symbol_table_finish (table);
  return table;
}

static void
test_wanted_kernel_symbols (void)
{
  for (uint32_t seed = 0; seed < 200; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (GString) text = g_string_new (NULL);
      KilnRangeIndex wanted = { 0 };

      /* Half of the lists are out of order here and there. */
      for (uint64_t i = 0, address = 0x200; i < 300; i++)
        {
          address += g_rand_int_range (random, 0, 4);
          g_string_append_printf (text, "%" PRIx64 " %c f%" PRIu64 "\n",
                                  seed % 2 && i % 17 == 0 ? address ^ 0x55 : address,
                                  "tTwWd"[g_rand_int_range (random, 0, 5)], i);
        }
      for (uint32_t i = 0; i < 20; i++)
        {
          uint64_t address = g_rand_int_range (random, 0x2f0, 0x500);

          kiln_range_index_add (&wanted, address, address + 1, i);
        }
      kiln_range_index_sort (&wanted);

      g_autoptr (KilnSymbolTable) all = read_kallsyms (text->str, NULL);
      g_autoptr (KilnSymbolTable) few = read_kallsyms (text->str, &wanted);
      g_assert_cmpuint (few->n_symbols, <, all->n_symbols);
      for (uint32_t i = 0; i < wanted.count; i++)
        {
          const KilnSymbol *expected = kiln_symbol_table_find (all, wanted.ranges[i].start);
          const KilnSymbol *found = kiln_symbol_table_find (few, wanted.ranges[i].start);

          g_assert_cmpstr (found ? found->name : NULL, ==, expected ? expected->name : NULL);
        }
      kiln_range_index_clear (&wanted);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/scanning/dwarf-2", "gcc -gdwarf-2", test_like_libdw);
  g_test_add_data_func ("/scanning/dwarf-5", "gcc -gdwarf-5 -flto", test_like_libdw);
  g_test_add_data_func ("/scanning/dwarf-64", "gcc -gdwarf-4 -gdwarf64", test_like_libdw);
  g_test_add_data_func ("/scanning/clang", "clang -gdwarf-5", test_like_libdw);
  g_test_add_func ("/scanning/wanted-kernel-symbols", test_wanted_kernel_symbols);
  return g_test_run ();
}
