#include "ingest/kiln-functions.h"

#include "symbols/kiln-runtime-name.h"

/* What makes two functions one. */
typedef struct
{
  const char *name;
  const char *type_arguments;
  const char *file;
  uint32_t line, column;
  uint32_t binary; /* KILN_NONE for a runtime's function, which any process may have compiled */
} Key;

struct _KilnFunctions
{
  KilnProfileBuilder *builder;
  uint32_t *first_binaries; /* per binary: the first that was found to be the same file */
  GHashTable *by_key;
  GHashTable *by_generic; /* a key without its type arguments, to the first instance's key */
  KilnIdMap by_pointer;   /* of the name, which spares hashing it again */
  KilnIdMap by_symbol;    /* by address and first binary */
  KilnIdMap claimed;      /* functions that already stand for a symbol */
  KilnIdMap catch_alls;   /* by binary */
};

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;

  return g_str_hash (key->name) + key->line * 31 + key->binary * 65599
         + (key->type_arguments ? g_str_hash (key->type_arguments) : 0);
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  const Key *left = a, *right = b;

  return left->line == right->line && left->column == right->column && left->binary == right->binary
         && g_str_equal (left->name, right->name) && g_strcmp0 (left->file, right->file) == 0
         && g_strcmp0 (left->type_arguments, right->type_arguments) == 0;
}

static const KilnBinary *
get_binary (const KilnFunctions *functions, uint32_t binary)
{
  return &g_array_index (functions->builder->binaries, KilnBinary, binary);
}

static KilnFunction *
get_function (const KilnFunctions *functions, uint32_t id)
{
  return &g_array_index (functions->builder->functions, KilnFunction, id);
}

/* Each container that has a library gives it another inode, and so another binary. */
static uint32_t *
find_first_binaries (const KilnFunctions *functions)
{
  g_autoptr (GHashTable) by_file = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  uint32_t n_binaries = functions->builder->binaries->len, *firsts = kiln_ids_new (n_binaries);

  for (uint32_t i = 0; i < n_binaries; i++)
    {
      const KilnBinary *binary = get_binary (functions, i);
      bool is_known =
          binary->found >= KILN_FOUND_STRIPPED && (binary->code_path || binary->build_id);
      g_autofree char *key =
          is_known ? g_strjoin (" ", binary->build_id ? binary->build_id : binary->code_path,
                                binary->path, binary->code_path ? "code" : "names", NULL)
                   : NULL;
      gpointer first = GUINT_TO_POINTER (i);

      if (key && binary->kind == KILN_BINARY_USER
          && !g_hash_table_lookup_extended (by_file, key, NULL, &first))
        g_hash_table_insert (by_file, g_steal_pointer (&key), first = GUINT_TO_POINTER (i));
      firsts[i] = GPOINTER_TO_UINT (first);
    }
  return firsts;
}

KilnFunctions *
kiln_functions_new (KilnProfileBuilder *builder)
{
  KilnFunctions *functions = g_new0 (KilnFunctions, 1);

  functions->builder = builder;
  functions->first_binaries = find_first_binaries (functions);
  functions->by_key = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  functions->by_generic = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  return functions;
}

void
kiln_functions_free (KilnFunctions *functions)
{
  g_free (functions->first_binaries);
  g_hash_table_unref (functions->by_key);
  g_hash_table_unref (functions->by_generic);
  kiln_id_map_clear (&functions->by_pointer);
  kiln_id_map_clear (&functions->by_symbol);
  kiln_id_map_clear (&functions->claimed);
  kiln_id_map_clear (&functions->catch_alls);
  g_free (functions);
}

static uint32_t
append (KilnFunctions *functions, uint32_t binary, const KilnScope *scope)
{
  KilnProfileBuilder *builder = functions->builder;
  KilnFunction row = {
    .name = kiln_profile_builder_add_text (builder, scope->name),
    .file = kiln_profile_builder_add_path (builder, scope->file),
    .line = scope->line,
    .binary = binary,
  };

  g_array_append_val (builder->functions, row);
  return builder->functions->len - 1;
}

/* Returns: the function with @key, or KILN_NONE. */
static uint32_t
look_up (const KilnFunctions *functions, const Key *key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (functions->by_key, key)) - 1;
}

static void
add_type_arguments (KilnFunctions *functions, const Key *key)
{
  g_autofree char *name = g_strconcat (key->name, key->type_arguments, NULL);

  get_function (functions, look_up (functions, key))->name =
      kiln_profile_builder_add_text (functions->builder, name);
}

/* An instance of a generic function has the name that perf gives it, unless there are several. */
static void
name_instance (KilnFunctions *functions, const Key *key)
{
  Key generic = *key;
  gpointer first;

  generic.type_arguments = NULL;
  bool has_namesake = g_hash_table_lookup_extended (functions->by_generic, &generic, NULL, &first);
  if (has_namesake && first)
    add_type_arguments (functions, first);
  if (has_namesake)
    add_type_arguments (functions, key);
  g_hash_table_insert (functions->by_generic, g_memdup2 (&generic, sizeof generic),
                       has_namesake ? NULL : (gpointer) key);
}

/* Units spell the folder of a header differently, so only its own name counts. Two files that are
 * compiled on their own may well share a name, and have a static function at the same line. */
static const char *
identify_file (const KilnFunctions *functions, const char *path)
{
  const char *name = kiln_path_get_file_name (path), *ending = name ? strrchr (name, '.') : NULL;

  if (!ending || ending[1] != 'c')
    return name;

  g_autofree char *canonical = g_canonicalize_filename (path, "/");
  return kiln_profile_builder_add_path (functions->builder, canonical);
}

static uint32_t
intern (KilnFunctions *functions, uint32_t binary, const KilnScope *scope)
{
  uint32_t tag =
      scope->line
      + (uint32_t) ((uintptr_t) scope->file * 65599 + (uintptr_t) scope->type_arguments * 31);
  uint32_t id = kiln_id_map_lookup (&functions->by_pointer, (uintptr_t) scope->name, tag);

  if (id != KILN_NONE)
    return id;

  Key key = {
    scope->name, scope->type_arguments, identify_file (functions, scope->file), scope->line, 0,
    binary
  };
  if ((id = look_up (functions, &key)) == KILN_NONE)
    {
      Key *kept = g_memdup2 (&key, sizeof key);

      id = append (functions, binary, scope);
      g_hash_table_insert (functions->by_key, kept, GUINT_TO_POINTER (id + 1));
      if (key.type_arguments)
        name_instance (functions, kept);
    }
  return kiln_id_map_intern (&functions->by_pointer, (uintptr_t) scope->name, tag, id);
}

static uint32_t
intern_catch_all (KilnFunctions *functions, uint32_t binary)
{
  uint32_t next = functions->builder->functions->len,
           id = kiln_id_map_intern (&functions->catch_alls, binary, 0, next);
  const char *name = get_binary (functions, binary)->name;

  if (id == next)
    {
      g_autofree char *bracketed =
          name[0] == '[' ? g_strdup (name) : g_strdup_printf ("[%s]", name);
      KilnFunction *row =
          get_function (functions, append (functions, binary, &(KilnScope){ bracketed }));

      row->unnamed = row->is_catch_all = true;
    }
  return id;
}

/* A JIT compiler makes the same function again and again, in each tier and process. */
static uint32_t
intern_generated (KilnFunctions *functions, uint32_t binary, const char *symbol)
{
  g_auto (KilnRuntimeName) parsed = { 0 };
  bool is_parsed = kiln_runtime_name_parse (symbol, &parsed);
  Key key = {
    is_parsed ? parsed.name : symbol, NULL, parsed.file, parsed.line, parsed.column, KILN_NONE
  };
  uint32_t id = look_up (functions, &key);

  if (id == KILN_NONE)
    {
      id = append (functions, binary, &(KilnScope){ key.name, key.file, key.line });
      key.name = get_function (functions, id)->name;
      key.file = get_function (functions, id)->file;
      g_hash_table_insert (functions->by_key, g_memdup2 (&key, sizeof key),
                           GUINT_TO_POINTER (id + 1));
    }
  get_function (functions, id)->language = parsed.language;
  get_function (functions, id)->hides_callees |= parsed.is_optimized;
  return id;
}

/* GCC calls its "f.part.0" and Clang its "f.cold.1"; GCC jumps to its "f.cold". */
static bool
is_part (const char *symbol)
{
  const char *part = strstr (symbol, ".part."), *cold = strstr (symbol, ".cold.");

  return (part && g_ascii_isdigit (part[6])) || (cold && g_ascii_isdigit (cold[6]));
}

/* Two symbols are two functions even if they read alike. */
static uint32_t
add_symbol (KilnFunctions *functions, uint32_t binary, const KilnNaming *naming)
{
  KilnScope scope = naming->scopes[0];

  if (!scope.file || naming->is_clone)
    scope.name = naming->symbol_name;

  uint32_t id = intern (functions, binary, &scope);
  if (kiln_id_map_lookup (&functions->claimed, id, 0) != KILN_NONE
      && !g_str_has_suffix (scope.name, "@plt"))
    id = append (functions, binary, &scope);
  kiln_id_map_intern (&functions->claimed, id, 0, id);
  get_function (functions, id)->unnamed = !naming->symbol->name;
  get_function (functions, id)->is_part = naming->symbol->name && is_part (naming->symbol->name);
  return id;
}

void
kiln_functions_assign (KilnFunctions *functions, KilnAddress *address, const KilnNaming *naming)
{
  uint32_t binary = functions->first_binaries[address->binary], outer;
  const KilnSymbol *symbol = naming->symbol;

  if (naming->n_scopes == 0)
    outer = address->symbol = intern_catch_all (functions, binary);
  else if (!symbol)
    outer = address->symbol = intern (functions, binary, &naming->scopes[0]);
  else
    {
      /* Unlike others, the symbols of a JIT map may start at one address. */
      bool is_generated = symbol->name && naming->is_generated;
      uint64_t key = is_generated ? (uintptr_t) symbol : symbol->address;

      if ((address->symbol = kiln_id_map_lookup (&functions->by_symbol, key, binary)) == KILN_NONE)
        address->symbol = kiln_id_map_intern (
            &functions->by_symbol, key, binary,
            is_generated ? intern_generated (functions, binary, naming->symbol_name)
                         : add_symbol (functions, binary, naming));
      address->symbol_offset = MIN (address->address - symbol->address, KILN_NONE - 1);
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
