/* Costs stand beside the code and the source that ran, or there is a notice. */
#include "test-recording.h"
#include "test-synthetic.h"

#define SOURCE "int counter;\nint main (void)\n{\n  counter++;\n  return 0;\n}\n"

/* Writes @source to a.c, runs @build to make "program", and samples the start of main. */
static TestRecording *
record (const TestWorkspace *workspace, const char *source, const char *build)
{
  TestSynthetic file;

  test_workspace_write (workspace, "a.c", source);

  g_autofree char *address =
      test_workspace_output (workspace, "%s -o program && nm program | grep ' main$'", build);
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  test_synthetic_hit (&file, g_ascii_strtoull (address, NULL, 16));
  test_synthetic_end (&file);
  return test_recording_load (workspace, NULL);
}

static void
assert_source (const TestWorkspace *workspace,
               const TestRecording *recording,
               const char *change,
               KilnSourceState state,
               bool is_compiled)
{
  test_workspace_run (workspace, "%s", change);

  g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "main");
  const KilnSource *source = annotation->sources->pdata[0];
  g_assert_cmpint (source->state, ==, state);
  g_assert_cmpint (source->is_compiled, ==, is_compiled);
}

static void
test_checksum (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "clang", "clang --version"))
    return;

  g_autoptr (TestRecording) recording = record (workspace, SOURCE, "clang -gdwarf-5 a.c");
  assert_source (workspace, recording, "touch -d tomorrow a.c", KILN_SOURCE_FOUND, true);
  assert_source (workspace, recording, "sed -i s/++/--/ a.c && touch -d yesterday a.c",
                 KILN_SOURCE_CHANGED, false);
}

static void
test_without_checksum (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (TestRecording) recording = record (workspace, SOURCE, "gcc -gdwarf-4 a.c");

  assert_source (workspace, recording, "cp -p a.c kept.c", KILN_SOURCE_FOUND, true);
  assert_source (workspace, recording, "touch -d tomorrow a.c", KILN_SOURCE_CHANGED, false);
  assert_source (workspace, recording, "(echo; cat kept.c) > a.c && touch -d yesterday a.c",
                 KILN_SOURCE_CHANGED, false);
  assert_source (workspace, recording, "head -n 4 kept.c > a.c && touch -d yesterday a.c",
                 KILN_SOURCE_CHANGED, false);
}

static void
test_line_directive (void)
{
  static const char *const cases[][2] = { { "secret", "main ()\n" }, { "secret.c", "int key;\n" } };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *source =
          g_strdup_printf ("#line 1 \"%s\"\nint main (void) { }\n", cases[i][0]);

      test_workspace_write (workspace, cases[i][0], cases[i][1]);

      g_autoptr (TestRecording) recording = record (workspace, source, "gcc -g a.c");
      assert_source (workspace, recording, "true", KILN_SOURCE_FOUND, false);
    }
}

static void
test_paths (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *map = g_strconcat (".=", workspace->dir, "/real", NULL);
  g_autoptr (TestRecording) linked = record (workspace, SOURCE,
                                             "mkdir -p real/deep && mv a.c real && echo > a.c && "
                                             "ln -s real/deep link && gcc -g $PWD/link/../a.c");

  assert_source (workspace, linked, "true", KILN_SOURCE_FOUND, true);

  g_autoptr (TestRecording) dotted =
      record (workspace, SOURCE,
              "mv a.c real/deep && gcc -g $PWD/real/deep/a.c -ffile-prefix-map=$PWD=. "
              "-ffile-prefix-map=$PWD/real=.");
  const KilnFunction *function = &dotted->profile->functions[0];
  g_assert_cmpstr (function->file, ==, "./deep/a.c");

  g_autoptr (KilnSource) source =
      kiln_source_new (dotted->codebase, 0, 0, function->file, (const char *[]){ map, NULL });
  g_assert_cmpint (source->state, ==, KILN_SOURCE_FOUND);
}

/* The lines of the function that the linker drops start at address 0, and reach over main. */
static void
test_discarded_lines (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (TestRecording) recording =
      record (workspace, SOURCE,
              "(echo 'void unused (void) {'; seq -f 'counter += %g;' 1000; echo }) >> a.c && gcc "
              "-g -fPIE -pie -ffunction-sections -Wl,--gc-sections,-z,max-page-size=4096 a.c");
  g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "main");

  g_assert_cmpuint (annotation->n_instructions, >, 4);
  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    g_assert_cmpuint (annotation->lines[annotation->instructions[i].line].number - 3, <=, 3);
}

static void
test_data_operand (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GString) listing = g_string_new (NULL);

  if (!test_workspace_require (workspace, "x86-64", "test $(uname -m) = x86_64"))
    return;

  g_autoptr (TestRecording) recording =
      record (workspace, "int puts (), pair[2];\nint main (void) { pair[1] = puts (); }\n",
              "gcc -w -O2 -fno-plt a.c");
  g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "main");
  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    g_string_append_printf (listing, "%s\n", annotation->instructions[i].text);
  g_assert_nonnull (strstr (listing->str, "(%rip)  # puts@got\n"));
  g_assert_nonnull (strstr (listing->str, "(%rip)  # pair+0x4\n"));
}

static void
test_binary_changes (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (TestRecording) recording = record (workspace, SOURCE, "gcc -g a.c");
  g_autoptr (KilnAnnotation) before = test_recording_annotate (recording, "main");
  g_autoptr (GError) error = NULL;

  /* Stripped in place, it is still the same code. */
  test_workspace_run (workspace, "strip program -o other && cat other > program");

  g_autoptr (KilnAnnotation) stripped = test_recording_annotate (recording, "main");
  g_assert_cmpuint (stripped->n_instructions, ==, before->n_instructions);

  test_workspace_run (workspace, "gcc -O2 a.c -o other && cat other > program");
  g_assert_null (kiln_annotation_new (recording->codebase, recording->analysis, 0, KILN_SYNTAX_ATT,
                                      NULL, &error));
  g_assert_cmpstr (error->message, ==,
                   "program has changed or gone since the recording was opened.");
}

static void
test_scripts (void)
{
  static const struct
  {
    const char *name;
    uint32_t first, last;
  } cases[] = { { "Till.total", 4, 7 }, { "count", 2, 4 }, { "shop.Cart.sum(int)", 4, 6 } };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_write (
      workspace, "a.py",
      "def total():\n  pass\nclass Till:\n  def total(self):\n    a = 1\n\n    return a\nTill()\n");
  test_workspace_write (workspace, "a.js",
                        "'use strict'\nfunction count() {\n  return 1\n}\ncount()\n");
  test_workspace_run (
      workspace,
      "mkdir -p src/main/java/shop && printf '1000 10 py::Till.total:%%s/a.py\\n1010 10 JS:*count "
      "%%s/a.js:2:15\\n1020 10 int shop.Cart.sum(int)\\n' $PWD $PWD > perf-1.map");
  test_workspace_write (workspace, "src/main/java/shop/Cart.java",
                        "package shop;\nclass Cart {\n  int first = sum(1);\n  static int sum(int "
                        "n) {\n    return n;\n  }\n}\n");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, "//anon");
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    test_synthetic_hit (&file, 0x1000 + 16 * i);
  test_synthetic_end (&file);

  g_autoptr (TestRecording) recording = test_recording_load (workspace, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, cases[i].name);

      g_assert_true (annotation->lacks_code && annotation->lines[0].source->is_compiled);
      g_assert_cmpuint (annotation->lines[0].number, ==, cases[i].first);
      g_assert_cmpuint (annotation->lines[0].cost.inclusive.samples, ==, 1);
      g_assert_cmpuint (annotation->lines[annotation->n_lines - 1].number, ==, cases[i].last);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/trust/checksum", test_checksum);
  g_test_add_func ("/trust/without-checksum", test_without_checksum);
  g_test_add_func ("/trust/line-directive", test_line_directive);
  g_test_add_func ("/trust/paths", test_paths);
  g_test_add_func ("/trust/discarded-lines", test_discarded_lines);
  g_test_add_func ("/trust/data-operand", test_data_operand);
  g_test_add_func ("/trust/binary-changes", test_binary_changes);
  g_test_add_func ("/trust/scripts", test_scripts);
  return g_test_run ();
}
