/* pprof's protocol buffers. Each type of value becomes an event. */
#include <glib/gi18n-lib.h>

#include "import/kiln-importer.h"
#include "pprof.pb-c.h"

#define MAX_BYTES (512 << 20)
#define BLOCK_BYTES (8 << 20)
#define SAMPLES_BETWEEN_CHECKS 4096

/* A profile unpacks into millions of small parts, which all go at once. */
typedef struct
{
  GPtrArray *blocks;
  char *next;
  size_t room;
} Arena;

typedef struct
{
  size_t value; /* its index in each sample */
  uint32_t event;
  uint64_t scale;
} Column;

typedef struct
{
  KilnImporter *importer;
  const Pprof__Profile *profile;
  KilnIdMap frames; /* by the id of the location */
  GArray *columns;
  size_t count_value; /* the index of the value that counts samples, or SIZE_MAX */
} Reader;

static void *
arena_allocate (void *data, size_t size)
{
  Arena *arena = data;

  size = (size + 7) / 8 * 8;
  if (size > arena->room || !arena->next)
    {
      arena->room = MAX (size, MIN (BLOCK_BYTES, (size_t) 4096 << MIN (arena->blocks->len, 16)));
      arena->next = kiln_rows_new (char, arena->room);
      g_ptr_array_add (arena->blocks, arena->next);
    }
  arena->room -= size;
  arena->next += size;
  return arena->next - size;
}

static void
arena_release (void *data, void *part)
{
}

static const char *
get_string (const Reader *self, uint64_t index)
{
  return index < self->profile->n_strings ? self->profile->strings[index] : "";
}

static uint32_t
intern_function (Reader *self, const Pprof__Function *given, uint32_t binary)
{
  const char *name = get_string (self, given->name);
  char line[24];

  g_snprintf (line, sizeof line, "%u", (uint32_t) given->start_line);
  /* A function is listed once for each file that it has lines in. */
  return kiln_importer_intern_function (
      self->importer,
      (KilnFunction){ *name ? name : get_string (self, given->system_name),
                      get_string (self, given->file), given->start_line, binary },
      given->start_line ? line : get_string (self, given->file));
}

static void
read_locations (Reader *self)
{
  const Pprof__Profile *profile = self->profile;
  g_auto (KilnIdMap) binaries = { 0 }, functions = { 0 }, interned = { 0 };
  uint32_t no_binary = KILN_NONE;

  for (uint32_t i = 0; i < profile->n_mappings; i++)
    if (*get_string (self, profile->mappings[i]->file))
      kiln_id_map_intern (&binaries, profile->mappings[i]->id, 0,
                          kiln_importer_intern_binary (
                              self->importer, get_string (self, profile->mappings[i]->file)));
  for (uint32_t i = 0; i < profile->n_functions; i++)
    kiln_id_map_intern (&functions, profile->functions[i]->id, 0, i);
  for (size_t i = 0; i < profile->n_locations; i++)
    {
      const Pprof__Location *location = profile->locations[i];
      uint32_t binary = kiln_id_map_lookup (&binaries, location->mapping_id, 0), frame = KILN_NONE;

      if (binary == KILN_NONE && no_binary == KILN_NONE)
        no_binary = kiln_importer_intern_binary (self->importer, KILN_NO_BINARY);
      binary = binary == KILN_NONE ? no_binary : binary;
      for (size_t j = MAX (location->n_lines, 1); j-- > 0;)
        {
          uint32_t given = location->n_lines
                               ? kiln_id_map_lookup (&functions, location->lines[j]->function_id, 0)
                               : KILN_NONE;
          uint32_t function = kiln_id_map_lookup (&interned, given, binary);

          if (function == KILN_NONE)
            function = kiln_id_map_intern (
                &interned, given, binary,
                intern_function (
                    self, given == KILN_NONE ? &(Pprof__Function){ 0 } : profile->functions[given],
                    binary));
          frame = kiln_importer_intern_frame (self->importer, frame, function);
        }
      kiln_id_map_intern (&self->frames, location->id, 0, frame);
    }
}

/* The default type comes first. Unless one is named, that is the last. */
static bool
read_sample_types (Reader *self, GError **error)
{
  const Pprof__Profile *profile = self->profile;
  size_t first = profile->n_sample_types - 1;

  for (size_t i = 0; i < profile->n_sample_types; i++)
    {
      const char *name = get_string (self, profile->sample_types[i]->type);

      if (g_str_equal (name, "samples")
          && g_str_equal (get_string (self, profile->sample_types[i]->unit), "count"))
        self->count_value = MIN (self->count_value, i);
      if (*name && g_str_equal (name, get_string (self, profile->default_sample_type)))
        first = i;
    }
  for (size_t step = 0; step < profile->n_sample_types; step++)
    {
      size_t i = (first + step) % profile->n_sample_types;
      Column column = { i, .scale = kiln_time_unit_parse (
                               get_string (self, profile->sample_types[i]->unit)) };

      if (i == self->count_value && profile->n_sample_types > 1)
        continue;
      column.event = kiln_importer_intern_event (
          self->importer, get_string (self, profile->sample_types[i]->type), column.scale > 0,
          self->count_value == SIZE_MAX, error);
      if (column.event == KILN_NONE)
        return false;
      g_array_append_val (self->columns, column);
    }
  return true;
}

static uint32_t
read_thread (const Reader *self, const Pprof__Sample *sample)
{
  const char *name = NULL;
  uint32_t pid = KILN_NONE, tid = KILN_NONE;

  for (size_t i = 0; i < sample->n_labels; i++)
    {
      const Pprof__Label *label = sample->labels[i];
      const char *key = get_string (self, label->key), *text = get_string (self, label->text);

      if (*text && (g_str_equal (key, "thread") || g_str_equal (key, "thread name")))
        name = text;
      else if (g_str_equal (key, "pid") || g_str_equal (key, "tid"))
        *(*key == 'p' ? &pid : &tid) = *text ? g_ascii_strtoll (text, NULL, 10) : label->number;
    }
  return kiln_importer_intern_thread (self->importer, name, pid, tid);
}

static bool
add_values (const Reader *self, const Pprof__Sample *sample, KilnSample row, GError **error)
{
  for (uint32_t i = 0; i < self->columns->len; i++)
    {
      const Column *column = &g_array_index (self->columns, Column, i);
      int64_t value = sample->values[column->value];
      /* Without counts, a cost that is no time is taken as that many events. */
      int64_t count = self->count_value != SIZE_MAX ? sample->values[self->count_value]
                      : column->scale               ? 1
                                                    : value;

      if (value < 0 || count < 0)
        return kiln_import_fail (error,
                                 _ ("The profile has negative values, as a difference has. Give "
                                    "the two files that it was made from to “kiln-cli diff”."));
      row.event = column->event;
      if (!g_uint64_checked_mul (&row.period, value, MAX (column->scale, 1)))
        row.period = UINT64_MAX;
      if (value > 0)
        kiln_importer_add_sample (self->importer, row, MAX (count, 1));
    }
  return true;
}

static bool
read_samples (const Reader *self, GError **error)
{
  const Pprof__Profile *profile = self->profile;
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  KilnSample row = { KILN_NO_TIME, .cpu = KILN_NO_CPU };

  for (size_t i = 0; i < profile->n_samples; i++)
    {
      const Pprof__Sample *sample = profile->samples[i];
      uint32_t *frames = (uint32_t *) g_array_set_size (path, sample->n_location_ids)->data;
      bool is_sound = sample->n_values == profile->n_sample_types;

      for (uint32_t j = 0; j < path->len; j++)
        is_sound &= (frames[path->len - 1 - j] =
                         kiln_id_map_lookup (&self->frames, sample->location_ids[j], 0))
                    != KILN_NONE;
      if (!is_sound)
        return kiln_import_fail (
            error, _ ("The file is damaged: a sample has no proper stack or weight."));
      if (i == 0 || sample->n_labels > 0 || profile->samples[i - 1]->n_labels > 0)
        row.thread = read_thread (self, sample);
      row.stack = kiln_importer_intern_stack (self->importer, frames, path->len);
      if (!add_values (self, sample, row, error)
          || (i % SAMPLES_BETWEEN_CHECKS == 0
              && !kiln_importer_go_on (self->importer, (double) i / (double) profile->n_samples,
                                       error)))
        return false;
    }
  return true;
}

bool
kiln_read_pprof (KilnImporter *importer, GError **error)
{
  if (importer->size > MAX_BYTES)
    return kiln_import_fail (error, _ ("The file has more samples or stacks than Kiln can hold."));

  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (Column));
  uint8_t *bytes = kiln_rows_new (uint8_t, importer->size);
  ProtobufCAllocator allocator = { arena_allocate, arena_release, &(Arena){ blocks } };
  Reader self = { importer,
                  pprof__profile__unpack (
                      &allocator, fread (bytes, 1, importer->size, importer->stream), bytes),
                  .columns = columns, SIZE_MAX };

  g_free (bytes);
  if (!self.profile || self.profile->n_sample_types == 0 || self.profile->n_strings == 0)
    return kiln_import_fail (error, _ ("This is neither a recording nor a whole pprof profile."));
  read_locations (&self);

  bool fine = read_sample_types (&self, error) && read_samples (&self, error);
  kiln_id_map_clear (&self.frames);
  return fine;
}
