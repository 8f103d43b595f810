#include "analysis/kiln-fields.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "analysis/kiln-field-condition.h"
#include "profile/kiln-rows.h"

static const KilnField *
find_named (const GPtrArray *fields, const char *name)
{
  for (uint32_t i = 0; i < fields->len; i++)
    if (g_str_equal (((const KilnField *) fields->pdata[i])->name, name))
      return fields->pdata[i];
  return NULL;
}

static void
add_fields (GPtrArray *fields, const KilnProfile *profile, const KilnMeasure *measure)
{
  for (uint32_t i = 0; measure->events && i < measure->events->len; i++)
    {
      KilnSpan span = profile->events[g_array_index (measure->events, uint32_t, i)].fields;

      for (uint32_t j = span.first; j < span.first + span.count; j++)
        if (!find_named (fields, profile->fields[j].name))
          g_ptr_array_add (fields, (gpointer) &profile->fields[j]);
    }
}

GPtrArray *
kiln_fields_list (const KilnProfile *profile, const KilnMeasure *measure)
{
  GPtrArray *fields = g_ptr_array_new ();

  add_fields (fields, profile, measure);
  return fields;
}

uint32_t *
kiln_fields_find (const KilnProfile *profile, const char *name)
{
  uint32_t *places = kiln_ids_new (profile->n_events);

  for (uint32_t i = 0; i < profile->n_events; i++)
    places[i] = kiln_event_find_field (&profile->events[i], profile->fields, name);
  return places;
}

char *
kiln_field_format (const KilnProfile *profile, const KilnField *field, uint64_t value)
{
  switch (field->type)
    {
    case KILN_FIELD_TEXT:
      return g_strdup (profile->field_texts[value]);
    case KILN_FIELD_SIGNED:
      return g_strdup_printf ("%" PRId64, (int64_t) value);
    case KILN_FIELD_ADDRESS:
      return g_strdup_printf ("0x%" PRIx64, value);
    default:
      return g_strdup_printf ("%" PRIu64, value);
    }
}

/* Returns: (transfer container) (element-type utf8): those that @query and its @condition name. */
static GPtrArray *
list_names (const KilnQuery *query, const KilnCondition *condition)
{
  GPtrArray *names = g_ptr_array_new ();

  if (query->cost_field)
    g_ptr_array_add (names, query->cost_field);
  if (query->grouping == KILN_GROUP_FIELD && query->group_field)
    g_ptr_array_add (names, query->group_field);
  if (condition)
    kiln_condition_list_fields (condition, names);
  return names;
}

/* Returns: (nullable): the first of @names that is not in @fields. */
static const char *
find_missing (const GPtrArray *names, const GPtrArray *fields)
{
  for (uint32_t i = 0; i < names->len; i++)
    if (!find_named (fields, names->pdata[i]))
      return names->pdata[i];
  return NULL;
}

const KilnMeasure *
kiln_fields_choose_measure (const KilnQuery *query,
                            const KilnProfile *profile,
                            const GPtrArray *measures)
{
  g_autoptr (KilnCondition) condition =
      query->where ? kiln_condition_new (query->where, NULL) : NULL;
  g_autoptr (GPtrArray) names = list_names (query, condition);

  for (uint32_t i = 0; names->len > 0 && i < measures->len; i++)
    {
      g_autoptr (GPtrArray) fields = kiln_fields_list (profile, measures->pdata[i]);

      if (!find_missing (names, fields))
        return measures->pdata[i];
    }
  return NULL;
}

static bool
fail_as_missing (const char *name,
                 const KilnMeasure *measure,
                 const GPtrArray *fields,
                 GError **error)
{
  g_autoptr (GString) message = g_string_new (NULL);

  if (measure)
    g_string_printf (message, _ ("The event %s has no field “%s”."), measure->name, name);
  else
    g_string_printf (message, _ ("No event of the recording has a field “%s”."), name);
  g_string_append_printf (message, " %s",
                          fields->len ? _ ("These exist:")
                                      : _ ("Fields come from tracepoints, and from “perf record "
                                           "--data” and “perf mem record”."));
  for (uint32_t i = 0; i < fields->len; i++)
    g_string_append_printf (message, "%s %s", i ? "," : "", ((KilnField *) fields->pdata[i])->name);
  g_set_error_literal (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH, message->str);
  return false;
}

bool
kiln_fields_check_query (const KilnQuery *query, const KilnProfile *profile, GError **error)
{
  g_autoptr (KilnCondition) condition =
      query->where ? kiln_condition_new (query->where, error) : NULL;
  g_autoptr (GPtrArray) names = list_names (query, condition);

  if (names->len == 0)
    return condition || !query->where;
  if (query->where && !condition)
    return false;

  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();
  const KilnMeasure *measure = query->event ? kiln_measures_find (measures, query->event)
                                            : kiln_fields_choose_measure (query, profile, measures);
  for (uint32_t i = 0; i < measures->len; i++)
    if (!measure || measures->pdata[i] == measure)
      add_fields (fields, profile, measures->pdata[i]);
  if (find_missing (names, fields))
    return fail_as_missing (find_missing (names, fields), measure, fields, error);
  if (query->cost_field && !kiln_field_can_weigh (find_named (fields, query->cost_field)))
    {
      g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH,
                   _ ("The field “%s” is no amount, so it cannot be a cost. Group by it instead."),
                   query->cost_field);
      return false;
    }
  return !condition || kiln_condition_check_types (condition, fields, error);
}
