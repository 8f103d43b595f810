/* Functions have the names that their authors wrote. */
#include "symbols/kiln-go-table.h"
#include "test-sampling.h"

typedef struct
{
  const char *name, *tool, *file, *source, *build, *labels;
  const char *functions[5];
} Language;

static const Language languages[] = {
  { "fortran",
    "gfortran",
    "a.f90",
    "module grid\ncontains\nsubroutine relax ()\nprint *, 1\nend subroutine\nend module\n"
    "subroutine plain ()\nend subroutine\nprogram solver\nend program\n",
    "gfortran -g -no-pie a.f90 -o reference",
    "__grid_MOD_relax|plain_|MAIN__",
    { "grid::relax", "plain", "solver" } },
  { "fortran-symbols",
    "gfortran",
    "a.f90",
    "module grid\ncontains\nsubroutine relax ()\nprint *, 1\nend subroutine\nend module\n"
    "subroutine plain ()\nend subroutine\nprogram solver\nend program\n",
    "gfortran -no-pie a.f90 -o reference",
    "__grid_MOD_relax|plain_",
    { "grid::relax", "plain" } },
  { "ada",
    "gnatmake",
    "shop.adb",
    "procedure Shop is\npackage Till is procedure Ring_Up; end Till;\n"
    "package body Till is procedure Ring_Up is begin null; end Ring_Up; end Till;\n"
    "begin Till.Ring_Up; end Shop;\n",
    "gnatmake -q -g shop.adb -o reference",
    "_ada_shop|shop__.*",
    { "shop", "shop.till.ring_up" } },
  { "pascal",
    "fpc",
    "shop.pas",
    "{$mode objfpc}\nprogram Shop;\ntype TTill = class procedure RingUp (n: LongInt); end;\n"
    "procedure TTill.RingUp (n: LongInt); begin end;\nprocedure CloseDown; begin end;\n"
    "begin TTill.Create.RingUp (1); CloseDown end.\n",
    "fpc -gw3 -k--build-id shop.pas -oreference",
    ".*(RINGUP|CLOSEDOWN).*",
    { "SHOP.TTILL.RingUp(LONGINT)", "SHOP.CloseDown" } },
  { "rust",
    "rustc",
    "a.rs",
    "use std::hint::black_box;\n#[inline(always)] fn keep<T> (x: T) { unsafe { "
    "std::ptr::write_volatile (black_box (8 as *mut T), x) } }\n"
    "fn main () { let (a, b) = (|| keep (1u8), || keep (1u64)); a (); b (); }\n",
    "rustc -O -g a.rs -o reference",
    ".*1a4main.*",
    { "a::main::{closure#0}", "a::main::{closure#1}" } },
};

static void
test_language (gconstpointer data)
{
  const Language *language = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *check = g_strdup_printf ("command -v %s && { test %s != rustc || rustc -V; }",
                                            language->tool, language->tool);
  TestSynthetic file;

  if (!test_workspace_require (workspace, language->tool, check))
    return;
  test_workspace_write (workspace, language->file, language->source);
  test_workspace_run (workspace, "%s && cp reference program", language->build);
  test_sample_instructions (&file, workspace, language->labels);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  for (const char *const *name = language->functions; *name; name++)
    g_assert_cmpint (test_find_function (profile, *name)->kind, ==, KILN_CODE_OWN);
  if (g_str_equal (language->name, "rust"))
    {
      g_assert_cmpuint (test_count_stacks (profile, "closure#0};a::keep(::)?<u8>"), >, 0);
      g_assert_cmpuint (test_count_stacks (profile, "closure#1};a::keep(::)?<u64>"), >, 0);
    }
}

/* Go's table gives every instruction the line that binutils finds in the DWARF. */
static void
test_go (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autofree char *path = test_workspace_path (workspace, "program");
  TestSynthetic file;
  uint32_t size, largest = 0;

  if (!test_workspace_require (workspace, "Go", "go version"))
    return;
  test_workspace_write (
      workspace, "a.go",
      "package main\nvar sink int\nfunc inner (n int) { sink += n * n }\n"
      "func between (n int) {\n inner (n)\n println (n)\n}\nfunc main () {\n between (sink)\n}\n");
  test_workspace_run (workspace, "go build -o reference a.go && strip reference -o program");
  test_sample_instructions (&file, workspace, "main\\.main");

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (test_count_stacks (profile, "^main\\.main;main\\.between;main\\.inner$"), >, 0);
  g_assert_true (g_str_has_suffix (test_find_function (profile, "main.inner")->file, "/a.go"));

  g_autoptr (KilnElf) elf = kiln_elf_open (path, NULL);
  KilnGoTable *table = kiln_go_table_new (elf);
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const char *source;
      uint32_t line;

      g_assert_true (kiln_go_table_get_line (table, profile->addresses[i].address, &source, &line));
      g_assert_true (kiln_go_table_get_frame_size (table, profile->addresses[i].address, &size));
      g_assert_true (i > 0 || size == 0);
      g_string_append_printf (lines, "%u\n", line);
      largest = MAX (largest, size);
    }
  kiln_go_table_free (table);

  g_autofree char *expected =
      test_workspace_output (workspace, "addr2line -e reference < addresses | sed 's/.*://'");
  g_assert_cmpstr (lines->str, ==, expected);
  g_assert_cmpuint (largest, >=, 16);
}

static void
test_runtimes (void)
{
  static const struct
  {
    const char *symbols[2], *name, *file, *library;
    uint32_t line;
    KilnLanguage language;
    bool is_own, hides_callees;
  } cases[] = {
    { { "py::Cart.total:/srv/my shop/cart.py" },
      "Cart.total",
      "/srv/my shop/cart.py",
      "cart.py",
      0,
      KILN_LANGUAGE_PYTHON,
      true },
    { { "py::<module>:<frozen os>" },
      "<module> (<frozen os>)",
      "<frozen os>",
      "python",
      0,
      KILN_LANGUAGE_PYTHON },
    { { "py::dumps:/usr/lib/python3.13/json/a.py" },
      "dumps",
      "/usr/lib/python3.13/json/a.py",
      "python",
      0,
      KILN_LANGUAGE_PYTHON },
    { { "py::dot:/env/lib/python3.13/site-packages/numpy/a.py" },
      "dot",
      "/env/lib/python3.13/site-packages/numpy/a.py",
      "numpy",
      0,
      KILN_LANGUAGE_PYTHON },
    { { "JS:~get size /srv/a b.js:4:9", "JS:*get size /srv/a b.js:4:9" },
      "get size",
      "/srv/a b.js",
      "a b.js",
      4,
      KILN_LANGUAGE_JAVASCRIPT,
      true,
      true },
    { { "LazyCompile:^ file:///srv/m.mjs:7:1" },
      "<anonymous> (m.mjs:7)",
      "/srv/m.mjs",
      "m.mjs",
      7,
      KILN_LANGUAGE_JAVASCRIPT,
      true },
    { { "JS:~emit node:events:4:2" }, "emit", "node:events", "node", 4, KILN_LANGUAGE_JAVASCRIPT },
    { { "JS:~map /srv/node_modules/@x/y/i.js:1:2" },
      "map",
      "/srv/node_modules/@x/y/i.js",
      "@x/y",
      1,
      KILN_LANGUAGE_JAVASCRIPT },
    { { "long org.shop.Cart$Line.sum(int, byte[])" },
      "org.shop.Cart$Line.sum(int, byte[])",
      "org/shop/Cart.java",
      "Cart.java",
      0,
      KILN_LANGUAGE_JAVA,
      true,
      true },
    { { "void A$$Lambda$1/0x01.run()", "void A$$Lambda$1/0x02.run()" },
      "A$$Lambda$1.run()",
      "A.java",
      "A.java",
      0,
      KILN_LANGUAGE_JAVA,
      true,
      true },
    { { "Ljava/util/HashMap;::put" },
      "java.util.HashMap.put",
      "java/util/HashMap.java",
      "java",
      0,
      KILN_LANGUAGE_JAVA,
      false,
      true },
    { { "StubRoutines (1)" }, "StubRoutines (1)", NULL, "[runtime]" },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  for (uint32_t pid = 1; pid <= 2; pid++)
    {
      g_autofree char *name = g_strdup_printf ("perf-%u.map", pid);
      g_autoptr (GString) map = g_string_new (NULL);

      file.origin.pid = file.origin.tid = pid;
      test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x8000, 0, "//anon");
      for (unsigned i = 0; i < G_N_ELEMENTS (cases); i++)
        {
          g_string_append_printf (map, "%x 10 %s\n", 0x1000 * pid + 16 * i,
                                  cases[i].symbols[pid == 2 && cases[i].symbols[1]]);
          test_synthetic_hit (&file, 0x1000 * pid + 16 * i);
        }
      test_workspace_write (workspace, name, map->str);
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->n_functions, ==, G_N_ELEMENTS (cases));
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const KilnFunction *function = test_find_function (profile, cases[i].name);

      g_assert_cmpstr (function->file, ==, cases[i].file);
      g_assert_cmpstr (function->library, ==, cases[i].library);
      g_assert_cmpuint (function->line, ==, cases[i].line);
      g_assert_cmpint (function->language, ==, cases[i].language);
      g_assert_cmpint (function->kind, ==, cases[i].is_own ? KILN_CODE_OWN : KILN_CODE_LIBRARY);
      g_assert_cmpint (function->hides_callees, ==, cases[i].hides_callees);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (languages); i++)
    {
      g_autofree char *path = g_strconcat ("/languages/", languages[i].name, NULL);
      g_test_add_data_func (path, &languages[i], test_language);
    }
  g_test_add_func ("/languages/go", test_go);
  g_test_add_func ("/languages/runtimes", test_runtimes);
  return g_test_run ();
}
