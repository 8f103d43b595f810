#include "symbols/kiln-source-lines.h"

#include "symbols/kiln-address-batches.h"

typedef struct
{
  const GArray *places; /* of its batch */
  KilnSpan levels;
} Address;

struct _KilnSourceLines
{
  const KilnProfile *profile;
  const KilnSearchPaths *paths;
  KilnDso **dsos; /* per binary */
  Address *addresses;
  KilnAddressBatches *batches;
};

static KilnDso *
reopen (uint32_t index, gpointer data)
{
  KilnSourceLines *lines = data;
  const KilnBinary *binary = &lines->profile->binaries[index];

  if (binary->found == KILN_FOUND_DEBUG_INFO)
    lines->dsos[index] = kiln_dso_reopen (binary, lines->paths, NULL);
  return lines->dsos[index];
}

static gpointer
find_lines (const KilnAddressBatch *batch, gpointer data)
{
  KilnSourceLines *lines = data;
  GArray *places = g_array_new (FALSE, FALSE, sizeof (KilnSourcePlace));
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));

  for (uint32_t i = 0; i < batch->count; i++)
    {
      uint32_t row = batch->addresses[i].value, first = places->len;
      uint64_t address = lines->profile->addresses[row].address;
      KilnSourcePlace place = { 0 };

      kiln_symbolizer_get_line (batch->symbolizer, address, &place.file, &place.line);
      g_array_append_val (places, place);
      kiln_symbolizer_get_scopes (batch->symbolizer, address, scopes);
      for (uint32_t level = scopes->len; level-- > 1;)
        {
          const KilnScope *scope = &g_array_index (scopes, KilnScope, level);

          g_array_append_vals (places, &(KilnSourcePlace){ scope->call_file, scope->call_line }, 1);
        }
      lines->addresses[row] = (Address){ places, { first, places->len - first } };
    }
  return places;
}

KilnSourceLines *
kiln_source_lines_new (const KilnProfile *profile, const KilnSearchPaths *paths, const bool *wanted)
{
  KilnSourceLines *lines = g_new (KilnSourceLines, 1);

  *lines = (KilnSourceLines){ profile, paths, g_new0 (KilnDso *, profile->n_binaries),
                              g_new0 (Address, profile->n_addresses) };
  lines->batches = kiln_address_batches_visit (&(KilnAddressBatchWork){
      .addresses = profile->addresses,
      .n_addresses = profile->n_addresses,
      .wanted = wanted,
      .n_binaries = profile->n_binaries,
      .n_threads = kiln_count_default_threads (),
      .get_dso = reopen,
      .visit = find_lines,
      .free_result = (GDestroyNotify) g_array_unref,
      .user_data = lines,
  });
  return lines;
}

void
kiln_source_lines_free (KilnSourceLines *lines)
{
  kiln_address_batches_free (lines->batches);
  for (uint32_t i = 0; i < lines->profile->n_binaries; i++)
    g_clear_pointer (&lines->dsos[i], kiln_dso_free);
  g_free (lines->dsos);
  g_free (lines->addresses);
  g_free (lines);
}

KilnSourcePlace
kiln_source_lines_get (const KilnSourceLines *lines, uint32_t address, uint32_t level)
{
  const Address *found = &lines->addresses[address];

  return level < found->levels.count
             ? g_array_index (found->places, KilnSourcePlace, found->levels.first + level)
             : (KilnSourcePlace){ 0 };
}
