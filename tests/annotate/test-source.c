#include "annotate/kiln-source.h"
#include "test-profile.h"
#include "test-workspace.h"

/* Opens @path for a program without debug data that was built 2,000 seconds after 1970. */
static KilnSource *
open_source (const char *path, const char *map, const char *symfs, const char *unpacked_dir)
{
  KilnProfileBuilder *builder = test_profile_builder_new ("main 1");
  KilnBinary *binary = &g_array_index (builder->binaries, KilnBinary, 0);

  binary->found = KILN_FOUND_SYMBOLS;
  binary->code_time = INT64_C (2000000000000);
  builder->recording.unpacked_dir = unpacked_dir;

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_autoptr (KilnCodebase) codebase =
      kiln_codebase_new (profile, &(KilnSearchPaths){ .symfs = (char *) symfs });
  return kiln_source_new (codebase, 0, 0, path, (const char *[]){ map, NULL });
}

static void
test_line_numbers (void)
{
  static const char *const texts[] = {
    "one\n\ntwo\tx\nlast\n",           "one\r\n\r\ntwo\tx\r\nlast\r\n",     "one\r\rtwo\tx\rlast",
    "\xef\xbb\xbfone\n\ntwo\tx\nlast", "one\n\xe9\xff\x1b\f\ntwo\tx\nlast",
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "a.c");

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      test_workspace_write (workspace, "a.c", texts[i]);

      g_autoptr (KilnSource) source = open_source (path, NULL, NULL, NULL);
      g_autofree char *first = kiln_source_get_line (source, 1);
      g_autofree char *second = kiln_source_get_line (source, 2);
      g_autofree char *third = kiln_source_get_line (source, 3);
      g_assert_cmpuint (kiln_source_count_lines (source), ==, 4);
      g_assert_cmpstr (first, ==, "one");
      g_assert_true (g_utf8_validate (second, -1, NULL) && !strchr (second, 0x1b));
      g_assert_cmpstr (third, ==, "two     x");
      g_assert_null (kiln_source_get_line (source, 5));
    }
}

static KilnSourceState
look_up (const char *path, const char *map, const char *symfs, const char *unpacked_dir)
{
  g_autoptr (KilnSource) source = open_source (path, map, symfs, unpacked_dir);

  return source->state;
}

static void
test_look_up (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *root = test_workspace_path (workspace, "source");
  g_autofree char *found = test_workspace_path (workspace, "source/lib/old.c");
  g_autofree char *map = kiln_source_map_infer ("/build/lib/old.c", found);
  g_autofree char *expected = g_strconcat ("/build=", root, NULL);

  test_workspace_run (workspace, "mkdir -p source/lib && touch outside.c && cd source/lib && touch "
                                 "-d @1000 old.c && touch new.c && mkfifo pipe.c");
  g_assert_cmpstr (map, ==, expected);
  g_assert_cmpint (look_up ("/build/lib/old.c", NULL, NULL, NULL), ==, KILN_SOURCE_MISSING);
  g_assert_cmpint (look_up ("/build/lib/old.c", map, NULL, NULL), ==, KILN_SOURCE_FOUND);
  g_assert_cmpint (look_up ("/buildlib/old.c", map, NULL, NULL), ==, KILN_SOURCE_MISSING);
  g_assert_cmpint (look_up ("/build/lib/new.c", map, NULL, NULL), ==, KILN_SOURCE_CHANGED);
  g_assert_cmpint (look_up ("/build/lib/pipe.c", map, NULL, NULL), ==, KILN_SOURCE_MISSING);
  g_assert_cmpint (look_up ("/lib/old.c", NULL, root, NULL), ==, KILN_SOURCE_FOUND);
  g_assert_cmpint (look_up ("/lib/new.c", NULL, NULL, workspace->dir), ==, KILN_SOURCE_FOUND);
  g_assert_cmpint (look_up ("/../outside.c", NULL, NULL, workspace->dir), ==, KILN_SOURCE_MISSING);
  g_assert_cmpint (look_up (found, NULL, NULL, workspace->dir), ==, KILN_SOURCE_UNVERIFIED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/source/line-numbers", test_line_numbers);
  g_test_add_func ("/source/look-up", test_look_up);
  return g_test_run ();
}
