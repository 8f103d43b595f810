#include "analysis/kiln-flame.h"

#include <math.h>

#include "analysis/kiln-result-private.h"

/* A row with more boxes per pixel is thinned out. */
#define MAX_BOXES_PER_PIXEL 2

static void
flame_clear (gpointer data)
{
  KilnFlame *flame = data;

  kiln_tree_unref ((KilnTree *) flame->tree);
  g_free ((gpointer) flame->timed_boxes);
}

KILN_DEFINE_RESULT (KilnFlame, kiln_flame, flame_clear)

KilnFlame *
kiln_flame_new (const KilnTree *tree, KilnSiblingOrder order, double percent_limit)
{
  KilnFlame *flame = g_atomic_rc_box_new0 (KilnFlame);

  *flame = (KilnFlame){ kiln_tree_ref (tree), order, percent_limit, .stride = 1 };
  return flame;
}

static double
get_width (const KilnFlame *flame, uint32_t node)
{
  return node == 0 ? 1
                   : (double) kiln_tree_get_total (flame->tree, node).period
                         / (double) MAX (kiln_tree_get_total (flame->tree, 0).period, 1);
}

KilnFlameBox
kiln_flame_get_box (const KilnFlame *flame, uint32_t node)
{
  if (flame->timed_boxes)
    return flame->timed_boxes[node];

  g_autoptr (GArray) siblings = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  KilnFlameBox box = { node, 0, get_width (flame, node) };

  for (; node != 0; node = flame->tree->nodes[node].parent)
    {
      uint32_t i = 0;

      kiln_tree_list_children (flame->tree, flame->tree->nodes[node].parent, flame->order,
                               flame->percent_limit, g_array_set_size (siblings, 0));
      for (; i < siblings->len && g_array_index (siblings, uint32_t, i) != node; i++)
        box.x += get_width (flame, g_array_index (siblings, uint32_t, i));
      if (i == siblings->len)
        box.width = 0;
    }
  return box;
}

static void
add_children (KilnFlameLayout *layout,
              const KilnFlame *flame,
              KilnFlameBox parent,
              GArray *children)
{
  double own_width = flame->timed_boxes ? 0 : get_width (flame, parent.node);
  /* A box that stands for others is wider than its node, and so are its children. */
  double scale = own_width > 0 ? parent.width / own_width : 1, x = parent.x;

  kiln_tree_list_children (flame->tree, parent.node, flame->order, flame->percent_limit,
                           g_array_set_size (children, 0));
  for (uint32_t i = 0; i < children->len && x < layout->to; i++)
    {
      uint32_t child = g_array_index (children, uint32_t, i);
      KilnFlameBox box = flame->timed_boxes
                             ? flame->timed_boxes[child]
                             : (KilnFlameBox){ child, x, scale * get_width (flame, child) };

      x = box.x + box.width;
      if (x >= layout->from && box.x < layout->to)
        g_array_append_val (layout->boxes, box);
    }
}

/* Joins the boxes from @first on that are thinner than a pixel and start in the same one. */
static void
thin_out (KilnFlameLayout *layout, uint32_t first)
{
  KilnFlameBox *boxes = (KilnFlameBox *) layout->boxes->data;
  double pixel = (layout->to - layout->from) / layout->n_pixels, widest = 0, column = -INFINITY;
  uint32_t kept = first;

  for (uint32_t i = first; i < layout->boxes->len; i++)
    {
      KilnFlameBox box = boxes[i];
      double here = box.width < pixel ? floor ((box.x - layout->from) / pixel) : NAN;

      if (here != column)
        {
          boxes[kept++] = box;
          column = here;
          widest = box.width;
          continue;
        }
      boxes[kept - 1].width += box.width;
      if (box.width > widest)
        boxes[kept - 1].node = box.node;
      widest = MAX (widest, box.width);
    }
  g_array_set_size (layout->boxes, kept);
}

KilnFlameLayout *
kiln_flame_layout_new (const KilnFlame *flame, double from, double to, uint32_t n_pixels)
{
  KilnFlameLayout *layout = g_new (KilnFlameLayout, 1);
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (KilnFlameBox));

  *layout =
      (KilnFlameLayout){ from, to, n_pixels, boxes, g_array_new (FALSE, FALSE, sizeof (KilnSpan)) };
  g_array_append_vals (boxes, &(KilnFlameBox){ 0, 0, 1 }, 1);
  for (KilnSpan row = { 0, 1 }; row.count > 0; row.count = boxes->len - row.first)
    {
      g_array_append_val (layout->rows, row);
      for (uint32_t i = 0; i < row.count; i++)
        add_children (layout, flame, g_array_index (boxes, KilnFlameBox, row.first + i), children);
      row.first += row.count;
      if (n_pixels > 0 && boxes->len - row.first > MAX_BOXES_PER_PIXEL * n_pixels)
        thin_out (layout, row.first);
    }
  return layout;
}

void
kiln_flame_layout_free (KilnFlameLayout *layout)
{
  g_array_unref (layout->boxes);
  g_array_unref (layout->rows);
  g_free (layout);
}

const KilnFlameBox *
kiln_flame_layout_find (const KilnFlameLayout *layout, uint32_t depth, double x)
{
  KilnSpan row =
      depth < layout->rows->len ? g_array_index (layout->rows, KilnSpan, depth) : (KilnSpan){ 0 };

  for (uint32_t i = row.first; i < row.first + row.count; i++)
    {
      const KilnFlameBox *box = &g_array_index (layout->boxes, KilnFlameBox, i);

      if (x >= box->x && x < box->x + box->width)
        return box;
    }
  return NULL;
}
