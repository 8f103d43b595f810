/* The fields of samples, as a query names them. */
#pragma once

#include "analysis/kiln-measure.h"
#include "analysis/kiln-query.h"

/* Returns: (transfer container) (element-type KilnField): those of @measure, each name once. */
GPtrArray *kiln_fields_list (const KilnProfile *profile, const KilnMeasure *measure);
/* Returns: (transfer full): per event, the place of its field @name, or KILN_NONE. */
uint32_t *kiln_fields_find (const KilnProfile *profile, const char *name);

static inline bool
kiln_field_can_weigh (const KilnField *field)
{
  return field->type == KILN_FIELD_UNSIGNED || field->type == KILN_FIELD_SIGNED;
}

/* Returns: (transfer full): @value as text, which may hold control characters. */
char *kiln_field_format (const KilnProfile *profile, const KilnField *field, uint64_t value);

/* Returns: (transfer none) (nullable): the first of @measures that has every field which @query
 * names; NULL also if it names none. */
const KilnMeasure *kiln_fields_choose_measure (const KilnQuery *query,
                                               const KilnProfile *profile,
                                               const GPtrArray *measures);
/* Checks the query's condition, and that its event, or else some event, has the fields it names. */
bool kiln_fields_check_query (const KilnQuery *query, const KilnProfile *profile, GError **error);
