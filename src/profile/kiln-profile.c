#include "profile/kiln-profile-private.h"

typedef struct
{
  KilnProfile tables;
  gpointer storage;
  GDestroyNotify free_storage;
} OwnedProfile;

KilnProfile *
kiln_profile_new (const KilnProfile *tables, gpointer storage, GDestroyNotify free_storage)
{
  OwnedProfile *owned = g_atomic_rc_box_new (OwnedProfile);

  *owned = (OwnedProfile){ *tables, storage, free_storage };
  return &owned->tables;
}

KilnProfile *
kiln_profile_ref (const KilnProfile *profile)
{
  return g_atomic_rc_box_acquire ((KilnProfile *) profile);
}

static void
release_storage (gpointer data)
{
  OwnedProfile *owned = data;

  owned->free_storage (owned->storage);
}

void
kiln_profile_unref (KilnProfile *profile)
{
  g_atomic_rc_box_release_full (profile, release_storage);
}

const char *
kiln_path_get_file_name (const char *path)
{
  const char *slash = path ? strrchr (path, '/') : NULL;

  return slash ? slash + 1 : path;
}

KilnCut
kiln_profile_get_cut (const KilnProfile *profile, uint32_t address)
{
  const KilnAddress *row = &profile->addresses[address];

  if (profile->binaries[row->binary].kind != KILN_BINARY_TRUNCATED)
    return KILN_CUT_NONE;
  return row->offset < KILN_N_CUTS ? (KilnCut) row->offset : KILN_CUT_NO_UNWIND_INFO;
}

void
kiln_profile_mark_stack (const KilnProfile *profile, uint32_t stack, bool *stacks, bool *addresses)
{
  for (; stack != KILN_NONE && !stacks[stack]; stack = profile->stacks[stack].parent)
    stacks[stack] = addresses[profile->stacks[stack].address] = true;
}
