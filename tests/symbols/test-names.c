/* Every instruction of a program gets the inline chain that binutils gives it, wherever its debug
 * data has been put, and no name at all from the files of another build. */
#include "test-sampling.h"

#define SOURCE "$TESTS/load/programs/inlines.c"
#define GCC "gcc -O2 -g -no-pie " SOURCE
#define CLANG "clang -O2 -g -no-pie " SOURCE
#define SPLIT_OFF "objcopy --only-keep-debug program program.debug && strip program"
#define LINK " && objcopy --add-gnu-debuglink=program.debug program"
#define ID                                                                                         \
  "$(readelf -n program | awk '/Build ID/ { print substr ($3, 1, 2) \"/\" substr ($3, 3) }')"

typedef struct
{
  const char *name;
  const char *tools;     /* a command that fails without them */
  const char *build;     /* makes "reference", which has all its debug data inside */
  const char *rearrange; /* changes "program", at first a copy of that */
} Layout;

static const Layout layouts[] = {
  { "gcc", "true", GCC, "true" },
  { "dwarf-4", "true", GCC " -gdwarf-4", "true" },
  { "dwarf-64", "true", GCC, GCC " -gdwarf64 -o program" },
  { "clang", "clang --version", CLANG " -gdwarf-4", CLANG " -o program" },
  { "lto", "true", GCC, GCC " -flto -o reference && cp reference program" },
  { "zlib", "true", GCC, "objcopy --compress-debug-sections=zlib program" },
  { "zlib-gnu", "true", GCC, "objcopy --compress-debug-sections=zlib-gnu program" },
  { "zstd", "objcopy --help | grep -q zstd", GCC,
    "objcopy --compress-debug-sections=zstd program" },
  { "debuglink", "true", GCC, SPLIT_OFF LINK },
  { "debuglink-checksum", "true", GCC " -Wl,--build-id=none", SPLIT_OFF LINK },
  { "build-id", "true", GCC,
    SPLIT_OFF " && to=debug/.build-id/" ID
              ".debug && mkdir -p $(dirname $to) && mv program.debug $to" },
  { "dwz", "dwz --version", GCC,
    "cp program twin && dwz -m shared.debug program twin && readelf -S program | grep -q altlink" },
  { "dwz-5", "dwz --help | grep -q dwarf-5", GCC,
    "cp program twin && dwz -5 -m shared.debug program twin && readelf -S program | grep -q "
    "debug_sup" },
  { "split-types", "true", GCC,
    GCC " -gsplit-dwarf -fdebug-types-section -fno-eliminate-unused-debug-types -o program && test "
        "$(readelf -SW *.dwo | grep -c debug_info.dwo) -gt 1" },
  { "split-4", "true", GCC, GCC " -gdwarf-4 -gsplit-dwarf -o program" },
  { "split-5", "true", GCC, GCC " -gdwarf-5 -gsplit-dwarf -o program" },
  { "split-clang", "clang --version", CLANG " -gdwarf-4",
    CLANG " -gsplit-dwarf -c -o program.o && clang -no-pie program.o -o program" },
  { "package-4", "dwp --version", GCC,
    GCC " -gdwarf-4 -gsplit-dwarf -o program && dwp -e program && rm *.dwo" },
  { "package-5", "clang --version && $(clang -print-prog-name=llvm-dwp) --version",
    CLANG " -gdwarf-4",
    CLANG " -gsplit-dwarf -c -o program.o && clang -no-pie program.o -o program && $(clang "
          "-print-prog-name=llvm-dwp) -e program -o program.dwp && rm *.dwo" },
};

static KilnProfile *
load_with_debug_dir (const TestWorkspace *workspace)
{
  g_autofree char *dir = test_workspace_path (workspace, "debug");

  return test_load (workspace, "perf.data",
                    &(KilnLoadOptions){ .paths.debug_dirs = (char *[]){ dir, NULL } });
}

static void
test_layout (gconstpointer data)
{
  const Layout *layout = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  if (!test_workspace_require (workspace, layout->tools, layout->tools))
    return;
  test_workspace_run (workspace, "%s -o reference && cp reference program && %s", layout->build,
                      layout->rearrange);
  test_sample_instructions (&file, workspace, "main|outer.*");
  test_synthetic_end (&file);

  g_autoptr (KilnProfile) profile = load_with_debug_dir (workspace);
  g_autofree char *expected = test_workspace_output (
      workspace,
      "addr2line -afi -e reference < addresses | awk '/^0x/ { if (s) print s; s = \"\"; next } "
      "!/:/ { sub (/\\..*/, \"\"); s = $0 (s ? \";\" : \"\") s } END { printf s }'");
  test_assert_stacks (profile, expected);
  g_assert_cmpuint (test_count_stacks (profile, "^outer;between;innermost$"), >, 0);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];

      g_assert_true (g_str_has_suffix (function->file, "/programs/inlines.c")
                     && g_file_test (function->file, G_FILE_TEST_EXISTS));
      g_assert_cmpint (function->inlined, ==,
                       !g_str_has_prefix (function->name, "outer")
                           && !g_str_equal (function->name, "main"));
    }
}

static TestWorkspace *
record_program (const char *flags, const char *labels)
{
  TestWorkspace *workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_run (workspace, GCC " %s -o reference && cp reference program", flags);
  test_sample_instructions (&file, workspace, labels);
  test_synthetic_end (&file);
  return workspace;
}

static void
assert_after (const TestWorkspace *workspace,
              const char *command,
              const char *pattern,
              KilnFound found)
{
  test_workspace_run (workspace, "%s", command);

  g_autoptr (KilnProfile) profile = load_with_debug_dir (workspace);
  g_assert_cmpuint (profile->n_samples, >, 0);
  g_assert_cmpuint (test_count_stacks (profile, pattern), ==, profile->n_samples);
  g_assert_cmpint (test_find_binary (profile, "program")->found, ==, found);
}

static void
test_cold_part (void)
{
  g_autoptr (TestWorkspace) workspace = record_program ("", "outer.*cold");
  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  g_autofree char *alone = test_describe_stack (profile, profile->samples[0].stack, false);

  g_assert_true (g_str_has_suffix (alone, ".cold"));
  assert_after (workspace, "strip --strip-debug program", "^outer$", KILN_FOUND_SYMBOLS);
}

static void
test_plt (gconstpointer flags)
{
  g_autoptr (TestWorkspace) workspace = record_program (flags, "puts@plt");

  assert_after (workspace, "strip program", "^puts@plt$", KILN_FOUND_STRIPPED);
}

static void
test_mini_debug_info (void)
{
  g_autoptr (TestWorkspace) workspace = record_program ("", "outer.*");

  assert_after (workspace,
                SPLIT_OFF " && strip --strip-debug program.debug && xz program.debug && objcopy "
                          "--add-section .gnu_debugdata=program.debug.xz program",
                "^outer$", KILN_FOUND_SYMBOLS);
}

static void
test_other_build (gconstpointer flags)
{
  g_autoptr (TestWorkspace) workspace = record_program (flags, "outer.*");
  g_autofree char *rebuild = g_strdup_printf (GCC " %s -O1 -o other", (const char *) flags);

  test_workspace_run (workspace, "%s && touch -d tomorrow perf.data", rebuild);
  assert_after (workspace, SPLIT_OFF LINK " && objcopy --only-keep-debug other program.debug",
                "^program\\+0x[0-9a-f]+$", KILN_FOUND_STRIPPED);
  assert_after (workspace, "touch -d yesterday perf.data && cp other program", "^\\[program\\]$",
                KILN_FOUND_CHANGED);
  assert_after (workspace, "mkdir debug && cp reference debug/program", "^outer",
                KILN_FOUND_DEBUG_INFO);
}

static void
test_stale_split_file (void)
{
  g_autoptr (TestWorkspace) workspace = record_program ("-gsplit-dwarf", "outer.*");

  assert_after (workspace,
                "sed s/between/renamed/ " SOURCE
                " > inlines.c && gcc -O2 -g -gsplit-dwarf inlines.c -o reference",
                "^outer$", KILN_FOUND_DEBUG_INFO);
}

static void
test_debug_file_alone (void)
{
  g_autoptr (TestWorkspace) workspace = record_program ("", "outer.*");

  assert_after (workspace, SPLIT_OFF " && rm program", "^outer", KILN_FOUND_DEBUG_INFO);
}

static void
test_symfs (void)
{
  g_autoptr (TestWorkspace) workspace = record_program ("-Wl,--build-id=none", "outer.*");
  g_autofree char *root = test_workspace_path (workspace, "root");

  test_workspace_run (workspace, "mkdir -p root$PWD && mv program root$PWD");

  g_autoptr (KilnProfile) profile =
      test_load (workspace, "perf.data", &(KilnLoadOptions){ .paths.symfs = root });
  g_assert_cmpuint (test_count_stacks (profile, "^outer"), ==, profile->n_samples);
}

/* GCC gives no mangled name to a function that no other file can call. */
static void
test_local_functions (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_write (
      workspace, "local.cpp",
      "volatile int sink;\n"
      "namespace shop { namespace { struct Till { void ring (int n) { sink = n; } }; } }\n"
      "static void both (int n) { sink = n + 1; }\n"
      "void (*escape) (int) = both;\n"
      "int main (int n, char **) { shop::Till ().ring (n); both (n); [n] { sink = n + 2; } (); "
      "}\n");
  test_workspace_run (workspace,
                      "g++ -O2 -g -no-pie local.cpp -o reference && cp reference program");
  test_sample_instructions (&file, workspace, "main|.*both.*");

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (
      test_count_stacks (profile, "^main;shop::\\(anonymous namespace\\)::Till::ring$"), >, 0);
  g_assert_cmpuint (test_count_stacks (profile, "^main;main::{lambda:5:\\d+}::operator\\(\\)$"), >,
                    0);
  g_assert_cmpuint (test_count_stacks (profile, "^main;both\\(int\\)$"), >, 0);
  g_assert_cmpuint (profile->n_functions, ==, 4);
}

static void
test_namesakes (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_run (workspace,
                      "mkdir 1 2; for n in 1 2; do echo \"static int init (void) { return $n; } "
                      "int (*p$n) (void) = init;\" > $n/a.c; done");
  for (int debug = 0; debug < 2; debug++)
    {
      test_workspace_run (workspace,
                          "gcc -O2 -g%d -no-pie 1/a.c 2/a.c " SOURCE
                          " -o reference && cp reference program",
                          debug);
      test_sample_instructions (&file, workspace, "init");

      g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
      g_assert_cmpuint (profile->n_functions, ==, 2);
      g_assert_cmpuint (profile->n_frames, ==, 2);
    }
}

/* Returns: (transfer full): the profile of the functions @labels of @source, after @build. */
static KilnProfile *
build_and_sample (const TestWorkspace *workspace,
                  const char *source,
                  const char *build,
                  const char *labels)
{
  TestSynthetic file;

  test_workspace_write (workspace, "source", source);
  test_workspace_run (workspace, "%s && cp reference program", build);
  test_sample_instructions (&file, workspace, labels);
  return test_synthetic_load (&file, NULL);
}

static void
test_stripped (gconstpointer flags)
{
  g_autoptr (TestWorkspace) workspace =
      record_program (flags, "main|outer(\\.(constprop|isra)\\.0)?");
  g_autofree char *expected = test_workspace_output (
      workspace,
      "strip program && nm reference | awk '$3 ~ /^(main|outer(.constprop.0|.isra.0)?)$/ { sub "
      "(/^0*/, \"\"); print \"program+0x\" $1 }' | sort");
  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);

  g_assert_cmpuint (profile->n_functions, ==, 2);
  g_assert_true (profile->functions[0].unnamed && !profile->functions[0].is_catch_all);

  g_autofree char *names =
      g_strdup_printf ("%s\n%s\n", profile->functions[0].name, profile->functions[1].name);
  g_assert_cmpstr (names, ==, expected);
}

static void
test_symbol_without_size (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) profile = build_and_sample (
      workspace,
      ".text\nlabel: .cfi_startproc\nret\n.cfi_endproc\n.cfi_startproc\nret\n.cfi_endproc\n",
      "as source -o a.o && ld -e 0 --build-id a.o -o reference", "label");

  g_assert_cmpuint (test_count_stacks (profile, "^label$"), ==, 1);
  g_assert_cmpuint (test_count_stacks (profile, "^program\\+0x"), ==, 1);
}

static void
test_static_stubs (gconstpointer linker)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *check = g_strdup_printf ("ld.%s --version", (const char *) linker);
  TestSynthetic file;

  if (!test_workspace_require (workspace, check, check))
    return;
  test_workspace_write (workspace, "a.c",
                        "static void work (void) { }\n"
                        "static void *r (void) { return work; }\n"
                        "static void *s (void) { return work + 1; }\n"
                        "void first (void) __attribute__ ((ifunc (\"r\")));\n"
                        "void second (void) __attribute__ ((ifunc (\"s\")));\n"
                        "int main (void) { first (); second (); }\n");

  g_autofree char *targets = test_workspace_output (
      workspace,
      "gcc -static -fuse-ld=%s a.c -o program && objdump -d --disassemble=main program | sed -n "
      "'s/.*\\(call\\|bl\\)[ \\t]*\\([0-9a-f]*\\) <.*/\\2/p'",
      (const char *) linker);
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  for (char *next = targets; *next; next++)
    test_synthetic_hit (&file, g_ascii_strtoull (next, &next, 16));

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "first@plt\nsecond@plt");
}

static void
test_obsolete_alias (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) profile = build_and_sample (
      workspace, "void put (void) { }\n__asm__ (\".symver put,put_of_old@ONE\");\n",
      "echo 'ONE { global: *; };' > versions && gcc -shared -Wl,--version-script=versions -xc "
      "source -o reference",
      "put.*");

  assert_after (workspace, "true", "^put$", KILN_FOUND_SYMBOLS);
  assert_after (workspace, "strip program", "^put$", KILN_FOUND_STRIPPED);
  g_assert_cmpuint (profile->n_functions, ==, 1);
}

static void
test_lambdas (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) profile = build_and_sample (
      workspace, "volatile int a, b;\nint main () {\n[] { a = 1; } (); [] { b = 2; } (); }\n",
      "g++ -O2 -g -no-pie -xc++ source -o reference", "main");

  g_assert_cmpuint (profile->n_functions, ==, 3);
  g_assert_cmpuint (test_count_stacks (profile, "^main;main::{lambda:3:2}::operator\\(\\)$"), >, 0);
  g_assert_cmpuint (test_count_stacks (profile, "^main;main::{lambda:3:20}::operator\\(\\)$"), >,
                    0);
  g_assert_cmpuint (test_find_function (profile, "main::{lambda:3:2}::operator()")->line, ==, 3);
}

static void
test_parts (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) profile =
      build_and_sample (workspace,
                        "void rest (void) __asm__ (\"main.part.0\");\nvoid rest (void) { }\nint "
                        "main (void) { rest (); }\n",
                        "gcc -no-pie -xc source -o reference", "main.*");

  g_assert_true (test_find_function (profile, "main.part.0")->is_part);
  g_assert_false (test_find_function (profile, "main")->is_part);
  g_assert_cmpuint (test_count_stacks (profile, "^main$"), ==, profile->n_samples);
}

static void
test_folded_code (gconstpointer linker)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *check =
      g_strdup_printf ("clang --version && ld.%s --version", (const char *) linker);
  g_autofree char *build = g_strdup_printf (
      "clang -O2 -g -no-pie -ffunction-sections -fuse-ld=%s -Wl,--icf=all -xc source -o reference",
      (const char *) linker);

  if (!test_workspace_require (workspace, check, check))
    return;
  for (int swapped = 0; swapped < 2; swapped++)
    {
      const char *names[] = { "a", "longer" };
      g_autofree char *source = g_strdup_printf (
          "volatile int sink;\n#define PAIR(name) static void in_##name (void) { sink = 7; } "
          "__attribute__ ((noinline)) void name (void) { in_##name (); }\n"
          "PAIR (%s)\nPAIR (%s)\nint main (void) { a (); longer (); }\n",
          names[swapped], names[!swapped]);
      g_autoptr (KilnProfile) profile = build_and_sample (workspace, source, build, "a|longer");

      g_assert_cmpuint (test_count_stacks (profile, "^(\\w+);in_\\1$"), >, 0);
      g_assert_cmpuint (test_count_stacks (profile, "^(\\w+)(;in_\\1)?$"), ==, profile->n_samples);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (layouts); i++)
    {
      g_autofree char *path = g_strconcat ("/names/layout/", layouts[i].name, NULL);
      g_test_add_data_func (path, &layouts[i], test_layout);
    }
  g_test_add_func ("/names/cold-part", test_cold_part);
  g_test_add_data_func ("/names/plt/lazy", "", test_plt);
  g_test_add_data_func ("/names/plt/bound", "-Wl,-z,now,-z,ibtplt", test_plt);
  g_test_add_func ("/names/mini-debug-info", test_mini_debug_info);
  g_test_add_data_func ("/names/other-build/by-id", "", test_other_build);
  g_test_add_data_func ("/names/other-build/without-id", "-Wl,--build-id=none", test_other_build);
  g_test_add_func ("/names/stale-split-file", test_stale_split_file);
  g_test_add_func ("/names/debug-file-alone", test_debug_file_alone);
  g_test_add_func ("/names/symfs", test_symfs);
  g_test_add_func ("/names/local-functions", test_local_functions);
  g_test_add_func ("/names/namesakes", test_namesakes);
  g_test_add_data_func ("/names/stripped/with-table", "", test_stripped);
  g_test_add_data_func ("/names/stripped/static", "-static", test_stripped);
  g_test_add_data_func ("/names/static-stubs/bfd", "bfd", test_static_stubs);
  g_test_add_data_func ("/names/static-stubs/gold", "gold", test_static_stubs);
  g_test_add_data_func ("/names/static-stubs/lld", "lld", test_static_stubs);
  g_test_add_func ("/names/symbol-without-size", test_symbol_without_size);
  g_test_add_func ("/names/obsolete-alias", test_obsolete_alias);
  g_test_add_func ("/names/lambdas", test_lambdas);
  g_test_add_func ("/names/parts", test_parts);
  g_test_add_data_func ("/names/folded-code/gold", "gold", test_folded_code);
  g_test_add_data_func ("/names/folded-code/lld", "lld", test_folded_code);
  return g_test_run ();
}
