/* pprof's Profile message. Its fields may come in any order, so each string, function and location
 * is written when it is first needed; only varints and nested messages occur. Ids are an index
 * plus one. */
#include <gio/gio.h>

#include "export/kiln-export.h"
#include "profile/kiln-id-map.h"
#include "symbols/kiln-source-lines.h"

enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION,
  PROFILE_STRING,
  PROFILE_DURATION = 10,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum
{
  SAMPLE_LOCATIONS = 1,
  SAMPLE_VALUE,
  SAMPLE_LABEL
};
enum
{
  MAPPING_ID = 1,
  MAPPING_LIMIT = 3,
  MAPPING_FILE = 5,
  MAPPING_BUILD_ID,
  MAPPING_HAS_FUNCTIONS,
  MAPPING_HAS_FILES,
  MAPPING_HAS_LINES,
  MAPPING_HAS_INLINES
};
enum
{
  LOCATION_ADDRESS = 3,
  LOCATION_LINE
};
enum
{
  FUNCTION_FILE = 4,
  FUNCTION_LINE
};

typedef struct
{
  const KilnAnalysis *analysis;
  const KilnSourceLines *lines;
  GString *out;
  GHashTable *strings;
  KilnIdMap functions; /* by function and file, since one function's lines can be in several */
  bool *has_location;  /* per address; per function if stacks were reshaped */
} Writer;

static void
put_varint (GString *message, uint64_t value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (message, (char) (value | 0x80));
  g_string_append_c (message, (char) value);
}

static void
put_number (GString *message, unsigned field, uint64_t value)
{
  put_varint (message, field << 3);
  put_varint (message, value);
}

/* @part: (transfer full). */
static void
put_part (GString *message, unsigned field, GString *part)
{
  put_varint (message, field << 3 | 2);
  put_varint (message, part->len);
  g_string_append_len (message, part->str, (gssize) part->len);
  g_string_free (part, TRUE);
}

/* Most messages start with two numbers: a ValueType and a Label with two strings, a Line with its
 * function and number, a Location with its id and mapping, a Function with its id and name. */
static GString *
pair_new (uint64_t first, uint64_t second)
{
  GString *pair = g_string_new (NULL);

  put_number (pair, 1, first);
  put_number (pair, 2, second);
  return pair;
}

static uint32_t
intern_string (Writer *writer, const char *text)
{
  gpointer id;

  if (!text)
    return 0;
  if (g_hash_table_lookup_extended (writer->strings, text, NULL, &id))
    return GPOINTER_TO_UINT (id);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  put_part (writer->out, PROFILE_STRING, g_string_new (valid));
  g_hash_table_insert (writer->strings, g_strdup (text),
                       GUINT_TO_POINTER (g_hash_table_size (writer->strings)));
  return g_hash_table_size (writer->strings) - 1;
}

/* Makes a ValueType or a Label. */
static GString *
text_pair_new (Writer *writer, const char *first, const char *second)
{
  uint32_t id = intern_string (writer, first);

  return pair_new (id, intern_string (writer, second));
}

static void
put_line (Writer *writer, GString *location, uint32_t index, const char *file, uint32_t line)
{
  const KilnFunction *function = &writer->analysis->profile->functions[index];
  uint32_t file_id = intern_string (writer, file ? file : function->file);
  uint32_t new_id = writer->functions.used + 1;
  uint32_t id = kiln_id_map_intern (&writer->functions, index, file_id, new_id);

  if (id == new_id)
    {
      GString *message = pair_new (id, intern_string (writer, function->name));
      put_number (message, FUNCTION_FILE, file_id);
      put_number (message, FUNCTION_LINE, function->line);
      put_part (writer->out, PROFILE_FUNCTION, message);
    }
  put_part (location, LOCATION_LINE, pair_new (id, line));
}

static void
write_address (Writer *writer, uint32_t index)
{
  const KilnProfile *profile = writer->analysis->profile;
  const KilnAddress *address = &profile->addresses[index];
  GString *location = pair_new (index + UINT64_C (1), address->binary + UINT64_C (1));

  put_number (location, LOCATION_ADDRESS, address->address);
  for (uint32_t frame = address->frame, level = 0; frame != KILN_NONE;
       frame = profile->frames[frame].host, level++)
    {
      KilnSourcePlace place = kiln_source_lines_get (writer->lines, index, level);

      if (!writer->analysis->query->no_inline)
        put_line (writer, location, profile->frames[frame].function, place.file, place.line);
      else if (profile->frames[frame].host == KILN_NONE)
        put_line (writer, location, address->symbol, place.file, place.line);
    }
  put_part (writer->out, PROFILE_LOCATION, location);
}

/* Reshaped stacks are made of functions, and have no addresses or lines. */
static void
write_function (Writer *writer, uint32_t index)
{
  GString *location = pair_new (index + UINT64_C (1),
                                writer->analysis->profile->functions[index].binary + UINT64_C (1));

  put_line (writer, location, index, NULL, 0);
  put_part (writer->out, PROFILE_LOCATION, location);
}

static GString *
locations_new (Writer *writer, uint32_t sample)
{
  const KilnAnalysis *analysis = writer->analysis;
  const KilnStack *stacks = analysis->profile->stacks;
  const KilnShapeNode *nodes = analysis->tree->nodes;
  bool reshaped = analysis->query->transforms->len > 0;
  GString *ids = g_string_new (NULL);

  for (uint32_t at = reshaped ? kiln_analysis_get_node (analysis, sample)
                              : analysis->profile->samples[sample].stack;
       at != (reshaped ? 0 : KILN_NONE); at = reshaped ? nodes[at].parent : stacks[at].parent)
    {
      uint32_t index = reshaped ? kiln_key_index (nodes[at].key) : stacks[at].address;
      if (!writer->has_location[index])
        (reshaped ? write_function : write_address) (writer, index);
      writer->has_location[index] = true;
      put_varint (ids, index + UINT64_C (1));
    }
  return ids;
}

typedef struct
{
  uint32_t sample; /* the first with its stack and thread */
  uint32_t thread;
  KilnCost cost;
} Sum;

/* Returns: (transfer full): the fields that every Sample of @thread has. */
static GString *
labels_new (Writer *writer, const KilnThread *thread)
{
  GString *labels = g_string_new (NULL);
  char pid[16], tid[16];

  g_snprintf (pid, sizeof pid, "%d", (int32_t) thread->pid);
  g_snprintf (tid, sizeof tid, "%d", (int32_t) thread->tid);
  put_part (labels, SAMPLE_LABEL, text_pair_new (writer, "thread", thread->name));
  put_part (labels, SAMPLE_LABEL, text_pair_new (writer, "pid", pid));
  put_part (labels, SAMPLE_LABEL, text_pair_new (writer, "tid", tid));
  return labels;
}

static void
write_sum (Writer *writer, const Sum *sum, const GString *labels)
{
  GString *sample = g_string_new_len (labels->str, (gssize) labels->len);

  put_part (sample, SAMPLE_LOCATIONS, locations_new (writer, sum->sample));
  put_number (sample, SAMPLE_VALUE, sum->cost.samples);
  put_number (sample, SAMPLE_VALUE, MIN (sum->cost.period, G_MAXINT64));
  put_part (writer->out, PROFILE_SAMPLE, sample);
}

static void
write_samples (Writer *writer)
{
  const KilnAnalysis *analysis = writer->analysis;
  g_autoptr (GArray) sums = g_array_new (FALSE, FALSE, sizeof (Sum));
  g_auto (KilnIdMap) ids = { 0 };
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      const KilnSample *sample = &analysis->profile->samples[i];
      if (!kiln_analysis_weigh (analysis, sample, &period))
        continue;
      uint32_t id = kiln_id_map_intern (&ids, sample->stack, sample->thread, sums->len);
      if (id == sums->len)
        g_array_append_vals (sums, &(Sum){ i, sample->thread }, 1);
      kiln_cost_add (&g_array_index (sums, Sum, id).cost,
                     (KilnCost){ kiln_profile_get_count (analysis->profile, i), period });
    }

  g_autofree GString **labels = g_new0 (GString *, analysis->profile->n_threads + 1);
  for (uint32_t i = 0; i < sums->len; i++)
    {
      const Sum *sum = &g_array_index (sums, Sum, i);

      if (!labels[sum->thread])
        labels[sum->thread] = labels_new (writer, &analysis->profile->threads[sum->thread]);
      write_sum (writer, sum, labels[sum->thread]);
    }
  for (uint32_t i = 0; i < analysis->profile->n_threads; i++)
    if (labels[i])
      g_string_free (labels[i], TRUE);
}

static void
write_mapping (Writer *writer, uint32_t index)
{
  const KilnBinary *binary = &writer->analysis->profile->binaries[index];
  GString *mapping = g_string_new (NULL);

  put_number (mapping, MAPPING_ID, index + UINT64_C (1));
  put_number (mapping, MAPPING_LIMIT, UINT64_MAX);
  put_number (mapping, MAPPING_FILE, intern_string (writer, binary->path));
  put_number (mapping, MAPPING_BUILD_ID, intern_string (writer, binary->build_id));
  /* These keep pprof from naming the addresses again. */
  for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
    put_number (mapping, field, true);
  put_part (writer->out, PROFILE_MAPPING, mapping);
}

/* pprof takes the first mapping for the program's. */
static void
write_mappings (Writer *writer)
{
  const KilnProfile *profile = writer->analysis->profile;
  uint32_t program = KILN_NONE;

  for (uint32_t i = 0; i < profile->n_functions && program == KILN_NONE; i++)
    if (profile->functions[i].kind == KILN_CODE_OWN)
      write_mapping (writer, program = profile->functions[i].binary);
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (i != program)
      write_mapping (writer, i);
}

static void
write_gzipped (const GString *data, FILE *stream)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  GConverterResult result = G_CONVERTER_CONVERTED;
  char block[1 << 14];

  for (gsize at = 0, n_read = 0, n_written = 0; result == G_CONVERTER_CONVERTED; at += n_read)
    {
      result =
          g_converter_convert (G_CONVERTER (gzip), data->str + at, data->len - at, block,
                               sizeof block, G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);
      fwrite (block, 1, n_written, stream);
    }
}

/* Returns: (transfer full): per address, whether it will be written. */
static bool *
mark_addresses (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree bool *stacks = kiln_rows_new0 (bool, profile->n_stacks);
  bool *addresses = kiln_rows_new0 (bool, profile->n_addresses);

  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample;
       i < analysis->filter.end_sample && analysis->query->transforms->len == 0; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      kiln_profile_mark_stack (profile, profile->samples[i].stack, stacks, addresses);
  return addresses;
}

void
kiln_export_pprof (const KilnAnalysis *analysis, const KilnSearchPaths *paths, FILE *stream)
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GHashTable) strings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree bool *written = mark_addresses (analysis);
  g_autoptr (KilnSourceLines) lines = kiln_source_lines_new (profile, paths, written);
  g_autofree bool *has_location = g_new0 (bool, MAX (profile->n_addresses, profile->n_functions));
  Writer writer = { analysis, lines, out, strings, .has_location = has_location };
  uint64_t start, end;

  intern_string (&writer, "");
  put_part (out, PROFILE_SAMPLE_TYPE, text_pair_new (&writer, "samples", "count"));
  put_part (out, PROFILE_SAMPLE_TYPE,
            text_pair_new (&writer, analysis->measure->name,
                           analysis->unit == KILN_UNIT_NANOSECONDS ? "nanoseconds" : "count"));
  put_number (out, PROFILE_DEFAULT_SAMPLE_TYPE, intern_string (&writer, analysis->measure->name));
  kiln_query_get_time_range (analysis->query, profile, &start, &end);
  start = MAX (start, profile->recording.first_time);
  end = MIN (end, profile->recording.last_time);
  put_number (out, PROFILE_DURATION, end > start ? end - start : 0);
  write_mappings (&writer);
  write_samples (&writer);
  write_gzipped (out, stream);
  kiln_id_map_clear (&writer.functions);
}
