#include "test-profile.h"

#include <linux/perf_event.h>

typedef struct
{
  KilnProfileBuilder *builder;
  GHashTable *ids;
  uint64_t time;
} Parser;

/* Returns: the row of @table known as @key: (transfer full). It is appended, zeroed, if *@added. */
static uint32_t
intern (Parser *parser, GArray *table, char *key, bool *added)
{
  gpointer id = GUINT_TO_POINTER (table->len);

  *added = !g_hash_table_lookup_extended (parser->ids, key, NULL, &id);
  if (*added)
    {
      id = GUINT_TO_POINTER (table->len);
      g_array_set_size (table, table->len + 1);
    }
  g_hash_table_insert (parser->ids, key, id);
  return GPOINTER_TO_UINT (id);
}

static uint32_t
add_binary (Parser *parser, const char *name)
{
  KilnProfileBuilder *builder = parser->builder;
  bool added;
  uint32_t id = intern (parser, builder->binaries, g_strconcat ("binary ", name, NULL), &added);
  g_autofree char *path = g_strconcat ("/bin/", name, NULL);

  if (added)
    g_array_index (builder->binaries, KilnBinary, id) = (KilnBinary){
      .name = kiln_profile_builder_add_text (builder, name),
      .path = kiln_profile_builder_add_path (builder, name[0] == '[' ? name : path),
      .kind = g_str_equal (name, "kernel")        ? KILN_BINARY_KERNEL
              : g_str_equal (name, "jit")         ? KILN_BINARY_JIT
              : g_str_equal (name, "[truncated]") ? KILN_BINARY_TRUNCATED
                                                  : KILN_BINARY_USER,
      .found = KILN_FOUND_DEBUG_INFO,
    };
  return id;
}

static uint32_t
add_function (Parser *parser, const char *frame)
{
  KilnProfileBuilder *builder = parser->builder;
  g_auto (GStrv) parts = g_strsplit (frame, "@", 2);
  const char *binary = parts[1] ? parts[1] : g_str_equal (frame, "[truncated]") ? frame : "app";
  bool added, unnamed = g_str_equal (parts[0], "?");
  uint32_t id = intern (parser, builder->functions,
                        g_strconcat ("function ", parts[0], "@", binary, NULL), &added);
  g_autofree char *name = unnamed ? g_strdup_printf ("[%s]", binary) : g_strdup (parts[0]);
  g_autofree char *file = g_strdup_printf ("/src/%s.c", binary);

  if (added)
    g_array_index (builder->functions, KilnFunction, id) = (KilnFunction){
      .name = kiln_profile_builder_add_text (builder, name),
      .file = unnamed ? NULL : kiln_profile_builder_add_path (builder, file),
      .binary = add_binary (parser, binary),
      .kind = g_str_has_prefix (binary, "lib") ? KILN_CODE_LIBRARY
              : g_str_equal (binary, "kernel") ? KILN_CODE_KERNEL
              : g_str_equal (binary, "jit")    ? KILN_CODE_JIT
              : binary[0] == '['               ? KILN_CODE_UNKNOWN
                                               : KILN_CODE_OWN,
      .unnamed = unnamed,
      .is_catch_all = unnamed,
      .is_part = strstr (name, ".part."),
      .library = kiln_profile_builder_add_text (builder, binary),
    };
  return id;
}

static uint32_t
add_stack (Parser *parser, const char *text, uint32_t leaf_offset)
{
  KilnProfileBuilder *builder = parser->builder;
  g_auto (GStrv) frames = g_strsplit (text, ";", -1);
  uint32_t stack = KILN_NONE;

  for (char **next = frames; *next;)
    {
      uint32_t symbol = add_function (parser, *next++);
      uint32_t frame = kiln_profile_builder_intern_frame (builder, KILN_NONE, symbol);
      for (; *next && **next == '^'; next++)
        frame =
            kiln_profile_builder_intern_frame (builder, frame, add_function (parser, *next + 1));

      const KilnFunction *function = &g_array_index (builder->functions, KilnFunction, symbol);
      uint32_t offset = *next ? 32 : leaf_offset;
      uint32_t id = kiln_profile_builder_intern_address (
          builder, function->binary,
          g_str_equal (function->name, "[truncated]") ? KILN_CUT_STACK_SIZE
                                                      : (frame + UINT64_C (1)) * 4096 + offset);
      KilnAddress *address = &g_array_index (builder->addresses, KilnAddress, id);
      address->symbol = symbol;
      address->frame = frame;
      address->symbol_offset = function->unnamed ? KILN_NONE : offset;
      stack = kiln_profile_builder_intern_stack (builder, stack, id);
    }
  return stack;
}

static uint16_t
add_event (Parser *parser, const char *name)
{
  bool added, waits = g_str_equal (name, "off-cpu");
  uint32_t id =
      intern (parser, parser->builder->events, g_strconcat ("event ", name, NULL), &added);

  if (added)
    g_array_index (parser->builder->events, KilnEvent, id) = (KilnEvent){
      .name = kiln_profile_builder_add_text (parser->builder, name),
      .kind = waits                               ? KILN_EVENT_WAIT
              : g_str_has_prefix (name, "probe")  ? KILN_EVENT_PROBE
              : g_str_has_prefix (name, "sched:") ? KILN_EVENT_TRACEPOINT
                                                  : KILN_EVENT_SAMPLED,
      .unit = waits || strstr (name, "-clock") ? KILN_UNIT_NANOSECONDS
              : strstr (name, "cycles")        ? KILN_UNIT_CYCLES
              : strstr (name, "instructions")  ? KILN_UNIT_INSTRUCTIONS
                                               : KILN_UNIT_EVENTS,
      .call_stacks = KILN_CALL_STACKS_DWARF,
      .type = PERF_TYPE_RAW,
      .stack_size = 8192,
      .derived = waits,
    };
  return id;
}

static uint32_t
add_thread (Parser *parser, uint32_t pid, uint32_t tid, const char *comm)
{
  bool added;
  uint32_t id =
      intern (parser, parser->builder->threads, g_strdup_printf ("thread %u %u", pid, tid), &added);

  g_array_index (parser->builder->threads, KilnThread, id) =
      (KilnThread){ pid, tid, kiln_profile_builder_add_text (parser->builder, comm), "app",
                    .exited = true };
  return id;
}

static const char *
get_text (char **settings, const char *key, const char *fallback)
{
  const char *value = g_environ_getenv (settings, key);

  return value ? value : fallback;
}

static uint64_t
get_number (char **settings, const char *key, uint64_t fallback)
{
  const char *value = g_environ_getenv (settings, key);

  return value ? g_ascii_strtoull (value, NULL, 10) : fallback;
}

static void
add_line (Parser *parser, char *line)
{
  char *count = strrchr (line, ' ');

  /* The count is the last word that is no setting. */
  while (count && !g_ascii_isdigit (count[1]))
    count = g_strrstr_len (line, count - line, " ");
  if (!count)
    g_error ("No count in: %s", line);
  *count++ = '\0';

  g_auto (GStrv) settings = g_strsplit (count, " ", -1);
  const char *comm = get_text (settings, "comm", "app");
  uint32_t pid = get_number (settings, "pid", 1);
  KilnSample sample = {
    .period = get_number (settings, "period", 1000),
    .stack = add_stack (parser, line, get_number (settings, "offset", 16)),
    .thread = add_thread (parser, pid, get_number (settings, "tid", pid), comm),
    .comm = kiln_profile_builder_intern_comm (parser->builder, comm),
    .cpu = get_number (settings, "cpu", 0),
    .event = add_event (parser, get_text (settings, "event", "cpu-clock")),
  };

  parser->time = get_number (settings, "time", parser->time);
  for (uint64_t left = g_ascii_strtoull (count, NULL, 10); left > 0; left--)
    {
      sample.time = parser->time;
      parser->time += sample.period;
      g_array_append_val (parser->builder->samples, sample);
    }
}

KilnProfileBuilder *
test_profile_builder_new (const char *text)
{
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *copy = g_strdup (text);
  Parser parser = { kiln_profile_builder_new (), ids, 0 };

  parser.builder->recording.path = "perf.data";
  for (char *rest = copy; rest;)
    {
      char *line = g_strstrip (strsep (&rest, "\n"));
      if (*line)
        add_line (&parser, line);
    }
  return parser.builder;
}

KilnProfile *
test_profile_new (const char *text)
{
  return kiln_profile_builder_finish (test_profile_builder_new (text));
}

uint32_t
test_profile_function (const KilnProfile *profile, const char *name)
{
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].name, name))
      return i;
  g_error ("No function %s", name);
}
