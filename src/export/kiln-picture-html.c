/* One page that needs nothing else. All its words and figures are made here, as JSON; the script in
 * the folder "page" only lays them out. */
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "export/kiln-picture-private.h"
#include "kiln-page-resources.h"

#define MAX_DATA_BYTES 1900000
#define MAX_BOXES 40000
#define FIRST_PERCENT_LIMIT 0.005
#define FIRST_MAX_ROWS 2000
#define LEAST_MAX_ROWS 50

/* These match page.css. */
static const KilnPalette dark_palette = { { 0.12, 0.12, 0.12 },
                                          { 0.93, 0.93, 0.93 },
                                          { 0.47, 0.68, 0.93 } };

typedef struct
{
  KilnJson json;
  GPtrArray *strings;
  GHashTable *string_ids;
  double percent_limit;
  uint32_t max_rows, n_boxes;
} Writer;

typedef struct
{
  uint32_t node, depth;
} Visit;

/* Most texts recur, so they are given as indexes. @text: (transfer full). */
static void
write_shared (Writer *self, char *text)
{
  gpointer id;

  if (g_hash_table_lookup_extended (self->string_ids, text, NULL, &id))
    g_free (text);
  else
    {
      id = GUINT_TO_POINTER (self->strings->len);
      g_hash_table_insert (self->string_ids, text, id);
      g_ptr_array_add (self->strings, text);
    }
  kiln_json_count (&self->json, NULL, GPOINTER_TO_UINT (id));
}

static unsigned
to_rgb (KilnColor color)
{
  return (unsigned) (lround (color.red * 255) << 16 | lround (color.green * 255) << 8
                     | lround (color.blue * 255));
}

/* Returns: (transfer full): fill and text in the light theme, then in the dark one. */
static char *
format_colors (KilnColor light, KilnColor dark)
{
  return g_strdup_printf ("#%06x #%06x #%06x #%06x", to_rgb (light),
                          to_rgb (kiln_color_get_text (light)), to_rgb (dark),
                          to_rgb (kiln_color_get_text (dark)));
}

/* Returns: (transfer full): per node, the fill that it has in a picture wide enough for all boxes.
 */
static KilnColor *
get_fills (const KilnFlame *flame,
           const KilnFlameLayout *layout,
           const GArray *legend,
           KilnPalette palette)
{
  g_autoptr (GArray) rects = kiln_flame_scene_get_rects (&(KilnFlameScene){
      flame, layout, legend, palette, 1e7, layout->rows->len + 1, 1, .icicle = true });
  KilnColor *fills = g_new0 (KilnColor, flame->tree->n_nodes);

  for (uint32_t i = 0; i < rects->len; i++)
    if (g_array_index (rects, KilnFlameRect, i).node != KILN_NONE)
      fills[g_array_index (rects, KilnFlameRect, i).node] =
          g_array_index (rects, KilnFlameRect, i).fill;
  return fills;
}

static void
write_boxes (Writer *self, const KilnFlame *flame, const KilnColor *light, const KilnColor *dark)
{
  const KilnTree *tree = flame->tree;
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  kiln_json_open (&self->json, "boxes", '[');
  for (g_array_append_vals (visits, &(Visit){ 0 }, 1); visits->len > 0;)
    {
      Visit visit = g_array_index (visits, Visit, visits->len - 1);

      kiln_json_count (&self->json, NULL, visit.depth);
      kiln_json_count (&self->json, NULL,
                       llround (1e5
                                * kiln_cost_percent (kiln_tree_get_total (tree, visit.node),
                                                     kiln_tree_get_total (tree, 0))));
      write_shared (self, kiln_flame_get_label (flame, visit.node));
      write_shared (self, kiln_format_excerpt (kiln_tree_get_name (tree, visit.node)));
      write_shared (self, kiln_flame_describe (flame, visit.node, 0));
      write_shared (self, format_colors (light[visit.node], dark[visit.node]));
      g_array_set_size (visits, visits->len - 1);
      kiln_tree_list_children (tree, visit.node, flame->order, flame->percent_limit,
                               g_array_set_size (children, 0));
      for (uint32_t i = children->len; i-- > 0;)
        g_array_append_vals (visits,
                             &(Visit){ g_array_index (children, uint32_t, i), visit.depth + 1 }, 1);
    }
  kiln_json_close (&self->json, ']');
}

static void
write_flame (Writer *self, const KilnTree *tree, bool by_library)
{
  g_autoptr (KilnFlame) flame = kiln_flame_new (tree, KILN_HEAVIEST_FIRST, self->percent_limit);
  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (flame, 0, 1, 0);

  self->n_boxes += layout->boxes->len;
  if (self->n_boxes > MAX_BOXES && self->percent_limit <= 100)
    return;

  g_autoptr (GArray) light = kiln_flame_get_legend (flame, &kiln_paper_palette, by_library);
  g_autoptr (GArray) dark = kiln_flame_get_legend (flame, &dark_palette, by_library);
  g_autofree KilnColor *light_fills = get_fills (flame, layout, light, kiln_paper_palette);
  g_autofree KilnColor *dark_fills = get_fills (flame, layout, dark, dark_palette);

  kiln_json_open (&self->json, NULL, '{');
  write_boxes (self, flame, light_fills, dark_fills);
  kiln_json_open (&self->json, "legend", '[');
  for (uint32_t i = 0; i < light->len; i++)
    {
      const KilnLegendEntry *entry = &g_array_index (light, KilnLegendEntry, i);

      /* The page does not mark inferred frames by a pattern; their tooltips tell. */
      if (entry->inferred)
        continue;
      write_shared (self, kiln_format_excerpt (entry->label));
      write_shared (self,
                    format_colors (entry->fill, g_array_index (dark, KilnLegendEntry, i).fill));
    }
  kiln_json_close (&self->json, ']');
  kiln_json_close (&self->json, '}');
}

static bool
is_shown (const KilnColumn *column)
{
  return column->title && column->type != KILN_COLUMN_FLAG;
}

/* A cell is its text, and what it is sorted by: a number, or for a name the whole of it. */
static void
write_cell (Writer *self, KilnTable *table, uint32_t row, const KilnColumn *column)
{
  KilnCell cell = kiln_table_get_cell (table, row, column);
  g_autofree char *text = kiln_cell_format (&cell, column);
  g_autofree char *amount =
      column->type == KILN_COLUMN_COST ? kiln_cell_format_amount (&cell, column) : NULL;

  write_shared (self, amount && *amount ? g_strdup_printf ("%s (%s)", amount, text)
                                        : kiln_format_excerpt (text));
  if (column->type <= KILN_COLUMN_NAME)
    write_shared (self, kiln_format_excerpt (cell.empty ? "" : cell.text));
  else
    kiln_json_number (&self->json, NULL,
                      cell.empty                          ? 0
                      : column->type == KILN_COLUMN_COST  ? (double) cell.cost.period
                      : column->type < KILN_COLUMN_NUMBER ? (double) cell.count
                                                          : cell.number);
}

static void
write_section (Writer *self, const KilnReportSection *section)
{
  KilnTable *table = section->table;
  const KilnColumn *first = (const KilnColumn *) table->columns->data,
                   *end = first + table->columns->len;
  uint32_t n_rows = MIN (kiln_table_get_n_rows (table), self->max_rows);
  g_autofree char *rest = kiln_format_count (kiln_table_get_n_rows (table) - n_rows);
  g_autofree char *note = g_strdup_printf (_ ("Rows that are left out: %s"), rest);

  kiln_json_open (&self->json, NULL, '{');
  kiln_json_text (&self->json, "heading", section->heading);
  kiln_json_text (&self->json, "note", n_rows < kiln_table_get_n_rows (table) ? note : "");
  kiln_json_open (&self->json, "columns", '[');
  for (const KilnColumn *column = first; column < end; column++)
    if (is_shown (column))
      {
        kiln_json_open (&self->json, NULL, '{');
        kiln_json_text (&self->json, "title", column->title);
        kiln_json_text (&self->json, "tooltip", column->tooltip ? column->tooltip : "");
        kiln_json_flag (&self->json, "isText", column->type <= KILN_COLUMN_NAME);
        kiln_json_flag (&self->json, "isName", column->type == KILN_COLUMN_NAME);
        kiln_json_close (&self->json, '}');
      }
  kiln_json_close (&self->json, ']');
  kiln_json_open (&self->json, "cells", '[');
  for (uint32_t i = 0; i < n_rows; i++)
    for (const KilnColumn *column = first; column < end; column++)
      if (is_shown (column))
        write_cell (self, table, g_array_index (table->rows, uint32_t, i), column);
  kiln_json_close (&self->json, ']');
  kiln_json_close (&self->json, '}');
}

static void
write_texts (Writer *self, const char *key, const GPtrArray *texts)
{
  kiln_json_open (&self->json, key, '[');
  for (uint32_t i = 0; i < texts->len; i++)
    kiln_json_text (&self->json, NULL, texts->pdata[i]);
  kiln_json_close (&self->json, ']');
}

static void
write_data (Writer *self, const KilnPicture *picture, const char *title)
{
  const KilnReport *report = picture->report;
  g_autofree char *hint =
      g_strdup_printf (_ ("Width is cost, and each box is called by the one above it. Click a box "
                          "to zoom. Boxes under %g%% are left out."),
                       self->percent_limit);
  const char *const words[][2] = {
    { "title", title },
    { "lead", report->lead },
    { "hint", hint },
    { "invertedHint", _ ("The top row ran, and each box calls the one above it.") },
    { "search", _ ("Search") },
    { "invert", _ ("Inverted") },
    { "reset", _ ("Reset Zoom") },
    { "graph", _ ("Flame Graph") },
  };

  kiln_json_open (&self->json, NULL, '{');
  for (size_t i = 0; i < G_N_ELEMENTS (words); i++)
    kiln_json_text (&self->json, words[i][0], words[i][1]);
  write_texts (self, "paragraphs", report->paragraphs);
  kiln_json_open (&self->json, "flames", '[');
  write_flame (self, picture->flame->tree, picture->by_library);
  if (report->inverted)
    write_flame (self, report->inverted, picture->by_library);
  kiln_json_close (&self->json, ']');
  kiln_json_open (&self->json, "sections", '[');
  for (uint32_t i = 0; i < report->sections->len; i++)
    write_section (self, &g_array_index (report->sections, KilnReportSection, i));
  kiln_json_close (&self->json, ']');
  write_texts (self, "strings", self->strings);
  kiln_json_close (&self->json, '}');
}

/* Leaves out more and more of what is cheap, until the rest fits. Returns: (transfer full). */
static char *
make_data (const KilnPicture *picture, const char *title)
{
  for (int attempt = 0;; attempt++)
    {
      g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
      g_autofree char *text = NULL;
      size_t size = 0;
      Writer writer = { { open_memstream (&text, &size) },
                        strings,
                        ids,
                        fmax (ldexp (FIRST_PERCENT_LIMIT, attempt), picture->flame->percent_limit),
                        MAX (FIRST_MAX_ROWS >> attempt / 3, LEAST_MAX_ROWS) };

      write_data (&writer, picture, title);
      fclose (writer.json.stream);

      /* Without a "<", no name can end the element that holds it. */
      g_auto (GStrv) parts = g_strsplit (text, "<", -1);
      g_autofree char *escaped = g_strjoinv ("\\u003c", parts);
      if ((strlen (escaped) <= MAX_DATA_BYTES && writer.n_boxes <= MAX_BOXES)
          || writer.percent_limit > 100)
        return g_steal_pointer (&escaped);
    }
}

/* Returns: (transfer full): a file of the folder "page". */
static GBytes *
get_file (const char *name)
{
  g_autofree char *path = g_strconcat ("/org/kiln/Kiln/page/", name, NULL);

  return g_resource_lookup_data (kiln_page_get_resource (), path, 0, NULL);
}

void
kiln_picture_write_html (const KilnPicture *picture, const char *title, FILE *stream)
{
  g_autoptr (GBytes) html = get_file ("page.html"), style = get_file ("page.css"),
                     script = get_file ("page.js");
  g_autoptr (GString) page = g_string_new (g_bytes_get_data (html, NULL));
  g_autofree char *data = make_data (picture, title);

  g_string_replace (page, "@STYLE@", g_bytes_get_data (style, NULL), 1);
  g_string_replace (page, "@SCRIPT@", g_bytes_get_data (script, NULL), 1);
  g_string_replace (page, "@DATA@", data, 1);
  fputs (page->str, stream);
}
