#include "ingest/kiln-objects.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/sysmacros.h>

#define KERNEL_NAME "[kernel.kallsyms]"

struct _KilnObjects
{
  PdReader *reader;
  KilnSite *site;
  GHashTable *by_key;
  GStringChunk *strings;
  KilnObject *generated; /* BPF programs and trampolines, laid end to end */
  KilnSymbolTable *generated_symbols;
  uint64_t generated_size;
};

static void
free_object (gpointer data)
{
  KilnObject *object = data;

  g_clear_pointer (&object->tables, kiln_unwind_tables_free);
  kiln_module_free (object->module);
  g_free (object);
}

KilnObjects *
kiln_objects_new (PdReader *reader, KilnSite *site)
{
  KilnObjects *objects = g_new0 (KilnObjects, 1);

  objects->reader = reader;
  objects->site = site;
  objects->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_object);
  objects->strings = g_string_chunk_new (4096);
  objects->generated_symbols = kiln_symbol_table_new ();
  return objects;
}

void
kiln_objects_free (KilnObjects *objects)
{
  g_hash_table_unref (objects->by_key);
  g_string_chunk_free (objects->strings);
  g_clear_pointer (&objects->generated_symbols, kiln_symbol_table_free);
  g_free (objects);
}

static const char *
keep (KilnObjects *objects, const char *text)
{
  return text ? g_string_chunk_insert_const (objects->strings, text) : NULL;
}

static bool
is_kernel_side (KilnBinaryKind kind)
{
  return kind == KILN_BINARY_KERNEL || kind == KILN_BINARY_KERNEL_MODULE;
}

static KilnObject *
intern (KilnObjects *objects, const KilnIdentity *identity)
{
  /* Kernel code is known by its run-time addresses. A file without an id is known by its inode. */
  uint64_t place = is_kernel_side (identity->kind) ? identity->map_start
                   : identity->build_id            ? 0
                                                   : identity->inode;
  g_autofree char *key =
      g_strdup_printf ("%d %" PRIx64 " %d %s %s", identity->kind, place,
                       identity->kind == KILN_BINARY_VDSO && identity->map_start > UINT32_MAX,
                       identity->build_id ? identity->build_id : "", identity->path);
  KilnObject *object = g_hash_table_lookup (objects->by_key, key);

  if (object)
    return object;

  object = g_new0 (KilnObject, 1);
  object->identity = *identity;
  object->identity.path = keep (objects, identity->path);
  object->identity.build_id = keep (objects, identity->build_id);
  object->identity.kernel_symbol = keep (objects, identity->kernel_symbol);
  object->module = kiln_module_new (&object->identity, objects->site);
  object->binary = KILN_NONE;
  if (identity->kind == KILN_BINARY_USER || identity->kind == KILN_BINARY_VDSO)
    object->tables = kiln_unwind_tables_new (object->module);
  g_hash_table_insert (objects->by_key, g_steal_pointer (&key), object);
  return object;
}

KilnObject *
kiln_objects_get_special (KilnObjects *objects, KilnBinaryKind kind)
{
  const char *name = kind == KILN_BINARY_KERNEL      ? KERNEL_NAME
                     : kind == KILN_BINARY_TRUNCATED ? KILN_TRUNCATED_NAME
                                                     : "[unknown]";

  return intern (objects, &(KilnIdentity){ .kind = kind, .path = name });
}

/* Takes @identity with its kind and path set. */
static KilnObject *
intern_mapped (KilnObjects *objects, const PdMmap *map, KilnIdentity identity)
{
  const PdBuildId *id = map->build_id.size
                            ? &map->build_id
                            : pd_reader_find_build_id (objects->reader, identity.path);
  g_autofree char *build_id = id ? kiln_build_id_format (id->bytes, id->size) : NULL;

  identity.build_id =
      build_id && id->size > 1 && build_id[strspn (build_id, "0")] ? build_id : NULL;
  identity.device = makedev (map->device_major, map->device_minor);
  identity.inode = map->inode;
  identity.generation = (uint32_t) map->inode_generation;
  identity.map_start = map->start;
  identity.map_offset = map->offset;
  identity.map_length = map->length;
  return intern (objects, &identity);
}

static bool
is_anonymous (const char *path)
{
  static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
                                          "[stack", "/SYSV",     "[anon",          "/memfd:" };

  for (size_t i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return true;
  return *path == '\0' || fnmatch ("/tmp/perf-*.map", path, 0) == 0;
}

KilnObject *
kiln_objects_get_user (KilnObjects *objects, const PdMmap *map, uint64_t *offset)
{
  KilnIdentity identity = { .kind = KILN_BINARY_USER, .path = map->path };

  *offset = map->offset;
  if (is_anonymous (map->path) && !map->build_id.size
      && !pd_reader_find_symbols (objects->reader, map->path))
    {
      g_autofree char *path = g_str_has_prefix (map->path, "/tmp/")
                                  ? g_strdup (map->path)
                                  : g_strdup_printf ("/tmp/perf-%" PRIu32 ".map", map->pid);

      *offset = map->start;
      return intern (objects,
                     &(KilnIdentity){ .kind = KILN_BINARY_JIT, .path = path, .pid = map->pid });
    }
  if (g_str_has_suffix (map->path, ".dump") && strstr (map->path, "/jit-"))
    return intern (objects,
                   &(KilnIdentity){ .kind = KILN_BINARY_JIT, .path = map->path, .pid = map->pid });
  if (g_str_equal (map->path, KILN_TRUNCATED_NAME))
    return kiln_objects_get_special (objects, KILN_BINARY_TRUNCATED);
  if (g_str_has_prefix (map->path, "[vdso"))
    {
      identity.kind = KILN_BINARY_VDSO;
      *offset = 0;
    }
  return intern_mapped (objects, map, identity);
}

KilnObject *
kiln_objects_get_kernel (KilnObjects *objects, const PdMmap *map, uint64_t *offset)
{
  KilnIdentity identity = { .kind = KILN_BINARY_KERNEL_MODULE, .path = map->path };

  *offset = map->start;
  if (g_str_has_prefix (map->path, KERNEL_NAME))
    {
      const char *symbol = map->path + strlen (KERNEL_NAME);

      identity = (KilnIdentity){ .kind = KILN_BINARY_KERNEL,
                                 .path = KERNEL_NAME,
                                 .kernel_symbol = *symbol ? symbol : NULL };
    }
  return intern_mapped (objects, map, identity);
}

KilnObject *
kiln_objects_get_generated (KilnObjects *objects, const PdKsymbol *symbol, uint64_t *offset)
{
  KilnSymbolTable *table = objects->generated_symbols;

  if (!objects->generated)
    objects->generated =
        intern (objects, &(KilnIdentity){ .kind = KILN_BINARY_BPF, .path = "[bpf]" });
  *offset = objects->generated_size;
  kiln_symbol_table_add (table, *offset, symbol->length,
                         kiln_symbol_table_keep_name (table, symbol->name, strlen (symbol->name)),
                         KILN_RANK_SIZED);
  objects->generated_size += symbol->length;
  return objects->generated;
}

static void
offer_recorded_symbols (KilnObject *object, const PdSymbolTable *recorded)
{
  KilnSymbolTable *table = kiln_symbol_table_new ();
  uint64_t first_offset =
      recorded->first_offset == UINT64_MAX ? object->identity.map_offset : recorded->first_offset;

  for (uint32_t i = 0; i < recorded->symbols->len; i++)
    {
      const PdSymbol *symbol = &g_array_index (recorded->symbols, PdSymbol, i);
      kiln_symbol_table_add (table, symbol->address, symbol->size, symbol->name, KILN_RANK_SIZED);
    }
  kiln_symbol_table_finish (table);
  kiln_module_offer_symbols (object->module, table, recorded->first_address - first_offset);
}

void
kiln_objects_finish (KilnObjects *objects)
{
  GHashTableIter iter;
  gpointer value;

  for (g_hash_table_iter_init (&iter, objects->by_key);
       g_hash_table_iter_next (&iter, NULL, &value);)
    {
      KilnObject *object = value;
      const PdSymbolTable *recorded =
          pd_reader_find_symbols (objects->reader, object->identity.path);

      if (object == objects->generated)
        {
          kiln_symbol_table_finish (objects->generated_symbols);
          kiln_module_offer_symbols (object->module, g_steal_pointer (&objects->generated_symbols),
                                     0);
        }
      else if (recorded && recorded->symbols->len > 0 && object->binary != KILN_NONE)
        offer_recorded_symbols (object, recorded);
    }
}
