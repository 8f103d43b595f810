#include "ingest/kiln-namer.h"

#include "ingest/kiln-code-kind.h"
#include "ingest/kiln-functions.h"

typedef struct
{
  KilnProfileBuilder *builder;
  GPtrArray *dsos;
  KilnLoadProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
} Namer;

/* The result of one batch. */
typedef struct
{
  GArray *scopes;
  KilnNaming namings[];
} Names;

static void
free_names (gpointer names)
{
  g_array_unref (((Names *) names)->scopes);
  g_free (names);
}

static KilnDso *
get_dso (uint32_t binary, gpointer namer)
{
  return ((Namer *) namer)->dsos->pdata[binary];
}

static KilnAddress *
get_row (const Namer *namer, const KilnAddressBatch *batch, uint32_t index)
{
  return &g_array_index (namer->builder->addresses, KilnAddress, batch->addresses[index].value);
}

static void
name_symbol (const KilnAddressBatch *batch, KilnNaming *naming)
{
  const KilnSymbol *symbol = naming->symbol;
  const char *whole = kiln_symbolizer_get_symbol_name (batch->symbolizer, symbol, true);

  /* Only a symbol with a suffix reads differently in its two forms. */
  naming->symbol_name = symbol->name && strchr (symbol->name, '.')
                            ? kiln_symbolizer_get_symbol_name (batch->symbolizer, symbol, false)
                            : whole;
  naming->is_clone = !g_str_equal (naming->symbol_name, whole);
  naming->is_generated = kiln_dso_id_is_generated (&batch->dso->id);
}

static gpointer
name_batch (const KilnAddressBatch *batch, gpointer data)
{
  const Namer *namer = data;
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  Names *names = g_malloc0 (sizeof *names + batch->count * sizeof (KilnNaming));

  names->scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  for (uint32_t i = 0; i < batch->count && !g_cancellable_is_cancelled (namer->cancellable); i++)
    {
      KilnAddress *row = get_row (namer, batch, i);
      KilnNaming *naming = &names->namings[i];

      if (!kiln_dso_offset_to_address (batch->dso, row->offset, &row->address))
        continue;
      naming->symbol = kiln_symbolizer_get_scopes (batch->symbolizer, row->address, scopes);
      if (i > 0 && naming->symbol == naming[-1].symbol)
        *naming = naming[-1];
      else if (naming->symbol)
        name_symbol (batch, naming);
      /* An inferred caller at a function's start stands for any place in it. */
      if (row->inferred && naming->symbol && naming->symbol->address == row->address)
        g_array_set_size (scopes, 1);
      naming->n_scopes = scopes->len;
      g_array_append_vals (names->scopes, scopes->data, scopes->len);
    }
  return names;
}

static void
report_progress (double fraction, gpointer data)
{
  const Namer *namer = data;

  namer->progress (KILN_LOAD_NAMING, fraction, namer->user_data);
}

static void
add_binary (KilnProfileBuilder *builder, KilnDso *dso)
{
  const KilnDsoId *id = &dso->id;
  g_autofree char *name = kiln_dso_id_get_name (id);
  KilnBinary row = {
    .name = kiln_profile_builder_add_text (builder, name),
    .path = id->path,
    .kind = id->kind,
    .pid = id->kind == KILN_BINARY_JIT ? id->pid : 0,
    .map_start = id->map_start,
    .map_offset = id->map_offset,
    .map_length = id->map_length,
    .kernel_symbol = kiln_profile_builder_add_text (builder, id->kernel_symbol),
  };

  kiln_dso_describe (dso, &row);

  const char **paths[] = { &row.path, &row.build_id, &row.code_path, &row.debug_path,
                           &row.shared_path };
  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    *paths[i] = kiln_profile_builder_add_path (builder, *paths[i]);

  KilnRefusal *refusals =
      row.n_refusals
          ? kiln_profile_builder_keep (builder, g_new (KilnRefusal, row.n_refusals), g_free)
          : NULL;
  for (uint32_t i = 0; i < row.n_refusals; i++)
    {
      refusals[i].path = kiln_profile_builder_add_path (builder, row.refusals[i].path);
      refusals[i].reason = kiln_profile_builder_add_text (builder, row.refusals[i].reason);
    }
  row.refusals = refusals;
  g_array_append_val (builder->binaries, row);
}

/* Goes by binary and offset, so that rows get the same numbers however the work was shared. */
static void
add_functions (const Namer *namer, const GPtrArray *batches)
{
  g_autoptr (KilnFunctions) functions = kiln_functions_new (namer->builder);

  for (uint32_t i = 0; i < batches->len; i++)
    {
      const KilnAddressBatch *batch = batches->pdata[i];
      Names *names = batch->result;

      /* Its file may have been written to while it was read. */
      if (batch->dso->found == KILN_FOUND_CHANGED)
        continue;
      for (uint32_t j = 0, next_scope = 0; j < batch->count; j++)
        {
          KilnNaming *naming = &names->namings[j];

          naming->scopes =
              naming->n_scopes ? &g_array_index (names->scopes, KilnScope, next_scope) : NULL;
          next_scope += naming->n_scopes;
          kiln_functions_assign (functions, get_row (namer, batch, j), naming);
        }
    }
  for (uint32_t i = 0; i < namer->builder->addresses->len; i++)
    {
      KilnAddress *row = &g_array_index (namer->builder->addresses, KilnAddress, i);

      if (row->frame == KILN_NONE)
        kiln_functions_assign (functions, row, &(KilnNaming){ 0 });
    }
}

KilnAddressBatches *
kiln_name_addresses (KilnProfileBuilder *builder,
                     GPtrArray *dsos,
                     uint32_t n_threads,
                     KilnLoadProgress progress,
                     gpointer user_data,
                     GCancellable *cancellable)
{
  Namer namer = { builder, dsos, progress, user_data, cancellable };
  KilnAddressBatches *batches = kiln_address_batches_visit (&(KilnAddressBatchWork){
      .addresses = (const KilnAddress *) builder->addresses->data,
      .n_addresses = builder->addresses->len,
      .n_binaries = dsos->len,
      .n_threads = n_threads,
      .cancellable = cancellable,
      .get_dso = get_dso,
      .visit = name_batch,
      .free_result = free_names,
      .progress = progress ? report_progress : NULL,
      .user_data = &namer,
  });

  if (g_cancellable_is_cancelled (cancellable))
    return batches;
  for (uint32_t i = 0; i < dsos->len; i++)
    add_binary (builder, dsos->pdata[i]);
  add_functions (&namer, batches->visited);
  kiln_classify_functions (builder, dsos);
  return batches;
}
