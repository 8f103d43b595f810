#include "analysis/kiln-pairing.h"

#include "analysis/kiln-names.h"
#include "analysis/kiln-shape-private.h"

/* How a function stands in a shape. */
enum
{
  USED_CALLED = 1 << KILN_KEY_CALLED,
};

static void
pairing_clear (gpointer data)
{
  KilnPairing *self = data;

  for (KilnSide side = 0; side < KILN_N_SIDES; side++)
    {
      kiln_shape_unref (self->shapes[side]);
      g_free (self->function_rows[side]);
    }
  g_array_unref (self->rows);
  g_clear_pointer (&self->merged, kiln_shape_unref);
  g_free (self->merged_slots);
  g_free (self->called);
  g_mutex_clear (&self->lock);
}

KILN_DEFINE_RESULT (KilnPairing, kiln_pairing, pairing_clear)

/* Returns: (transfer full): per function, a bit for each kind of key that it has in @shape. */
static uint8_t *
find_uses (const KilnShape *shape)
{
  uint8_t *uses = g_new0 (uint8_t, shape->profile->n_functions + 1);

  for (uint32_t i = 1; i < shape->n_nodes; i++)
    uses[kiln_key_index (shape->nodes[i].key)] |= 1 << kiln_key_kind (shape->nodes[i].key);
  return uses;
}

/* Returns: (transfer full): the name of the binary of @function, without a library's version. */
static char *
get_binary_key (const KilnProfile *profile, uint32_t function)
{
  const char *name = profile->binaries[profile->functions[function].binary].name;
  const char *version = strstr (name, ".so.");

  return version ? g_strndup (name, version + strlen (".so") - name) : g_strdup (name);
}

/* Returns: (transfer full): the set of the keys and build ids of its binaries. */
static GHashTable *
list_binaries (const KilnProfile *profile, const uint8_t *uses)
{
  GHashTable *keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (uses[i])
      g_hash_table_add (keys, get_binary_key (profile, i));
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (profile->binaries[i].build_id)
      g_hash_table_add (keys, g_strdup (profile->binaries[i].build_id));
  return keys;
}

/* Returns: (transfer full): per function that is used, what it pairs by. Binaries that only one
 * side has count as one, so that a renamed program still pairs. */
static GPtrArray *
make_keys (const KilnPairing *self, KilnSide side, uint8_t *const *uses)
{
  const KilnProfile *profile = self->shapes[side]->profile, *other = self->shapes[!side]->profile;
  g_autoptr (GHashTable) other_binaries = list_binaries (other, uses[!side]);
  GPtrArray *keys = g_ptr_array_new_with_free_func (g_free);
  /* Not every format tells the binary. */
  bool by_binary = g_strcmp0 (profile->recording.format, other->recording.format) == 0;

  g_ptr_array_set_size (keys, (int) profile->n_functions);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      if (!uses[side][i])
        continue;
      const KilnFunction *function = &profile->functions[i];
      g_autofree char *binary = get_binary_key (profile, i);
      g_autofree char *name = kiln_name_stabilize (function->name);
      /* A name made from an address means the same only in the same build. */
      const char *build = profile->binaries[function->binary].build_id;
      bool by_name =
          !function->is_catch_all
          && (!function->unnamed || (build && g_hash_table_contains (other_binaries, build)));

      keys->pdata[i] =
          g_strjoin ("/", by_binary && g_hash_table_contains (other_binaries, binary) ? binary : "",
                     by_name ? name : "", NULL);
    }
  return keys;
}

/* Returns: (transfer full): the keys that only this side has, by their form without parameters;
 * NULL where several have one form. */
static GHashTable *
list_unpaired (const GPtrArray *keys, const GPtrArray *other_keys)
{
  g_autoptr (GHashTable) others = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *unpaired = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (uint32_t i = 0; i < other_keys->len; i++)
    if (other_keys->pdata[i])
      g_hash_table_add (others, other_keys->pdata[i]);
  for (uint32_t i = 0; i < keys->len; i++)
    {
      const char *key = keys->pdata[i];

      if (!key || !strchr (key, '(') || g_hash_table_contains (others, key))
        continue;

      g_autofree char *name = kiln_name_shorten (strchr (key, '/') + 1);
      char *form = g_strdup_printf ("%.*s/%s", (int) strcspn (key, "/"), key, name);
      g_hash_table_insert (unpaired, form,
                           g_hash_table_contains (unpaired, form) ? NULL : &keys->pdata[i]);
    }
  return unpaired;
}

/* A fix often changes a function's parameters, as from a value to a reference. */
static void
pair_changed_signatures (const GPtrArray *before_keys, const GPtrArray *after_keys)
{
  g_autoptr (GHashTable) before = list_unpaired (before_keys, after_keys);
  g_autoptr (GHashTable) after = list_unpaired (after_keys, before_keys);
  GHashTableIter iter;
  gpointer form, key;

  for (g_hash_table_iter_init (&iter, before); g_hash_table_iter_next (&iter, &form, &key);)
    {
      char **was = key, **is = g_hash_table_lookup (after, form);

      if (!was || !is)
        continue;
      g_free (*was);
      *was = g_strdup (*is);
    }
}

static void
pair_functions (
    KilnPairing *self, KilnSide side, uint8_t *const *uses, const GPtrArray *keys, GHashTable *ids)
{
  const KilnProfile *profile = self->shapes[side]->profile;

  self->function_rows[side] = kiln_ids_new (profile->n_functions);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      if (!uses[side][i])
        continue;
      const KilnFunction *function = &profile->functions[i];
      char *key = keys->pdata[i];
      gpointer id;

      if (!g_hash_table_lookup_extended (ids, key, NULL, &id))
        {
          id = GUINT_TO_POINTER (self->rows->len);
          g_array_append_vals (self->rows,
                               &(KilnDiffRow){ .binary = profile->binaries[function->binary].name,
                                               .before_function = KILN_NONE,
                                               .after_function = KILN_NONE },
                               1);
        }
      g_hash_table_insert (ids, key, id);
      self->function_rows[side][i] = GPOINTER_TO_UINT (id);

      KilnDiffRow *row = &g_array_index (self->rows, KilnDiffRow, GPOINTER_TO_UINT (id));
      uint32_t *own = side == KILN_BEFORE ? &row->before_function : &row->after_function;
      if (*own == KILN_NONE || strlen (function->name) < strlen (profile->functions[*own].name))
        *own = i;
      if (*own != i || (side == KILN_BEFORE && row->after_function != KILN_NONE))
        continue;
      row->function = function;
      row->id = side == KILN_AFTER ? i : self->shapes[KILN_AFTER]->profile->n_functions + i;
      self->called[GPOINTER_TO_UINT (id)] = uses[side][i] & USED_CALLED && !function->inlined;
    }
}

KilnPairing *
kiln_pairing_new (const KilnShape *before, const KilnShape *after)
{
  KilnPairing *self = g_atomic_rc_box_new0 (KilnPairing);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree uint8_t *before_uses = find_uses (before), *after_uses = find_uses (after);
  uint8_t *const uses[] = { before_uses, after_uses };

  self->shapes[KILN_BEFORE] = kiln_shape_ref (before);
  self->shapes[KILN_AFTER] = kiln_shape_ref (after);
  self->rows = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));
  self->called = g_new0 (bool, before->profile->n_functions + after->profile->n_functions + 1);
  g_mutex_init (&self->lock);
  g_autoptr (GPtrArray) before_keys = make_keys (self, KILN_BEFORE, uses);
  g_autoptr (GPtrArray) after_keys = make_keys (self, KILN_AFTER, uses);
  pair_changed_signatures (before_keys, after_keys);
  pair_functions (self, KILN_AFTER, uses, after_keys, ids);
  pair_functions (self, KILN_BEFORE, uses, before_keys, ids);
  return self;
}

/* Sets the node of @draft for each slot of the side in @ends. Returns: false if cancelled. */
static bool
add_side (
    KilnPairing *self, KilnSide side, KilnDraft *draft, uint32_t *ends, const KilnCancel *cancel)
{
  const KilnShape *shape = self->shapes[side];
  g_autofree uint32_t *copies = kiln_rows_new (uint32_t, shape->n_nodes);

  copies[0] = 0;
  for (uint32_t i = 1; i < shape->n_nodes; i++)
    {
      uint32_t id = self->function_rows[side][kiln_key_index (shape->nodes[i].key)];
      const KilnDiffRow *row = &g_array_index (self->rows, KilnDiffRow, id);
      uint32_t key = row->after_function == KILN_NONE
                         ? kiln_key (KILN_KEY_BASE, row->before_function)
                         : kiln_key (self->called[id] ? KILN_KEY_CALLED : KILN_KEY_INLINED,
                                     row->after_function);

      if (kiln_is_cancelled_at (cancel, i - 1))
        return false;
      copies[i] = kiln_draft_intern (draft, copies[shape->nodes[i].parent], key);
      draft->nodes[copies[i]].inferred |= shape->nodes[i].inferred;
    }
  for (uint32_t i = 0; i < shape->n_slots; i++)
    ends[i] = copies[shape->slot_nodes[i]];
  return true;
}

bool
kiln_pairing_merge (KilnPairing *self, const KilnCancel *cancel)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const KilnShape *before = self->shapes[KILN_BEFORE], *after = self->shapes[KILN_AFTER];

  if (self->merged)
    return true;

  g_autofree uint32_t *ends = kiln_rows_new (uint32_t, before->n_slots + after->n_slots);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, (size_t) before->n_nodes + after->n_nodes);
  if (!add_side (self, KILN_AFTER, &draft, ends + before->n_slots, cancel)
      || !add_side (self, KILN_BEFORE, &draft, ends, cancel))
    return false;
  self->merged = kiln_draft_finish (&draft, after->profile, ends, before->n_slots + after->n_slots);
  self->merged->base = kiln_profile_ref (before->profile);
  self->merged_slots = g_steal_pointer (&ends);
  return true;
}
