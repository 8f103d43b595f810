/* speedscope's "evented" form: frames open and close along each thread's accumulated weight. It
 * keeps the order of samples without repeating the frames that they share. */
#include "analysis/kiln-format.h"
#include "export/kiln-export.h"
#include "profile/kiln-rows.h"
#include "tables/kiln-json.h"

typedef struct
{
  KilnJson json;
  const KilnAnalysis *analysis;
  bool by_samples;
  uint32_t *frames; /* per function */
  uint32_t *next;   /* per sample: the thread's next selected one, or KILN_NONE */
  uint32_t *path;
} Writer;

static void
write_frames (Writer *writer)
{
  const KilnProfile *profile = writer->analysis->profile;
  KilnJson *json = &writer->json;

  kiln_json_open (json, "shared", '{');
  kiln_json_open (json, "frames", '[');
  for (uint32_t i = 0, n_frames = 0; i < profile->n_functions; i++)
    {
      if (writer->analysis->functions[i].inclusive.samples == 0)
        continue;
      const KilnFunction *function = &profile->functions[i];
      writer->frames[i] = n_frames++;
      kiln_json_open (json, NULL, '{');
      kiln_json_text (json, "name", function->name);
      kiln_json_text (json, "file",
                      function->file ? function->file : profile->binaries[function->binary].name);
      if (function->line > 0)
        kiln_json_count (json, "line", function->line);
      kiln_json_close (json, '}');
    }
  kiln_json_close (json, ']');
  kiln_json_close (json, '}');
}

static char *
prepend_number (char *end, uint64_t number)
{
  do
    *--end = '0' + number % 10;
  while ((number /= 10) > 0);
  return end;
}

static char *
prepend_text (char *end, const char *text)
{
  size_t length = strlen (text);

  /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): it goes in front of more text. */
  return memcpy (end - length, text, length);
}

/* There are millions of these, so each is put together from the end and written at once. */
static void
write_event (Writer *writer, const char *start, uint32_t node, uint64_t at)
{
  char text[80] = { [78] = '}' }, *first = text + 78;

  first = prepend_text (prepend_number (first, at), ",\"at\":");
  first = prepend_number (first,
                          writer->frames[kiln_key_index (writer->analysis->tree->nodes[node].key)]);
  kiln_json_literal (&writer->json, prepend_text (first, start));
}

static void
change_stack (Writer *writer, uint32_t from, uint32_t to, uint64_t at)
{
  const KilnShapeNode *nodes = writer->analysis->tree->nodes;
  uint32_t n_opened = 0;

  /* A parent precedes its children, so the greater index is never above the other. */
  while (from != to)
    if (from > to)
      {
        write_event (writer, "{\"type\":\"C\",\"frame\":", from, at);
        from = nodes[from].parent;
      }
    else
      {
        writer->path[n_opened++] = to;
        to = nodes[to].parent;
      }
  while (n_opened > 0)
    write_event (writer, "{\"type\":\"O\",\"frame\":", writer->path[--n_opened], at);
}

static void
write_thread (Writer *writer, uint32_t thread, uint32_t first_sample)
{
  const KilnAnalysis *analysis = writer->analysis;
  g_autofree char *name = kiln_format_thread (&analysis->profile->threads[thread]);
  KilnJson *json = &writer->json;
  uint64_t at = 0, period = 0;
  uint32_t node = 0;

  kiln_json_open (json, NULL, '{');
  kiln_json_text (json, "type", "evented");
  kiln_json_text (json, "name", name);
  kiln_json_text (json, "unit",
                  analysis->unit == KILN_UNIT_NANOSECONDS && !writer->by_samples ? "nanoseconds"
                                                                                 : "none");
  kiln_json_open (json, "events", '[');
  for (uint32_t i = first_sample; i != KILN_NONE; i = writer->next[i])
    {
      const KilnSample *sample = &analysis->profile->samples[i];
      kiln_analysis_weigh (analysis, sample, &period);
      change_stack (writer, node, kiln_analysis_get_node (analysis, i), at);
      node = kiln_analysis_get_node (analysis, i);
      at += writer->by_samples ? kiln_profile_get_count (analysis->profile, i) : period;
    }
  change_stack (writer, node, 0, at);
  kiln_json_close (json, ']');
  kiln_json_count (json, "startValue", 0);
  kiln_json_count (json, "endValue", at);
  kiln_json_close (json, '}');
}

void
kiln_export_speedscope (const KilnAnalysis *analysis, bool by_samples, FILE *stream)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree uint32_t *frames = g_new (uint32_t, profile->n_functions);
  g_autofree uint32_t *next = kiln_rows_new (uint32_t, profile->n_samples);
  g_autofree uint32_t *path = kiln_rows_new (uint32_t, analysis->tree->n_nodes);
  g_autofree uint32_t *first = g_new (uint32_t, profile->n_threads);
  g_autofree char *name = g_path_get_basename (profile->recording.path);
  Writer writer = { { stream }, analysis, by_samples, frames, next, path };
  uint64_t period;

  for (uint32_t i = 0; i < profile->n_threads; i++)
    first[i] = KILN_NONE;
  for (uint32_t i = analysis->filter.end_sample; i-- > analysis->filter.first_sample;)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      {
        next[i] = first[profile->samples[i].thread];
        first[profile->samples[i].thread] = i;
      }

  kiln_json_open (&writer.json, NULL, '{');
  kiln_json_text (&writer.json, "$schema", "https://www.speedscope.app/file-format-schema.json");
  kiln_json_text (&writer.json, "exporter", "kiln@" KILN_VERSION);
  kiln_json_text (&writer.json, "name", name);
  write_frames (&writer);
  kiln_json_open (&writer.json, "profiles", '[');
  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (first[i] != KILN_NONE)
      write_thread (&writer, i, first[i]);
  kiln_json_close (&writer.json, ']');
  kiln_json_close (&writer.json, '}');
}
