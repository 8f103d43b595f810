#include "ingest/kiln-namer.h"

#include "ingest/kiln-functions.h"

typedef struct
{
  KilnProfileBuilder *builder;
  GPtrArray *objects;
  KilnLoadProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
} Namer;

/* The result of one stretch. */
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

static KilnModule *
get_module (uint32_t binary, gpointer namer)
{
  return ((KilnObject *) ((Namer *) namer)->objects->pdata[binary])->module;
}

static KilnAddress *
get_row (const Namer *namer, const KilnStretch *stretch, uint32_t index)
{
  return &g_array_index (namer->builder->addresses, KilnAddress, stretch->addresses[index].value);
}

static gpointer
name_stretch (const KilnStretch *stretch, gpointer data)
{
  const Namer *namer = data;
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  Names *names = g_malloc0 (sizeof *names + stretch->count * sizeof (KilnNaming));
  KilnModule *module = stretch->module;

  names->scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  for (uint32_t i = 0; i < stretch->count && !g_cancellable_is_cancelled (namer->cancellable); i++)
    {
      KilnAddress *row = get_row (namer, stretch, i);
      KilnNaming *naming = &names->namings[i];

      if (!kiln_module_offset_to_address (module, row->offset, &row->address))
        continue;
      if ((naming->symbol = kiln_module_find_symbol (module, row->address)))
        naming->symbol_name = kiln_module_get_symbol_name (module, naming->symbol, false);
      kiln_module_get_scopes (module, row->address, scopes);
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
add_binary (KilnProfileBuilder *builder, const KilnObject *object)
{
  const KilnIdentity *identity = &object->identity;
  g_autofree char *name = g_path_get_basename (identity->path);
  KilnBinary row = {
    .name = kiln_profile_builder_add_text (builder, name),
    .path = identity->path,
    .kind = identity->kind,
    .pid = identity->pid,
    .map_start = identity->map_start,
    .map_offset = identity->map_offset,
    .map_length = identity->map_length,
    .kernel_symbol = kiln_profile_builder_add_text (builder, identity->kernel_symbol),
  };

  kiln_module_describe (object->module, &row);

  const char **paths[] = { &row.path, &row.build_id, &row.code_path, &row.debug_path,
                           &row.shared_path };
  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    *paths[i] = kiln_profile_builder_add_path (builder, *paths[i]);

  KilnRefusal *refusals =
      kiln_profile_builder_keep (builder, g_new (KilnRefusal, row.n_refusals), g_free);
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
add_functions (const Namer *namer, const GPtrArray *stretches)
{
  g_autoptr (KilnFunctions) functions = kiln_functions_new (namer->builder);

  for (uint32_t i = 0; i < stretches->len; i++)
    {
      const KilnStretch *stretch = stretches->pdata[i];
      Names *names = stretch->result;

      for (uint32_t j = 0, next_scope = 0; j < stretch->count; j++)
        {
          KilnNaming *naming = &names->namings[j];

          naming->scopes =
              naming->n_scopes ? &g_array_index (names->scopes, KilnScope, next_scope) : NULL;
          next_scope += naming->n_scopes;
          kiln_functions_assign (functions, get_row (namer, stretch, j), naming);
        }
    }
}

KilnStretches *
kiln_name_addresses (KilnProfileBuilder *builder,
                     GPtrArray *objects,
                     uint32_t n_threads,
                     KilnLoadProgress progress,
                     gpointer user_data,
                     GCancellable *cancellable)
{
  Namer namer = { builder, objects, progress, user_data, cancellable };
  KilnStretches *stretches = kiln_stretches_visit (&(KilnStretchWork){
      .addresses = (const KilnAddress *) builder->addresses->data,
      .n_addresses = builder->addresses->len,
      .n_binaries = objects->len,
      .n_threads = n_threads,
      .cancellable = cancellable,
      .get_module = get_module,
      .visit = name_stretch,
      .free_result = free_names,
      .progress = progress ? report_progress : NULL,
      .user_data = &namer,
  });

  if (g_cancellable_is_cancelled (cancellable))
    return stretches;
  for (uint32_t i = 0; i < objects->len; i++)
    add_binary (builder, objects->pdata[i]);
  add_functions (&namer, stretches->visited);
  return stretches;
}
