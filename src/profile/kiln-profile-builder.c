#include "profile/kiln-profile-builder.h"

#include "profile/kiln-array.h"
#include "profile/kiln-profile-private.h"

static const uint64_t ONE_SAMPLE = 1;
static const uint32_t NO_FIELDS = KILN_NONE;

typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} Kept;

static void
kept_clear (gpointer data)
{
  Kept *kept = data;

  kept->destroy (kept->data);
}

gpointer
kiln_profile_builder_keep (KilnProfileBuilder *builder, gpointer data, GDestroyNotify destroy)
{
  Kept kept = { data, destroy };

  g_array_append_val (builder->kept, kept);
  return data;
}

static GArray *
new_table (KilnProfileBuilder *builder, size_t row_size)
{
  return kiln_profile_builder_keep (builder, g_array_new (FALSE, TRUE, row_size),
                                    (GDestroyNotify) g_array_unref);
}

static KilnStringTable
new_string_table (KilnProfileBuilder *builder)
{
  return (KilnStringTable){
    kiln_profile_builder_keep (builder, g_ptr_array_new_with_free_func (g_free),
                               (GDestroyNotify) g_ptr_array_unref),
    g_hash_table_new (g_str_hash, g_str_equal),
  };
}

KilnProfileBuilder *
kiln_profile_builder_new (void)
{
  KilnProfileBuilder *builder = g_new0 (KilnProfileBuilder, 1);

  builder->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_set_clear_func (builder->kept, kept_clear);
  builder->events = new_table (builder, sizeof (KilnEvent));
  builder->threads = new_table (builder, sizeof (KilnThread));
  builder->samples = kiln_profile_builder_keep (
      builder, g_array_new (FALSE, FALSE, sizeof (KilnSample)), (GDestroyNotify) g_array_unref);
  builder->stacks = new_table (builder, sizeof (KilnStack));
  builder->addresses = new_table (builder, sizeof (KilnAddress));
  builder->frames = new_table (builder, sizeof (KilnFrame));
  builder->functions = new_table (builder, sizeof (KilnFunction));
  builder->binaries = new_table (builder, sizeof (KilnBinary));
  builder->branches = new_table (builder, sizeof (KilnBranch));
  builder->losses = new_table (builder, sizeof (KilnLoss));
  builder->sample_branches = new_table (builder, sizeof (KilnSpan));
  builder->branch_entries = new_table (builder, sizeof (uint32_t));
  builder->fields = new_table (builder, sizeof (KilnField));
  builder->sample_counts = new_table (builder, sizeof (uint64_t));
  builder->sample_fields = new_table (builder, sizeof (uint32_t));
  builder->field_values = new_table (builder, sizeof (uint64_t));
  builder->waits = new_table (builder, sizeof (KilnWait));
  builder->state_changes = new_table (builder, sizeof (KilnStateChange));
  builder->wait_binary = KILN_NONE;
  builder->recording.n_recordings = 1;
  builder->stack_index = kiln_stack_index_new (builder->stacks);
  builder->comms = new_string_table (builder);
  builder->field_texts = new_string_table (builder);
  builder->strings = g_string_chunk_new (1 << 16);
  return builder;
}

static void
drop_indexes (KilnProfileBuilder *builder)
{
  kiln_id_map_clear (&builder->address_ids);
  kiln_id_map_clear (&builder->inferred_address_ids);
  kiln_id_map_clear (&builder->frame_ids);
  kiln_id_map_clear (&builder->branch_ids);
  g_clear_pointer (&builder->stack_index, kiln_stack_index_free);
  g_clear_pointer (&builder->comms.ids, g_hash_table_unref);
  g_clear_pointer (&builder->field_texts.ids, g_hash_table_unref);
}

void
kiln_profile_builder_free (KilnProfileBuilder *builder)
{
  drop_indexes (builder);
  g_array_unref (builder->kept);
  g_string_chunk_free (builder->strings);
  g_free (builder);
}

const char *
kiln_profile_builder_add_path (KilnProfileBuilder *builder, const char *path)
{
  return path ? g_string_chunk_insert_const (builder->strings, path) : NULL;
}

const char *
kiln_profile_builder_add_text (KilnProfileBuilder *builder, const char *text)
{
  g_autofree char *valid = text ? g_utf8_make_valid (text, -1) : NULL;

  return valid ? g_string_chunk_insert (builder->strings, valid) : NULL;
}

static uint32_t
intern_string (KilnStringTable *table, const char *text)
{
  gpointer id;

  if (g_hash_table_lookup_extended (table->ids, text, NULL, &id))
    return GPOINTER_TO_UINT (id);

  g_autofree char *valid = g_utf8_make_valid (text, -1);

  if (g_hash_table_lookup_extended (table->ids, valid, NULL, &id))
    return GPOINTER_TO_UINT (id);
  g_hash_table_insert (table->ids, valid, GUINT_TO_POINTER (table->strings->len));
  g_ptr_array_add (table->strings, g_steal_pointer (&valid));
  return table->strings->len - 1;
}

uint32_t
kiln_profile_builder_intern_comm (KilnProfileBuilder *builder, const char *name)
{
  return intern_string (&builder->comms, name);
}

uint32_t
kiln_profile_builder_intern_field_text (KilnProfileBuilder *builder, const char *text)
{
  return intern_string (&builder->field_texts, text);
}

const char *
kiln_profile_builder_get_comm (const KilnProfileBuilder *builder, uint32_t comm)
{
  return builder->comms.strings->pdata[comm];
}

const char *
kiln_profile_builder_get_field_text (const KilnProfileBuilder *builder, uint32_t text)
{
  return builder->field_texts.strings->pdata[text];
}

/* Gives every sample a row in @column, which is @absent for those that have none yet. */
static void
extend_column (const KilnProfileBuilder *builder, GArray *column, gconstpointer absent)
{
  while (column->len < builder->samples->len)
    g_array_append_vals (column, absent, 1);
}

void
kiln_profile_builder_set_count (KilnProfileBuilder *builder, uint64_t count)
{
  extend_column (builder, builder->sample_counts, &ONE_SAMPLE);
  g_array_index (builder->sample_counts, uint64_t, builder->samples->len - 1) = count;
}

void
kiln_profile_builder_link_fields (KilnProfileBuilder *builder, uint32_t first)
{
  while (builder->sample_fields->len + 1 < builder->samples->len)
    g_array_append_val (builder->sample_fields, NO_FIELDS);
  kiln_array_append (builder->sample_fields, first);
}

void
kiln_profile_builder_set_fields (KilnProfileBuilder *builder,
                                 const uint64_t *values,
                                 uint32_t n_values)
{
  if (n_values == 0)
    return;
  kiln_profile_builder_link_fields (builder, builder->field_values->len);
  g_array_append_vals (builder->field_values, values, n_values);
}

static inline uint32_t
intern_row (GArray *table, KilnIdMap *ids, uint64_t key, uint32_t tag, gconstpointer row)
{
  uint32_t id = kiln_id_map_intern (ids, key, tag, table->len);

  if (id == table->len)
    g_array_append_vals (table, row, 1);
  return id;
}

uint32_t
kiln_profile_builder_intern_address (KilnProfileBuilder *builder, uint32_t binary, uint64_t offset)
{
  KilnAddress row = { offset, offset, binary, KILN_NONE, KILN_NONE, KILN_NONE, false };

  return intern_row (builder->addresses, &builder->address_ids, offset, binary, &row);
}

uint32_t
kiln_profile_builder_intern_inferred (KilnProfileBuilder *builder, uint32_t address)
{
  KilnAddress row = g_array_index (builder->addresses, KilnAddress, address);

  row.inferred = true;
  return intern_row (builder->addresses, &builder->inferred_address_ids, row.offset, row.binary,
                     &row);
}

uint32_t
kiln_profile_builder_intern_stack (KilnProfileBuilder *builder, uint32_t parent, uint32_t address)
{
  kiln_stack_index_intern (builder->stack_index, parent, &address, 1);
  return address;
}

uint32_t
kiln_profile_builder_intern_frame (KilnProfileBuilder *builder, uint32_t host, uint32_t function)
{
  return intern_row (builder->frames, &builder->frame_ids, host, function,
                     &(KilnFrame){ function, host });
}

uint32_t
kiln_profile_builder_intern_branch (KilnProfileBuilder *builder, const KilnBranch *branch)
{
  uint32_t details = branch->cycles | (uint32_t) branch->type << 16 | (uint32_t) branch->flags << 24
                     | (uint32_t) branch->forward << 28 | (uint32_t) branch->crosses_4k << 29
                     | (uint32_t) branch->crosses_2m << 30;

  return intern_row (builder->branches, &builder->branch_ids,
                     (uint64_t) branch->from << 32 | branch->to, details, branch);
}

static int
compare_sample_times (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnSample *samples = data;
  uint64_t left = samples[*(const uint32_t *) a].time, right = samples[*(const uint32_t *) b].time;

  return (left > right) - (left < right);
}

static void
reorder (GArray *table, const uint32_t *order)
{
  size_t size = g_array_get_element_size (table);
  g_autofree char *old = g_memdup2 (table->data, table->len * size);

  for (size_t i = 0; i < table->len; i++)
    memcpy (table->data + i * size, old + order[i] * size, size);
}

/* Each column that is in use gets a row for every sample. */
static void
complete_columns (KilnProfileBuilder *builder)
{
  g_array_set_size (builder->sample_branches,
                    builder->branch_entries->len > 0 ? builder->samples->len : 0);
  if (builder->sample_counts->len > 0)
    extend_column (builder, builder->sample_counts, &ONE_SAMPLE);
  if (builder->sample_fields->len > 0)
    extend_column (builder, builder->sample_fields, &NO_FIELDS);
}

static void
sort_samples (KilnProfileBuilder *builder)
{
  g_autofree uint32_t *order = g_new (uint32_t, builder->samples->len);

  for (uint32_t i = 0; i < builder->samples->len; i++)
    order[i] = i;
  g_qsort_with_data (order, builder->samples->len, sizeof *order, compare_sample_times,
                     builder->samples->data);
  reorder (builder->samples, order);
  reorder (builder->sample_branches, order);
  reorder (builder->sample_counts, order);
  reorder (builder->sample_fields, order);
}

void
kiln_profile_builder_sort_samples (KilnProfileBuilder *builder)
{
  const KilnSample *samples = (const KilnSample *) builder->samples->data;
  uint32_t i = 1;

  complete_columns (builder);
  while (i < builder->samples->len && samples[i - 1].time <= samples[i].time)
    i++;
  if (i < builder->samples->len)
    sort_samples (builder);
}

void
kiln_profile_builder_insert_samples (KilnProfileBuilder *builder,
                                     const GArray *rows,
                                     const uint32_t *fields,
                                     uint32_t *places)
{
  uint32_t n_old = builder->samples->len, n_new = rows->len;
  GArray *columns[] = { builder->samples, builder->sample_branches, builder->sample_counts,
                        builder->sample_fields };

  if (n_new == 0)
    return;
  complete_columns (builder);
  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    if (i == 0 || columns[i]->len > 0)
      g_array_set_size (columns[i], n_old + n_new);
  if (n_new > KILN_MANY_ROWS)
    kiln_array_use_huge_pages (builder->samples);

#define COLUMN(Type, name) (builder->name->len ? (Type *) builder->name->data : NULL)
  KilnSample *samples = (KilnSample *) builder->samples->data;
  KilnSpan *branches = COLUMN (KilnSpan, sample_branches);
  uint64_t *counts = COLUMN (uint64_t, sample_counts);
  uint32_t *starts = COLUMN (uint32_t, sample_fields);
#undef COLUMN
  while (n_new > 0)
    {
      const KilnSample *row = &g_array_index (rows, KilnSample, n_new - 1);
      uint32_t to = n_old + n_new - 1;
      bool is_old = n_old > 0 && samples[n_old - 1].time > row->time;
      uint32_t from = is_old ? --n_old : --n_new;

      samples[to] = is_old ? samples[from] : *row;
      if (branches)
        branches[to] = is_old ? branches[from] : (KilnSpan){ 0 };
      if (counts)
        counts[to] = is_old ? counts[from] : ONE_SAMPLE;
      if (starts)
        starts[to] = is_old ? starts[from] : fields ? fields[from] : NO_FIELDS;
      if (places && !is_old)
        places[from] = to;
    }
}

/* Returns: whether the samples are in time order. */
static bool
total_samples (KilnProfileBuilder *builder)
{
  uint64_t first = KILN_NO_TIME, last = 0, previous = 0;
  uint64_t *counts = builder->sample_counts->len ? (uint64_t *) builder->sample_counts->data : NULL;
  bool ordered = true;

  for (uint32_t i = 0; i < builder->samples->len; i++)
    {
      KilnSample *sample = &g_array_index (builder->samples, KilnSample, i);
      KilnEvent *event = &g_array_index (builder->events, KilnEvent, sample->event);

      /* No sum may wrap around, whatever the file claims. */
      sample->period = MIN (sample->period, UINT64_MAX - event->period);
      if (counts)
        counts[i] = MIN (counts[i], UINT64_MAX - event->n_samples);
      event->n_samples += counts ? counts[i] : 1;
      event->period += sample->period;
      ordered &= sample->time >= previous;
      previous = sample->time;
      if (sample->time == KILN_NO_TIME)
        continue;
      uint64_t length =
          kiln_event_has_length (event) ? MIN (sample->period, KILN_NO_TIME - 1 - sample->time) : 0;
      first = MIN (first, sample->time);
      last = MAX (last, sample->time + length);
    }
  builder->recording.first_time = MIN (first, last);
  builder->recording.last_time = last;
  return ordered;
}

static void
mark_inlined_functions (KilnProfileBuilder *builder)
{
  KilnFunction *functions = (KilnFunction *) builder->functions->data;
  const KilnFrame *frames = (const KilnFrame *) builder->frames->data;

  for (uint32_t i = 0; i < builder->frames->len; i++)
    functions[frames[i].function].inlined = true;
  for (uint32_t i = 0; i < builder->frames->len; i++)
    if (frames[i].host == KILN_NONE)
      functions[frames[i].function].inlined = false;
}

static void
group_threads (KilnProfileBuilder *builder)
{
  g_auto (KilnIdMap) first_threads = { 0 };

  for (uint32_t i = 0; i < builder->threads->len; i++)
    {
      KilnThread *thread = &g_array_index (builder->threads, KilnThread, i);

      thread->process = kiln_id_map_intern (&first_threads, thread->pid, thread->pid_generation, i);
    }
}

KilnProfile *
kiln_profile_builder_finish (KilnProfileBuilder *builder)
{
  bool has_branches = builder->branch_entries->len > 0;
  bool has_counts = builder->sample_counts->len > 0, has_fields = builder->sample_fields->len > 0;

  drop_indexes (builder);
  complete_columns (builder);
  if (!total_samples (builder))
    sort_samples (builder);
  mark_inlined_functions (builder);
  group_threads (builder);

#define TABLE(name) .name = (gconstpointer) builder->name->data, .n_##name = builder->name->len
  KilnProfile tables = {
    .recording = builder->recording,
    TABLE (events),
    TABLE (threads),
    TABLE (samples),
    TABLE (stacks),
    TABLE (addresses),
    TABLE (frames),
    TABLE (functions),
    TABLE (binaries),
    TABLE (branches),
    TABLE (losses),
    TABLE (fields),
    TABLE (waits),
    TABLE (state_changes),
    .wait_binary = builder->wait_binary,
    .comms = (const char *const *) builder->comms.strings->pdata,
    .n_comms = builder->comms.strings->len,
    .field_texts = (const char *const *) builder->field_texts.strings->pdata,
    .n_field_texts = builder->field_texts.strings->len,
    .sample_counts = has_counts ? (const uint64_t *) builder->sample_counts->data : NULL,
    .sample_fields = has_fields ? (const uint32_t *) builder->sample_fields->data : NULL,
    .field_values = (const uint64_t *) builder->field_values->data,
    .sample_branches = has_branches ? (const KilnSpan *) builder->sample_branches->data : NULL,
    .branch_entries = (const uint32_t *) builder->branch_entries->data,
  };
#undef TABLE
  return kiln_profile_new (&tables, builder, (GDestroyNotify) kiln_profile_builder_free);
}
