#include "symbols/kiln-demangle.h"
#include "symbols/kiln-elf.h"
#include "symbols/kiln-range-index.h"

static void
test_demangle (void)
{
  static const char *const cases[][3] = {
    { "f", "f", "f" },
    { "memcpy@@GLIBC_2.14", "memcpy", "memcpy" },
    { "parse.isra.0.cold", "parse.isra.0.cold", "parse" },
    { "main.part", "main.part", "main.part" },
    { "_ZN2ns1fEi.constprop.12", "ns::f(int) [clone .constprop.12]", "ns::f(int)" },
    { "_Znwm@plt", "operator new(unsigned long)@plt", "operator new(unsigned long)@plt" },
    { "_ZN3app13Grid$LT$T$GT$4fill17h0123456789abcdefE.llvm.42",
      "app::Grid<T>::fill [clone .llvm.42]", "app::Grid<T>::fill" },
    { "_RNvNtCs1234_3app4grid4fill", "app::grid::fill", "app::grid::fill" },
    { "_D3app4fillFiZv", "app.fill(int)", "app.fill(int)" },
    { "f(int) [clone .cold]", "f(int) [clone .cold]", "f(int)" },
    { "__grid_MOD_relax.isra.0", "grid::relax [clone .isra.0]", "grid::relax" },
    { "P$SHOP$_$TTILL_$__$$_ADD$LONGINT$BYTE$$WORD", "SHOP.TTILL.ADD(LONGINT, BYTE)",
      "SHOP.TTILL.ADD(LONGINT, BYTE)" },
    { "\xff_$$_F", "\ufffd.F", "\ufffd.F" },
    { "not__ada_", "not__ada_", "not__ada_" },
    { "_Zbroken", "_Zbroken", "_Zbroken" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    for (int whole = 0; whole < 2; whole++)
      {
        g_autofree char *name = kiln_demangle (cases[i][0], whole);
        g_assert_cmpstr (name, ==, cases[i][1 + whole]);
      }
}

static void
test_demangle_by_binary (void)
{
  g_autofree char *ada = kiln_demangle_in ("shop__till__ring_up__2", true, KILN_MANGLING_ADA);
  g_autofree char *fortran = kiln_demangle_in ("dgemm_", true, KILN_MANGLING_FORTRAN);

  g_assert_cmpstr (ada, ==, "shop.till.ring_up");
  g_assert_cmpstr (fortran, ==, "dgemm");
}

static void
test_demangle_long (void)
{
  g_autoptr (GString) wide = g_string_new ("_Z3000");
  g_autoptr (GString) doubling = g_string_new ("_Z1f1PIiiE");

  for (int i = 0; i < 3002; i++)
    g_string_append_c (wide, 'i');
  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
    g_string_append_printf (doubling, "S_IS%c_S%c_E", *digit, *digit);

  g_autofree char *first = kiln_demangle (wide->str, true);
  g_autofree char *second = kiln_demangle (doubling->str, true);
  g_assert_true (g_str_has_suffix (first, "iii(int, int)"));
  g_assert_true (g_str_has_prefix (second, "f(P<int, int>, P<P<")
                 && g_str_has_suffix (second, "…"));
}

static void
test_build_ids (void)
{
  g_assert_true (
      kiln_build_id_matches ("0102030405060708000000000000000000000000", "0102030405060708"));
  g_assert_true (kiln_build_id_matches ("0102030405060708090a0102030405060708090a",
                                        "0102030405060708090a0102030405060708090affff"));
  g_assert_false (kiln_build_id_matches ("0102030405060708", "01020304"));
  g_assert_false (kiln_build_id_matches ("01020304", "0102030405060708"));
  g_assert_false (kiln_build_id_matches ("01020304", NULL));
}

static void
test_range_index (void)
{
  for (uint32_t seed = 0; seed < 200; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_auto (KilnRangeIndex) index = { 0 };
      uint32_t painted[1000];
      uint64_t base = (uint64_t) g_rand_int (rand) << (seed % 32);

      memset (painted, 0xff, sizeof painted);
      for (uint32_t value = 0; value < seed; value++)
        {
          uint32_t start = g_rand_int_range (rand, 0, 900),
                   end = start + g_rand_int_range (rand, 0, 100);

          kiln_range_index_add (&index, base + start, base + end, value);
          while (start < end)
            painted[start++] = value;
        }
      kiln_range_index_sort (&index);
      for (size_t i = 0; i < G_N_ELEMENTS (painted); i++)
        g_assert_cmpuint (kiln_range_index_find (&index, base + i), ==, painted[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/symbols/demangle", test_demangle);
  g_test_add_func ("/symbols/demangle-by-binary", test_demangle_by_binary);
  g_test_add_func ("/symbols/demangle-long", test_demangle_long);
  g_test_add_func ("/symbols/build-ids", test_build_ids);
  g_test_add_func ("/symbols/range-index", test_range_index);
  return g_test_run ();
}
