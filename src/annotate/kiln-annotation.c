#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-result-private.h"
#include "annotate/kiln-annotation-private.h"

#define MAX_INSTRUCTIONS 1000000
#define TYPE_SOFTWARE 1 /* PERF_TYPE_SOFTWARE */
#define LAST_CLOCK 1    /* PERF_COUNT_SW_TASK_CLOCK */

/* A symbol that holds code of the function. */
typedef struct
{
  const KilnSymbol *symbol;
  bool own; /* all of it, not just inlined copies */
} Host;

static void
annotation_clear (gpointer data)
{
  KilnAnnotation *self = data;

  g_free (self->instructions);
  g_free (self->jumps);
  g_free (self->lines);
  g_ptr_array_unref (self->sources);
  g_string_chunk_free (self->strings);
  kiln_analysis_unref ((KilnAnalysis *) self->analysis);
}

KILN_DEFINE_RESULT (KilnAnnotation, kiln_annotation, annotation_clear)

static bool
is_scope_of (const KilnScope *scope, const KilnFunction *function)
{
  size_t length = strlen (scope->name);

  return scope->line == function->line && strncmp (scope->name, function->name, length) == 0
         && (!function->name[length]
             || g_strcmp0 (function->name + length, scope->type_arguments) == 0);
}

static int
compare_hosts (gconstpointer left, gconstpointer right)
{
  const Host *a = left, *b = right;

  return (a->symbol->address > b->symbol->address) - (a->symbol->address < b->symbol->address);
}

static void
add_host (GArray *hosts, KilnIdMap *known, Host host)
{
  if (host.symbol
      && kiln_id_map_intern (known, (uintptr_t) host.symbol, 0, hosts->len) == hosts->len)
    g_array_append_val (hosts, host);
}

/* Adds the parts that no sample fell in: "f.cold" and "f.part.0" for "f", and the other way. */
static void
add_relatives (GArray *hosts,
               KilnIdMap *known,
               const KilnCode *code,
               const KilnSymbol *own,
               const KilnFunction *function)
{
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  size_t n_symbols, length = strcspn (own->name, ".");
  const KilnSymbol *symbols = kiln_dso_get_symbols (code->dso, &n_symbols);

  for (size_t i = 0; i < n_symbols; i++)
    {
      const char *name = symbols[i].name;

      /* Without a line, a symbol of just the same name may be another static function. */
      if (strncmp (name, own->name, length) != 0 || (name[length] && name[length] != '.')
          || (!function->line && g_str_equal (name, own->name)))
        continue;
      kiln_symbolizer_get_scopes (code->symbolizer, symbols[i].address, scopes);
      if (scopes->len > 0 && is_scope_of ((KilnScope *) scopes->data, function))
        add_host (hosts, known, (Host){ &symbols[i], true });
    }
}

static GArray *
find_hosts (const KilnAnnotation *self, const KilnCode *code, const bool *marks)
{
  const KilnProfile *profile = self->analysis->profile;
  GArray *hosts = g_array_new (FALSE, FALSE, sizeof (Host));
  g_auto (KilnIdMap) known = { 0 };
  const KilnSymbol *own = NULL;

  for (uint32_t i = 0; i < profile->n_addresses; i++)
    if (marks[i])
      {
        const KilnAddress *address = &profile->addresses[i];
        Host host = { kiln_symbolizer_find_symbol (code->symbolizer, address->address),
                      address->symbol == self->function
                          || kiln_analysis_get_called_function (self->analysis, i)
                                 == self->function };

        add_host (hosts, &known, host);
        if (host.own && host.symbol)
          own = host.symbol;
      }
  if (own && own->name && !self->analysis->query->no_inline && !code->is_dump)
    add_relatives (hosts, &known, code, own, &profile->functions[self->function]);
  g_array_sort (hosts, compare_hosts);
  return hosts;
}

static void
add_instructions (KilnAnnotation *self,
                  const KilnCode *code,
                  Host host,
                  KilnSyntax syntax,
                  KilnLineBuilder *lines,
                  GArray *rows)
{
  const KilnFunction *function = &self->analysis->profile->functions[self->function];
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  uint64_t address = host.symbol->address;
  bool continues = false;
  KilnDecoded decoded;

  if (rows->len > 0)
    address = MAX (address, g_array_index (rows, KilnInstruction, rows->len - 1).address + 1);
  kiln_code_enter (code, address);
  for (; address - host.symbol->address < host.symbol->size && rows->len < MAX_INSTRUCTIONS;
       address += decoded.size)
    {
      g_autofree char *target_name = NULL;
      uint32_t level = 0;

      if (!kiln_code_decode (code, address, syntax, &decoded, &target_name))
        return;

      const KilnSymbol *symbol = kiln_symbolizer_get_scopes (code->symbolizer, address, scopes);
      while (!host.own && level < scopes->len
             && !is_scope_of (&g_array_index (scopes, KilnScope, level), function))
        level++;
      if (level == scopes->len)
        {
          continues = false;
          continue;
        }

      KilnInstruction row = {
        .address = address,
        .size = decoded.size,
        .flow = decoded.flow,
        .target = decoded.has_target ? decoded.target : 0,
        .text = g_string_chunk_insert (self->strings, decoded.text),
        .target_name =
            target_name ? g_string_chunk_insert_const (self->strings, target_name) : NULL,
        .heading = continues ? NULL
                             : g_string_chunk_insert_const (
                                 self->strings,
                                 kiln_symbolizer_get_symbol_name (
                                     code->symbolizer, symbol ? symbol : host.symbol, false)),
        .callee = KILN_NONE,
        .line =
            kiln_line_builder_add (lines, code->symbolizer, address,
                                   &g_array_index (scopes, KilnScope, level), scopes->len - level),
      };
      g_array_append_val (rows, row);
      continues = true;
    }
}

/* Each process or file of a runtime has code of its own for a function. Keeps the @marks of the
 * binary that has most of them. Returns: one of those addresses. */
static const KilnAddress *
keep_one_binary (const KilnProfile *profile, bool *marks)
{
  g_autofree uint32_t *counts = g_new0 (uint32_t, profile->n_binaries);
  const KilnAddress *best = NULL;

  for (uint32_t i = 0; i < profile->n_addresses; i++)
    counts[profile->addresses[i].binary] += marks[i];
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    if (marks[i] && (!best || counts[profile->addresses[i].binary] > counts[best->binary]))
      best = &profile->addresses[i];
  if (!best || !profile->binaries[best->binary].code_path)
    return best;
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const KilnBinary *own = &profile->binaries[best->binary],
                       *other = &profile->binaries[profile->addresses[i].binary];

      marks[i] = marks[i] && (own == other || g_str_equal (own->path, other->path));
    }
  return best;
}

static void
finish_listing (KilnAnnotation *self, GArray *rows, KilnLineBuilder *lines)
{
  self->n_instructions = rows->len;
  self->instructions = (KilnInstruction *) g_array_free (rows, FALSE);
  kiln_line_builder_finish (lines);
}

static void
list_source_alone (KilnAnnotation *self,
                   KilnCodebase *codebase,
                   uint32_t binary,
                   const char *const *more_maps)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (KilnInstruction));
  KilnInstruction row = { .size = 1,
                          .text = _ ("# The runtime left no machine code."),
                          .heading = codebase->profile->functions[self->function].name,
                          .callee = KILN_NONE };
  KilnLineBuilder lines;

  kiln_line_builder_init (&lines, self, codebase, binary, 0, more_maps);
  row.line = kiln_line_builder_add_body (&lines);
  g_array_append_val (rows, row);
  finish_listing (self, rows, &lines);
}

static bool
disassemble (KilnAnnotation *self,
             KilnCodebase *codebase,
             const KilnAddress *first,
             const bool *marks,
             KilnSyntax syntax,
             const char *const *more_maps,
             GError **error)
{
  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (codebase);
  const KilnCode *code = kiln_codebase_open (codebase, first->binary, error);
  KilnLineBuilder lines;

  if (!code)
    return false;

  KilnDso *dso = code->dso;
  g_autoptr (GArray) hosts = find_hosts (self, code, marks);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (KilnInstruction));
  kiln_line_builder_init (&lines, self, codebase, first->binary, first->address, more_maps);
  for (uint32_t i = 0; i < hosts->len; i++)
    add_instructions (self, code, g_array_index (hosts, Host, i), syntax, &lines, rows);
  finish_listing (self, rows, &lines);
  if (kiln_dso_has_changed (dso))
    kiln_dso_set_changed_error (&codebase->profile->binaries[first->binary], error);
  else if (self->n_instructions == 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("The binary does not hold the instructions of this function."));
  else
    return true;
  return false;
}

static const char *
find_obstacle (const KilnProfile *profile, const KilnFunction *function)
{
  const KilnBinary *binary = &profile->binaries[function->binary];

  if (function->kind == KILN_CODE_UNKNOWN)
    return _ ("This stands for addresses outside any known binary, so there is no code to show.");
  if (binary->kind == KILN_BINARY_KERNEL && !binary->code_path)
    return _ ("To see the kernel’s code, give its vmlinux file with --vmlinux.");
  if (binary->kind == KILN_BINARY_JIT && !binary->code_path && !function->file)
    return _ ("The JIT compiler left names but no code. Have it write a jitdump, and record with "
              "“perf record -k 1”.");
  if (binary->found == KILN_FOUND_CHANGED)
    return _ ("The binary has been rebuilt since the recording. Record again, or give the old one "
              "with --debug-dir.");
  if (function->is_catch_all && binary->code_path)
    return _ ("This stands for all the code of a binary that has no names. Install its debug "
              "symbols to tell its functions apart.");
  return NULL;
}

KilnAnnotation *
kiln_annotation_new (KilnCodebase *codebase,
                     const KilnAnalysis *analysis,
                     uint32_t function,
                     KilnSyntax syntax,
                     const char *const *more_maps,
                     GError **error)
{
  const KilnProfile *profile = analysis->profile;
  const char *obstacle = find_obstacle (profile, &profile->functions[function]);

  if (obstacle)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, obstacle);
      return NULL;
    }

  g_autoptr (KilnAnnotation) self = g_atomic_rc_box_new0 (KilnAnnotation);
  g_autofree bool *marks = kiln_analysis_mark_addresses (analysis, function);
  self->analysis = kiln_analysis_ref (analysis);
  self->function = function;
  self->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_source_free);
  self->strings = g_string_chunk_new (16384);

  /* The code that Python generates for a function only calls the interpreter. */
  const KilnFunction *row = &profile->functions[function];
  const KilnAddress *first =
      row->language == KILN_LANGUAGE_PYTHON ? NULL : keep_one_binary (profile, marks);
  const KilnAddress fallback = { .binary = row->binary };
  first = first ? first : &fallback;
  self->lacks_code = row->language == KILN_LANGUAGE_PYTHON
                     || (row->language != KILN_LANGUAGE_NATIVE && row->file
                         && !profile->binaries[first->binary].code_path);
  if (self->lacks_code)
    list_source_alone (self, codebase, first->binary, more_maps);
  else if (!disassemble (self, codebase, first, marks, syntax, more_maps, error))
    return NULL;

  g_autofree uint32_t *rows = kiln_ids_new (profile->n_addresses);
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    if (marks[i] && !(profile->addresses[i].inferred && profile->addresses[i].symbol_offset == 0))
      rows[i] = self->lacks_code ? 0 : kiln_annotation_find (self, profile->addresses[i].address);
  kiln_annotation_add_costs (self, rows);
  kiln_annotation_add_jumps (self, rows);
  return g_steal_pointer (&self);
}

static int
compare_with_instruction (const void *key, const void *element)
{
  const KilnInstruction *row = element;
  uint64_t address = *(const uint64_t *) key;

  return address < row->address ? -1 : address - row->address >= row->size;
}

uint32_t
kiln_annotation_find (const KilnAnnotation *self, uint64_t address)
{
  const KilnInstruction *row = bsearch (&address, self->instructions, self->n_instructions,
                                        sizeof *row, compare_with_instruction);

  return row ? row - self->instructions : KILN_NONE;
}

const char *
kiln_annotation_get_skid_hint (const KilnAnnotation *self)
{
  const KilnEvent *event = self->analysis->measure->event;

  if (self->lacks_code)
    return _ ("The runtime does not tell which line ran, so the function’s whole cost stands at "
              "its first.");
  if (event->kind != KILN_EVENT_SAMPLED
      || (event->type == TYPE_SOFTWARE ? event->config > LAST_CLOCK : event->precise_ip >= 2))
    return NULL;
  return _ (
      "This event is imprecise: an instruction’s cost may belong to the one that ran before it.");
}

char *
kiln_annotation_format_whole (const KilnAnnotation *self, KilnPercentType type)
{
  KilnCost whole = kiln_annotation_get_whole (self, type);
  g_autofree char *count = kiln_format_count (whole.samples);

  return type.hits ? g_strdup_printf (ngettext ("%s sample", "%s samples", whole.samples), count)
                   : kiln_format_cost (whole, self->analysis->unit);
}

const KilnSource *
kiln_annotation_find_doubtful_source (const KilnAnnotation *self)
{
  const KilnSource *const *sources = (const KilnSource *const *) self->sources->pdata;

  for (uint32_t i = 0; i < self->sources->len; i++)
    if (sources[i]->state == KILN_SOURCE_CHANGED
        || (i == 0 && sources[i]->state != KILN_SOURCE_FOUND))
      return sources[i];
  return NULL;
}
