#include "pd-metadata.h"

#include "pd-format.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define EVENT_UPDATE_NAME 2
#define EVENT_TYPE_NAME_SIZE 64
#define SIMPLEPERF_RECORD_EVENT_ID 32774

G_DEFINE_QUARK (perfdata_error, pd_error)

static void
free_event (gpointer data)
{
  PdEvent *event = data;

  g_free (event->name);
  g_free (event);
}

static void
free_symbol_table (gpointer data)
{
  PdSymbolTable *table = data;

  g_array_unref (table->symbols);
  g_free (table);
}

void
pd_metadata_init (PdMetadata *metadata)
{
  *metadata = (PdMetadata){
    .events = g_ptr_array_new_with_free_func (free_event),
    .events_by_id = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
    .early_names = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free),
    .build_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .symbol_tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_symbol_table),
    .symbol_names = g_string_chunk_new (4096),
  };
}

void
pd_metadata_clear (PdMetadata *metadata)
{
  g_free (metadata->info.hostname);
  g_free (metadata->info.os_release);
  g_free (metadata->info.perf_version);
  g_free (metadata->info.arch);
  g_free (metadata->info.cpu_description);
  g_strfreev (metadata->info.command_line);
  g_clear_pointer (&metadata->info.tracing_data, g_bytes_unref);
  g_ptr_array_unref (metadata->events);
  g_hash_table_unref (metadata->events_by_id);
  g_hash_table_unref (metadata->early_names);
  g_hash_table_unref (metadata->build_ids);
  g_hash_table_unref (metadata->symbol_tables);
  g_string_chunk_free (metadata->symbol_names);
}

PdEvent *
pd_metadata_add_event (PdMetadata *metadata, PdCursor *attr)
{
  PdEvent event;

  if (metadata->events->len >= PD_MAX_EVENTS || !pd_attr_read (attr, &event))
    return NULL;
  event.index = metadata->events->len;
  g_ptr_array_add (metadata->events, g_memdup2 (&event, sizeof event));
  return metadata->events->pdata[event.index];
}

void
pd_metadata_add_id (PdMetadata *metadata, PdEvent *event, uint64_t id)
{
  g_hash_table_insert (metadata->events_by_id, g_memdup2 (&id, sizeof id), event);
  metadata->quick_ids[id % PD_N_QUICK_IDS] = (PdEventId){ id, event };
  if (!event->name)
    event->name = g_strdup (g_hash_table_lookup (metadata->early_names, &id));
}

PdEvent *
pd_metadata_find_event (const PdMetadata *metadata, uint64_t id)
{
  const PdEventId *quick = &metadata->quick_ids[id % PD_N_QUICK_IDS];

  return quick->id == id ? quick->event : g_hash_table_lookup (metadata->events_by_id, &id);
}

/* The id is at the same place for all events, so the first one's layout finds it. */
static uint64_t
read_id (const PdEvent *first, const PdRecord *record)
{
  PdCursor cursor = pd_cursor (record->body, record->size, record->swap);
  uint64_t type = first->sample_type;
  bool identifier = type & PD_SAMPLE_IDENTIFIER;

  if (!identifier && !(type & PD_SAMPLE_ID))
    return 0;
  if (record->type == PD_RECORD_SAMPLE)
    {
      if (!identifier)
        pd_cursor_words (
            &cursor, pd_count_bits (
                         type & (PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_ADDR)));
    }
  else
    {
      size_t from_end =
          identifier ? 1 : 1 + pd_count_bits (type & (PD_SAMPLE_STREAM_ID | PD_SAMPLE_CPU));
      if (!(first->flags & PD_ATTR_SAMPLE_ID_ALL))
        return 0;
      pd_cursor_take (&cursor, record->size - from_end * sizeof (uint64_t));
    }
  return pd_cursor_u64 (&cursor);
}

const PdEvent *
pd_metadata_identify (const PdMetadata *metadata, const PdRecord *record)
{
  if (metadata->events->len == 0)
    return NULL;

  const PdEvent *first = metadata->events->pdata[0];
  uint64_t id = metadata->events->len > 1 ? read_id (first, record) : 0;
  const PdEvent *event = id ? pd_metadata_find_event (metadata, id) : first;
  return event || record->type == PD_RECORD_SAMPLE ? event : first;
}

void
pd_metadata_suggest_name (PdMetadata *metadata, uint32_t type, uint64_t config, const char *name)
{
  for (uint32_t i = 0; i < metadata->events->len && *name; i++)
    {
      PdEvent *event = metadata->events->pdata[i];
      if (!event->name && event->type == type && event->config == config)
        event->name = g_strdup (name);
    }
}

void
pd_metadata_read_event_type (PdMetadata *metadata, PdCursor *cursor)
{
  uint64_t config = pd_cursor_u64 (cursor);
  PdCursor name = pd_cursor_part (cursor, MIN (EVENT_TYPE_NAME_SIZE, pd_cursor_left (cursor)));

  pd_metadata_suggest_name (metadata, PD_TYPE_TRACEPOINT, config, pd_cursor_string (&name));
}

void
pd_metadata_read_build_id (PdMetadata *metadata, uint16_t misc, PdCursor *body)
{
  uint16_t mode = misc & PD_MISC_CPUMODE;
  PdBuildId id;

  pd_cursor_u32 (body);
  pd_cursor_copy (body, id.bytes, sizeof id.bytes);
  pd_cursor_copy (body, &id.size, 1);
  pd_cursor_take (body, 3);
  if (!(misc & PD_MISC_BUILD_ID_SIZE) || id.size > sizeof id.bytes)
    id.size = sizeof id.bytes;

  const char *path = pd_cursor_string (body);
  if (body->failed || mode == PD_MISC_GUEST_KERNEL || mode == PD_MISC_GUEST_USER)
    return;

  /* One path may have been two files, such as the host's and a container's. */
  gpointer earlier;
  bool is_ambiguous = mode != PD_MISC_KERNEL
                      && g_hash_table_lookup_extended (metadata->build_ids, path, NULL, &earlier)
                      && (!earlier || memcmp (earlier, &id, 1 + id.size) != 0);
  g_hash_table_insert (metadata->build_ids, g_strdup (path),
                       is_ambiguous ? NULL : g_memdup2 (&id, sizeof id));

  /* perf files the kernel's id under the path of its vmlinux, if it found one. */
  if (mode == PD_MISC_KERNEL && path[0] != '[' && !strstr (path, ".ko")
      && !g_hash_table_contains (metadata->build_ids, KERNEL_NAME))
    g_hash_table_insert (metadata->build_ids, g_strdup (KERNEL_NAME), g_memdup2 (&id, sizeof id));
}

static void
read_event_update (PdMetadata *metadata, PdCursor *body)
{
  uint64_t kind = pd_cursor_u64 (body);
  PdEvent *event = pd_metadata_find_event (metadata, pd_cursor_u64 (body));
  const char *name = pd_cursor_string (body);

  if (kind == EVENT_UPDATE_NAME && event && *name)
    {
      g_free (event->name);
      event->name = g_strdup (name);
    }
}

static void
read_simpleperf_ids (PdMetadata *metadata, PdCursor *body)
{
  for (uint64_t left = pd_cursor_u64 (body); left > 0 && !body->failed; left--)
    {
      uint64_t index = pd_cursor_u64 (body), id = pd_cursor_u64 (body);
      if (index < metadata->events->len && !body->failed)
        pd_metadata_add_id (metadata, metadata->events->pdata[index], id);
    }
}

void
pd_metadata_read_record (PdMetadata *metadata, const PdRecord *record)
{
  PdCursor body = pd_cursor (record->body, record->size, record->swap);
  PdEvent *event;
  uint64_t feature;

  switch (record->type)
    {
    case PD_RECORD_HEADER_ATTR:
      event = pd_metadata_add_event (metadata, &body);
      while (event && pd_cursor_left (&body) >= sizeof (uint64_t))
        pd_metadata_add_id (metadata, event, pd_cursor_u64 (&body));
      break;
    case PD_RECORD_HEADER_EVENT_TYPE:
      pd_metadata_read_event_type (metadata, &body);
      break;
    case PD_RECORD_BUILD_ID:
      pd_metadata_read_build_id (metadata, record->misc, &body);
      break;
    case PD_RECORD_AUXTRACE_INFO:
    case PD_RECORD_AUXTRACE:
      metadata->info.has_aux_trace = true;
      break;
    case PD_RECORD_EVENT_UPDATE:
      read_event_update (metadata, &body);
      break;
    case PD_RECORD_TIME_CONV:
      metadata->info.time_shift = pd_cursor_u64 (&body);
      metadata->info.time_mult = pd_cursor_u64 (&body);
      metadata->info.time_zero = pd_cursor_u64 (&body);
      break;
    case PD_RECORD_HEADER_FEATURE:
      /* An empty one marks the end, with an id that is a real feature's in a later perf. */
      feature = pd_cursor_u64 (&body);
      if (pd_cursor_left (&body) > 0)
        pd_feature_read (metadata, feature, &body);
      break;
    case SIMPLEPERF_RECORD_EVENT_ID:
      read_simpleperf_ids (metadata, &body);
      break;
    default:
      break;
    }
}
