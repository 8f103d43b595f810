#include <linux/perf_event.h>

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

bool
kiln_event_samples_switches (const KilnEvent *event)
{
  return g_str_has_prefix (event->name, "sched:sched_switch")
         || (event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES);
}

uint32_t
kiln_event_find_field (const KilnEvent *event, const KilnField *fields, const char *name)
{
  for (uint32_t i = 0; i < event->fields.count; i++)
    if (g_str_equal (fields[event->fields.first + i].name, name))
      return i;
  return KILN_NONE;
}

const char *
kiln_wait_kind_get_name (KilnWaitKind kind)
{
  static const char *const names[] = { "sleep", "lock",  "condition", "disk",  "network", "pipe",
                                       "poll",  "child", "preempted", "other", "running" };

  G_STATIC_ASSERT (G_N_ELEMENTS (names) == KILN_WAIT_NONE + 1);
  return names[kind];
}

static int
compare_wait (const void *sample, const void *wait)
{
  uint32_t left = *(const uint32_t *) sample, right = ((const KilnWait *) wait)->sample;

  return (left > right) - (left < right);
}

const KilnWait *
kiln_profile_find_wait (const KilnProfile *profile, uint32_t sample)
{
  return profile->n_waits
             ? bsearch (&sample, profile->waits, profile->n_waits, sizeof (KilnWait), compare_wait)
             : NULL;
}

KilnCut
kiln_profile_get_cut (const KilnProfile *profile, uint32_t address)
{
  const KilnAddress *row = &profile->addresses[address];

  if (profile->binaries[row->binary].kind != KILN_BINARY_TRUNCATED
      || row->binary == profile->wait_binary)
    return KILN_CUT_NONE;
  return row->offset < KILN_N_CUTS ? (KilnCut) row->offset : KILN_CUT_NO_UNWIND_INFO;
}

void
kiln_profile_mark_stack (const KilnProfile *profile, uint32_t stack, bool *stacks, bool *addresses)
{
  for (; stack != KILN_NONE && !stacks[stack]; stack = profile->stacks[stack].parent)
    stacks[stack] = addresses[profile->stacks[stack].address] = true;
}
