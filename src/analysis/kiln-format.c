#include "analysis/kiln-format.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>

#define MAX_EXCERPT_BYTES 400

char *
kiln_format_count (uint64_t count)
{
  const struct lconv *locale = localeconv ();
  /* The C locale has no separator, but long numbers need one. */
  const char *separator = *locale->thousands_sep                     ? locale->thousands_sep
                          : g_str_equal (locale->decimal_point, ".") ? ","
                                                                     : " ";
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" PRIu64, count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    g_string_insert (text, at, separator);
  return g_string_free (text, FALSE);
}

/* Scales *@amount to below 1000 and rounds it to @digits digits.
 * Returns: how many times it was divided by 1000, at most @max_steps. */
static int
scale (double *amount, int digits, int max_steps, int *decimals)
{
  int steps = 0;

  if (*amount > 0)
    {
      double unit = pow (10, floor (log10 (*amount)) - digits + 1);
      double rounded = round (*amount / unit) * unit;
      /* Digits before the point stay as they are, unless they carry into the next prefix. */
      for (; rounded >= 999.9 && steps < max_steps; steps++)
        {
          rounded /= 1000;
          *amount /= 1000;
        }
      digits -= rounded >= 99.99 ? 3 : rounded >= 9.999 ? 2 : 1;
    }
  *decimals = *amount > 0 ? MAX (digits, 0) : 0;
  return steps;
}

static char *
format_digits (double amount, KilnUnit unit, int digits)
{
  static const char *const times[] = { "ns", "µs", "ms", "s" };
  static const char *const prefixes[] = { "", " k", " M", " G", " T", " P", " E" };
  bool is_time = unit == KILN_UNIT_NANOSECONDS;
  int decimals, steps = scale (&amount, digits,
                               (int) (is_time ? G_N_ELEMENTS (times) : G_N_ELEMENTS (prefixes)) - 1,
                               &decimals);

  if (steps == 0 && amount == floor (amount))
    decimals = 0;
  if (is_time)
    return g_strdup_printf ("%.*f %s", decimals, amount, amount > 0 ? times[steps] : "s");

  g_autofree char *number = g_strdup_printf ("%.*f%s", decimals, amount, prefixes[steps]);
  unsigned long count = steps == 0 && amount == 1 ? 1 : 1000;
  if (unit == KILN_UNIT_CYCLES)
    return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s cycle", "%s cycles", count), number);
  if (unit == KILN_UNIT_INSTRUCTIONS)
    return g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "%s instruction", "%s instructions", count), number);
  return g_steal_pointer (&number);
}

char *
kiln_format_amount (double amount, KilnUnit unit)
{
  return format_digits (amount, unit, 3);
}

char *
kiln_format_duration (uint64_t nanoseconds)
{
  return kiln_format_amount ((double) nanoseconds, KILN_UNIT_NANOSECONDS);
}

char *
kiln_format_cost (KilnCost cost, KilnUnit unit)
{
  /* Where every event was recorded, the count is exact. */
  if (unit == KILN_UNIT_EVENTS && cost.samples == cost.period)
    return kiln_format_count (cost.period);
  return format_digits ((double) cost.period, unit, cost.samples < 100 ? 2 : 3);
}

char *
kiln_format_share (KilnCost part, KilnCost whole)
{
  double percent = kiln_cost_percent (part, whole);
  /* Tenths need some hundreds of samples; hundredths only keep the smallest shares apart. */
  int decimals = whole.samples < 300 || part.period == 0 || part.period == whole.period ? 0
                 : whole.samples >= 10000 && percent < 0.095                            ? 2
                                                                                        : 1;
  double step = pow (10, -decimals);
  const char *bound = "";

  if (part.period > 0 && percent < step / 2)
    {
      bound = "<";
      percent = step;
    }
  else if (part.period < whole.period && percent >= 100 - step / 2)
    {
      bound = ">";
      percent = 100 - step;
    }
  /* Translators: a percentage; the %s is empty, < or >. */
  return g_strdup_printf (_ ("%s%.*f%%"), bound, decimals, percent);
}

char *
kiln_format_cost_change (const KilnChange *change, KilnUnit unit)
{
  g_autofree char *before = kiln_format_cost (change->before, unit);
  g_autofree char *after = kiln_format_cost (change->after, unit);

  bool is_noise = !change->significant_absolute && !change->unjudged;

  if (change->before.period == 0)
    return g_strdup_printf (is_noise ? _ ("%s → %s (within noise)") : _ ("%s → %s"), before, after);
  return g_strdup_printf (is_noise ? _ ("%s → %s (%+.0f%%, within noise)")
                                   : _ ("%s → %s (%+.0f%%)"),
                          before, after, kiln_change_get_growth (change));
}

static char *
format_task (const char *name, uint32_t id)
{
  if (!name || !*name)
    name = "?";
  return id == KILN_NONE ? g_strdup (name) : g_strdup_printf ("%s (%u)", name, id);
}

char *
kiln_format_thread (const KilnThread *thread)
{
  return format_task (thread->name, thread->tid);
}

char *
kiln_format_process (const KilnThread *thread)
{
  return format_task (thread->process_name, thread->pid);
}

char *
kiln_format_printable (const char *text)
{
  size_t plain = 0;

  while (text[plain] >= ' ' && text[plain] <= '~')
    plain++;
  if (!text[plain])
    return g_memdup2 (text, plain + 1);

  GString *out = g_string_new (NULL);
  while (*text)
    {
      gunichar c = g_utf8_get_char_validated (text, -1);
      GUnicodeType type = g_unichar_type (c);

      if (c > 0x10ffff || c < ' ' || c == 0x7f)
        {
          g_string_append_printf (out, "\\x%02x", (guchar) *text++);
          continue;
        }
      if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR
          || type == G_UNICODE_PARAGRAPH_SEPARATOR || c == 0xfffe || c == 0xffff)
        g_string_append_printf (out, "\\u%04x", c);
      else
        g_string_append_unichar (out, c);
      text = g_utf8_next_char (text);
    }
  return g_string_free (out, FALSE);
}

char *
kiln_format_excerpt (const char *text)
{
  if (strnlen (text, MAX_EXCERPT_BYTES + 1) <= MAX_EXCERPT_BYTES)
    return kiln_format_printable (text);

  const char *end = g_utf8_find_prev_char (text, text + MAX_EXCERPT_BYTES);
  g_autofree char *start = g_strdup_printf ("%.*s…", end ? (int) (end - text) : 0, text);
  return kiln_format_printable (start);
}
