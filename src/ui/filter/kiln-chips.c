#include "ui/filter/kiln-chips.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"

static void
add_chip (GtkWidget *box, const char *filter, const char *format, const char *subject)
{
  g_autofree char *raw = g_strdup_printf (format, subject);
  g_autofree char *text = kiln_format_printable (raw);
  g_autofree char *name = g_strdup_printf (_ ("Remove “%s”"), text);
  GtkWidget *content = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, NULL);
  GtkWidget *label = kiln_box_add (content, kiln_label_new (text, NULL), true);
  GtkWidget *chip = g_object_new (GTK_TYPE_BUTTON, "child", content, "action-target",
                                  g_variant_new_string (filter), "action-name", "doc.remove-filter",
                                  "tooltip-text", name, "focus-on-click", FALSE, "valign",
                                  GTK_ALIGN_CENTER, NULL);

  g_object_set (label, "max-width-chars", 36, "width-chars",
                (int) MIN (g_utf8_strlen (text, -1) / 2, 10), NULL);
  kiln_box_add (
      content,
      kiln_styled (gtk_image_new_from_icon_name ("window-close-symbolic", GTK_ICON_SIZE_MENU),
                   NULL),
      false);
  kiln_set_accessible_name (chip, name);
  kiln_box_add (box, kiln_styled (chip, "kiln-chip"), false);
}

static void
add_time_chip (GtkWidget *box, const KilnQuery *query, const KilnProfile *profile)
{
  const KilnRecording *recording = &profile->recording;
  uint64_t start, end;

  if (!kiln_query_get_time_range (query, profile, &start, &end))
    return;
  start = MAX (start, recording->first_time) - recording->first_time;
  end = CLAMP (end, recording->first_time, recording->last_time) - recording->first_time;

  double resolution = ((double) end - (double) start) / 20;
  g_autofree char *from = kiln_format_moment (start, resolution);
  g_autofree char *to = kiln_format_moment (end, resolution);
  g_autofree char *range = g_strdup_printf (_ ("%s to %s"), from, to);
  add_chip (box, "time", "%s", range);
}

static char *
name_id (const KilnProfile *profile, const char *filter, uint32_t id)
{
  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (g_str_equal (filter, "tids") && profile->threads[i].tid == id)
      return kiln_format_thread (&profile->threads[i]);
    else if (g_str_equal (filter, "pids") && profile->threads[i].pid == id)
      return kiln_format_process (&profile->threads[i]);
  return g_strdup_printf ("%u", id);
}

static void
add_id_chip (GtkWidget *box,
             const KilnProfile *profile,
             const char *filter,
             const GArray *ids,
             const char *format)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (uint32_t i = 0; ids && i < ids->len; i++)
    {
      g_autofree char *name = name_id (profile, filter, g_array_index (ids, uint32_t, i));
      g_string_append_printf (names, "%s%s", i ? ", " : "", name);
    }
  if (names->len > 0)
    add_chip (box, filter, format, names->str);
}

static void
add_name_chip (GtkWidget *box, const char *filter, GStrv names, const char *format)
{
  g_autofree char *joined = names && *names ? g_strjoinv (", ", names) : NULL;

  if (joined)
    add_chip (box, filter, format, joined);
}

void
kiln_chips_fill (GtkWidget *box, KilnDocument *document)
{
  const KilnProfile *profile = kiln_document_get_profile (document);
  const KilnQuery *query = kiln_document_get_query (document);
  const char *formats[] = {
    [KILN_TRANSFORM_FOCUS] = _ ("Focus: %s"),
    [KILN_TRANSFORM_DROP] = _ ("Dropped: %s"),
    [KILN_TRANSFORM_MERGE] = _ ("Merged: %s"),
    [KILN_TRANSFORM_COLLAPSE_RECURSION] = _ ("Recursion collapsed"),
    [KILN_TRANSFORM_COLLAPSE_BINARY] = _ ("Collapsed: %s"),
    [KILN_TRANSFORM_OWN_CODE] = _ ("Your code only"),
  };

  kiln_remove_children (box);
  add_time_chip (box, query, profile);
  add_id_chip (box, profile, "pids", query->pids, _ ("Process: %s"));
  add_id_chip (box, profile, "tids", query->tids, _ ("Thread: %s"));
  add_id_chip (box, profile, "cpus", query->cpus, _ ("CPU: %s"));
  add_name_chip (box, "comms", query->comms, _ ("Command: %s"));
  add_name_chip (box, "dsos", query->dsos, _ ("Binary: %s"));
  add_name_chip (box, "symbols", query->symbols, _ ("Symbol: %s"));
  if (query->where)
    add_chip (box, "where", _ ("Where %s"), query->where);
  if (query->cost_field)
    add_chip (box, "cost", _ ("Weighed by %s"), query->cost_field);
  if (query->grouping == KILN_GROUP_FIELD)
    add_chip (box, "grouping", _ ("Grouped by %s"), query->group_field);
  else if (query->grouping != KILN_GROUP_NONE)
    add_chip (box, "grouping", "%s", kiln_grouping_get_title (query->grouping));
  for (uint32_t i = 0; i < query->transforms->len; i++)
    {
      const KilnTransform *transform = &g_array_index (query->transforms, KilnTransform, i);
      g_autofree char *index = g_strdup_printf ("%u", i);
      g_autofree char *name = transform->name && transform->kind != KILN_TRANSFORM_COLLAPSE_BINARY
                                  ? kiln_format_short_name (transform->name)
                                  : g_strdup (transform->name);

      add_chip (box, index, formats[transform->kind], name);
    }
}

const char *
kiln_grouping_get_title (KilnGrouping grouping)
{
  const char *groupings[] = {
    [KILN_GROUP_NONE] = _ ("No Groups"),      [KILN_GROUP_BINARY] = _ ("By Binary"),
    [KILN_GROUP_FILE] = _ ("By Source File"), [KILN_GROUP_THREAD] = _ ("By Thread"),
    [KILN_GROUP_PROCESS] = _ ("By Process"),  [KILN_GROUP_WAIT] = _ ("By Kind of Wait"),
    [KILN_GROUP_FIELD] = _ ("By Field"),
  };

  return groupings[grouping];
}
