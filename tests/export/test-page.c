/* The page for a colleague, in a real browser. */
#include "test-workspace.h"

#define KILN "'" KILN_CLI "'"

/* Returns: (transfer full): what use-page.js saw in page.html, with braces for angle brackets. */
static char *
use_page (const TestWorkspace *workspace)
{
  return test_workspace_output (
      workspace, "{ cat page.html; echo '<script>{'; cat \"$TESTS/export/use-page.js\"; echo "
                 "'}</script>'; } >used.html && "
                 "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
                 "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom \"file://$PWD/used.html\" "
                 "2>/dev/null | sed -n 's/^= //p'");
}

static void
test_browser (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "Chromium", "command -v chromium"))
    return;
  test_workspace_write (workspace, "a",
                        "main;parse;<b>x 600\nmain;parse 100\nmain;</script><img src=x> 300\n");
  test_workspace_write (workspace, "b",
                        "main;parse;<b>x 100\nmain;parse 100\nmain;</script><img src=x> 300\n");
  test_workspace_run (workspace, KILN " export a -o page.html");

  g_autofree char *single = use_page (workspace);
  g_assert_cmpstr (
      single, ==,
      "lead weight: 1,000\n"
      "boxes all,main,parse,{b}x,{/script}{img src=x}\n"
      "tooltip parse|Self 10.0% (100, 100 samples)|Inclusive 70.0% (700, 700 samples)\n"
      "zoomed all,main,parse,{b}x 100%\n"
      "found parse,{/script}{img src=x}\n"
      "rows parse,{/script}{img src=x}\n"
      "inverted all,{b}x,parse,main,{/script}{img src=x},main,parse,main\n"
      "markup 0\n");
  test_workspace_run (workspace, KILN " diff a b -o page.html");

  g_autofree char *compared = use_page (workspace);
  g_assert_true (
      g_str_has_prefix (compared, "lead Before and after: weight 1,000 → 500 (-50%).\n"));
  g_assert_nonnull (strstr (compared, "tooltip parse|700 → 200 (-71%)\n"));
}

static void
test_size (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_run (workspace, "awk 'BEGIN { for (i = 0; i < 6000; i++) printf "
                                 "\"main;group%%d;f%%0300d %%d\\n\", i %% 50, i, 100 + i }' | " KILN
                                 " export - -o page.html && grep -q group49 page.html && test $(wc "
                                 "-c <page.html) -lt 2000000");
}

static void
test_privacy (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace))
    return;
  test_workspace_write (workspace, "a.c",
                        "int main (void) {\n  for (volatile int secret_code = 0; secret_code < "
                        "50000000; secret_code++);\n}\n");
  test_workspace_run (workspace, "cc -g a.c && perf record -q -N --no-bpf-event -e cpu-clock:u -g "
                                 "-o perf.data ./a.out secret_word && " KILN
                                 " export -o page.html && ! grep secret page.html && " KILN
                                 " export -o page.html --with-source && grep -q secret_code "
                                 "page.html && ! grep secret_word page.html && " KILN
                                 " export -o page.html --with-arguments && grep -q secret_word "
                                 "page.html && ! grep secret_code page.html");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/page/browser", test_browser);
  g_test_add_func ("/page/size", test_size);
  g_test_add_func ("/page/privacy", test_privacy);
  return g_test_run ();
}
