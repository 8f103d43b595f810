/* The marks in a lane, and their legend. Each has a place or a shape of its own besides its colour.
 */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "render/kiln-flame-scene.h"
#include "ui/timeline/kiln-lanes-private.h"

/* Samples are drawn one by one once they are this many pixels apart, on average. */
#define MIN_SAMPLE_DISTANCE 6

/* In the order in which they are painted. */
typedef enum
{
  MARK_BLOCKED,
  MARK_READY,
  MARK_BAR,
  MARK_SELECTED,
  MARK_SAMPLE,
  MARK_TICK,
  MARK_LOST,
  N_MARKS
} Mark;

/* Pixels above the lane's bottom. */
typedef struct
{
  int low, high;
} Extent;

static KilnColor
get_color (const KilnPalette *palette, Mark mark)
{
  switch (mark)
    {
    case MARK_BLOCKED:
      return kiln_color_mix (palette->background, palette->foreground, 0.25);
    case MARK_READY:
      return kiln_color_mix ((KilnColor){ 0.57, 0.25, 0.67 }, palette->foreground, 0.2);
    case MARK_BAR:
      return kiln_palette_get_code_color (palette, KILN_CODE_OWN, NULL);
    case MARK_SELECTED:
      return palette->accent;
    case MARK_LOST:
      return (KilnColor){ 0.88, 0.11, 0.14 };
    default:
      return kiln_color_mix (palette->background, palette->foreground, mark == MARK_TICK ? 0.6 : 1);
    }
}

/* Whatever happened at all is a pixel high. */
static int
scale (double amount, double peak, int height)
{
  return amount > 0 ? (int) CLAMP (round (height * amount / peak), 1, height) : 0;
}

static Extent
get_extent (const KilnBucket *bucket, Mark mark, double peak, int height)
{
  int bar = scale (bucket->bar, peak, height);

  switch (mark)
    {
    case MARK_BLOCKED:
      return bucket->blocked > 0 && bucket->bar + bucket->ready < peak / 2
                 ? (Extent){ height / 2 - 2, height / 2 + 2 }
                 : (Extent){ 0 };
    case MARK_READY:
      return (Extent){
        bar, MAX (bar, (int) round (height * MIN ((bucket->bar + bucket->ready) / peak, 1)))
      };
    case MARK_BAR:
      return (Extent){ 0, bar };
    case MARK_SELECTED:
      return (Extent){ 0, scale (bucket->selected, peak, height) };
    case MARK_SAMPLE:
      return (Extent){ 0, bucket->samples ? height / 2 : 0 };
    case MARK_TICK:
      return (Extent){
        height - MIN ((int) g_bit_storage (bucket->ticks) + 2, height / 2) * (bucket->ticks > 0),
        height
      };
    default:
      return (Extent){ 0, bucket->lost ? height + 2 : 0 };
    }
}

static const KilnBucket *
get_buckets (KilnLanes *self, uint32_t lane)
{
  const KilnActivity *activity = self->activity;
  uint32_t index = lane - activity->lanes.first;

  return index < activity->lanes.count ? &activity->buckets[(size_t) index * activity->n_buckets]
                                       : NULL;
}

/* Returns: whether the time in view is so short that single samples can be told apart. */
static bool
shows_samples (KilnLanes *self)
{
  const KilnActivity *activity = self->activity;
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  bool is_sparse = self->timeline->shows_time && viewport->to - viewport->from < 1;

  for (uint32_t lane = activity->lanes.first; is_sparse && get_buckets (self, lane); lane++)
    {
      uint64_t count = 0;

      for (uint32_t i = 0; i < activity->n_buckets; i++)
        count += get_buckets (self, lane)[i].samples;
      is_sparse = count * MIN_SAMPLE_DISTANCE <= activity->n_buckets
                  || (lane < self->timeline->n_lanes && self->timeline->lanes[lane].n_nested > 0);
    }
  return is_sparse;
}

void
kiln_lanes_paint_buckets (KilnLanes *self, cairo_t *cr, uint32_t lane, double y, double fading)
{
  const KilnPalette *palette = &kiln_canvas_get_viewport (self)->palette;
  const KilnActivity *activity = self->activity;
  const KilnRecording *recording = &self->timeline->analysis->profile->recording;
  const KilnBucket *buckets = get_buckets (self, lane);
  double length = MAX (recording->last_time - recording->first_time, 1);
  double step = (double) (activity->end - activity->start) / activity->n_buckets;
  int height = self->row_height - 3;

  for (Mark mark = 0; buckets && mark < N_MARKS; mark++)
    {
      double peak = activity->peaks[lane - activity->lanes.first];
      bool steps_back = mark < MARK_SELECTED && activity->function != KILN_NONE;

      if (mark == MARK_SAMPLE && !shows_samples (self))
        continue;
      for (uint32_t i = 0, end; i < activity->n_buckets; i = end)
        {
          Extent extent = get_extent (&buckets[i], mark, peak, height), next;

          for (end = i + 1; end < activity->n_buckets; end++)
            if (next = get_extent (&buckets[end], mark, peak, height),
                next.low != extent.low || next.high != extent.high)
              break;

          double x = kiln_lanes_get_x (self, (activity->start + i * step) / length);
          if (extent.high > extent.low)
            cairo_rectangle (cr, x, y + self->row_height - 1 - extent.high,
                             kiln_lanes_get_x (self, (activity->start + end * step) / length) - x,
                             extent.high - extent.low);
        }
      kiln_color_set_source (kiln_color_mix (get_color (palette, mark), palette->background,
                                             MAX (fading, steps_back ? 0.45 : 0)),
                             cr);
      cairo_fill (cr);
    }
}

GArray *
kiln_lanes_get_legend (KilnLanes *self)
{
  const KilnActivity *activity = self->activity;
  const char *labels[] = {
    [MARK_BLOCKED] = _ ("Blocked"),
    [MARK_READY] = _ ("Ready to run"),
    [MARK_BAR] = self->timeline->shows_time ? _ ("Running") : _ ("Events"),
    [MARK_SELECTED] = _ ("Selected function"),
    [MARK_SAMPLE] = _ ("Sample"),
    [MARK_TICK] = _ ("Other events"),
    [MARK_LOST] = _ ("Lost samples"),
  };
  static const Mark order[] = { MARK_BAR,    MARK_READY, MARK_BLOCKED, MARK_SELECTED,
                                MARK_SAMPLE, MARK_TICK,  MARK_LOST };
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (KilnLegendEntry));

  for (size_t m = 0; m < G_N_ELEMENTS (order); m++)
    for (size_t i = 0; i < (size_t) activity->lanes.count * activity->n_buckets
                       && (i > 0 || order[m] != MARK_SAMPLE || shows_samples (self));
         i++)
      {
        Extent extent = get_extent (&activity->buckets[i], order[m],
                                    activity->peaks[i / activity->n_buckets], self->row_height);

        if (extent.high <= extent.low)
          continue;
        g_array_append_vals (
            entries,
            &(KilnLegendEntry){ labels[order[m]],
                                get_color (&kiln_canvas_get_viewport (self)->palette, order[m]) },
            1);
        break;
      }
  return entries;
}
