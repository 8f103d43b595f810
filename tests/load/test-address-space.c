/* Address spaces, held against an array with one entry for each address. */
#include "unwind/kiln-address-space.h"

#define N_ADDRESSES 200
#define N_VERSIONS 8

typedef struct
{
  KilnAddressSpace *space;
  gpointer owners[N_ADDRESSES];
  uint64_t offsets[N_ADDRESSES];
} Version;

static void
assert_matches (const Version *version)
{
  for (uint64_t address = 0; address < N_ADDRESSES; address++)
    {
      const KilnMapping *mapping = kiln_address_space_find (version->space, address);

      g_assert_true ((mapping ? mapping->owner : NULL) == version->owners[address]);
      if (mapping)
        g_assert_cmpuint (kiln_mapping_get_offset (mapping, address), ==,
                          version->offsets[address]);
    }
}

static void
test_versions_stay_apart (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree Version *versions = g_new0 (Version, N_VERSIONS);

  for (uint32_t step = 1; step <= 1500; step++)
    {
      Version *version = &versions[g_rand_int (random) % N_VERSIONS];
      uint64_t start = g_rand_int (random) % N_ADDRESSES;
      uint64_t end = start + g_rand_int (random) % (step % 20 ? 8 : 100);
      KilnMapping mapping = { start, end, g_rand_int (random), NULL,
                              step % 5 ? GUINT_TO_POINTER (step) : NULL };

      if (step % 7 == 0)
        {
          Version parent = versions[g_rand_int (random) % N_VERSIONS];

          kiln_address_space_ref (parent.space);
          kiln_address_space_unref (version->space);
          *version = parent;
        }
      kiln_address_space_map (&version->space, &mapping, step);
      for (uint64_t address = start; address < MIN (end, N_ADDRESSES); address++)
        {
          version->owners[address] = mapping.owner;
          version->offsets[address] = mapping.offset + address - start;
        }
      for (size_t i = 0; i < N_VERSIONS; i++)
        assert_matches (&versions[i]);
    }
  for (size_t i = 0; i < N_VERSIONS; i++)
    kiln_address_space_unref (versions[i].space);
}

static uint32_t
count_unshared_nodes (const KilnMappingNode *node)
{
  return node && node->references == 1
             ? 1 + count_unshared_nodes (node->lower) + count_unshared_nodes (node->higher)
             : 0;
}

static void
test_change_copies_little (void)
{
  KilnAddressSpace *space = NULL;

  for (uint64_t i = 0; i < 20000; i++)
    kiln_address_space_map (&space, &(KilnMapping){ 2 * i, 2 * i + 1, .owner = &space }, 1);

  KilnAddressSpace *changed = kiln_address_space_ref (space);
  kiln_address_space_map (&changed, &(KilnMapping){ 20001, 20002, .owner = &changed }, 2);
  g_assert_cmpuint (count_unshared_nodes (changed->root), <, 200);
  kiln_address_space_unref (changed);
  kiln_address_space_unref (space);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/address-space/versions-stay-apart", test_versions_stay_apart);
  g_test_add_func ("/address-space/change-copies-little", test_change_copies_little);
  return g_test_run ();
}
