#include "render/kiln-flame-scene.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "analysis/kiln-neighbours.h"

/* In pixels: thinner boxes are joined into runs, and thinner runs are left out. */
#define MIN_BOX_WIDTH 1.5
#define MIN_RUN_WIDTH 0.5
#define WHOLLY_LIT_PERCENT 90
/* How far what is dimmed fades into the background. */
#define DIMMING 0.75
/* The width at which a flame is looked over for its legend. */
#define SURVEY_PIXELS 1000
#define RISEN "▲ "
#define FALLEN "▼ "

static double
get_scale (const KilnFlameScene *scene)
{
  return scene->width / (scene->layout->to - scene->layout->from);
}

static KilnColor
get_code_color (const KilnFlameScene *scene, const KilnFunction *function)
{
  const KilnLegendEntry *entries =
      scene->legend ? (const KilnLegendEntry *) scene->legend->data : NULL;

  if (function && !(entries && entries[0].is_library))
    return kiln_palette_get_code_color (&scene->palette, function->kind, function->name);
  for (uint32_t i = 0; function && i < scene->legend->len && entries[i].is_library; i++)
    if (g_str_equal (entries[i].label, function->library))
      return kiln_palette_get_library_color (&scene->palette, i, function->name);
  return kiln_palette_get_code_color (&scene->palette, KILN_CODE_UNKNOWN, NULL);
}

static KilnColor
get_fill (const KilnFlameScene *scene, uint32_t node)
{
  const KilnTree *tree = scene->flame->tree;

  if (tree->compares)
    {
      KilnChange change = kiln_tree_get_change (tree, node);
      KilnCost width = kiln_tree_get_total (tree, node);
      double size = tree->absolute ? (double) width.period
                                   : kiln_cost_percent (width, kiln_tree_get_total (tree, 0));

      return kiln_palette_get_change_color (
          &scene->palette, kiln_change_stands_out (&change, tree->absolute) && size > 0
                               ? kiln_change_get_size (&change, tree->absolute) / size
                               : 0);
    }

  KilnColor fill = get_code_color (scene, kiln_tree_get_function (tree, node));
  return kiln_tree_get_node (tree, node).inlined
             ? kiln_palette_get_inlined_color (&scene->palette, fill)
             : fill;
}

static bool
matches (const KilnFlameScene *scene, uint32_t node)
{
  return scene->search && kiln_search_matches (scene->search, scene->flame->tree, node);
}

/* Returns: the fraction of the flame's width that stays lit at the right end of @box. */
static double
get_lit_width (const KilnFlameScene *scene, const KilnFlameBox *box)
{
  const KilnTree *tree = scene->flame->tree;
  KilnTreeNode costs = kiln_tree_get_node (tree, box->node);

  if (scene->lit_sums)
    {
      KilnCost all =
          kiln_sums_get (scene->lit_sums, tree->nodes, box->node, tree->nodes[box->node].end);
      KilnCost self = kiln_sums_get (scene->lit_sums, tree->nodes, box->node, box->node + 1);

      /* The right end of a box is its self cost, so only that can be lit in part. */
      return kiln_cost_percent (all, costs.total) >= WHOLLY_LIT_PERCENT
                 ? box->width
                 : box->width * kiln_cost_percent (self, costs.total) / 100;
    }
  if (!scene->lit_parts)
    return !scene->search || matches (scene, box->node) ? box->width : 0;
  if (!(scene->lit_parts & (1U << kiln_tree_get_part (tree, box->node, scene->lit_function))))
    return 0;
  if (scene->lit_parts & (1U << KILN_PART_CALLEES))
    return box->width;
  return box->width * kiln_cost_percent (costs.self, costs.total) / 100;
}

/* Makes the rectangle that reaches from @left to @right, as fractions, and looks like @box. */
static KilnFlameRect
make_rect (
    const KilnFlameScene *scene, const KilnFlameBox *box, uint32_t depth, double left, double right)
{
  const KilnTree *tree = scene->flame->tree;
  uint32_t node = box->node;
  double scale = get_scale (scene), from = scene->layout->from;
  double x = CLAMP (round ((left - from) * scale), 0, scene->width);
  double end = CLAMP (round ((right - from) * scale), 0, scene->width);
  double offset = depth * scene->row_height - scene->scroll;
  KilnFlameRect rect = {
    .node = node,
    .x = x,
    .y = scene->icicle ? offset : scene->height - offset - scene->row_height + 1,
    .width = end - x > 2 ? end - x - 1 : MAX (end - x, 1),
    .height = scene->row_height - 1,
    .fill = get_fill (scene, node),
    .inlined = kiln_tree_get_node (tree, node).inlined,
    .inferred = tree->nodes[node].inferred,
  };
  double lit = get_lit_width (scene, box);

  rect.text = kiln_color_get_text (rect.fill);
  if (lit < box->width)
    {
      rect.lit_fill = rect.fill;
      rect.fill = kiln_color_mix (rect.fill, scene->palette.background, DIMMING);
      if (lit > 0)
        rect.lit_width = CLAMP (round (end - (right - lit - from) * scale), 2, MAX (rect.width, 2));
      else
        rect.text = kiln_color_mix (scene->palette.foreground, rect.fill, 0.5);
    }
  return rect;
}

/* Returns: whether the row has anything to draw. With no @rects it only finds that out. */
static bool
add_row (const KilnFlameScene *scene, uint32_t depth, GArray *rects)
{
  const KilnFlameLayout *layout = scene->layout;
  const KilnFlameBox *boxes = (const KilnFlameBox *) layout->boxes->data;
  KilnSpan row = g_array_index (layout->rows, KilnSpan, depth);
  uint32_t end = row.first + row.count;
  double pixel = 1 / get_scale (scene);
  /* In a chart, a blank would say that nothing ran. */
  double least = scene->flame->order == KILN_BY_TIME ? 0 : MIN_RUN_WIDTH * pixel;

  for (uint32_t i = row.first; i < end;)
    {
      uint32_t first = i++;
      uint32_t model = first;
      double left = boxes[first].x;
      double right = left + boxes[first].width;
      double covered = boxes[first].width;

      for (;
           i < end && right - left < MIN_BOX_WIDTH * pixel && boxes[i].width < MIN_BOX_WIDTH * pixel
           && boxes[i].x - right < MIN_RUN_WIDTH * pixel;
           i++)
        {
          right = boxes[i].x + boxes[i].width;
          covered += boxes[i].width;
          if (rects && matches (scene, boxes[i].node))
            model = i;
        }
      if (covered < least || MIN (right, layout->to) - MAX (left, layout->from) < pixel / 100)
        continue;
      if (!rects)
        return true;

      KilnFlameRect rect = make_rect (scene, &boxes[model], depth, left, right);
      if (i - first > 1)
        rect.node = KILN_NONE;
      g_array_append_val (rects, rect);
    }
  return rects && rects->len > 0;
}

GArray *
kiln_flame_scene_get_rects (const KilnFlameScene *scene)
{
  GArray *rects = g_array_new (FALSE, FALSE, sizeof (KilnFlameRect));
  double end = MIN ((scene->scroll + scene->height) / scene->row_height, scene->layout->rows->len);

  for (uint32_t depth = MAX (scene->scroll, 0) / scene->row_height; depth < end; depth++)
    add_row (scene, depth, rects);
  return rects;
}

bool
kiln_flame_scene_get_rect (const KilnFlameScene *scene, uint32_t node, KilnFlameRect *rect)
{
  KilnFlameBox box = kiln_flame_get_box (scene->flame, node);
  double slack = 0.01 / get_scale (scene);

  *rect = make_rect (scene, &box, kiln_tree_get_depth (scene->flame->tree, node), box.x,
                     box.x + box.width);
  return box.x + slack < scene->layout->to && box.x + box.width - slack > scene->layout->from;
}

uint32_t
kiln_flame_scene_find (const KilnFlameScene *scene, double x, double y)
{
  double depth = ((scene->icicle ? y : scene->height - y) + scene->scroll) / scene->row_height;

  if (depth < 0 || depth >= scene->layout->rows->len || x < 0 || x >= scene->width)
    return KILN_NONE;

  const KilnFlameBox *box =
      kiln_flame_layout_find (scene->layout, depth, scene->layout->from + x / get_scale (scene));
  return box ? box->node : KILN_NONE;
}

uint32_t
kiln_flame_scene_count_rows (const KilnFlameScene *scene)
{
  uint32_t low = 1;
  uint32_t high = scene->layout->rows->len;

  /* Boxes lie within their parents, so above an empty row all are empty. */
  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (add_row (scene, middle, NULL))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

#define add_entry(legend, ...) g_array_append_vals ((legend), &(KilnLegendEntry){ __VA_ARGS__ }, 1)

/* Adds those with most of the picture's area, from @areas. */
static void
add_libraries (GArray *legend, GHashTable *areas, const KilnPalette *palette)
{
  while (legend->len < KILN_N_LIBRARY_COLORS && g_hash_table_size (areas) > 0)
    {
      const char *name, *largest = NULL;
      double *area, greatest = -1;
      GHashTableIter iter;

      for (g_hash_table_iter_init (&iter, areas);
           g_hash_table_iter_next (&iter, (gpointer *) &name, (gpointer *) &area);)
        if (*area > greatest)
          {
            largest = name;
            greatest = *area;
          }
      add_entry (legend, largest, kiln_palette_get_library_color (palette, legend->len, NULL),
                 .is_library = true);
      g_hash_table_remove (areas, largest);
    }
  if (g_hash_table_size (areas) > 0)
    add_entry (legend, _ ("Others"),
               kiln_palette_get_code_color (palette, KILN_CODE_UNKNOWN, NULL));
}

GArray *
kiln_flame_get_legend (const KilnFlame *flame, const KilnPalette *palette, bool by_library)
{
  const char *labels[] = {
    [KILN_CODE_OWN] = _ ("Your code"),   [KILN_CODE_LIBRARY] = _ ("Libraries"),
    [KILN_CODE_KERNEL] = _ ("Kernel"),   [KILN_CODE_JIT] = _ ("JIT"),
    [KILN_CODE_UNKNOWN] = _ ("Unknown"),
  };
  GArray *legend = g_array_new (FALSE, FALSE, sizeof (KilnLegendEntry));
  const KilnTree *tree = flame->tree;

  if (tree->compares)
    {
      add_entry (legend, tree->absolute ? _ ("▲ Costs more") : _ ("▲ Larger share"),
                 kiln_palette_get_change_color (palette, 0.7));
      add_entry (legend, tree->absolute ? _ ("▼ Costs less") : _ ("▼ Smaller share"),
                 kiln_palette_get_change_color (palette, -0.7));
      add_entry (legend, _ ("Within noise"), kiln_palette_get_change_color (palette, 0));
      return legend;
    }

  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (flame, 0, 1, SURVEY_PIXELS);
  g_autoptr (GHashTable) areas = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  bool present[G_N_ELEMENTS (labels)] = { false };
  bool inlined = false, inferred = false;

  for (uint32_t i = 0; i < layout->boxes->len; i++)
    {
      const KilnFlameBox *box = &g_array_index (layout->boxes, KilnFlameBox, i);
      const KilnFunction *function = kiln_tree_get_function (tree, box->node);

      inlined |= kiln_tree_get_node (tree, box->node).inlined;
      inferred |= tree->nodes[box->node].inferred;
      if (function && !by_library)
        present[function->kind] = true;
      if (!function || !by_library || function->kind == KILN_CODE_UNKNOWN)
        continue;

      double *area = g_hash_table_lookup (areas, function->library);
      if (!area)
        g_hash_table_insert (areas, (gpointer) function->library, area = g_new0 (double, 1));
      *area += box->width;
    }
  add_libraries (legend, areas, palette);
  for (size_t kind = 0; kind < G_N_ELEMENTS (labels); kind++)
    if (present[kind])
      add_entry (legend, labels[kind], kiln_palette_get_code_color (palette, kind, NULL));

  KilnColor first =
      legend->len ? g_array_index (legend, KilnLegendEntry, 0).fill : palette->background;
  if (inlined)
    add_entry (legend, _ ("Inlined"), kiln_palette_get_inlined_color (palette, first), true);
  if (inferred)
    add_entry (legend, _ ("Inferred"), first, .inferred = true);
  return legend;
}

char *
kiln_flame_get_label (const KilnFlame *flame, uint32_t node)
{
  const KilnTree *tree = flame->tree;
  const KilnFunction *function = kiln_tree_get_function (tree, node);
  const char *name = kiln_tree_get_name (tree, node);

  if (node == 0 && !tree->compares)
    {
      g_autofree char *cost = kiln_format_cost (kiln_tree_get_total (tree, 0), tree->unit);
      /* Translators: the root of a flame graph, as in "all: 1.13 s". */
      return g_strdup_printf (_ ("%s: %s"), name, cost);
    }

  g_autofree char *shortened = function ? kiln_function_shorten (function) : g_strdup (name);
  g_autofree char *label = kiln_format_excerpt (shortened);
  KilnChange change = tree->compares ? kiln_tree_get_change (tree, node) : (KilnChange){ 0 };
  if (kiln_change_stands_out (&change, tree->absolute))
    return g_strconcat (kiln_change_get_size (&change, tree->absolute) > 0 ? RISEN : FALLEN, label,
                        NULL);
  return g_steal_pointer (&label);
}

bool
kiln_flame_label_drop_scope (char *label)
{
  if (g_str_has_prefix (label, RISEN) || g_str_has_prefix (label, FALLEN))
    label += strlen (RISEN);

  return kiln_label_drop_scope (label);
}

static char *
describe_change (const KilnTree *tree, KilnChange change)
{
  g_autofree char *before = kiln_format_cost (change.before, tree->unit);
  g_autofree char *after = kiln_format_cost (change.after, tree->unit);

  if (tree->absolute)
    return kiln_format_cost_change (&change, tree->unit);
  return g_strdup_printf (change.significant || change.unjudged
                              ? _ ("From %s to %s: %+.1f percentage points")
                              : _ ("From %s to %s: %+.1f percentage points, within sampling noise"),
                          before, after, change.delta);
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
  KilnTreeNode costs = kiln_tree_get_node (tree, node);

  if (tree->compares)
    return describe_change (tree, kiln_tree_get_change (tree, node));

  GString *text = g_string_new (NULL);
  if (tree->inverted)
    append_cost (text,
                 ngettext ("Along this path %s (%s, %s sample)",
                           "Along this path %s (%s, %s samples)", costs.total.samples),
                 tree, costs.total);
  else
    {
      append_cost (
          text,
          ngettext ("Self %s (%s, %s sample)", "Self %s (%s, %s samples)", costs.self.samples),
          tree, costs.self);
      append_cost (text,
                   ngettext ("Inclusive %s (%s, %s sample)", "Inclusive %s (%s, %s samples)",
                             costs.total.samples),
                   tree, costs.total);
    }
  if (zoomed != 0 && node > zoomed && node < tree->nodes[zoomed].end)
    {
      g_autofree char *share = kiln_format_share (costs.total, kiln_tree_get_total (tree, zoomed));
      g_autofree char *label = kiln_flame_get_label (flame, zoomed);

      g_string_append_c (text, '\n');
      /* Translators: a share of a function's cost, as in "12% of main". */
      g_string_append_printf (text, _ ("%s of %s"), share, label);
    }
  return g_string_free (text, FALSE);
}
