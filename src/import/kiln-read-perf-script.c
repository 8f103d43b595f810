/* The text of "perf script". A sample is a line of
 *
 *   COMM [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] [FRAME]
 *
 * and then a line for each frame of its stack, innermost first: ADDRESS SYMBOL[+0xOFFSET]
 * [(BINARY)].
 */
#include "import/kiln-importer.h"
#include "symbols/kiln-runtime-name.h"

#define BLANKS " \t"
#define HEX_DIGITS "0123456789abcdef"
/* perf pads a period to this width, which tells it from the id of a thread whose name ends in one.
 */
#define PERIOD_WIDTH 10

typedef struct
{
  char *comm;
  uint32_t pid, tid;
  uint16_t cpu;
  uint64_t time;
  uint64_t period; /* 0 if it is not given */
  char *event;     /* or NULL */
  char *rest;
} Heading;

typedef struct
{
  uint64_t address;
  uint32_t function; /* KILN_NONE for inlined code, whose binary is that of its host */
  char *inlined;
} Entry;

typedef struct
{
  KilnImporter *importer;
  GHashTable *functions; /* by symbol and binary */
  GArray *entries, *frames;
  KilnSample sample;
  bool has_sample;
  bool has_own_line; /* the only entry is from the sample's own line, so a stack replaces it */
} Reader;

static char *
skip_blanks (char *text)
{
  return text + strspn (text, BLANKS);
}

/* Reads digits, or the "-1" of an unknown id, and moves *@text past them. */
static bool
read_number (char **text, uint64_t *number)
{
  if (!g_ascii_isdigit (**text) && !g_str_has_prefix (*text, "-1"))
    return false;
  *number = g_ascii_strtoull (*text, text, 10);
  return true;
}

static bool
read_time (char **text, uint64_t *time)
{
  char *at = *text;
  uint64_t seconds, scale = 1000000000;

  if (!read_number (&at, &seconds) || *at != '.' || seconds >= UINT64_MAX / scale - 1)
    return false;

  uint64_t sum = seconds * scale;
  while (g_ascii_isdigit (*++at))
    sum += (*at - '0') * (scale /= 10);
  if (*at != ':')
    return false;
  *time = sum;
  *text = skip_blanks (at + 1);
  return true;
}

/* Reads the fields from the thread's id on. Nothing is changed unless it succeeds. */
static bool
read_fields (char *at, Heading *heading)
{
  uint64_t pid, tid, number;

  if (!read_number (&at, &pid))
    return false;
  tid = pid;
  if ((*at == '/' && (at++, !read_number (&at, &tid))) || !g_ascii_isspace (*at))
    return false;
  *heading = (Heading){ NULL, pid, tid, KILN_NO_CPU, KILN_NO_TIME };

  const char *after_id = at;
  char *next = (at = skip_blanks (at)) + 1;
  if (*at == '[' && read_number (&next, &number) && *next == ']')
    {
      heading->cpu = MIN (number, KILN_NO_CPU);
      at = skip_blanks (next + 1);
    }

  bool has_time = read_time (&at, &heading->time);
  next = at;
  if (read_number (&next, &number) && (!*next || g_ascii_isspace (*next))
      && (has_time || next - after_id > PERIOD_WIDTH))
    {
      char *word = skip_blanks (next);
      size_t length = strcspn (word, BLANKS);

      /* Before a symbol, the number was an address. */
      if (length == strspn (word, HEX_DIGITS) || word[length - 1] == ':')
        {
          heading->period = number;
          at = word;
        }
    }

  size_t length = strcspn (at, BLANKS);
  if (length > 1 && at[length - 1] == ':' && !memchr (at, ';', length))
    {
      heading->event = at;
      at[length - 1] = '\0';
      at = skip_blanks (at + length);
    }
  heading->rest = at;
  return has_time || heading->event;
}

/* A thread's name may have spaces and numbers, but no more than 15 bytes. Other programs that write
 * this format allow more. */
static bool
read_heading (char *line, Heading *heading)
{
  char *comm = skip_blanks (line);

  for (char *end = comm; *(end += strcspn (end, BLANKS ";")) && *end != ';' && end - comm < 256;
       end = skip_blanks (end))
    if (read_fields (skip_blanks (end), heading))
      {
        *end = '\0';
        heading->comm = comm;
        return true;
      }
  return false;
}

bool
kiln_perf_script_has_line (char *line)
{
  bool may_be_folded = kiln_folded_has_line (line);
  Heading heading;

  return read_heading (line, &heading) && (heading.time != KILN_NO_TIME || !may_be_folded);
}

/* Cuts " (BINARY)" off @text. Returns: (nullable): the binary, whose name may have brackets too. */
static char *
cut_binary (char *text)
{
  char *end = text + strlen (text), *at = end;
  int depth = 0;

  if (end == text || end[-1] != ')')
    return NULL;
  do
    {
      at--;
      depth += (*at == ')') - (*at == '(');
    }
  while (depth > 0 && at > text);
  if (depth > 0 || (at > text && at[-1] != ' '))
    return NULL;
  at[at > text ? -1 : 0] = end[-1] = '\0';
  return at + 1;
}

static uint32_t
intern_function (Reader *self, const char *symbol, uint32_t binary)
{
  KilnBinaryKind kind = g_array_index (self->importer->builder->binaries, KilnBinary, binary).kind;
  g_auto (KilnRuntimeName) parsed = { 0 };

  if (kind != KILN_BINARY_JIT || !kiln_runtime_name_parse (symbol, &parsed))
    return kiln_importer_intern_function (
        self->importer,
        (KilnFunction){ g_str_equal (symbol, "[unknown]") ? "" : symbol, .binary = binary }, "");

  /* One row serves all tiers and processes. */
  g_autofree char *place = g_strdup_printf ("%s:%u", parsed.file ? parsed.file : "", parsed.line);
  return kiln_importer_intern_function (
      self->importer,
      (KilnFunction){ parsed.name, parsed.file, parsed.line,
                      kiln_importer_intern_binary (self->importer, "[JIT]"),
                      .language = parsed.language },
      place);
}

static bool
read_entry (Reader *self, char *line)
{
  char *text = skip_blanks (line);
  size_t length = strspn (text, HEX_DIGITS);
  Entry entry = { g_ascii_strtoull (text, NULL, 16), KILN_NONE };
  gpointer known;

  if (length == 0 || (text[length] && !g_ascii_isspace (text[length])))
    return false;
  text = skip_blanks (text + length);
  if (self->has_own_line)
    g_array_set_size (self->entries, 0);
  self->has_own_line = false;
  if (g_hash_table_lookup_extended (self->functions, text, NULL, &known))
    entry.function = GPOINTER_TO_UINT (known);
  else
    {
      g_autofree char *symbol = g_strdup (text);
      const char *binary = cut_binary (symbol);
      char *offset = g_strrstr (symbol, "+0x");

      if (offset && !offset[3 + strspn (offset + 3, HEX_DIGITS)])
        *offset = '\0';
      if (g_strcmp0 (binary, "inlined") == 0)
        entry.inlined = g_steal_pointer (&symbol);
      else
        {
          entry.function =
              intern_function (self, symbol,
                               kiln_importer_intern_binary (
                                   self->importer, binary && *binary ? binary : KILN_NO_BINARY));
          g_hash_table_insert (self->functions, g_strdup (text), GUINT_TO_POINTER (entry.function));
        }
    }
  g_array_append_val (self->entries, entry);
  return true;
}

static void
finish_sample (Reader *self)
{
  KilnImporter *importer = self->importer;
  const Entry *entries = (const Entry *) self->entries->data;
  uint32_t frame = KILN_NONE;

  g_array_set_size (self->frames, 0);
  for (uint32_t i = self->entries->len; i-- > 0;)
    {
      /* perf also calls a function inlined if its symbol has another name. It then has no host. */
      bool has_host =
          entries[i].inlined && frame != KILN_NONE && entries[i].address == entries[i + 1].address;
      uint32_t function = entries[i].function;

      if (entries[i].inlined)
        function = intern_function (
            self, entries[i].inlined,
            has_host ? g_array_index (importer->builder->addresses, KilnAddress, frame).binary
                     : kiln_importer_intern_binary (importer, KILN_NO_BINARY));
      frame = kiln_importer_intern_frame (importer, has_host ? frame : KILN_NONE, function);
      g_array_append_val (g_array_set_size (self->frames, self->frames->len - has_host), frame);
    }
  if (self->has_sample)
    {
      KilnEvent *event = &g_array_index (importer->builder->events, KilnEvent, self->sample.event);

      if (self->entries->len > 0 && !self->has_own_line)
        event->call_stacks = KILN_CALL_STACKS_GIVEN;
      self->sample.stack =
          kiln_importer_intern_stack (importer, (uint32_t *) self->frames->data, self->frames->len);
      kiln_importer_add_sample (importer, self->sample, 1);
    }
  g_array_set_size (self->entries, 0);
  self->has_sample = self->has_own_line = false;
}

static uint32_t
intern_event (Reader *self, const Heading *heading, GError **error)
{
  const char *name = heading->event ? heading->event : "samples", *colon = strrchr (name, ':');
  bool is_time = heading->period && (strstr (name, "-clock") || g_str_equal (name, "offcpu-time"));
  GArray *events = self->importer->builder->events;
  uint32_t n_known = events->len,
           index = kiln_importer_intern_event (self->importer, name, is_time, false, error);

  if (index != n_known)
    return index;

  KilnEvent *event = &g_array_index (events, KilnEvent, index);
  bool has_modifiers = colon && !colon[1 + strspn (colon + 1, "ukhGHIpPSDeWb")];
  event->call_stacks = KILN_CALL_STACKS_NONE;
  if (colon && !has_modifiers && !memchr (name, '/', colon - name))
    event->kind = KILN_EVENT_TRACEPOINT;
  if (heading->period && g_regex_match_simple ("(^|/)(cpu-)?cycles\\b", name, 0, 0))
    event->unit = KILN_UNIT_CYCLES;
  if (heading->period && g_regex_match_simple ("(^|/)instructions\\b", name, 0, 0))
    event->unit = KILN_UNIT_INSTRUCTIONS;
  event->excludes_kernel = has_modifiers && strchr (colon, 'u') && !strchr (colon, 'k');
  event->excludes_user = has_modifiers && strchr (colon, 'k') && !strchr (colon, 'u');
  return index;
}

static bool
begin_sample (Reader *self, const Heading *heading, GError **error)
{
  finish_sample (self);
  if (g_str_has_prefix (heading->event ? heading->event : heading->rest, "PERF_RECORD_"))
    return true;

  uint32_t event = intern_event (self, heading, error);
  if (event == KILN_NONE)
    return false;
  self->sample = (KilnSample){
    heading->time,
    MAX (heading->period, 1),
    .thread =
        kiln_importer_intern_thread (self->importer, heading->comm, heading->pid, heading->tid),
    .cpu = heading->cpu,
    event,
  };
  self->has_sample = true;
  self->has_own_line = read_entry (self, heading->rest);
  return true;
}

static void
entry_clear (gpointer entry)
{
  g_free (((Entry *) entry)->inlined);
}

bool
kiln_read_perf_script (KilnImporter *importer, GError **error)
{
  g_autoptr (GHashTable) functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  Reader self = { importer, functions, entries, frames };
  GError *failure = NULL;
  Heading heading;

  g_array_set_clear_func (entries, entry_clear);
  for (char *line; !failure && (line = kiln_importer_read_line (importer, &failure));)
    {
      if (!*line || *line == '#')
        continue;
      if (*line != '\t' && read_heading (line, &heading))
        begin_sample (&self, &heading, &failure);
      /* Below a frame, perf can give its source line and more. */
      else if (!self.has_sample || (!read_entry (&self, line) && !g_ascii_isspace (*line)))
        {
          finish_sample (&self);
          if (!strstr (line, "PERF_RECORD_"))
            kiln_importer_skip_line (importer);
        }
    }
  if (failure)
    {
      g_propagate_error (error, failure);
      return false;
    }
  finish_sample (&self);
  return true;
}
