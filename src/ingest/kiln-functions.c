#include "ingest/kiln-functions.h"

#include "ingest/kiln-code-kind.h"

/* What makes two functions one. Units spell the folder of a header differently, so only the
 * file's own name counts. */
typedef struct
{
  const char *name;
  const char *file_name;
  uint32_t line;
  uint32_t binary;
} Key;

struct _KilnFunctions
{
  KilnProfileBuilder *builder;
  GHashTable *by_key;
  KilnIdMap by_pointer; /* of the name, which spares hashing it again */
  KilnIdMap by_symbol;
  KilnIdMap claimed; /* functions that already stand for a symbol */
  KilnIdMap unnamed; /* by binary */
};

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;

  return g_str_hash (key->name) + key->line * 31 + key->binary * 65599;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  const Key *left = a, *right = b;

  return left->line == right->line && left->binary == right->binary
         && g_str_equal (left->name, right->name)
         && g_str_equal (left->file_name, right->file_name);
}

KilnFunctions *
kiln_functions_new (KilnProfileBuilder *builder)
{
  KilnFunctions *functions = g_new0 (KilnFunctions, 1);

  functions->builder = builder;
  functions->by_key = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  return functions;
}

void
kiln_functions_free (KilnFunctions *functions)
{
  g_hash_table_unref (functions->by_key);
  kiln_id_map_clear (&functions->by_pointer);
  kiln_id_map_clear (&functions->by_symbol);
  kiln_id_map_clear (&functions->claimed);
  kiln_id_map_clear (&functions->unnamed);
  g_free (functions);
}

static const KilnBinary *
get_binary (const KilnFunctions *functions, uint32_t binary)
{
  return &g_array_index (functions->builder->binaries, KilnBinary, binary);
}

static uint32_t
append (KilnFunctions *functions, uint32_t binary, const KilnScope *scope, bool unnamed)
{
  KilnProfileBuilder *builder = functions->builder;
  KilnFunction row = {
    .name = kiln_profile_builder_add_text (builder, scope->name),
    .file = kiln_profile_builder_add_path (builder, scope->file),
    .line = scope->line,
    .binary = binary,
    .kind = kiln_code_kind_classify (get_binary (functions, binary), scope->name, scope->file),
    .unnamed = unnamed,
    .is_catch_all = unnamed,
    .library = get_binary (functions, binary)->name,
  };

  g_array_append_val (builder->functions, row);
  return builder->functions->len - 1;
}

static uint32_t
intern (KilnFunctions *functions, uint32_t binary, const KilnScope *scope)
{
  uint32_t tag = scope->line + (uint32_t) (uintptr_t) scope->file * 65599;
  uint32_t id = kiln_id_map_lookup (&functions->by_pointer, (uintptr_t) scope->name, tag);

  if (id != KILN_NONE)
    return id;

  Key key = { scope->name, scope->file ? kiln_path_get_file_name (scope->file) : "", scope->line,
              binary };
  gpointer value;
  if (g_hash_table_lookup_extended (functions->by_key, &key, NULL, &value))
    id = GPOINTER_TO_UINT (value);
  else
    {
      id = append (functions, binary, scope, false);
      g_hash_table_insert (functions->by_key, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (id));
    }
  return kiln_id_map_intern (&functions->by_pointer, (uintptr_t) scope->name, tag, id);
}

static uint32_t
intern_unnamed (KilnFunctions *functions, uint32_t binary)
{
  uint32_t next = functions->builder->functions->len,
           id = kiln_id_map_intern (&functions->unnamed, binary, 0, next);
  const char *name = get_binary (functions, binary)->name;

  if (id == next)
    {
      g_autofree char *bracketed =
          name[0] == '[' ? g_strdup (name) : g_strdup_printf ("[%s]", name);
      append (functions, binary, &(KilnScope){ .name = bracketed }, true);
    }
  return id;
}

/* Two symbols are two functions even if they read alike, except that a JIT compiler makes the
 * same function again and again. */
static uint32_t
intern_symbol (KilnFunctions *functions, uint32_t binary, const KilnNaming *naming)
{
  uint32_t id = kiln_id_map_lookup (&functions->by_symbol, (uintptr_t) naming->symbol, 0);
  KilnScope scope = naming->scopes[0];

  if (id != KILN_NONE)
    return id;
  scope.name = naming->symbol_name;
  id = intern (functions, binary, &scope);
  if (kiln_id_map_lookup (&functions->claimed, id, 0) != KILN_NONE
      && get_binary (functions, binary)->kind != KILN_BINARY_JIT
      && !g_str_has_suffix (scope.name, "@plt"))
    id = append (functions, binary, &scope, false);
  kiln_id_map_intern (&functions->claimed, id, 0, id);
  return kiln_id_map_intern (&functions->by_symbol, (uintptr_t) naming->symbol, 0, id);
}

void
kiln_functions_assign (KilnFunctions *functions, KilnAddress *address, const KilnNaming *naming)
{
  uint32_t binary = address->binary, outer;

  if (naming->n_scopes == 0)
    outer = address->symbol = intern_unnamed (functions, binary);
  else if (!naming->symbol)
    outer = address->symbol = intern (functions, binary, &naming->scopes[0]);
  else
    {
      address->symbol = intern_symbol (functions, binary, naming);
      address->symbol_offset = MIN (address->address - naming->symbol->address, KILN_NONE - 1);
      /* Without a source line, only its symbol tells a function from a namesake. */
      bool is_just_symbol =
          !naming->scopes[0].file && g_str_equal (naming->symbol_name, naming->scopes[0].name);
      outer = is_just_symbol ? address->symbol : intern (functions, binary, &naming->scopes[0]);
    }

  address->frame = kiln_profile_builder_intern_frame (functions->builder, KILN_NONE, outer);
  for (uint32_t i = 1; i < naming->n_scopes; i++)
    address->frame = kiln_profile_builder_intern_frame (
        functions->builder, address->frame, intern (functions, binary, &naming->scopes[i]));
}
