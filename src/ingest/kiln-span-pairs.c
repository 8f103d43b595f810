/* Pairs the entries and exits of system calls, of probes, and of tracepoints named X_begin and
 * X_end or the like. Spans of one kind may nest within a thread. */
#include "ingest/kiln-derive-private.h"

#define SYSCALL_SPANS "syscalls"

typedef struct
{
  uint32_t entry; /* the event that this one is or ends, or KILN_NONE if it has no pair */
  bool is_exit, is_syscall;
  bool nests;          /* otherwise an entry that repeats belongs to the open span */
  uint32_t span_event; /* for spans that have this event's fields; KILN_NONE until one does */
  const char *name;    /* of the spans; belongs to the builder */
} Pair;

/* Returns: (transfer full): the name of @event, without terms such as "/call-graph=no/". */
static char *
get_bare_name (const KilnEvent *event)
{
  bool is_usable = (event->kind == KILN_EVENT_TRACEPOINT || event->kind == KILN_EVENT_PROBE)
                   && event->frequency == 0;
  const char *colon = strchr (event->name, ':');

  return is_usable && colon
             ? g_strndup (event->name, colon + 1 - event->name + strcspn (colon + 1, ":/"))
             : g_strdup ("");
}

/* Returns: (transfer full) (nullable): the name of the entry that the exit @name ends, by the
 * @attempt th rule, with @stem set to what both are called. */
static char *
get_entry_name (const char *name, size_t attempt, char **stem)
{
  static const char *const suffixes[][2] = {
    { "__return", "" },    { "_end", "_begin" },  { "_end", "_start" },    { "_exit", "_entry" },
    { "_exit", "_enter" }, { "_done", "_start" }, { "_finish", "_start" },
  };
  const char *middle = strstr (name, "syscalls:sys_exit");

  if (middle && attempt == 0)
    {
      *stem = g_strdup (SYSCALL_SPANS);
      return g_strdup_printf ("%.*ssyscalls:sys_enter%s", (int) (middle - name), name,
                              middle + strlen ("syscalls:sys_exit"));
    }
  if (middle || attempt >= G_N_ELEMENTS (suffixes))
    return NULL;
  if (!g_str_has_suffix (name, suffixes[attempt][0]))
    return g_strdup ("");
  *stem = g_strndup (name, strlen (name) - strlen (suffixes[attempt][0]));
  return g_strconcat (*stem, suffixes[attempt][1], NULL);
}

/* Returns: (transfer full) (nullable): a row per event, if any has a pair. */
static Pair *
find_pairs (KilnProfileBuilder *builder)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const KilnEvent *events = (const KilnEvent *) builder->events->data;
  g_autofree Pair *pairs = g_new (Pair, builder->events->len + 1);
  bool has_pair = false;

  for (uint32_t i = builder->events->len; i-- > 0;)
    {
      pairs[i] = (Pair){ KILN_NONE, .span_event = KILN_NONE };
      g_hash_table_insert (by_name, get_bare_name (&events[i]), GUINT_TO_POINTER (i + 1));
    }
  g_hash_table_remove (by_name, "");

  /* With both kinds of tracepoint, each system call would count twice. */
  bool has_raw = g_hash_table_contains (by_name, "raw_syscalls:sys_enter")
                 && g_hash_table_contains (by_name, "raw_syscalls:sys_exit");
  for (uint32_t i = 0; i < builder->events->len; i++)
    for (size_t attempt = 0; pairs[i].entry == KILN_NONE; attempt++)
      {
        g_autofree char *name = get_bare_name (&events[i]), *stem = NULL;
        g_autofree char *entry_name = get_entry_name (name, attempt, &stem);

        if (!entry_name || (has_raw && g_str_has_prefix (name, "syscalls:")))
          break;

        uint32_t entry = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, entry_name)) - 1;
        if (entry == KILN_NONE || pairs[entry].entry != KILN_NONE)
          continue;
        pairs[entry] = pairs[i] =
            (Pair){ entry, .is_syscall = g_strcmp0 (stem, SYSCALL_SPANS) == 0,
                    .nests = g_str_has_suffix (name, "__return"), .span_event = KILN_NONE,
                    .name = kiln_profile_builder_add_text (builder, stem) };
        pairs[i].is_exit = has_pair = true;
      }
  return has_pair ? g_steal_pointer (&pairs) : NULL;
}

bool
kiln_has_spans (KilnProfileBuilder *builder)
{
  g_autofree Pair *pairs = find_pairs (builder);

  return pairs != NULL;
}

static uint16_t
get_span_event (KilnProfileBuilder *builder, Pair *pairs, uint32_t source)
{
  Pair *pair = &pairs[source];

  if (G_LIKELY (pair->span_event != KILN_NONE))
    return pair->span_event;

  const KilnEvent *event = &g_array_index (builder->events, KilnEvent, source);
  g_autofree char *name = g_strconcat ("span:", pair->name, NULL);
  KilnEvent row = { .name = kiln_profile_builder_add_text (builder, name),
                    .kind = KILN_EVENT_SPAN,
                    .unit = KILN_UNIT_NANOSECONDS,
                    .call_stacks = event->call_stacks,
                    .stack_size = event->stack_size,
                    .derived = true,
                    .fields = event->fields,
                    .span_name = pair->name };
  if (pair->is_syscall
      && kiln_event_find_field (event, (const KilnField *) builder->fields->data,
                                KILN_SYSCALL_FIELD)
             != KILN_NONE)
    row.span_name = NULL;
  g_array_append_val (builder->events, row);
  return pair->span_event = builder->events->len - 1;
}

/* Until its exit comes, a row has no length, and its period links it to the span around it. */
typedef struct
{
  KilnDerivation *derivation;
  Pair *pairs;
  uint32_t *syscall_places;
  GArray *rows, *sources; /* KilnSample, and the uint32_t of the sample that each began as */
  KilnIdMap open;         /* by thread and entry event: the innermost open row, plus one */
  KilnIdSlot *last;
} Pairing;

#define STILL_OPEN (UINT64_C (1) << 63)

static uint32_t *
find_open (Pairing *self, const KilnSample *sample)
{
  const Pair *pair = &self->pairs[sample->event];
  /* Each CPU has an idle thread, and all have one id. */
  bool is_idle =
      g_array_index (self->derivation->builder->threads, KilnThread, sample->thread).tid == 0;
  uint64_t key = (uint64_t) (is_idle ? sample->cpu : 0) << 32 | sample->thread;
  uint32_t tag = pair->is_syscall ? KILN_NONE : pair->entry;

  if (!self->last || self->last->key != key || self->last->tag != tag)
    {
      kiln_id_map_intern (&self->open, key, tag, 0);
      self->last = kiln_id_map_probe (&self->open, key, tag);
    }
  return &self->last->id;
}

static void
add_row (Pairing *self, uint32_t index, uint64_t period)
{
  KilnSample row = self->derivation->samples[index];

  row.period = period;
  kiln_array_append (self->rows, row);
  kiln_array_append (self->sources, index);
}

static uint64_t
get_syscall (const Pairing *self, uint32_t sample)
{
  return kiln_derivation_get_value (self->derivation, sample,
                                    self->syscall_places[self->derivation->samples[sample].event],
                                    KILN_NONE);
}

static void
take_exit (Pairing *self, uint32_t index, uint32_t *open)
{
  const KilnSample *exit = &self->derivation->samples[index];
  const Pair *pair = &self->pairs[exit->event];
  KilnSample *row = *open ? &g_array_index (self->rows, KilnSample, *open - 1) : NULL;
  uint64_t syscall = get_syscall (self, index);
  bool fits = row && row->event == pair->entry
              && get_syscall (self, g_array_index (self->sources, uint32_t, *open - 1)) == syscall;

  *open = row ? (uint32_t) row->period : 0;
  if (fits)
    row->period = MIN (exit->time - row->time, STILL_OPEN - 1);
  /* As in perf trace, a call that began before the recording counts, without a length. The return
   * from a signal handler has no name. */
  else if (pair->is_syscall && syscall != KILN_NONE
           && *kiln_profile_builder_get_field_text (self->derivation->builder, syscall))
    add_row (self, index, 0);
}

void
kiln_add_spans (KilnDerivation *derivation)
{
  KilnProfileBuilder *builder = derivation->builder;
  g_autofree Pair *pairs = find_pairs (builder);
  g_autofree uint32_t *places = kiln_derivation_find_field (derivation, KILN_SYSCALL_FIELD);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (KilnSample));
  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  Pairing self = { derivation, pairs, places, rows, sources };
  uint32_t n_kept = 0;

  for (uint32_t i = 0; i < derivation->n_samples; i++)
    {
      const KilnSample *sample = &derivation->samples[i];
      const Pair *pair = &pairs[sample->event];

      if (pair->entry == KILN_NONE || sample->period != 1)
        continue;

      uint32_t *open = find_open (&self, sample);
      if (pair->is_exit)
        take_exit (&self, i, open);
      else if (!*open || pair->nests || pair->is_syscall)
        {
          add_row (&self, i, STILL_OPEN | (pair->nests ? *open : 0));
          *open = rows->len;
        }
    }
  kiln_id_map_clear (&self.open);

  uint32_t *fields = (uint32_t *) sources->data;
  for (uint32_t i = 0; i < rows->len; i++)
    {
      KilnSample row = g_array_index (rows, KilnSample, i);

      if (row.period & STILL_OPEN || builder->events->len == UINT16_MAX)
        continue;
      row.event = get_span_event (builder, pairs, row.event);
      fields[n_kept] = kiln_profile_builder_get_fields (builder, fields[i]);
      g_array_index (rows, KilnSample, n_kept++) = row;
    }
  kiln_profile_builder_insert_samples (builder, g_array_set_size (rows, n_kept), fields, NULL);
}
