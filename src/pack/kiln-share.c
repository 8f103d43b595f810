#include "pack/kiln-share.h"

#include "annotate/kiln-source.h"

typedef struct
{
  KilnPack *pack;
  KilnCodebase *codebase;
  const char *const *more_maps;
  GHashTable *seen;
} Collector;

static void
collect (const Collector *collector, const KilnAddress *address, const char *path)
{
  if (!path
      || !g_hash_table_add (collector->seen, g_strdup_printf ("%u:%s", address->binary, path)))
    return;

  g_autoptr (KilnSource) source = kiln_source_new (collector->codebase, address->binary,
                                                   address->address, path, collector->more_maps);
  if (source->is_compiled)
    kiln_pack_add_source (collector->pack, path, source->found_path, source->contents);
}

void
kiln_share_add_sources (KilnPack *pack, const KilnSearchPaths *paths, const char *const *more_maps)
{
  const KilnProfile *profile = pack->profile;
  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (profile, paths);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const Collector collector = { pack, codebase, more_maps, seen };

  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const KilnAddress *address = &profile->addresses[i];
      uint32_t line;

      if (!pack->used_addresses[i])
        continue;
      collect (&collector, address, kiln_codebase_find_line (codebase, i, &line));
      for (uint32_t frame = address->frame; frame != KILN_NONE; frame = profile->frames[frame].host)
        collect (&collector, address, profile->functions[profile->frames[frame].function].file);
    }
}
