/* The .cpuprofile of Node and Chrome: a tree of nodes, and for each sample a node and the
 * microseconds since the one before. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "import/kiln-json-reader.h"

enum
{
  NODES = KILN_JSON_TOP + 1,
  NODE,
  ID,
  PARENT,
  HITS,
  CHILDREN,
  CHILD,
  CALL_FRAME,
  NAME,
  URL,
  LINE,
  SAMPLES,
  SAMPLE,
  DELTAS,
  DELTA,
  START,
  END,
};

static const KilnJsonRoute routes[] = {
  { KILN_JSON_TOP, "nodes", NODES },
  { NODES, NULL, NODE },
  { NODE, "id", ID },
  { NODE, "parent", PARENT },
  { NODE, "hitCount", HITS },
  { NODE, "children", CHILDREN },
  { CHILDREN, NULL, CHILD },
  { NODE, "callFrame", CALL_FRAME },
  { CALL_FRAME, "functionName", NAME },
  { CALL_FRAME, "url", URL },
  { CALL_FRAME, "lineNumber", LINE },
  { KILN_JSON_TOP, "samples", SAMPLES },
  { SAMPLES, NULL, SAMPLE },
  { KILN_JSON_TOP, "timeDeltas", DELTAS },
  { DELTAS, NULL, DELTA },
  { KILN_JSON_TOP, "startTime", START },
  { KILN_JSON_TOP, "endTime", END },
  { 0 },
};

typedef struct
{
  const char *name, *url;
  uint32_t id, parent_id, line, n_hits;
  uint32_t stack; /* KILN_NONE until it is needed */
} Node;

typedef struct
{
  KilnImporter *importer;
  GStringChunk *strings;
  GArray *nodes, *samples, *deltas;
  KilnIdMap indexes, parents; /* both from the id of a node to an index in nodes */
  double start, end;
  uint32_t thread, running, idle;
} Reader;

static void
on_begin (gpointer data, uint8_t place)
{
  if (place == NODE)
    g_array_append_vals (((Reader *) data)->nodes,
                         &(Node){ "", "", KILN_NONE, KILN_NONE, .stack = KILN_NONE }, 1);
}

static void
on_number (gpointer data, uint8_t place, double number)
{
  Reader *self = data;
  uint32_t index = kiln_json_to_index (number);

  if (place == SAMPLE)
    g_array_append_val (self->samples, index);
  else if (place == DELTA)
    g_array_append_val (self->deltas, number);
  else if (place == START || place == END)
    *(place == START ? &self->start : &self->end) = number;
  else if (place == CHILD)
    kiln_id_map_intern (&self->parents, index, 0, self->nodes->len - 1);
  else if (place == ID)
    ((Node *) kiln_array_get_last (self->nodes))->id = index;
  else if (place == PARENT)
    ((Node *) kiln_array_get_last (self->nodes))->parent_id = index;
  else if (place == HITS && index != KILN_NONE)
    ((Node *) kiln_array_get_last (self->nodes))->n_hits = index;
  else if (place == LINE && index != KILN_NONE)
    ((Node *) kiln_array_get_last (self->nodes))->line = index + 1;
}

static void
on_text (gpointer data, uint8_t place, const char *text)
{
  Reader *self = data;

  if (place == NAME)
    ((Node *) kiln_array_get_last (self->nodes))->name =
        g_string_chunk_insert_const (self->strings, text);
  else if (place == URL)
    ((Node *) kiln_array_get_last (self->nodes))->url =
        g_string_chunk_insert_const (self->strings, text);
}

/* Names are those that a recording of Node has. */
static uint32_t
intern_frame (const Reader *self, const Node *node)
{
  g_autofree char *path = g_filename_from_uri (node->url, NULL, NULL);
  const char *file = path ? path : node->url;
  g_autofree char *place = g_strdup_printf ("%s:%u", file, node->line);
  g_autofree char *name =
      *node->name ? g_strdup (node->name)
      : *file     ? g_strdup_printf ("<anonymous> (%s)", kiln_path_get_file_name (place))
                  : g_strdup ("<anonymous>");
  KilnFunction function = { name, file, node->line,
                            kiln_importer_intern_binary (self->importer, "[JIT]"),
                            .language = KILN_LANGUAGE_JAVASCRIPT };

  return kiln_importer_intern_frame (
      self->importer, KILN_NONE, kiln_importer_intern_function (self->importer, function, place));
}

/* Returns: the stack that ends in the node at @index; KILN_NONE if its callers form a circle. */
static uint32_t
get_stack (const Reader *self, uint32_t index)
{
  Node *nodes = (Node *) self->nodes->data;
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();
  uint32_t stack = KILN_NONE;

  while (index != KILN_NONE && !g_str_equal (nodes[index].name, "(root)")
         && (stack = nodes[index].stack) == KILN_NONE)
    {
      if (chain->len == self->nodes->len)
        return KILN_NONE;
      g_ptr_array_add (chain, &nodes[index]);
      index = nodes[index].parent_id == KILN_NONE
                  ? kiln_id_map_lookup (&self->parents, nodes[index].id, 0)
                  : kiln_id_map_lookup (&self->indexes, nodes[index].parent_id, 0);
    }
  for (uint32_t i = chain->len; i-- > 0;)
    stack = ((Node *) chain->pdata[i])->stack = kiln_profile_builder_intern_stack (
        self->importer->builder, stack, intern_frame (self, chain->pdata[i]));
  return stack == KILN_NONE ? kiln_importer_intern_stack (self->importer, NULL, 0) : stack;
}

static uint64_t
to_nanoseconds (double microseconds)
{
  return (uint64_t) fmin (fmax (round (microseconds * 1000), 0), 0x1p62);
}

static bool
add_sample (const Reader *self, uint32_t index, uint64_t time, double length, uint64_t count)
{
  uint32_t stack = index == KILN_NONE ? KILN_NONE : get_stack (self, index);

  if (stack == KILN_NONE)
    return false;

  bool is_idle = g_str_equal (g_array_index (self->nodes, Node, index).name, "(idle)");
  kiln_importer_add_sample (self->importer,
                            (KilnSample){ time, to_nanoseconds (length), stack, self->thread,
                                          .cpu = KILN_NO_CPU,
                                          is_idle ? self->idle : self->running },
                            count);
  return true;
}

/* A sample lasts until the next. V8 sometimes gives one an earlier time than the one before. */
static bool
add_samples (const Reader *self)
{
  const double *deltas = (const double *) self->deltas->data;
  uint32_t count = self->samples->len;
  double clock = self->start + (count ? deltas[0] : 0), time = clock;

  for (uint32_t i = 0; i < count; i++)
    {
      clock = i + 1 < count ? clock + deltas[i + 1] : self->end;
      if (!add_sample (
              self,
              kiln_id_map_lookup (&self->indexes, g_array_index (self->samples, uint32_t, i), 0),
              to_nanoseconds (time), clock - time, 1))
        return false;
      time = fmax (time, clock);
    }
  return true;
}

/* Without a list of samples, the nodes count theirs. */
static bool
add_hits (const Reader *self)
{
  const Node *nodes = (const Node *) self->nodes->data;
  double n_hits = 0;

  for (uint32_t i = 0; i < self->nodes->len; i++)
    n_hits += nodes[i].n_hits;
  for (uint32_t i = 0; i < self->nodes->len; i++)
    if (nodes[i].n_hits > 0
        && !add_sample (self, i, KILN_NO_TIME, (self->end - self->start) * nodes[i].n_hits / n_hits,
                        nodes[i].n_hits))
      return false;
  return true;
}

static bool
add_all (Reader *self, GError **error)
{
  KilnImporter *importer = self->importer;

  if (self->nodes->len == 0)
    return kiln_import_fail (error,
                             _ ("This JSON file is neither from speedscope nor a .cpuprofile."));
  for (uint32_t i = 0; i < self->nodes->len; i++)
    kiln_id_map_intern (&self->indexes, g_array_index (self->nodes, Node, i).id, 0, i);
  self->thread = kiln_importer_intern_thread (importer, "JavaScript", KILN_NONE,
                                              importer->builder->threads->len + 1);
  self->running = kiln_importer_intern_event (importer, "cpu", true, false, NULL);
  self->idle = kiln_importer_intern_event (importer, "idle", true, false, NULL);
  return (self->samples->len == self->deltas->len
          && (self->samples->len ? add_samples (self) : add_hits (self)))
         || kiln_import_fail (error,
                              _ ("The file is damaged: a sample has no proper stack or weight."));
}

bool
kiln_read_cpuprofile (KilnImporter *importer, GError **error)
{
  static const KilnJsonHandler handler = { routes, on_begin, on_number, on_text };
  g_autoptr (GStringChunk) strings = g_string_chunk_new (1 << 16);
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GArray) deltas = g_array_new (FALSE, FALSE, sizeof (double));
  Reader self = { importer, strings, nodes, samples, deltas };
  bool fine = kiln_json_read (importer, &handler, &self, error) && add_all (&self, error);

  kiln_id_map_clear (&self.indexes);
  kiln_id_map_clear (&self.parents);
  return fine;
}
