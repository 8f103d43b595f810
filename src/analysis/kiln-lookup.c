/* Finds the events, functions and binaries that names stand for. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-fields.h"
#include "analysis/kiln-format.h"
#include "analysis/kiln-measure.h"
#include "analysis/kiln-names.h"

#define MAX_SUGGESTIONS 10
/* Nobody would type a longer name, so it is offered by its number. */
#define MAX_SPELLED_LENGTH 100

typedef bool (*NameTest) (const char *name, const char *typed);

static bool
is_same (const char *name, const char *typed)
{
  return g_str_equal (name, typed);
}

static bool
is_last_part (const char *name, const char *typed)
{
  g_autofree char *brief = strstr (name, typed) ? kiln_name_shorten (name) : NULL;

  return brief && strlen (brief) > strlen (typed) && g_str_has_suffix (brief, typed)
         && strchr (":.", brief[strlen (brief) - strlen (typed) - 1]);
}

static bool
is_rebuilt (const char *name, const char *typed)
{
  if (name[0] != typed[0])
    return false;

  g_autofree char *left = kiln_name_stabilize (name);
  g_autofree char *right = kiln_name_stabilize (typed);
  return g_str_equal (left, right);
}

static bool
is_similar (const char *name, const char *typed)
{
  return strcasestr (name, typed);
}

static bool
is_path (const char *path, const char *typed)
{
  return path && g_str_has_suffix (path, typed)
         && (g_str_equal (path, typed) || path[strlen (path) - strlen (typed) - 1] == '/');
}

static bool
is_binary (const KilnBinary *binary, const char *typed)
{
  return g_str_equal (binary->name, typed) || is_path (binary->path, typed);
}

static bool
is_in (const KilnProfile *profile, uint32_t function, const char *place)
{
  const KilnFunction *row = &profile->functions[function];

  return !place || is_binary (&profile->binaries[row->binary], place) || is_path (row->file, place);
}

/* Appends to @found the functions, of those that are @visible: (nullable), that pass @test. */
static void
collect (const KilnProfile *profile,
         const bool *visible,
         NameTest test,
         const char *typed,
         const char *place,
         GArray *found)
{
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if ((!visible || visible[i]) && test (profile->functions[i].name, typed)
        && is_in (profile, i, place))
      g_array_append_val (found, i);
}

/* Returns: (transfer full): the functions that match @typed in the closest way that any does. */
static GArray *
find_closest (const KilnProfile *profile, const bool *visible, const char *typed)
{
  static const NameTest tests[] = { is_same, kiln_name_matches, is_last_part, is_rebuilt };
  GArray *found = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  const char *at = strrchr (typed, '@');
  g_autofree char *name = at ? g_strndup (typed, at - typed) : NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (tests) && found->len == 0; i++)
    {
      collect (profile, visible, tests[i], typed, NULL, found);
      if (at && found->len == 0)
        collect (profile, visible, tests[i], name, at + 1, found);
    }
  return found;
}

/* The same, where "NAME#N" picks the Nth function that NAME matches. */
static GArray *
find_all (const KilnProfile *profile, const bool *visible, const char *typed)
{
  g_autoptr (GArray) found = find_closest (profile, visible, typed);
  const char *hash = strrchr (typed, '#');
  uint64_t number;

  if (found->len == 0 && hash
      && g_ascii_string_to_unsigned (hash + 1, 10, 1, KILN_NONE, &number, NULL))
    {
      g_autofree char *name = g_strndup (typed, hash - typed);
      g_autoptr (GArray) all = find_closest (profile, NULL, name);
      if (number <= all->len)
        g_array_append_val (found, g_array_index (all, uint32_t, number - 1));
    }
  return g_steal_pointer (&found);
}

/* Keeps those of @found that are in @place: (nullable), unless none is. */
static void
prefer_place (const KilnProfile *profile, GArray *found, const char *place)
{
  uint32_t *ids = (uint32_t *) found->data, kept = 0;

  for (uint32_t i = 0; i < found->len; i++)
    if (is_in (profile, ids[i], place))
      ids[kept++] = ids[i];
  if (kept > 0)
    g_array_set_size (found, kept);
}

static GArray *
find_named (const KilnProfile *profile, const char *name, const char *binary, const char *file)
{
  GArray *found = find_all (profile, NULL, name);

  prefer_place (profile, found, binary);
  prefer_place (profile, found, file);
  return found;
}

uint32_t
kiln_function_find_again (const KilnProfile *from, uint32_t function, const KilnProfile *to)
{
  const KilnFunction *row = &from->functions[function];
  g_autoptr (GArray) found =
      find_named (to, row->name, from->binaries[row->binary].name, row->file);

  return found->len ? g_array_index (found, uint32_t, 0) : KILN_NONE;
}

bool *
kiln_transform_match (const KilnTransform *transform, const KilnProfile *profile)
{
  bool *matches = g_new0 (bool, profile->n_functions + 1);

  if (transform->kind <= KILN_TRANSFORM_MERGE)
    {
      g_autoptr (GArray) found =
          find_named (profile, transform->name, transform->binary, transform->file);
      for (uint32_t i = 0; i < found->len; i++)
        matches[g_array_index (found, uint32_t, i)] = true;
      return matches;
    }
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];
      const KilnBinary *binary = &profile->binaries[function->binary];
      if (transform->kind == KILN_TRANSFORM_COLLAPSE_BINARY)
        matches[i] =
            is_binary (binary, transform->name) || g_str_equal (function->library, transform->name);
      else if (transform->kind == KILN_TRANSFORM_OWN_CODE)
        matches[i] = function->kind != KILN_CODE_OWN && function->kind != KILN_CODE_JIT
                     && binary->kind != KILN_BINARY_TRUNCATED;
    }
  return matches;
}

/* Sets an error of @heading: (transfer full) and a line for each of the first @choices. */
static void
fail (GError **error, KilnQueryError code, char *heading, const GPtrArray *choices)
{
  g_autoptr (GString) message = g_string_new (heading);

  g_free (heading);
  for (uint32_t i = 0; i < MIN (choices->len, MAX_SUGGESTIONS); i++)
    {
      g_autofree char *line = kiln_format_printable (choices->pdata[i]);
      g_string_append_printf (message, "\n  %s", line);
    }
  if (choices->len > MAX_SUGGESTIONS)
    g_string_append (message, "\n  …");
  g_set_error_literal (error, KILN_QUERY_ERROR, code, message->str);
}

/* Returns: (transfer full): what to type for @function alone among @found, if anything does. */
static char *
spell (const KilnProfile *profile, const GArray *found, uint32_t function)
{
  const KilnFunction *row = &profile->functions[function];
  const KilnBinary *binary = &profile->binaries[row->binary];
  const char *places[] = { NULL, binary->name, row->file, binary->path };

  for (size_t place = 0; place < G_N_ELEMENTS (places); place++)
    {
      uint32_t n_matches = 0;
      for (uint32_t i = 0; i < found->len; i++)
        {
          uint32_t other = g_array_index (found, uint32_t, i);
          n_matches += g_str_equal (profile->functions[other].name, row->name)
                       && is_in (profile, other, places[place]);
        }
      if (n_matches == 1)
        return g_strjoin ("@", row->name, places[place], NULL);
    }
  return g_strjoin ("@", row->name, binary->name, NULL);
}

/* Returns: (transfer full): "NAME#N" for @function, and the start of its full name. */
static char *
spell_by_number (const KilnProfile *profile, uint32_t function)
{
  const char *name = profile->functions[function].name;
  g_autofree char *brief = kiln_name_shorten (name);
  g_autofree char *start = g_utf8_substring (name, 0, MAX_SPELLED_LENGTH);
  g_autoptr (GArray) namesakes = find_closest (profile, NULL, brief);

  for (uint32_t i = 0; i < namesakes->len; i++)
    if (g_array_index (namesakes, uint32_t, i) == function)
      return g_strdup_printf ("%s#%u    %s…", brief, i + 1, start);
  return g_strdup (name);
}

static GPtrArray *
spell_all (const KilnProfile *profile, const GArray *found)
{
  GPtrArray *choices = g_ptr_array_new_with_free_func (g_free);

  for (uint32_t i = 0;
       i < MIN (found->len, 10 * MAX_SUGGESTIONS) && choices->len <= MAX_SUGGESTIONS; i++)
    {
      uint32_t function = g_array_index (found, uint32_t, i);
      bool is_long = found->len > 1
                     && g_utf8_strlen (profile->functions[function].name, -1) > MAX_SPELLED_LENGTH;
      g_autofree char *choice =
          is_long ? spell_by_number (profile, function) : spell (profile, found, function);
      if (!g_ptr_array_find_with_equal_func (choices, choice, g_str_equal, NULL))
        g_ptr_array_add (choices, g_steal_pointer (&choice));
    }
  return choices;
}

/* Returns: (transfer full) (nullable): the functions called @typed; at least one. */
static GArray *
find_typed (const KilnProfile *profile, const char *typed, bool no_inline, GError **error)
{
  g_autofree bool *visible = g_new0 (bool, profile->n_functions + 1);

  for (uint32_t i = 0; no_inline && i < profile->n_addresses; i++)
    visible[profile->addresses[i].symbol] = true;
  for (uint32_t i = 0; !no_inline && i < profile->n_frames; i++)
    visible[profile->frames[i].function] = true;

  g_autoptr (GArray) found = find_all (profile, visible, typed);
  if (found->len > 0)
    return g_steal_pointer (&found);

  collect (profile, visible, is_similar, typed, NULL, found);
  g_autoptr (GPtrArray) choices = spell_all (profile, found);
  fail (error, KILN_QUERY_ERROR_NO_MATCH,
        g_strdup_printf (found->len
                             ? _ ("No function called “%s” was sampled. These names contain it:")
                             : _ ("No function called “%s” was sampled."),
                         typed),
        choices);
  return NULL;
}

static void
fail_ambiguous (const char *typed, const GPtrArray *choices, GError **error)
{
  fail (error, KILN_QUERY_ERROR_AMBIGUOUS,
        g_strdup_printf (_ ("“%s” could be several functions. Name one of them:"), typed), choices);
}

uint32_t
kiln_function_find (const KilnProfile *profile, const char *typed, bool no_inline, GError **error)
{
  g_autoptr (GArray) found = find_typed (profile, typed, no_inline, error);
  g_autoptr (GPtrArray) choices = found ? spell_all (profile, found) : NULL;

  if (choices && choices->len == 1)
    return g_array_index (found, uint32_t, 0);
  if (choices)
    fail_ambiguous (typed, choices, error);
  return KILN_NONE;
}

/* A transform applies to all overloads and instances of a function, but not to strangers that
 * merely end in the same word. */
static bool
check_function (const KilnProfile *profile, const char *typed, bool no_inline, GError **error)
{
  g_autoptr (GArray) found = find_typed (profile, typed, no_inline, error);

  if (!found)
    return false;

  g_autofree char *first =
      kiln_name_shorten (profile->functions[g_array_index (found, uint32_t, 0)].name);
  for (uint32_t i = 1; i < found->len; i++)
    {
      const char *name = profile->functions[g_array_index (found, uint32_t, i)].name;
      if (is_last_part (name, typed) && !kiln_name_matches (name, first))
        {
          g_autoptr (GPtrArray) choices = spell_all (profile, found);
          fail_ambiguous (typed, choices, error);
          return false;
        }
    }
  return true;
}

static bool
check_binary (const KilnProfile *profile, const char *typed, GError **error)
{
  g_autoptr (GPtrArray) choices = g_ptr_array_new ();

  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].library, typed))
      return true;
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (is_binary (&profile->binaries[i], typed))
      return true;
    else if (is_similar (profile->binaries[i].name, typed))
      g_ptr_array_add (choices, (gpointer) profile->binaries[i].name);
  fail (error, KILN_QUERY_ERROR_NO_MATCH,
        g_strdup_printf (choices->len
                             ? _ ("No binary called “%s” was sampled. These names contain it:")
                             : _ ("No binary called “%s” was sampled."),
                         typed),
        choices);
  return false;
}

static bool
resolve_event (KilnQuery *query, const KilnProfile *profile, GError **error)
{
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  g_autoptr (GPtrArray) choices = g_ptr_array_new ();
  const KilnMeasure *measure = kiln_measures_find (measures, query->event);

  if (measure)
    {
      g_free (query->event);
      query->event = g_strdup (measure->name);
      return true;
    }
  for (uint32_t i = 0; i < measures->len; i++)
    g_ptr_array_add (choices, ((KilnMeasure *) measures->pdata[i])->name);
  fail (error, KILN_QUERY_ERROR_NO_MATCH,
        g_strdup_printf (
            g_str_equal (query->event, "off-cpu") || g_str_equal (query->event, "elapsed")
                ? profile->recording.has_switches
                      ? _ ("No thread waited, so there is no “%s”. The recording has:")
                      : _ ("“%s” needs a recording with context switches, as from “kiln-cli "
                           "record” or “perf record --switch-events”. This one has:")
                : _ ("The recording has no samples of “%s”. It has:"),
            query->event),
        choices);
  return false;
}

bool
kiln_query_resolve (KilnQuery *query, const KilnProfile *profile, GError **error)
{
  if ((query->event && !resolve_event (query, profile, error))
      || !kiln_fields_check_query (query, profile, error))
    return false;
  for (uint32_t i = 0; i < query->transforms->len; i++)
    {
      const KilnTransform *transform = &g_array_index (query->transforms, KilnTransform, i);
      if (transform->kind <= KILN_TRANSFORM_MERGE
          && !check_function (profile, transform->name, query->no_inline, error))
        return false;
      if (transform->kind == KILN_TRANSFORM_COLLAPSE_BINARY
          && !check_binary (profile, transform->name, error))
        return false;
    }
  return true;
}
