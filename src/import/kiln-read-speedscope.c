/* speedscope's JSON. Members may come in any order, so all is collected before any of it is used.
 */
#include <glib/gi18n-lib.h>

#include "import/kiln-json-reader.h"

enum
{
  SHARED = KILN_JSON_TOP + 1,
  FRAMES,
  FRAME,
  FRAME_NAME,
  FRAME_FILE,
  FRAME_LINE,
  PROFILES,
  PROFILE,
  PROFILE_NAME,
  UNIT,
  EVENTS,
  EVENT,
  EVENT_TYPE,
  EVENT_FRAME,
  EVENT_AT,
  SAMPLES,
  SAMPLE,
  SAMPLE_FRAME,
  WEIGHTS,
  WEIGHT,
};

static const KilnJsonRoute routes[] = {
  { EVENT, "type", EVENT_TYPE },
  { EVENT, "frame", EVENT_FRAME },
  { EVENT, "at", EVENT_AT },
  { SAMPLE, NULL, SAMPLE_FRAME },
  { KILN_JSON_TOP, "shared", SHARED },
  { SHARED, "frames", FRAMES },
  { FRAMES, NULL, FRAME },
  { FRAME, "name", FRAME_NAME },
  { FRAME, "file", FRAME_FILE },
  { FRAME, "line", FRAME_LINE },
  { KILN_JSON_TOP, "profiles", PROFILES },
  { PROFILES, NULL, PROFILE },
  { PROFILE, "name", PROFILE_NAME },
  { PROFILE, "unit", UNIT },
  { PROFILE, "events", EVENTS },
  { EVENTS, NULL, EVENT },
  { PROFILE, "samples", SAMPLES },
  { SAMPLES, NULL, SAMPLE },
  { PROFILE, "weights", WEIGHTS },
  { WEIGHTS, NULL, WEIGHT },
  { 0 },
};

typedef struct
{
  double at;
  uint32_t frame;
  bool opens;
} Event;

/* Its events, samples and weights run up to those of the next profile. */
typedef struct
{
  const char *name, *unit;
  uint32_t first_event, first_sample, first_weight;
} Profile;

typedef struct
{
  KilnImporter *importer;
  GStringChunk *strings;
  GArray *functions; /* KilnFunction */
  GArray *profiles, *events, *weights;
  GArray *samples; /* where each starts in sample_frames */
  GArray *sample_frames;
  uint32_t *frames; /* of the builder, per function */
} Reader;

static void
on_begin (gpointer data, uint8_t place)
{
  Reader *self = data;

  if (place == EVENT)
    g_array_append_vals (self->events, &(Event){ .frame = KILN_NONE }, 1);
  else if (place == SAMPLE)
    g_array_append_vals (self->samples, &self->sample_frames->len, 1);
  else if (place == FRAME)
    g_array_append_vals (self->functions, &(KilnFunction){ "" }, 1);
  else if (place == PROFILE)
    g_array_append_vals (
        self->profiles,
        &(Profile){ NULL, "none", self->events->len, self->samples->len, self->weights->len }, 1);
}

static void
on_number (gpointer data, uint8_t place, double number)
{
  Reader *self = data;
  uint32_t index = kiln_json_to_index (number);

  if (place == SAMPLE_FRAME)
    g_array_append_val (self->sample_frames, index);
  else if (place == EVENT_FRAME)
    ((Event *) kiln_array_get_last (self->events))->frame = index;
  else if (place == EVENT_AT)
    ((Event *) kiln_array_get_last (self->events))->at = number;
  else if (place == WEIGHT)
    g_array_append_val (self->weights, number);
  else if (place == FRAME_LINE && index != KILN_NONE)
    ((KilnFunction *) kiln_array_get_last (self->functions))->line = index;
}

static void
on_text (gpointer data, uint8_t place, const char *text)
{
  Reader *self = data;

  if (place == EVENT_TYPE)
    ((Event *) kiln_array_get_last (self->events))->opens = *text == 'O';
  else if (place == FRAME_NAME)
    ((KilnFunction *) kiln_array_get_last (self->functions))->name =
        g_string_chunk_insert (self->strings, text);
  else if (place == FRAME_FILE)
    ((KilnFunction *) kiln_array_get_last (self->functions))->file =
        g_string_chunk_insert (self->strings, text);
  else if (place == PROFILE_NAME)
    ((Profile *) kiln_array_get_last (self->profiles))->name =
        g_string_chunk_insert (self->strings, text);
  else if (place == UNIT)
    ((Profile *) kiln_array_get_last (self->profiles))->unit =
        g_string_chunk_insert (self->strings, text);
}

/* Some writers give a frame for each line of a function, so lines tell no functions apart. */
static void
intern_frames (Reader *self)
{
  uint32_t binary = kiln_importer_intern_binary (self->importer, KILN_NO_BINARY);

  self->frames = g_new (uint32_t, self->functions->len + 1);
  for (uint32_t i = 0; i < self->functions->len; i++)
    {
      KilnFunction function = g_array_index (self->functions, KilnFunction, i);
      const char *file = function.file ? function.file : "";

      function.binary = binary;
      if (g_str_has_suffix (file, ".py") || g_str_has_prefix (file, "<frozen"))
        function.language = KILN_LANGUAGE_PYTHON;
      self->frames[i] = kiln_importer_intern_frame (
          self->importer, KILN_NONE,
          kiln_importer_intern_function (self->importer, function, file));
    }
}

static bool
add_events (
    const Reader *self, const Profile *profile, uint32_t kind, uint32_t thread, double scale)
{
  KilnProfileBuilder *builder = self->importer->builder;
  uint32_t stack = KILN_NONE;

  for (uint32_t i = profile->first_event; i < profile[1].first_event; i++)
    {
      const Event *event = &g_array_index (self->events, Event, i);

      if (stack != KILN_NONE && event->at < event[-1].at)
        return false;
      if (stack != KILN_NONE)
        kiln_importer_add_weight (self->importer, kind, thread, stack,
                                  (event->at - event[-1].at) * scale);
      if (event->opens ? event->frame >= self->functions->len : stack == KILN_NONE)
        return false;
      stack = event->opens
                  ? kiln_profile_builder_intern_stack (builder, stack, self->frames[event->frame])
                  : g_array_index (builder->stacks, KilnStack, stack).parent;
    }
  return true;
}

static bool
add_samples (
    const Reader *self, const Profile *profile, uint32_t kind, uint32_t thread, double scale)
{
  uint32_t count = profile[1].first_sample - profile->first_sample;

  if (count != profile[1].first_weight - profile->first_weight)
    return false;
  for (uint32_t i = 0; i < count; i++)
    {
      const uint32_t *starts = &g_array_index (self->samples, uint32_t, profile->first_sample + i);
      uint32_t depth = starts[1] - starts[0];
      uint32_t *path = depth ? &g_array_index (self->sample_frames, uint32_t, starts[0]) : NULL;
      double weight = g_array_index (self->weights, double, profile->first_weight + i);

      for (uint32_t j = 0; j < depth; j++)
        {
          if (path[j] >= self->functions->len)
            return false;
          path[j] = self->frames[path[j]];
        }
      if (weight < 0)
        return false;
      kiln_importer_add_weight (self->importer, kind, thread,
                                kiln_importer_intern_stack (self->importer, path, depth),
                                weight * scale);
    }
  return true;
}

static bool
add_profiles (Reader *self, GError **error)
{
  uint32_t n_profiles = self->profiles->len;

  if (n_profiles == 0)
    return kiln_import_fail (error,
                             _ ("This JSON file is neither from speedscope nor a .cpuprofile."));
  intern_frames (self);
  /* One more of each marks where the last ends. */
  on_begin (self, PROFILE);
  on_begin (self, SAMPLE);
  for (uint32_t i = 0; i < n_profiles; i++)
    {
      const Profile *profile = &g_array_index (self->profiles, Profile, i);
      uint64_t scale = kiln_time_unit_parse (profile->unit);
      const char *name = scale ? "time" : g_str_equal (profile->unit, "bytes") ? "bytes" : "weight";
      uint32_t event = kiln_importer_intern_event (self->importer, name, scale > 0, true, NULL);
      /* Each profile is a thread, with no id but its place. */
      uint32_t thread =
          kiln_importer_intern_thread (self->importer, profile->name, KILN_NONE, i + 1);

      if (!add_events (self, profile, event, thread, (double) MAX (scale, 1))
          || !add_samples (self, profile, event, thread, (double) MAX (scale, 1)))
        return kiln_import_fail (
            error, _ ("The file is damaged: a sample has no proper stack or weight."));
      if (!kiln_importer_go_on (self->importer, 1, error))
        return false;
    }
  return true;
}

bool
kiln_read_speedscope (KilnImporter *importer, GError **error)
{
  static const KilnJsonHandler handler = { routes, on_begin, on_number, on_text };
  g_autoptr (GStringChunk) strings = g_string_chunk_new (1 << 16);
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (KilnFunction));
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (Profile));
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (Event));
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GArray) sample_frames = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  Reader self = { importer, strings, functions, profiles, events, weights, samples, sample_frames };
  bool fine = kiln_json_read (importer, &handler, &self, error) && add_profiles (&self, error);

  g_free (self.frames);
  return fine;
}
