/* The query as command-line options, spelled as perf spells them. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-field-condition.h"

static gboolean
refuse (GError **error, const char *option, const char *value, const char *example)
{
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s cannot use “%s”. It takes values such as %s"), option, value, example);
  return FALSE;
}

/* Reads a decimal number, times 10 to the power of @places, without a double's rounding. */
static bool
parse_fixed (const char *text, unsigned places, uint64_t *number)
{
  const char *point = strchrnul (text, '.');
  g_autoptr (GString) digits = g_string_new_len (text, point - text);
  const char *fraction = point + (*point == '.');

  if (digits->len == 0 && !*fraction)
    return false;
  for (unsigned i = 0; i < places; i++)
    g_string_append_c (digits, *fraction ? *fraction++ : '0');
  return !*fraction && g_ascii_string_to_unsigned (digits->str, 10, 0, G_MAXUINT64, number, NULL);
}

static bool
parse_time_range (const char *value, KilnTimeRange *range)
{
  g_auto (GStrv) percents =
      g_regex_split_simple ("^([0-9.]+)%(?:([-,/])([0-9.]+)%?)?$", value, 0, 0);
  g_auto (GStrv) ends = g_strsplit (value, ",", -1);
  uint64_t slice = 1;

  if (g_strv_length (percents) > 1)
    {
      bool has_second = g_strv_length (percents) > 3;
      range->base = KILN_TIME_FRACTION;
      if (!parse_fixed (percents[1], 4, &range->start) || range->start > 1000000)
        return false;
      if (has_second && percents[2][0] != '/')
        return parse_fixed (percents[3], 4, &range->end) && range->end <= 1000000;
      if (has_second && !g_ascii_string_to_unsigned (percents[3], 10, 1, 1000000, &slice, NULL))
        return false;
      range->end = range->start * slice;
      range->start *= slice - 1;
      return range->end <= 1000000;
    }
  if (g_strv_length (ends) != 2)
    return false;

  bool relative = ends[0][0] == '+' || ends[1][0] == '+';
  *range = (KilnTimeRange){ relative ? KILN_TIME_RELATIVE : KILN_TIME_ABSOLUTE, 0, G_MAXUINT64 };
  return (!*ends[0] || parse_fixed (ends[0] + (ends[0][0] == '+'), 9, &range->start))
         && (!*ends[1] || parse_fixed (ends[1] + (ends[1][0] == '+'), 9, &range->end));
}

static gboolean
set_time (const char *option, const char *value, gpointer data, GError **error)
{
  KilnTimeRange *range = &((KilnQuery *) data)->time;

  return (parse_time_range (value, range) && range->start <= range->end)
         || refuse (error, option, value, "+0.5,+2  50%-100%  8123.4,8124.1");
}

static gboolean
add_numbers (const char *option, const char *value, gpointer data, GError **error)
{
  KilnQuery *query = data;
  GArray **numbers = g_str_equal (option, "--pid")   ? &query->pids
                     : g_str_equal (option, "--tid") ? &query->tids
                                                     : &query->cpus;
  bool cpus = numbers == &query->cpus;
  const char *example = cpus ? "0,2-3" : "4711,4712";
  g_auto (GStrv) items = g_strsplit (value, ",", -1);

  if (!*numbers)
    *numbers = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  for (char **item = items; *item; item++)
    {
      g_auto (GStrv) ends = g_strsplit (*item, "-", cpus ? 2 : 1);
      uint64_t first, last, max = cpus ? KILN_NO_CPU - 1 : KILN_NONE - 1;

      if (!ends[0] || !g_ascii_string_to_unsigned (ends[0], 10, 0, max, &first, NULL)
          || !g_ascii_string_to_unsigned (ends[ends[1] != NULL], 10, first, max, &last, NULL))
        return refuse (error, option, value, example);
      for (uint32_t number = first; number <= last; number++)
        g_array_append_val (*numbers, number);
    }
  return items[0] || refuse (error, option, value, example);
}

static gboolean
add_names (const char *option, const char *value, gpointer data, GError **error)
{
  KilnQuery *query = data;
  GStrv *names = g_str_equal (option, "--comms")  ? &query->comms
                 : g_str_equal (option, "--dsos") ? &query->dsos
                                                  : &query->symbols;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  /* A comma before a space is inside a C++ name. */
  g_auto (GStrv) items = g_regex_split_simple (",(?! )", value, 0, 0);

  if (*names)
    g_strv_builder_addv (builder, (const char **) *names);
  g_strv_builder_addv (builder, (const char **) items);
  g_strfreev (*names);
  *names = g_strv_builder_end (builder);
  return TRUE;
}

static gboolean
add_transform (const char *option, const char *value, gpointer data, GError **error)
{
  static const char *const options[] = {
    [KILN_TRANSFORM_FOCUS] = "--focus",
    [KILN_TRANSFORM_DROP] = "--drop",
    [KILN_TRANSFORM_MERGE] = "--merge",
    [KILN_TRANSFORM_COLLAPSE_RECURSION] = "--collapse-recursion",
    [KILN_TRANSFORM_COLLAPSE_BINARY] = "--collapse-binary",
    [KILN_TRANSFORM_OWN_CODE] = "--own-code",
  };

  for (size_t kind = 0; kind < G_N_ELEMENTS (options); kind++)
    if (g_str_equal (option, options[kind]))
      kiln_query_add_transform (data, kind, value);
  return TRUE;
}

/* Returns: whether @value is "field:NAME". *@name is then NAME, else NULL. */
static bool
take_field (const char *value, char **name)
{
  bool is_field = g_str_has_prefix (value, "field:") && value[strlen ("field:")];

  g_free (*name);
  *name = is_field ? g_strdup (value + strlen ("field:")) : NULL;
  return is_field;
}

static gboolean
set_cost (const char *option, const char *value, gpointer data, GError **error)
{
  return take_field (value, &((KilnQuery *) data)->cost_field) || g_str_equal (value, "period")
         || refuse (error, option, value, "field:count");
}

static gboolean
add_condition (const char *option, const char *value, gpointer data, GError **error)
{
  KilnQuery *query = data;
  g_autoptr (KilnCondition) condition = kiln_condition_new (value, error);
  g_autofree char *before = query->where;

  query->where = before ? g_strdup_printf ("(%s) && (%s)", before, value) : g_strdup (value);
  return condition != NULL;
}

static gboolean
set_grouping (const char *option, const char *value, gpointer data, GError **error)
{
  static const char *const names[] = {
    [KILN_GROUP_NONE] = "none",     [KILN_GROUP_BINARY] = "binary",   [KILN_GROUP_FILE] = "file",
    [KILN_GROUP_THREAD] = "thread", [KILN_GROUP_PROCESS] = "process", [KILN_GROUP_WAIT] = "wait",
  };
  KilnQuery *query = data;
  bool is_field = take_field (value, &query->group_field);

  query->grouping = 0;
  while (query->grouping < KILN_GROUP_FIELD && !g_str_equal (value, names[query->grouping]))
    query->grouping++;
  return is_field || query->grouping < KILN_GROUP_FIELD
         || refuse (error, option, value, "binary, file, thread, process, wait, field:count");
}

static gboolean
set_limit (const char *option, const char *value, gpointer data, GError **error)
{
  char *end;
  double limit = g_ascii_strtod (value, &end);

  if (end == value || end[*end == '%'] || !(limit >= 0 && limit <= 100))
    return refuse (error, option, value, "0.5");
  ((KilnQuery *) data)->percent_limit = limit;
  return TRUE;
}

static gboolean
set_switch (const char *option, const char *value, gpointer data, GError **error)
{
  KilnQuery *query = data;

  *(g_str_has_suffix (option, "inline") ? &query->no_inline : &query->no_children) =
      g_str_has_prefix (option, "--no-");
  return TRUE;
}

GOptionGroup *
kiln_query_get_option_group (KilnQuery *query)
{
#define VALUE(name, callback, help, value)                                                         \
  {                                                                                                \
    name, 0, G_OPTION_FLAG_NOALIAS, G_OPTION_ARG_CALLBACK, callback, help, value                   \
  }
#define SWITCH(name, flags, callback, help)                                                        \
  {                                                                                                \
    name, 0, G_OPTION_FLAG_NO_ARG | (flags), G_OPTION_ARG_CALLBACK, callback, help                 \
  }
  const GOptionEntry entries[] = {
    { "event", 'e', 0, G_OPTION_ARG_STRING, &query->event,
      N_ ("Count this event; “elapsed” is all of the time, and “off-cpu” the waits"), N_ ("NAME") },
    VALUE ("cost", set_cost, N_ ("Weigh each sample by one of its fields"), N_ ("field:NAME")),
    VALUE ("where", add_condition, N_ ("Only samples whose fields meet this, as in “count > 100”"),
           N_ ("EXPRESSION")),
    SWITCH ("no-inline", 0, set_switch, N_ ("Charge inlined code to the function that holds it")),
    SWITCH ("inline", G_OPTION_FLAG_HIDDEN, set_switch, NULL),
    SWITCH ("no-children", 0, set_switch, N_ ("Show self cost only")),
    SWITCH ("children", G_OPTION_FLAG_HIDDEN, set_switch, NULL),
    VALUE ("percent-limit", set_limit, N_ ("Hide rows below this share"), N_ ("PERCENT")),
    VALUE ("time", set_time,
           N_ ("Only this time: perf’s timestamps, +0.5,+2 seconds from the start, or 50%-100%"),
           N_ ("START,STOP")),
    VALUE ("pid", add_numbers, N_ ("Only these processes"), N_ ("LIST")),
    VALUE ("tid", add_numbers, N_ ("Only these threads"), N_ ("LIST")),
    VALUE ("cpu", add_numbers, N_ ("Only these CPUs"), N_ ("LIST")),
    VALUE ("comms", add_names, N_ ("Only threads with these names"), N_ ("LIST")),
    VALUE ("dsos", add_names, N_ ("Only samples taken in these binaries"), N_ ("LIST")),
    VALUE ("symbols", add_names, N_ ("Only samples taken in these functions"), N_ ("LIST")),
    VALUE ("focus", add_transform, N_ ("Keep only this function and what it calls"),
           N_ ("FUNCTION")),
    VALUE ("drop", add_transform, N_ ("Leave out samples with this function on the stack"),
           N_ ("FUNCTION")),
    VALUE ("merge", add_transform, N_ ("Merge this function into its callers"), N_ ("FUNCTION")),
    SWITCH ("collapse-recursion", 0, add_transform,
            N_ ("Show each function at most once per stack")),
    VALUE ("collapse-binary", add_transform, N_ ("Hide the calls inside this binary"),
           N_ ("BINARY")),
    SWITCH ("own-code", 0, add_transform,
            N_ ("Charge library and kernel code to your code that called it")),
    VALUE ("group-by", set_grouping,
           N_ ("Split trees by binary, file, thread, process, wait or field:NAME"), N_ ("WHAT")),
    { NULL },
  };
#undef VALUE
#undef SWITCH
  GOptionGroup *group =
      g_option_group_new ("query", _ ("What to count:"),
                          _ ("Show the options that select and reshape samples"), query, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}
