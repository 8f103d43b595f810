/* Which code counts as the user's. */
#include "test-sampling.h"

typedef struct
{
  const char *name;
  const char *process;  /* the name that the process has */
  const char *script;   /* a line of its JIT map, or NULL */
  const char *paths[7]; /* the program first; "+" marks the user's, and "-" one without samples */
} Run;

static const Run runs[] = {
  { "built",
    "app",
    NULL,
    { "+/home/u/app", "+/home/u/libapp.so", "/usr/lib/libLLVM-14.so.1", "/usr/bin/dash",
      "/opt/x/libstdc++.so.6" } },
  { "clang",
    "clang",
    NULL,
    { "+/usr/lib/llvm-14/bin/clang", "+/usr/lib/llvm-14/lib/libclang-cpp.so.14",
      "+/usr/lib/x86_64-linux-gnu/libLLVM-14.so.1", "/usr/lib/x86_64-linux-gnu/libz.so.1",
      "/usr/lib/x86_64-linux-gnu/libc.so.6" } },
  { "postgres",
    "postgres",
    NULL,
    { "+/usr/lib/postgresql/15/bin/postgres", "+/usr/lib/postgresql/15/lib/plpgsql.so",
      "/usr/lib/x86_64-linux-gnu/libssl.so.3" } },
  { "launched",
    "rustc",
    NULL,
    { "+/home/u/.cargo/bin/rustup", "-/home/u/.rustup/t/bin/rustc",
      "+/home/u/.rustup/t/lib/libLLVM.so.22", "/home/u/.rustup/t/lib/libstd-01.so" } },
  { "interpreter",
    "python3",
    "py::f:/home/u/a.py",
    { "/opt/py/bin/python3.13", "/opt/py/lib/libpython3.13.so.1.0", "+/home/u/fast.cpython-313.so",
      "/env/site-packages/numpy/umath.so" } },
  { "interpreter-alone", "python3", NULL, { "+/usr/bin/python3.11", "/usr/lib/libm.so.6" } },
};

static void
test_binaries (gconstpointer data)
{
  const Run *run = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *map = g_strconcat ("1000 10 ", run->script, NULL);
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  file.info.os_release = "0.1-elsewhere";
  test_synthetic_add (&file,
                      (PdSideband){ .type = PD_RECORD_COMM, .comm = { 1, 1, run->process } });
  for (uint64_t i = 0; run->paths[i]; i++)
    {
      test_synthetic_map (&file, PD_MISC_USER, (i + 1) << 16, 0x1000, 0,
                          strchr (run->paths[i], '/'));
      if (run->paths[i][0] != '-')
        test_synthetic_hit (&file, (i + 1) << 16);
    }
  test_workspace_write (workspace, "perf-1.map", map);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, "//anon");
  test_synthetic_hit (&file, 0x1000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  for (const char *const *path = run->paths; *path; path++)
    {
      g_autofree char *name = g_strdup_printf ("[%s]", kiln_path_get_file_name (*path));

      g_test_message ("%s", *path);
      if (**path != '-')
        g_assert_cmpint (test_find_function (profile, name)->kind, ==,
                         **path == '+' ? KILN_CODE_OWN : KILN_CODE_LIBRARY);
    }
}

/* Without debug data, only their names tell the libraries that were linked in. */
static void
test_linked_libraries (void)
{
  static const char *const cases[][2] = {
    { "app::tally", "program" },
    { "<app::Grid as core::fmt::Display>::fmt", "program" },
    { "<alloc::vec::Vec<T> as app::Shape>::area", "program" },
    { "std::vector<int> shop::load<int>(int)", "program" },
    { "hash", "program" },
    { "hashbrown::raw::RawTable<T,A>::reserve_rehash", "hashbrown" },
    { "<alloc::vec::Vec<app::Grid> as core::ops::Drop>::drop", "alloc" },
    { "<&T as core::fmt::Debug>::fmt", "core" },
    { "<str>::trim", "core" },
    { "unsigned long std::__lg<long>(long)", "std" },
    { "net/http.(*Server).Serve", "net/http" },
    { "_int_malloc", "libc" },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GString) source = g_string_new (".text\n");
  TestSynthetic file;

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    g_string_append_printf (source, "\"%s\": ret\n", cases[i][0]);
  test_workspace_write (workspace, "a.s", source->str);
  test_workspace_run (
      workspace, "as a.s -o a.o && ld -e 0 --build-id a.o -o reference && cp reference program");
  test_sample_instructions (&file, workspace, ".*");

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const KilnFunction *function = test_find_function (profile, cases[i][0]);

      g_assert_cmpstr (function->library, ==, cases[i][1]);
      g_assert_cmpint (function->kind == KILN_CODE_OWN, ==, g_str_equal (cases[i][1], "program"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_autofree char *path = g_strconcat ("/ownership/binaries/", runs[i].name, NULL);
      g_test_add_data_func (path, &runs[i], test_binaries);
    }
  g_test_add_func ("/ownership/linked-libraries", test_linked_libraries);
  return g_test_run ();
}
