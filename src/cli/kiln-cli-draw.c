/* Cairo and Pango take longer to link than a small recording takes to read, so the code that draws
 * is a module, opened only when a picture is asked for. */
#include <dlfcn.h>
#include <glib/gi18n.h>

#include "cli/kiln-cli.h"

#define MODULE_NAME "libkiln-pictures.so"

typedef bool (*ExportPicture) (const KilnPicture *picture, FILE *stream, GError **error);

static int
find_format (const char *name)
{
  static const char *const names[] = {
    [KILN_PICTURE_SVG] = "svg",
    [KILN_PICTURE_PNG] = "png",
    [KILN_PICTURE_PDF] = "pdf",
    [KILN_PICTURE_HTML] = "html",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strcmp0 (name, names[i]) == 0)
      return (int) i;
  return -1;
}

bool
kiln_cli_is_picture (const char *name)
{
  return find_format (name) >= 0;
}

/* It lies beside the program in the build folder, and at a fixed distance once installed. */
static ExportPicture
open_module (GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = program ? g_path_get_dirname (program) : g_strdup (KILN_BINDIR);
  g_autofree char *beside = g_build_filename (folder, MODULE_NAME, NULL);
  g_autofree char *installed =
      g_build_filename (folder, KILN_MODULES_FROM_BINDIR, MODULE_NAME, NULL);
  void *module = dlopen (g_file_test (beside, G_FILE_TEST_EXISTS) ? beside : installed, RTLD_NOW);
  ExportPicture export = module ? (ExportPicture) dlsym (module, "kiln_export_picture") : NULL;

  if (!export)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("Kiln’s module for pictures cannot be loaded: %s"), dlerror ());
  return export;
}

bool
kiln_cli_draw (KilnCli *cli, const KilnTree *tree, KilnPicture picture, GError **error)
{
  g_autoptr (KilnFlame) flame =
      kiln_flame_new (tree, KILN_HEAVIEST_FIRST, cli->query->percent_limit);
  ExportPicture export = open_module (error);

  picture.format = find_format (cli->format_name);
  picture.flame = flame;
  picture.event = cli->analysis->measure->name;

  return export && kiln_cli_open_output (cli, error)
         && export(&picture, cli->output->stream, error);
}
