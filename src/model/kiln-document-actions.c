#include "model/kiln-document-actions.h"

static const char *const transform_actions[] = {
  [KILN_TRANSFORM_FOCUS] = "focus",
  [KILN_TRANSFORM_DROP] = "drop",
  [KILN_TRANSFORM_MERGE] = "merge",
  [KILN_TRANSFORM_COLLAPSE_RECURSION] = "collapse-recursion",
  [KILN_TRANSFORM_COLLAPSE_BINARY] = "collapse-binary",
  [KILN_TRANSFORM_OWN_CODE] = "own-code",
};

static bool
is_named (GSimpleAction *action, const char *name)
{
  return g_str_equal (g_action_get_name (G_ACTION (action)), name);
}

static KilnQuery *
copy_query (KilnDocument *document)
{
  return kiln_query_copy (kiln_document_get_query (document));
}

static bool
takes_function (KilnTransformKind kind)
{
  return kind != KILN_TRANSFORM_COLLAPSE_RECURSION && kind != KILN_TRANSFORM_OWN_CODE;
}

/* Returns: the index of the first transform of @kind, and @like: (nullable): that one; or
 * KILN_NONE. */
static uint32_t
find_transform (const KilnQuery *query, KilnTransformKind kind, const KilnTransform *like)
{
  for (uint32_t i = 0; i < query->transforms->len; i++)
    {
      const KilnTransform *transform = &g_array_index (query->transforms, KilnTransform, i);

      if (transform->kind == kind
          && (!like
              || (g_strcmp0 (transform->name, like->name) == 0
                  && g_strcmp0 (transform->binary, like->binary) == 0
                  && g_strcmp0 (transform->file, like->file) == 0)))
        return i;
    }
  return KILN_NONE;
}

/* Applies a transform, or takes it back if the query has it already. */
static void
transform (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  KilnQuery *query = copy_query (document);
  KilnTransformKind kind = 0;

  while (!is_named (action, transform_actions[kind]))
    kind++;
  if (takes_function (kind))
    kiln_query_add_function_transform (query, kind, kiln_document_get_profile (document),
                                       kiln_document_get_selection (document));
  else
    kiln_query_add_transform (query, kind, NULL);

  uint32_t added = query->transforms->len - 1;
  uint32_t earlier =
      find_transform (query, kind, &g_array_index (query->transforms, KilnTransform, added));
  if (earlier != added)
    g_array_remove_index (g_array_remove_index (query->transforms, added), earlier);
  kiln_document_set_query (document, query);
}

static void
toggle (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  KilnQuery *query = copy_query (document);
  bool *flag = is_named (action, "inlines") ? &query->no_inline : &query->no_children;

  *flag = !*flag;
  kiln_document_set_query (document, query);
}

/* Fields belong to one event, so what the query says about them goes. */
static void
choose_event (GSimpleAction *action, GVariant *name, gpointer document)
{
  KilnQuery *query = copy_query (document);

  g_clear_pointer (&query->where, g_free);
  g_clear_pointer (&query->cost_field, g_free);
  if (query->grouping == KILN_GROUP_FIELD)
    query->grouping = KILN_GROUP_NONE;

  g_free (query->event);
  query->event = g_variant_dup_string (name, NULL);
  kiln_document_set_query (document, query);
}

static void
keep_half (GSimpleAction *action, GVariant *half, gpointer document)
{
  const KilnProfile *profile = kiln_document_get_profile (document);
  const KilnRecording *recording = &profile->recording;
  KilnQuery *query = copy_query (document);
  uint64_t start, end;
  bool limited = kiln_query_get_time_range (query, profile, &start, &end);

  start = limited
              ? CLAMP (start, recording->first_time, recording->last_time) - recording->first_time
              : 0;
  end = (limited ? CLAMP (end, recording->first_time, recording->last_time) : recording->last_time)
        - recording->first_time;

  uint64_t middle = start + (end - start) / 2;
  if (end > start + 1)
    query->time = g_variant_get_int32 (half)
                      ? (KilnTimeRange){ KILN_TIME_RELATIVE, middle + 1, end }
                      : (KilnTimeRange){ KILN_TIME_RELATIVE, start, middle };
  kiln_document_set_query (document, query);
}

/* With no @parameter it removes all. */
static void
remove_filter (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  KilnQuery *query = copy_query (document);
  const char *filter = parameter ? g_variant_get_string (parameter, NULL) : NULL;
  const struct
  {
    const char *id_filter;
    GArray **ids;
    const char *name_filter;
    GStrv *names;
  } lists[] = {
    { "pids", &query->pids, "comms", &query->comms },
    { "tids", &query->tids, "dsos", &query->dsos },
    { "cpus", &query->cpus, "symbols", &query->symbols },
  };
  guint64 index;

  if (!filter || g_str_equal (filter, "time"))
    query->time = (KilnTimeRange){ 0 };
  if (!filter || g_str_equal (filter, "grouping"))
    query->grouping = KILN_GROUP_NONE;
  if (!filter || g_str_equal (filter, "where"))
    g_clear_pointer (&query->where, g_free);
  if (!filter || g_str_equal (filter, "cost"))
    g_clear_pointer (&query->cost_field, g_free);
  for (size_t i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      if (!filter || g_str_equal (filter, lists[i].id_filter))
        g_clear_pointer (lists[i].ids, g_array_unref);
      if (!filter || g_str_equal (filter, lists[i].name_filter))
        g_clear_pointer (lists[i].names, g_strfreev);
    }
  if (!filter)
    g_array_set_size (query->transforms, 0);
  else if (g_ascii_string_to_unsigned (filter, 10, 0, G_MAXUINT, &index, NULL)
           && index < query->transforms->len)
    g_array_remove_index (query->transforms, index);
  kiln_document_set_query (document, query);
}

static void
go (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  kiln_document_go (document, is_named (action, "back") ? -1 : 1);
}

static void
deselect (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  kiln_document_select (document, KILN_NONE);
}

static void
update (GActionMap *actions, KilnAspects aspects, KilnDocument *document)
{
  const KilnQuery *query = kiln_document_get_query (document);
  const KilnAnalysis *analysis = kiln_document_get_analysis (document);
  bool has_function = kiln_document_get_selection (document) != KILN_NONE;

#define ACTION(name) G_SIMPLE_ACTION (g_action_map_lookup_action (actions, name))
  for (KilnTransformKind kind = 0; kind <= KILN_TRANSFORM_OWN_CODE; kind++)
    if (takes_function (kind))
      g_simple_action_set_enabled (ACTION (transform_actions[kind]), has_function);
    else
      g_simple_action_set_state (
          ACTION (transform_actions[kind]),
          g_variant_new_boolean (find_transform (query, kind, NULL) != KILN_NONE));
  g_simple_action_set_enabled (ACTION ("deselect"),
                               has_function || kiln_document_get_selected_change (document));
  g_simple_action_set_enabled (ACTION ("back"), kiln_document_can_go (document, -1));
  g_simple_action_set_enabled (ACTION ("forward"), kiln_document_can_go (document, 1));
  g_simple_action_set_state (ACTION ("inlines"), g_variant_new_boolean (!query->no_inline));
  g_simple_action_set_state (ACTION ("inclusive"), g_variant_new_boolean (!query->no_children));
  if (analysis)
    g_simple_action_set_state (ACTION ("event"), g_variant_new_string (analysis->measure->name));
#undef ACTION
}

GActionGroup *
kiln_document_actions_new (KilnDocument *document)
{
  static const GActionEntry entries[] = {
    { "back", go },
    { "forward", go },
    { "focus", transform },
    { "drop", transform },
    { "merge", transform },
    { "collapse-binary", transform },
    { "collapse-recursion", transform, NULL, "false" },
    { "own-code", transform, NULL, "false" },
    { "inlines", toggle, NULL, "true" },
    { "inclusive", toggle, NULL, "true" },
    { "event", choose_event, "s", "''" },
    { "deselect", deselect },
    { "keep-half", keep_half, "i" },
    { "remove-filter", remove_filter, "s" },
    { "clear-filters", remove_filter },
  };
  GActionMap *actions = G_ACTION_MAP (g_simple_action_group_new ());

  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), document);
  g_object_set_data_full (G_OBJECT (actions), "document", g_object_ref (document), g_object_unref);
  g_signal_connect_object (document, "changed", G_CALLBACK (update), actions, G_CONNECT_SWAPPED);
  update (actions, KILN_ASPECT_ALL, document);
  return G_ACTION_GROUP (actions);
}
