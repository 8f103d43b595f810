/* Exports, read back by other people's programs where those are installed. */
#include <cairo.h>

#include "export/kiln-export.h"
#include "export/kiln-output.h"
#include "export/kiln-picture.h"
#include "tables/kiln-tables.h"
#include "test-profile.h"
#include "test-workspace.h"

#define PLAIN "main;work;^mix 5\nmain;work 2\nmain;work;mix 1\nmain;io 2 tid=2 comm=writer\n"
#define HOSTILE "main;<script>&\"\033[2J 5\nmain;=cmd(),x 5\n"

typedef struct
{
  TestWorkspace *workspace;
  KilnAnalysis *analysis;
  KilnOutput *output; /* "out" in the workspace */
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer stacks)
{
  g_autoptr (KilnProfile) profile = test_profile_new (stacks);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  fixture->workspace = test_workspace_new ();
  fixture->analysis = kiln_analysis_new (profile, query, NULL);

  g_autofree char *path = test_workspace_path (fixture->workspace, "out");
  fixture->output = kiln_output_open (path, NULL, NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer stacks)
{
  g_clear_pointer (&fixture->output, kiln_output_free);
  kiln_analysis_unref (fixture->analysis);
  test_workspace_free (fixture->workspace);
}

static void
assert_output (Fixture *fixture, const char *command, const char *expected)
{
  g_assert_true (!fixture->output || kiln_output_commit (fixture->output, NULL));

  g_autofree char *output = test_workspace_output (fixture->workspace, "%s", command);
  g_assert_cmpstr (output, ==, expected);
}

static void
test_folded (Fixture *fixture, gconstpointer stacks)
{
  kiln_export_folded (fixture->analysis, true, fixture->output->stream);
  assert_output (fixture, "cat out", "main;io 2\nmain;work 2\nmain;work;mix 6\n");
}

static void
test_speedscope (Fixture *fixture, gconstpointer stacks)
{
  kiln_export_speedscope (fixture->analysis, false, fixture->output->stream);
  assert_output (fixture, "python3 \"$TESTS/export/check-speedscope.py\" out",
                 "app (1);main;work 2000\napp (1);main;work;mix 6000\nwriter (2);main;io 2000\n");
}

static void
test_pprof (Fixture *fixture, gconstpointer stacks)
{
  if (!test_workspace_require (fixture->workspace, "go tool pprof", "go tool -n pprof"))
    return;
  kiln_export_pprof (fixture->analysis, &(KilnSearchPaths){ 0 }, fixture->output->stream);
  assert_output (fixture, "go tool pprof -top -unit=ns out | awk '/%.*%.*% / { print $1, $4, $6 }'",
                 "6000ns 6000ns mix\n2000ns 2000ns io\n2000ns 8000ns work\n0 10000ns main\n");
  assert_output (fixture,
                 "go tool pprof -top -sample_index=samples -tagfocus=thread=writer out | awk '/ "
                 "main$/ { print $4 }'",
                 "2\n");
  assert_output (fixture, "go tool pprof -traces out | grep -c 'mix (inline)'", "1\n");
}

static void
draw (Fixture *fixture, KilnPictureFormat format)
{
  g_autoptr (KilnFlame) flame = kiln_flame_new (fixture->analysis->tree, KILN_BY_NAME, 0);

  g_assert_true (kiln_export_picture (&(KilnPicture){ format, flame, "<b>\033" },
                                      fixture->output->stream, NULL));
}

static void
test_svg (Fixture *fixture, gconstpointer stacks)
{
  if (!test_workspace_require (fixture->workspace, "xmllint and rsvg-convert",
                               "command -v xmllint && command -v rsvg-convert"))
    return;
  draw (fixture, KILN_PICTURE_SVG);
  assert_output (fixture, "xmllint --xpath 'count(//*[local-name()=\"title\"])' out", "4\n");
  assert_output (
      fixture,
      "xmllint --xpath 'count(//*[local-name()=\"text\"][starts-with(., \"<script>&\")])' out",
      "1\n");
  assert_output (fixture, "rsvg-convert out -o out.png && head -c 4 out.png | tail -c 3", "PNG");
}

/* Returns: the width of the run of pixels in row @y that starts at the left margin. */
static int
measure_box (cairo_surface_t *image, int y)
{
  const uint32_t *row = (const uint32_t *) (cairo_image_surface_get_data (image)
                                            + (size_t) y * cairo_image_surface_get_stride (image));
  int start = 0, end;

  while (start < cairo_image_surface_get_width (image) && (row[start] & 0xffffff) == 0xffffff)
    start++;
  for (end = start; end < cairo_image_surface_get_width (image) && row[end] == row[start];)
    end++;
  return end - start;
}

/* From the top, the rows start with boxes of 50%, 20% (io, by name), 100% and 100%. */
static void
test_pixels (Fixture *fixture, gconstpointer stacks, KilnPictureFormat format, const char *convert)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "out.png");
  g_autoptr (GString) widths = g_string_new (NULL);

  draw (fixture, format);
  assert_output (fixture, convert, "");

  cairo_surface_t *image = cairo_image_surface_create_from_png (path);
  for (int y = 0, above = 0; y < cairo_image_surface_get_height (image); y++)
    {
      /* Its round corners and the gap to the next take some pixels off a box's top. */
      int width = measure_box (image, y), percent = width < 3 ? 0 : lround ((width + 5) / 11.8);

      if (percent >= 5 && above == 0 && (y == 0 || measure_box (image, y - 1) < 3))
        g_string_append_printf (widths, "%d ", percent);
      above = percent;
    }
  cairo_surface_destroy (image);
  g_assert_cmpstr (widths->str, ==, "50 20 100 100 ");
}

static void
test_png (Fixture *fixture, gconstpointer stacks)
{
  test_pixels (fixture, stacks, KILN_PICTURE_PNG, "mv out out.png");
}

static void
test_pdf (Fixture *fixture, gconstpointer stacks)
{
  if (!test_workspace_require (fixture->workspace, "pdftoppm", "command -v pdftoppm"))
    return;
  test_pixels (fixture, stacks, KILN_PICTURE_PDF, "pdftoppm -png -r 72 -singlefile out out");
  assert_output (fixture, "pdftotext out - | grep -cx -e main -e work -e io", "3\n");
}

static void
test_tables (Fixture *fixture, gconstpointer stacks)
{
  g_autoptr (KilnTable) table =
      kiln_table_new_tree (fixture->analysis, fixture->analysis->tree, NULL);
  KilnJson json = { fixture->output->stream };

  kiln_table_write_json (table, NULL, &json);
  assert_output (fixture, "jq -r '.[1].name' out", "<script>&\"\033[2J\n");
  kiln_table_write_csv (table, false, fixture->output->stream);
  assert_output (fixture, "tail -n 2 out",
                 "1,5,5000,50,5,5000,50,app,\"<script>&\"\"\\x1b[2J\",false\n1,5,5000,50,5,5000,50,"
                 "app,\"'=cmd(),x\",false\n");
  kiln_table_write_text (table, 2, 10, fixture->output->stream);
  assert_output (fixture, "tail -n 1 out",
                 " 50%  5.0 µs        50%  5.0 µs  app      <sc…\\x1b[2J\n");
}

static void
test_whole_or_nothing (Fixture *fixture, gconstpointer stacks)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "out");
  g_autoptr (GError) error = NULL;

  test_workspace_write (fixture->workspace, "out", "old");
  fputs ("half", fixture->output->stream);
  g_clear_pointer (&fixture->output, kiln_output_free);
  assert_output (fixture, "ls -A; cat out", "out\nold");
  g_assert_null (kiln_output_open (path, (const char *[]){ path, NULL }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/export/folded", Fixture, PLAIN, set_up, test_folded, tear_down);
  g_test_add ("/export/speedscope", Fixture, PLAIN, set_up, test_speedscope, tear_down);
  g_test_add ("/export/pprof", Fixture, PLAIN, set_up, test_pprof, tear_down);
  g_test_add ("/export/svg", Fixture, HOSTILE, set_up, test_svg, tear_down);
  g_test_add ("/export/png", Fixture, PLAIN, set_up, test_png, tear_down);
  g_test_add ("/export/pdf", Fixture, PLAIN, set_up, test_pdf, tear_down);
  g_test_add ("/export/tables", Fixture, HOSTILE, set_up, test_tables, tear_down);
  g_test_add ("/export/whole-or-nothing", Fixture, PLAIN, set_up, test_whole_or_nothing, tear_down);
  return g_test_run ();
}
