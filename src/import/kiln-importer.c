#include "import/kiln-importer.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "symbols/kiln-demangle.h"

#define LINES_BETWEEN_CHECKS 1024
#define MAX_ROWS (1 << 27)
#define MAX_EVENTS 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void
kiln_importer_init (KilnImporter *self, KilnProfileBuilder *builder)
{
  self->builder = builder;
  self->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->key = g_string_new (NULL);
  self->thread_comms = g_array_new (FALSE, FALSE, sizeof (uint32_t));
}

void
kiln_importer_clear (KilnImporter *self)
{
  g_hash_table_unref (self->ids);
  g_string_free (self->key, TRUE);
  g_array_unref (self->thread_comms);
  free (self->line);
}

bool
kiln_import_fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, arguments));
  va_end (arguments);
  return false;
}

bool
kiln_importer_go_on (KilnImporter *self, double fraction, GError **error)
{
  if (self->progress)
    self->progress (MIN (fraction, 1), self->user_data);
  if (self->builder->stacks->len > MAX_ROWS || self->builder->samples->len > MAX_ROWS)
    return kiln_import_fail (error, _ ("The file has more samples or stacks than Kiln can hold."));
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

char *
kiln_importer_read_line (KilnImporter *self, GError **error)
{
  if (self->n_lines++ % LINES_BETWEEN_CHECKS == 0
      && !kiln_importer_go_on (self, (double) ftello (self->stream) / (double) MAX (self->size, 1),
                               error))
    return NULL;

  ssize_t length = getline (&self->line, &self->line_room, self->stream);
  if (length < 0 && !feof (self->stream))
    kiln_import_fail (error, "%s", g_strerror (errno));
  if (length < 0)
    return NULL;
  while (length > 0 && g_ascii_isspace (self->line[length - 1]))
    self->line[--length] = '\0';
  /* Files that were joined have one at the start of each part. */
  return self->line + (strncmp (self->line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
}

void
kiln_importer_skip_line (KilnImporter *self)
{
  if (self->n_bad_lines++ == 0)
    self->first_bad_line = self->n_lines;
}

/* Finds the row of @table for self->key. Returns: whether it is new, and so is to be appended. */
static bool
claim_row (KilnImporter *self, const GArray *table, uint32_t *row)
{
  gpointer known;
  bool is_known = g_hash_table_lookup_extended (self->ids, self->key->str, NULL, &known);

  *row = is_known ? GPOINTER_TO_UINT (known) : table->len;
  if (!is_known)
    g_hash_table_insert (self->ids, g_strdup (self->key->str), GUINT_TO_POINTER (*row));
  return !is_known;
}

static KilnBinaryKind
get_binary_kind (const char *path)
{
  const char *name = kiln_path_get_file_name (path);

  if (g_str_has_prefix (name, "[kernel") || g_str_has_prefix (name, "vmlinux"))
    return KILN_BINARY_KERNEL;
  if (g_str_has_suffix (name, ".ko") || strstr (name, ".ko."))
    return KILN_BINARY_KERNEL_MODULE;
  if (g_str_equal (name, "[vdso]"))
    return KILN_BINARY_VDSO;
  if (g_str_equal (name, "[unknown]"))
    return KILN_BINARY_UNKNOWN;
  return g_pattern_match_simple ("perf-*.map", name) || g_pattern_match_simple ("jitted-*.so", name)
                 || g_str_has_prefix (name, "[JIT]")
             ? KILN_BINARY_JIT
             : KILN_BINARY_USER;
}

uint32_t
kiln_importer_intern_binary (KilnImporter *self, const char *path)
{
  KilnProfileBuilder *builder = self->builder;
  uint32_t row;

  g_string_append (g_string_assign (self->key, "b"), path);
  if (claim_row (self, builder->binaries, &row))
    g_array_append_vals (
        builder->binaries,
        &(KilnBinary){ kiln_profile_builder_add_text (builder, kiln_path_get_file_name (path)),
                       kiln_profile_builder_add_path (builder, path),
                       .kind = get_binary_kind (path), KILN_FOUND_SYMBOLS },
        1);
  return row;
}

uint32_t
kiln_importer_intern_function (KilnImporter *self, KilnFunction function, const char *place)
{
  KilnProfileBuilder *builder = self->builder;
  const char *binary = g_array_index (builder->binaries, KilnBinary, function.binary).name;
  uint32_t row;

  g_string_printf (self->key, "f%u %s\n%s", function.binary, place, function.name);
  if (!claim_row (self, builder->functions, &row))
    return row;

  function.unnamed = function.is_catch_all = !*function.name;
  g_autofree char *name = !function.unnamed ? (kiln_name_is_mangled (function.name)
                                                   ? kiln_demangle (function.name, false)
                                                   : g_strdup (function.name))
                          : *binary == '['  ? g_strdup (binary)
                                            : g_strdup_printf ("[%s]", binary);
  function.name = kiln_profile_builder_add_text (builder, name);
  function.file = kiln_profile_builder_add_path (
      builder, function.file && *function.file ? function.file : NULL);
  g_array_append_val (builder->functions, function);
  return row;
}

uint32_t
kiln_importer_intern_frame (KilnImporter *self, uint32_t host, uint32_t function)
{
  KilnProfileBuilder *builder = self->builder;
  uint32_t frame = kiln_profile_builder_intern_frame (builder, host, function);

  if (frame == builder->addresses->len)
    {
      uint32_t symbol = host == KILN_NONE
                            ? function
                            : g_array_index (builder->addresses, KilnAddress, host).symbol;

      g_array_append_vals (
          builder->addresses,
          &(KilnAddress){ .binary = g_array_index (builder->functions, KilnFunction, symbol).binary,
                          symbol,
                          frame,
                          KILN_NONE },
          1);
    }
  return frame;
}

uint32_t
kiln_importer_intern_thread (KilnImporter *self, const char *name, uint32_t pid, uint32_t tid)
{
  KilnProfileBuilder *builder = self->builder;
  uint32_t row;

  if (!name)
    name = "all threads";
  g_string_printf (self->key, "t%u %u %s", pid, tid, name);
  if (claim_row (self, builder->threads, &row))
    {
      uint32_t comm = kiln_profile_builder_intern_comm (builder, name);

      name = kiln_profile_builder_get_comm (builder, comm);
      g_array_append_vals (builder->threads, &(KilnThread){ pid, tid, name, name }, 1);
      g_array_append_val (self->thread_comms, comm);
    }
  return row;
}

uint32_t
kiln_importer_intern_event (
    KilnImporter *self, const char *name, bool is_time, bool uncounted, GError **error)
{
  static const char *const waits[] = { "delay", "idle", "off-cpu", "offcpu-time", NULL };
  uint32_t row;

  g_string_printf (self->key, "e%d%d%s", is_time, uncounted, name);
  if (!claim_row (self, self->builder->events, &row))
    return row;
  if (row >= MAX_EVENTS)
    {
      kiln_import_fail (error, _ ("The file has more than %d events."), MAX_EVENTS);
      return KILN_NONE;
    }
  g_array_append_vals (
      self->builder->events,
      &(KilnEvent){
          .name = kiln_profile_builder_add_text (self->builder, name),
          .kind = is_time && g_strv_contains (waits, name) ? KILN_EVENT_WAIT : KILN_EVENT_SAMPLED,
          .unit = is_time ? KILN_UNIT_NANOSECONDS : KILN_UNIT_EVENTS,
          .call_stacks = KILN_CALL_STACKS_GIVEN,
          .type = KILN_NONE,
          .uncounted = uncounted,
      },
      1);
  return row;
}

uint32_t
kiln_importer_intern_stack (KilnImporter *self, uint32_t *frames, uint32_t count)
{
  if (count == 0)
    {
      KilnFunction unknown = { "", .binary = kiln_importer_intern_binary (self, "[unknown]") };

      return kiln_profile_builder_intern_stack (
          self->builder, KILN_NONE,
          kiln_importer_intern_frame (self, KILN_NONE,
                                      kiln_importer_intern_function (self, unknown, "")));
    }
  kiln_stack_index_intern (self->builder->stack_index, KILN_NONE, frames, count);
  return frames[count - 1];
}

void
kiln_importer_add_sample (KilnImporter *self, KilnSample sample, uint64_t count)
{
  sample.comm = g_array_index (self->thread_comms, uint32_t, sample.thread);
  g_array_append_val (self->builder->samples, sample);
  if (count != 1)
    kiln_profile_builder_set_count (self->builder, count);
}

/* Costs are whole numbers, so the first fraction makes every weight one of thousandths. */
static void
count_in_thousandths (KilnImporter *self, KilnEvent *event, uint32_t index)
{
  g_autofree char *name = g_strconcat (event->name, "/1000", NULL);

  self->in_thousandths = true;
  event->name = kiln_profile_builder_add_text (self->builder, name);
  for (uint32_t i = 0; i < self->builder->samples->len; i++)
    {
      KilnSample *sample = &g_array_index (self->builder->samples, KilnSample, i);

      if (sample->event == index)
        sample->period = MIN (sample->period, UINT64_MAX / 1000) * 1000;
    }
}

void
kiln_importer_add_weight (
    KilnImporter *self, uint32_t event, uint32_t thread, uint32_t stack, double weight)
{
  KilnEvent *row = &g_array_index (self->builder->events, KilnEvent, event);
  bool is_time = row->unit == KILN_UNIT_NANOSECONDS;

  if (!(weight > 0))
    return;
  weight = fmin (weight, 0x1p62);
  if (!is_time && !self->in_thousandths && weight != floor (weight))
    count_in_thousandths (self, row, event);

  uint64_t period =
      (uint64_t) fmin (round (weight * (!is_time && self->in_thousandths ? 1000 : 1)), 0x1p62);
  kiln_importer_add_sample (
      self, (KilnSample){ KILN_NO_TIME, MAX (period, 1), stack, thread, .cpu = KILN_NO_CPU, event },
      is_time ? 1 : (uint64_t) ceil (weight));
}

uint64_t
kiln_time_unit_parse (const char *unit)
{
  static const char *const names[][4] = {
    { "nanoseconds", "nanosecond", "ns" },
    { "microseconds", "microsecond", "us" },
    { "milliseconds", "millisecond", "ms" },
    { "seconds", "second", "s" },
  };
  uint64_t scale = 1;

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++, scale *= 1000)
    if (g_strv_contains (names[i], unit))
      return scale;
  return 0;
}
