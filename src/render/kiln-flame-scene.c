#include "render/kiln-flame-scene.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "analysis/kiln-neighbours.h"

/* In pixels: thinner boxes are joined into runs, and thinner runs are left out. */
#define MIN_BOX_WIDTH 1.5
#define MIN_RUN_WIDTH 0.5
/* How far what is dimmed fades into the background. */
#define DIMMING 0.75
#define RISEN "▲ "
#define FALLEN "▼ "

static double
get_scale (const KilnFlameScene *scene)
{
  return scene->width / (scene->to - scene->from);
}

static KilnColor
get_fill (const KilnFlameScene *scene, uint32_t node)
{
  const KilnTree *tree = scene->flame->tree;

  if (tree->changes)
    {
      const KilnChange *change = &tree->changes[node];
      double share = 100 * scene->flame->boxes[node].width;

      return kiln_palette_get_change_color (
          &scene->palette, change->significant && share > 0 ? change->delta / share : 0);
    }

  const KilnFunction *function = kiln_tree_get_function (tree, node);
  KilnColor fill =
      function ? kiln_palette_get_code_color (&scene->palette, function->kind, function->name)
               : kiln_palette_get_code_color (&scene->palette, KILN_CODE_UNKNOWN, NULL);
  return tree->nodes[node].inlined ? kiln_palette_get_inlined_color (&scene->palette, fill) : fill;
}

/* Returns: the fraction of the flame's width that stays lit at the right end of @node. */
static double
get_lit_width (const KilnFlameScene *scene, uint32_t node)
{
  const KilnTreeNode *costs = &scene->flame->tree->nodes[node];
  double width = scene->flame->boxes[node].width;

  if (!scene->parts)
    return !scene->matches || scene->matches[node] ? width : 0;
  if (!(scene->lit_parts & (1U << scene->parts[node])))
    return 0;
  if (scene->lit_parts & (1U << KILN_PART_CALLEES))
    return width;
  return width * kiln_cost_percent (costs->self, costs->total) / 100;
}

/* Makes the shape that reaches from @left to @right, as fractions, and looks like @node. */
static KilnFlameShape
make_shape (const KilnFlameScene *scene, uint32_t node, double left, double right)
{
  const KilnTreeNode *costs = &scene->flame->tree->nodes[node];
  double scale = get_scale (scene);
  double x = CLAMP (round ((left - scene->from) * scale), 0, scene->width);
  double end = CLAMP (round ((right - scene->from) * scale), 0, scene->width);
  double offset = costs->depth * scene->row_height - scene->scroll;
  KilnFlameShape shape = {
    .node = node,
    .x = x,
    .y = scene->icicle ? offset : scene->height - offset - scene->row_height + 1,
    .width = end - x > 2 ? end - x - 1 : MAX (end - x, 1),
    .height = scene->row_height - 1,
    .fill = get_fill (scene, node),
    .inlined = costs->inlined,
  };
  double lit = get_lit_width (scene, node);

  shape.text = kiln_color_get_text (shape.fill);
  if (lit < scene->flame->boxes[node].width)
    {
      shape.lit_fill = shape.fill;
      shape.fill = kiln_color_mix (shape.fill, scene->palette.background, DIMMING);
      if (lit > 0)
        shape.lit_width =
            CLAMP (round (end - (right - lit - scene->from) * scale), 2, MAX (shape.width, 2));
      else
        shape.text = kiln_color_mix (scene->palette.foreground, shape.fill, 0.5);
    }
  return shape;
}

/* Returns: the first node of @row that ends beyond the left edge. */
static uint32_t
find_first_visible (const KilnFlameScene *scene, KilnSpan row)
{
  uint32_t low = row.first;
  uint32_t high = row.first + row.count;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;
      const KilnFlameBox *box = &scene->flame->boxes[middle];

      if (box->x + box->width <= scene->from)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
add_row (const KilnFlameScene *scene, uint32_t depth, GArray *shapes)
{
  const KilnFlameBox *boxes = scene->flame->boxes;
  KilnSpan row = scene->flame->rows[depth];
  uint32_t end = row.first + row.count;
  double pixel = 1 / get_scale (scene);
  /* In a chart, a blank would say that nothing ran. */
  double least = scene->flame->order == KILN_FLAME_BY_TIME ? 0 : MIN_RUN_WIDTH * pixel;

  for (uint32_t node = find_first_visible (scene, row); node < end && boxes[node].x < scene->to;)
    {
      uint32_t first = node++;
      uint32_t model = first;
      double left = boxes[first].x;
      double right = left + boxes[first].width;
      double covered = boxes[first].width;

      for (; node < end && right - left < MIN_BOX_WIDTH * pixel
             && boxes[node].width < MIN_BOX_WIDTH * pixel
             && boxes[node].x - right < MIN_RUN_WIDTH * pixel;
           node++)
        {
          right = boxes[node].x + boxes[node].width;
          covered += boxes[node].width;
          if (scene->matches && scene->matches[node])
            model = node;
        }
      if (covered < least || MIN (right, scene->to) - MAX (left, scene->from) < pixel / 100)
        continue;

      KilnFlameShape shape = make_shape (scene, model, left, right);
      if (node - first > 1)
        shape.node = KILN_NONE;
      g_array_append_val (shapes, shape);
    }
}

GArray *
kiln_flame_scene_get_shapes (const KilnFlameScene *scene)
{
  GArray *shapes = g_array_new (FALSE, FALSE, sizeof (KilnFlameShape));
  double end = MIN ((scene->scroll + scene->height) / scene->row_height, scene->flame->n_rows);

  for (uint32_t depth = MAX (scene->scroll, 0) / scene->row_height; depth < end; depth++)
    add_row (scene, depth, shapes);
  return shapes;
}

bool
kiln_flame_scene_get_shape (const KilnFlameScene *scene, uint32_t node, KilnFlameShape *shape)
{
  const KilnFlameBox *box = &scene->flame->boxes[node];
  double slack = 0.01 / get_scale (scene);

  *shape = make_shape (scene, node, box->x, box->x + box->width);
  return box->x + slack < scene->to && box->x + box->width - slack > scene->from;
}

uint32_t
kiln_flame_scene_find (const KilnFlameScene *scene, double x, double y)
{
  double depth = ((scene->icicle ? y : scene->height - y) + scene->scroll) / scene->row_height;

  if (depth < 0 || depth >= scene->flame->n_rows || x < 0 || x >= scene->width)
    return KILN_NONE;
  return kiln_flame_find (scene->flame, depth, scene->from + x / get_scale (scene));
}

uint32_t
kiln_flame_scene_count_rows (const KilnFlameScene *scene)
{
  g_autoptr (GArray) shapes = g_array_new (FALSE, FALSE, sizeof (KilnFlameShape));
  uint32_t low = 1;
  uint32_t high = scene->flame->n_rows;

  /* Boxes lie within their parents, so above an empty row all are empty. */
  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      add_row (scene, middle, g_array_set_size (shapes, 0));
      if (shapes->len > 0)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
add_entry (GArray *legend, const char *label, KilnColor fill, bool inlined)
{
  KilnLegendEntry entry = { label, fill, inlined };

  g_array_append_val (legend, entry);
}

GArray *
kiln_flame_get_legend (const KilnFlame *flame, const KilnPalette *palette)
{
  const char *labels[] = {
    [KILN_CODE_OWN] = _ ("Your code"),   [KILN_CODE_LIBRARY] = _ ("Libraries"),
    [KILN_CODE_KERNEL] = _ ("Kernel"),   [KILN_CODE_JIT] = _ ("JIT"),
    [KILN_CODE_UNKNOWN] = _ ("Unknown"),
  };
  GArray *legend = g_array_new (FALSE, FALSE, sizeof (KilnLegendEntry));
  const KilnProfile *profile = flame->tree->profile;
  bool present[G_N_ELEMENTS (labels)] = { false };
  bool inlined = false;

  if (flame->tree->changes)
    {
      add_entry (legend, _ ("▲ Larger share"), kiln_palette_get_change_color (palette, 0.7), false);
      add_entry (legend, _ ("▼ Smaller share"), kiln_palette_get_change_color (palette, -0.7),
                 false);
      add_entry (legend, _ ("Within noise"), kiln_palette_get_change_color (palette, 0), false);
      return legend;
    }

  for (uint32_t i = 0; i < flame->tree->n_nodes; i++)
    if (flame->tree->nodes[i].function != KILN_NONE)
      {
        present[profile->functions[flame->tree->nodes[i].function].kind] = true;
        inlined |= flame->tree->nodes[i].inlined;
      }
  for (size_t kind = 0; kind < G_N_ELEMENTS (labels); kind++)
    if (present[kind])
      add_entry (legend, labels[kind], kiln_palette_get_code_color (palette, kind, NULL), false);
  if (inlined)
    add_entry (
        legend, _ ("Inlined"),
        kiln_palette_get_inlined_color (palette, g_array_index (legend, KilnLegendEntry, 0).fill),
        true);
  return legend;
}

char *
kiln_flame_get_label (const KilnFlame *flame, uint32_t node)
{
  const KilnTree *tree = flame->tree;
  const char *name = kiln_tree_get_name (tree, node);

  if (node == 0 && !tree->changes)
    {
      g_autofree char *cost = kiln_format_cost (tree->nodes[0].total, tree->unit);
      /* Translators: the root of a flame graph, as in "all: 1.13 s". */
      return g_strdup_printf (_ ("%s: %s"), name, cost);
    }

  g_autofree char *shortened =
      kiln_tree_get_function (tree, node) ? kiln_name_shorten (name) : g_strdup (name);
  g_autofree char *label = kiln_format_printable (shortened);
  if (tree->changes && tree->changes[node].significant)
    return g_strconcat (tree->changes[node].delta > 0 ? RISEN : FALLEN, label, NULL);
  return g_steal_pointer (&label);
}

bool
kiln_flame_label_drop_scope (char *label)
{
  if (g_str_has_prefix (label, RISEN) || g_str_has_prefix (label, FALLEN))
    label += strlen (RISEN);

  const char *end = strstr (label, "::");
  if (!end || !end[2])
    return false;
  memmove (label, end + 2, strlen (end + 2) + 1);
  return true;
}

static char *
describe_change (const KilnTree *tree, const KilnChange *change)
{
  g_autofree char *before = kiln_format_cost (change->before, tree->unit);
  g_autofree char *after = kiln_format_cost (change->after, tree->unit);

  return g_strdup_printf (change->significant
                              ? _ ("From %s to %s: %+.1f percentage points")
                              : _ ("From %s to %s: %+.1f percentage points, within sampling noise"),
                          before, after, change->delta);
}

/* @format takes the share, the amount and the number of samples. */
static void
append_cost (GString *text, const char *format, const KilnTree *tree, KilnCost cost)
{
  g_autofree char *share = kiln_format_share (cost, tree->whole);
  g_autofree char *amount = kiln_format_cost (cost, tree->unit);
  g_autofree char *samples = kiln_format_count (cost.samples);

  if (text->len > 0)
    g_string_append_c (text, '\n');
  g_string_append_printf (text, format, share, amount, samples);
}

char *
kiln_flame_describe (const KilnFlame *flame, uint32_t node, uint32_t zoomed)
{
  const KilnTree *tree = flame->tree;
  const KilnTreeNode *costs = &tree->nodes[node];

  if (tree->changes)
    return describe_change (tree, &tree->changes[node]);

  GString *text = g_string_new (NULL);
  if (tree->inverted)
    append_cost (text,
                 ngettext ("Along this path %s (%s, %s sample)",
                           "Along this path %s (%s, %s samples)", costs->total.samples),
                 tree, costs->total);
  else
    {
      append_cost (
          text,
          ngettext ("Self %s (%s, %s sample)", "Self %s (%s, %s samples)", costs->self.samples),
          tree, costs->self);
      append_cost (text,
                   ngettext ("Inclusive %s (%s, %s sample)", "Inclusive %s (%s, %s samples)",
                             costs->total.samples),
                   tree, costs->total);
    }
  if (zoomed != 0 && costs->depth > tree->nodes[zoomed].depth)
    {
      g_autofree char *share = kiln_format_share (costs->total, tree->nodes[zoomed].total);
      g_autofree char *label = kiln_flame_get_label (flame, zoomed);

      g_string_append_c (text, '\n');
      /* Translators: a share of a function's cost, as in "12% of main". */
      g_string_append_printf (text, _ ("%s of %s"), share, label);
    }
  return g_string_free (text, FALSE);
}
