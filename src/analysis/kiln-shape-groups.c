/* Puts a level of groups, such as binaries or threads, under the functions of a shape. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-fields.h"
#include "analysis/kiln-format.h"
#include "analysis/kiln-shape-private.h"

/* Returns: (transfer full): per thread, the key of its group. */
static uint32_t *
group_threads (const KilnProfile *profile, bool by_process, GHashTable *names)
{
  uint32_t *keys = g_new0 (uint32_t, profile->n_threads + 1);

  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      const KilnThread *thread = &profile->threads[i];

      keys[i] = kiln_key (KILN_KEY_GROUP, by_process ? thread->process : i);
      g_hash_table_insert (names, GUINT_TO_POINTER (keys[i]),
                           by_process ? kiln_format_process (thread) : kiln_format_thread (thread));
    }
  return keys;
}

/* Returns: (transfer full): per function, the key of its group: the first function in it. */
static uint32_t *
group_functions (const KilnProfile *profile, bool by_binary, GHashTable *names)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  uint32_t *keys = g_new0 (uint32_t, profile->n_functions + 1);

  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];
      const char *name = by_binary        ? profile->binaries[function->binary].name
                         : function->file ? function->file
                                          : _ ("[no source file]");

      keys[i] = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
      if (keys[i] != 0)
        continue;
      keys[i] = kiln_key (KILN_KEY_GROUP, i);
      g_hash_table_insert (by_name, (gpointer) name, GUINT_TO_POINTER (keys[i]));
      g_hash_table_insert (names, GUINT_TO_POINTER (keys[i]), g_utf8_make_valid (name, -1));
    }
  return keys;
}

/* Returns: (transfer full): per sample, the key of the group for its kind of wait. */
static uint32_t *
group_waits (const KilnProfile *profile, GHashTable *names)
{
  uint32_t *keys = kiln_rows_new (uint32_t, profile->n_samples);

  for (KilnWaitKind kind = 0; kind <= KILN_WAIT_NONE; kind++)
    g_hash_table_insert (names, GUINT_TO_POINTER (kiln_key (KILN_KEY_GROUP, kind)),
                         g_strdup (kiln_wait_kind_get_name (kind)));
  for (uint32_t i = 0; i < profile->n_samples; i++)
    keys[i] =
        kiln_key (KILN_KEY_GROUP, kiln_profile_get_wait_kind (profile, profile->samples[i].stack));
  return keys;
}

/* Returns: (transfer full): per sample, the key of the group for its value of the field @name. */
static uint32_t *
group_values (const KilnProfile *profile, const char *name, GHashTable *names)
{
  g_autofree uint32_t *places = kiln_fields_find (profile, name);
  uint32_t *keys = kiln_rows_new (uint32_t, profile->n_samples);
  g_auto (KilnIdMap) groups = { 0 };

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const uint64_t *values = kiln_profile_get_field_values (profile, i);
      uint32_t event = profile->samples[i].event, next = kiln_key (KILN_KEY_GROUP, groups.used);
      const KilnField *field =
          values && places[event] != KILN_NONE
              ? &profile->fields[profile->events[event].fields.first + places[event]]
              : NULL;
      uint64_t value = field ? values[places[event]] : 0;

      keys[i] = kiln_id_map_intern (&groups, value, field ? field->type : KILN_NONE, next);
      if (keys[i] != next)
        continue;

      g_autofree char *text = field ? kiln_field_format (profile, field, value) : g_strdup ("?");
      g_hash_table_insert (names, GUINT_TO_POINTER (next), g_strdup_printf ("%s=%s", name, text));
    }
  return keys;
}

/* Returns: the node of @draft that stands for @node of @from in @group. @copies remembers those
 * that were made, and @path is room for a stack. */
static uint32_t
copy_stack (const KilnShape *from,
            uint32_t node,
            uint32_t group,
            KilnDraft *draft,
            KilnIdMap *copies,
            uint32_t *path)
{
  uint32_t depth = 0, copy = KILN_NONE;

  for (; node != 0 && (copy = kiln_id_map_lookup (copies, node, group)) == KILN_NONE;
       node = from->nodes[node].parent)
    path[depth++] = node;
  if (copy == KILN_NONE)
    copy = kiln_draft_intern (draft, 0, group);
  while (depth-- > 0)
    {
      copy = kiln_draft_append (draft, copy, from->nodes[path[depth]].key);
      draft->nodes[copy].inferred = from->nodes[path[depth]].inferred;
      kiln_id_map_intern (copies, path[depth], group, copy);
    }
  return copy;
}

KilnShape *
kiln_shape_new_grouped (const KilnShape *from, const KilnQuery *query, const KilnCancel *cancel)
{
  KilnGrouping grouping = query->grouping;
  const KilnProfile *profile = from->profile;
  bool by_thread = grouping == KILN_GROUP_THREAD || grouping == KILN_GROUP_PROCESS;
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autofree uint32_t *groups =
      grouping == KILN_GROUP_FIELD
          ? group_values (profile, query->group_field ? query->group_field : "", names)
      : grouping == KILN_GROUP_WAIT ? group_waits (profile, names)
      : by_thread                   ? group_threads (profile, grouping == KILN_GROUP_PROCESS, names)
                  : group_functions (profile, grouping == KILN_GROUP_BINARY, names);
  g_autofree uint32_t *path = kiln_rows_new (uint32_t, from->n_nodes);
  g_autofree uint32_t *ends = kiln_ids_new (profile->n_samples);
  g_auto (KilnIdMap) copies = { 0 };
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, from->n_nodes);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (from->sample_slots[i] == KILN_NONE)
        continue;

      uint32_t node = from->slot_nodes[from->sample_slots[i]];
      uint32_t member = grouping >= KILN_GROUP_WAIT ? i
                        : by_thread                 ? profile->samples[i].thread
                                                    : kiln_key_index (from->nodes[node].key);
      ends[i] = copy_stack (from, node, groups[member], &draft, &copies, path);
    }

  KilnShape *shape = kiln_draft_finish (&draft, profile, ends, profile->n_samples);
  shape->sample_slots = g_steal_pointer (&ends);
  shape->group_names = g_steal_pointer (&names);
  return shape;
}
