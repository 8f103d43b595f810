/* A link travels through printf as "\1ID\2NAME\3". Printable names cannot hold those bytes. */
#include "explain/kiln-writer.h"

#include <glib/gi18n-lib.h>
#include <linux/perf_event.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "explain/kiln-command-line.h"

/* A longer name would bury its sentence. */
#define MAX_NAME_CHARS 200

void
kiln_text_free (KilnText *text)
{
  g_free (text->text);
  g_array_unref (text->links);
  g_free (text);
}

KilnCostMeaning
kiln_event_get_meaning (const KilnEvent *event)
{
  bool in_scheduler = event->type == PERF_TYPE_SOFTWARE
                      && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES
                          || event->config == PERF_COUNT_SW_CPU_MIGRATIONS);

  if (event->kind == KILN_EVENT_WAIT)
    return KILN_COST_IS_WAITING;
  if (event->kind == KILN_EVENT_ELAPSED)
    return KILN_COST_IS_WORK;
  if (event->kind != KILN_EVENT_SAMPLED || in_scheduler)
    return KILN_COST_IS_VISITS;
  return event->unit == KILN_UNIT_EVENTS ? KILN_COST_IS_COUNT : KILN_COST_IS_WORK;
}

bool
kiln_analysis_measures_time (const KilnAnalysis *analysis)
{
  return kiln_event_get_meaning (analysis->measure->event) <= KILN_COST_IS_WAITING
         && !analysis->query->cost_field;
}

bool
kiln_event_is_statistical (const KilnEvent *event)
{
  return event->kind == KILN_EVENT_SAMPLED
         && (event->unit != KILN_UNIT_EVENTS || event->period != event->n_samples);
}

KilnWriter
kiln_writer (const KilnProfile *profile)
{
  return (KilnWriter){ profile, g_string_new (NULL), g_ptr_array_new_with_free_func (g_free) };
}

void
kiln_writer_clear (KilnWriter *writer)
{
  g_string_free (writer->sentences, TRUE);
  g_ptr_array_unref (writer->words);
}

const char *
kiln_writer_keep (KilnWriter *writer, char *word)
{
  g_ptr_array_add (writer->words, word);
  return word;
}

const char *
kiln_writer_name (KilnWriter *writer, const char *name)
{
  return kiln_writer_keep (writer, kiln_format_printable (name));
}

const char *
kiln_writer_link (KilnWriter *writer, uint32_t function)
{
  g_autofree char *name = kiln_function_shorten (&writer->profile->functions[function]);

  if (g_utf8_strlen (name, -1) > MAX_NAME_CHARS)
    g_strlcpy (g_utf8_offset_to_pointer (name, MAX_NAME_CHARS - sizeof "…"), "…", sizeof "…");

  return kiln_writer_keep (
      writer, g_strdup_printf ("\1%u\2%s\3", function, kiln_writer_name (writer, name)));
}

const char *
kiln_writer_count (KilnWriter *writer, uint64_t count)
{
  return kiln_writer_keep (writer, kiln_format_count (count));
}

const char *
kiln_writer_share (KilnWriter *writer, KilnCost part, KilnCost whole)
{
  return kiln_writer_keep (writer, kiln_format_share (part, whole));
}

const char *
kiln_writer_argument (KilnWriter *writer, const char *argument)
{
  return kiln_writer_keep (writer, kiln_command_line_quote ((const char *[]){ argument, NULL }));
}

const char *
kiln_writer_program (KilnWriter *writer)
{
  const char *const *program = kiln_command_line_find_program (writer->profile);

  if (program)
    return kiln_writer_keep (writer, kiln_command_line_quote (program));
  /* Translators: stands for the user's program in a shell command; no spaces. */
  return _ ("./your-program");
}

void
kiln_writer_say (KilnWriter *writer, const char *format, ...)
{
  va_list arguments;

  if (writer->sentences->len > 0)
    g_string_append_c (writer->sentences, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (writer->sentences, format, arguments);
  va_end (arguments);
}

KilnText *
kiln_writer_take (KilnWriter *writer)
{
  KilnText *text = g_new (KilnText, 1);
  GString *plain = g_string_new (NULL);
  KilnLink link = { 0 };

  text->links = g_array_new (FALSE, FALSE, sizeof (KilnLink));
  for (char *p = writer->sentences->str; *p; p++)
    if (*p == '\1')
      link = (KilnLink){ .start = plain->len, .function = g_ascii_strtoull (p + 1, &p, 10) };
    else if (*p == '\3')
      {
        link.end = plain->len;
        g_array_append_val (text->links, link);
      }
    else
      g_string_append_c (plain, *p);
  text->text = g_string_free (plain, FALSE);
  g_string_truncate (writer->sentences, 0);
  return text;
}

char *
kiln_writer_take_plain (KilnWriter *writer)
{
  g_autoptr (KilnText) text = kiln_writer_take (writer);

  return g_steal_pointer (&text->text);
}

void
kiln_writer_end_paragraph (KilnWriter *writer, GPtrArray *paragraphs)
{
  if (writer->sentences->len > 0)
    g_ptr_array_add (paragraphs, kiln_writer_take (writer));
}
