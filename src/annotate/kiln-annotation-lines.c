#include "analysis/kiln-result-private.h"
#include "annotate/kiln-annotation-private.h"

/* Lines without code are filled in between those with code, unless there are more than this. */
#define WIDEST_GAP 200

typedef struct
{
  KilnLine line;
  uint32_t group; /* of the lines with one source and function, in the order they were met */
  uint32_t id;
} Draft;

static KilnSource *
get_source (KilnLineBuilder *self, const char *path)
{
  KilnSource *source = g_hash_table_lookup (self->sources, path);

  if (!source)
    {
      source = kiln_source_new (self->codebase, self->binary, self->address, path, self->more_maps);
      g_hash_table_insert (self->sources, source->path, source);
      g_ptr_array_add (self->annotation->sources, source);
    }
  return source;
}

static uint32_t
intern (
    KilnLineBuilder *self, uint32_t parent, const char *function, const char *path, uint32_t number)
{
  if (!path || number == 0)
    return parent;

  KilnSource *source = get_source (self, path);
  const char *name = parent == KILN_NONE
                         ? NULL
                         : g_string_chunk_insert_const (self->annotation->strings, function);
  uint32_t file =
      kiln_id_map_intern (&self->groups, (uintptr_t) source, KILN_NONE, self->groups.used);
  uint32_t group = kiln_id_map_intern (&self->groups, (uintptr_t) name, file, self->groups.used);
  uint32_t id =
      kiln_id_map_intern (&self->known, (uint64_t) parent << 32 | number, group, self->lines->len);

  if (id == self->lines->len)
    g_array_append_vals (self->lines, &(Draft){ { source, name, number, parent }, group, id }, 1);
  return id;
}

void
kiln_line_builder_init (KilnLineBuilder *self,
                        KilnAnnotation *annotation,
                        KilnCodebase *codebase,
                        uint32_t binary,
                        uint64_t address,
                        const char *const *more_maps)
{
  const KilnFunction *function = &codebase->profile->functions[annotation->function];

  *self = (KilnLineBuilder){ annotation,
                             codebase,
                             binary,
                             address,
                             more_maps,
                             g_hash_table_new (g_str_hash, g_str_equal),
                             g_array_new (FALSE, FALSE, sizeof (Draft)) };
  intern (self, KILN_NONE, NULL, function->file, function->line);
}

uint32_t
kiln_line_builder_add (KilnLineBuilder *self,
                       KilnSymbolizer *symbolizer,
                       uint64_t address,
                       const KilnScope *scopes,
                       uint32_t n_scopes)
{
  uint32_t line = KILN_NONE, number;
  const char *path;

  self->address = address;
  for (uint32_t i = 1; i < n_scopes; i++)
    {
      line = intern (self, line, scopes[i - 1].name, scopes[i].call_file, scopes[i].call_line);
      if (self->annotation->analysis->query->no_inline)
        return line;
    }
  return kiln_symbolizer_get_line (symbolizer, address, &path, &number)
             ? intern (self, line, scopes[n_scopes - 1].name, path, number)
             : line;
}

uint32_t
kiln_line_builder_add_body (KilnLineBuilder *self)
{
  const KilnFunction *function = &self->codebase->profile->functions[self->annotation->function];
  const KilnSource *source = get_source (self, function->file);
  uint32_t first = function->line ? function->line : kiln_source_find_definition (source, function);
  uint32_t last = kiln_source_find_block_end (source, first);

  for (uint32_t number = first + 1; first > 0 && number <= last; number++)
    intern (self, KILN_NONE, NULL, function->file, number);
  return intern (self, KILN_NONE, NULL, function->file, first);
}

static int
compare_drafts (gconstpointer left, gconstpointer right)
{
  const Draft *a = left, *b = right;

  if (a->line.parent != b->line.parent)
    return a->line.parent < b->line.parent ? -1 : 1;
  if (a->group != b->group)
    return a->group < b->group ? -1 : 1;
  return (a->line.number > b->line.number) - (a->line.number < b->line.number);
}

static uint32_t
append (GArray *lines, KilnLine line)
{
  line.end = lines->len + 1;
  line.instruction = KILN_NONE;
  g_array_append_val (lines, line);
  return lines->len - 1;
}

/* Adds the lines without code after @draft: up to the @next (nullable) of its file, or else a
 * closing brace. */
static void
fill_gap (GArray *lines, const Draft *draft, const Draft *next)
{
  KilnLine line = draft->line;
  uint32_t last = line.number;

  if (next && next->group == draft->group && next->line.number - line.number <= WIDEST_GAP)
    last = next->line.number - 1;
  else
    {
      g_autofree char *text = kiln_source_get_line (line.source, line.number + 1);
      last += text && g_str_equal (g_strchug (text), "}");
    }
  while (line.number < MIN (last, kiln_source_count_lines (line.source)))
    {
      line.number++;
      append (lines, line);
    }
}

void
kiln_line_builder_finish (KilnLineBuilder *self)
{
  KilnAnnotation *annotation = self->annotation;
  uint32_t n = self->lines->len, first_root = KILN_NONE;
  g_autofree uint32_t *first_child = kiln_ids_new (n);
  g_autofree uint32_t *positions = kiln_ids_new (n); /* by id: among the sorted drafts */
  g_autofree uint32_t *rows = kiln_ids_new (n);      /* by id: in the result */
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (KilnLine));

  g_array_sort (self->lines, compare_drafts);
  const Draft *drafts = (Draft *) self->lines->data;
  for (uint32_t i = n; i-- > 0;)
    {
      *(drafts[i].line.parent == KILN_NONE ? &first_root : &first_child[drafts[i].line.parent]) = i;
      positions[drafts[i].id] = i;
    }

  for (uint32_t i = first_root; i < n;)
    {
      KilnLine line = drafts[i].line;

      if (line.parent != KILN_NONE)
        {
          line.parent = rows[line.parent];
          line.depth = g_array_index (lines, KilnLine, line.parent).depth + 1;
        }
      rows[drafts[i].id] = append (lines, line);
      if (first_child[drafts[i].id] != KILN_NONE)
        {
          i = first_child[drafts[i].id];
          continue;
        }
      while (drafts[i].line.parent != KILN_NONE
             && drafts[i + 1].line.parent != drafts[i].line.parent)
        {
          i = positions[drafts[i].line.parent];
          g_array_index (lines, KilnLine, rows[drafts[i].id]).end = lines->len;
        }
      if (drafts[i].line.parent == KILN_NONE && !annotation->lacks_code)
        fill_gap (lines, &drafts[i], i + 1 < n ? &drafts[i + 1] : NULL);
      i++;
    }

  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    if (annotation->instructions[i].line != KILN_NONE)
      annotation->instructions[i].line = rows[annotation->instructions[i].line];
  annotation->n_lines = lines->len;
  annotation->lines = (KilnLine *) g_array_free (lines, FALSE);
  g_hash_table_unref (self->sources);
  g_array_unref (self->lines);
  kiln_id_map_clear (&self->groups);
  kiln_id_map_clear (&self->known);
}
