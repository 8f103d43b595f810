#include "pd-format.h"
#include "pd-metadata.h"

/* Returns: (transfer full): the length-prefixed string that comes next. */
static char *
read_string (PdCursor *cursor)
{
  PdBytes bytes = pd_cursor_bytes (cursor, pd_cursor_u32 (cursor));

  return g_strndup (bytes.data ? (const char *) bytes.data : "", bytes.size);
}

static void
set_string (char **field, PdCursor *cursor)
{
  g_autofree char *text = read_string (cursor);

  if (*text)
    {
      g_free (*field);
      *field = g_steal_pointer (&text);
    }
}

static void
read_command_line (PdInfo *info, PdCursor *cursor)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  for (uint32_t left = pd_cursor_u32 (cursor); left > 0 && !cursor->failed; left--)
    {
      g_autofree char *argument = read_string (cursor);
      g_strv_builder_add (arguments, argument);
    }
  if (!cursor->failed && !info->command_line)
    info->command_line = g_strv_builder_end (arguments);
}

static void
read_build_ids (PdMetadata *metadata, PdCursor *cursor)
{
  while (pd_cursor_left (cursor) > 0)
    {
      pd_cursor_u32 (cursor);
      uint16_t misc = pd_cursor_u16 (cursor);
      PdCursor body =
          pd_cursor_part (cursor, (uint64_t) pd_cursor_u16 (cursor) - PD_RECORD_HEADER_SIZE);
      pd_metadata_read_build_id (metadata, misc, &body);
    }
}

static void
read_event_names (PdMetadata *metadata, PdCursor *cursor)
{
  uint32_t count = pd_cursor_u32 (cursor), attr_size = pd_cursor_u32 (cursor);

  for (uint32_t i = 0; i < count && !cursor->failed; i++)
    {
      pd_cursor_take (cursor, attr_size);
      uint32_t n_ids = pd_cursor_u32 (cursor);
      PdCursor name = *cursor;
      pd_cursor_take (cursor, pd_cursor_u32 (cursor));
      PdWords ids = pd_cursor_words (cursor, n_ids);

      uint64_t id = ids.count ? pd_words_get (&ids, 0) : 0;
      PdEvent *event = pd_metadata_find_event (metadata, id);
      if (!event && i < metadata->events->len)
        event = metadata->events->pdata[i];
      if (event)
        set_string (&event->name, &name);
      else if (ids.count > 0)
        g_hash_table_insert (metadata->early_names, g_memdup2 (&id, sizeof id),
                             read_string (&name));
    }
}

/* Branch counters that one member asks for are in the samples of the whole group. */
static void
read_groups (PdMetadata *metadata, PdCursor *cursor)
{
  PdEvent **events = (PdEvent **) metadata->events->pdata;
  uint64_t end = 0;

  for (uint32_t left = pd_cursor_u32 (cursor); left > 0 && !metadata->in_use; left--)
    {
      pd_cursor_take (cursor, pd_cursor_u32 (cursor));
      uint64_t leader = pd_cursor_u32 (cursor);
      bool any = false;

      if (leader < end)
        return;
      end = leader + pd_cursor_u32 (cursor);
      if (cursor->failed || end > metadata->events->len)
        return;
      for (uint64_t i = leader; i < end; i++)
        any |= events[i]->has_branch_counters;
      for (uint64_t i = leader; i < end; i++)
        events[i]->has_branch_counters = any;
    }
}

bool
pd_feature_is_wanted (uint64_t feature)
{
  return (feature >= PD_FEATURE_TRACING_DATA && feature <= PD_FEATURE_EVENT_DESCRIPTION)
         || feature == PD_FEATURE_GROUPS || feature == PD_FEATURE_SAMPLE_TIME
         || (feature >= PD_FEATURE_SIMPLEPERF_FILES && feature <= PD_FEATURE_SIMPLEPERF_FILES2);
}

void
pd_feature_read (PdMetadata *metadata, uint64_t feature, PdCursor *cursor)
{
  PdInfo *info = &metadata->info;

  switch (feature)
    {
    case PD_FEATURE_TRACING_DATA:
      if (!info->tracing_data && pd_cursor_left (cursor) > 0)
        info->tracing_data = g_bytes_new (cursor->next, pd_cursor_left (cursor));
      break;
    case PD_FEATURE_BUILD_ID:
      read_build_ids (metadata, cursor);
      break;
    case PD_FEATURE_HOSTNAME:
      set_string (&info->hostname, cursor);
      break;
    case PD_FEATURE_OS_RELEASE:
      set_string (&info->os_release, cursor);
      break;
    case PD_FEATURE_VERSION:
      set_string (&info->perf_version, cursor);
      break;
    case PD_FEATURE_ARCH:
      set_string (&info->arch, cursor);
      break;
    case PD_FEATURE_CPU_DESCRIPTION:
      set_string (&info->cpu_description, cursor);
      break;
    case PD_FEATURE_N_CPUS:
      pd_cursor_u32 (cursor);
      info->n_cpus = pd_cursor_u32 (cursor);
      break;
    case PD_FEATURE_MEMORY:
      info->memory_kb = pd_cursor_u64 (cursor);
      break;
    case PD_FEATURE_COMMAND_LINE:
      read_command_line (info, cursor);
      break;
    case PD_FEATURE_EVENT_DESCRIPTION:
      read_event_names (metadata, cursor);
      break;
    case PD_FEATURE_GROUPS:
      read_groups (metadata, cursor);
      break;
    case PD_FEATURE_SAMPLE_TIME:
      info->first_sample_time = pd_cursor_u64 (cursor);
      info->last_sample_time = pd_cursor_u64 (cursor);
      break;
    default:
      pd_simpleperf_read_feature (metadata, feature, cursor);
      break;
    }
}
