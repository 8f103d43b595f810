#include "tables/kiln-measure-title.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"

static char *
get_plain_name (const KilnMeasure *measure)
{
  const KilnEvent *event = measure->event;
  const char *slash = strchr (measure->name, '/'), *equals = strchr (measure->name, '=');

  if (event->kind == KILN_EVENT_ELAPSED)
    return g_strdup (_ ("Elapsed time"));
  if (event->kind == KILN_EVENT_WAIT)
    return g_strdup (_ ("Waiting time"));
  if (event->kind == KILN_EVENT_SAMPLED
      && (g_str_has_prefix (measure->name, "cpu-clock")
          || g_str_has_prefix (measure->name, "task-clock")))
    return g_strdup (_ ("Processor time"));

  /* In "cpu/event=0x3c/" the settings are the name. */
  bool has_settings = slash && equals > slash && !strstr (slash, "event=")
                      && !strstr (slash, "config=") && !memchr (slash, ',', equals - slash);
  return g_strndup (measure->name,
                    has_settings ? (size_t) (slash - measure->name) : strlen (measure->name));
}

char *
kiln_measure_get_title (const KilnMeasure *measure, const GPtrArray *measures)
{
  g_autofree char *title = get_plain_name (measure);

  for (uint32_t i = 0; i < measures->len; i++)
    {
      g_autofree char *other =
          measures->pdata[i] != measure ? get_plain_name (measures->pdata[i]) : NULL;

      if (g_strcmp0 (title, other) == 0)
        return kiln_format_printable (measure->name);
    }
  return kiln_format_printable (title);
}
