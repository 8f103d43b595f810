/* A condition on the fields of a sample, written as for perf record --filter:
 *
 *   count > 100 && (comm ~ "post*" || !(flags & 0x40))
 *
 * Every sample also has "period" and "wait", unless its event has such a field. A comparison with
 * a field that the sample lacks is false. */
#pragma once

#include "analysis/kiln-query.h"

typedef struct _KilnCondition KilnCondition;

/* Returns: (transfer full) (nullable): NULL if @text is no condition. */
KilnCondition *kiln_condition_new (const char *text, GError **error);
void kiln_condition_free (KilnCondition *self);

/* Appends the names that it needs, which stay its own. */
void kiln_condition_list_fields (const KilnCondition *self, GPtrArray *names);
/* Checks that each comparison suits its field among @fields (element-type KilnField). */
bool
kiln_condition_check_types (const KilnCondition *self, const GPtrArray *fields, GError **error);

/* Returns: (transfer full): per sample, whether it is of one of the @events and meets @self.
 */
bool *kiln_condition_select (KilnCondition *self, const KilnProfile *profile, const bool *events);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnCondition, kiln_condition_free)
