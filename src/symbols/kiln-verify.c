/* Decides whether a file is the one that a mapping had. */
#include <glib/gi18n-lib.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "symbols/kiln-locate.h"

void
kiln_dso_refuse (KilnDso *dso, const char *path, const char *reason)
{
  if (!dso->refusals)
    dso->refusals = g_array_new (FALSE, FALSE, sizeof (KilnRefusal));
  for (uint32_t i = 0; i < dso->refusals->len; i++)
    if (g_str_equal (g_array_index (dso->refusals, KilnRefusal, i).path, path))
      return;
  g_array_append_vals (dso->refusals, &(KilnRefusal){ g_strdup (path), g_strdup (reason) }, 1);
}

void
kiln_dso_refuse_error (KilnDso *dso, const char *path, const GError *error)
{
  if (error->code != G_FILE_ERROR_NOENT && error->code != G_FILE_ERROR_NOTDIR)
    kiln_dso_refuse (dso, path, error->message);
}

void
kiln_dso_refuse_other_build (KilnDso *dso, const char *path, const char *reason)
{
  dso->saw_other_build = true;
  kiln_dso_refuse (dso, path, reason);
}

/* A single file from the user is tried for every binary, and /proc for processes that may be gone
 * or another's. That these do not fit is not worth telling. */
static bool
is_long_shot (const KilnDso *dso, const char *path)
{
  const char *const *given = (const char *const *) dso->locator->paths->debug_dirs;

  if (given && g_strv_contains (given, path))
    return !strstr (path, kiln_path_get_file_name (dso->id.path));
  return g_str_has_prefix (path, "/proc/") && !g_str_equal (path, dso->id.path);
}

KilnElf *
kiln_dso_open_build (KilnDso *dso, const char *path, const char *build_id)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnElf) elf = kiln_elf_open (path, &error);

  if (elf && (!build_id || kiln_build_id_matches (build_id, elf->build_id)))
    return g_steal_pointer (&elf);
  if (is_long_shot (dso, path))
    return NULL;
  if (!elf)
    {
      kiln_dso_refuse_error (dso, path, error);
      return NULL;
    }

  g_autofree char *reason =
      elf->build_id
          ? g_strdup_printf (_ ("It is from another build: its build id is %s."), elf->build_id)
          : g_strdup (_ ("It is from another build: it has no build id."));
  kiln_dso_refuse_other_build (dso, path, reason);
  return NULL;
}

static bool
is_on (const KilnElf *elf, uint32_t file_system)
{
  struct statfs status;

  return major (elf->status.st_dev) == 0 && statfs (elf->path, &status) == 0
         && (uint32_t) status.f_type == file_system;
}

/* Device numbers cannot be compared: overlayfs and Btrfs show programs another than they show perf,
 * and a restart may change them. Only tmpfs needs them, as each one counts its inodes from 1.
 * overlayfs also keeps its layer in the high bits of an inode number. */
static bool
has_mapped_inode (const KilnDso *dso, const KilnElf *elf)
{
  const KilnDsoId *id = &dso->id;

  /* An unfinished recording does not say where it is from, so its device must agree too. */
  bool is_here = dso->locator->same_host || dso->locator->same_release
                 || (!dso->locator->os_release && id->device == elf->status.st_dev);

  return id->inode && is_here && (uint32_t) id->inode == (uint32_t) elf->status.st_ino
         && (!id->generation || !elf->generation || id->generation == elf->generation)
         && (id->device == elf->status.st_dev || !is_on (elf, TMPFS_MAGIC));
}

static bool
is_after_recording (const KilnDso *dso, struct timespec time)
{
  return dso->locator->recording_time
         && kiln_timespec_to_ns (time) / 1000 > dso->locator->recording_time;
}

void
kiln_dso_check_build_id (KilnDso *dso)
{
  KilnDsoId *id = &dso->id;
  const KilnLocator *locator = dso->locator;

  if (id->was_overwritten)
    dso->later_build_id = g_steal_pointer (&id->build_id);
  if (!id->build_id || !id->build_id_is_by_path || !id->inode || !locator->same_host
      || !locator->same_release || !locator->recording_time_is_end)
    return;

  /* Only a file that has stayed as it is since the recording ended tells what perf found. */
  g_autoptr (KilnElf) elf = kiln_elf_open (id->path, NULL);
  if (!elf || is_after_recording (dso, elf->status.st_ctim))
    return;

  bool gave_id = kiln_build_id_matches (id->build_id, elf->build_id);
  bool inodes_tell =
      major (elf->status.st_dev) != 0 || is_on (elf, TMPFS_MAGIC) || is_on (elf, BTRFS_SUPER_MAGIC);
  if (has_mapped_inode (dso, elf) ? gave_id : !gave_id || !inodes_tell)
    return;
  if (gave_id && id->device == elf->status.st_dev)
    dso->later_build_id = id->build_id;
  id->build_id = NULL;
}

static void
refuse_replaced (KilnDso *dso, const char *path)
{
  kiln_dso_refuse_other_build (dso, path, _ ("It was replaced while the recording was made."));
}

/* Returns: whether @elf is the file that ran, judged without a build id. */
static bool
judge_by_inode (KilnDso *dso, const KilnElf *elf, bool from_user)
{
  const KilnLocator *locator = dso->locator;
  bool is_later = dso->later_build_id && kiln_build_id_matches (dso->later_build_id, elf->build_id);
  bool is_at_path = g_str_equal (elf->path, dso->id.path);
  bool is_newer = is_after_recording (dso, elf->status.st_mtim);
  bool is_here = locator->same_host || !locator->os_release;

  if (!is_later
      && (from_user
          || (!is_newer && !dso->id.was_overwritten
              && (dso->id.inode ? has_mapped_inode (dso, elf) : is_here && is_at_path))))
    return true;
  if (!is_at_path && !from_user)
    return false;
  if (is_later || dso->id.was_overwritten)
    refuse_replaced (dso, elf->path);
  else if (!is_here)
    kiln_dso_refuse (dso, elf->path,
                     _ ("The recording is from another machine, and has no build id to "
                        "check this file against."));
  else
    kiln_dso_refuse_other_build (
        dso, elf->path,
        is_newer ? _ ("It was rebuilt or replaced after the recording.")
                 : _ ("Another file ran under this path: an earlier one, or one in a container."));
  return false;
}

bool
kiln_dso_try_code (KilnDso *dso, const char *path, bool from_user)
{
  g_autoptr (KilnElf) elf = kiln_dso_open_build (dso, path, dso->id.build_id);

  if (!elf || !kiln_elf_has_code (elf)
      || (!dso->id.build_id && !judge_by_inode (dso, elf, from_user)))
    return false;
  dso->code = g_steal_pointer (&elf);
  return true;
}

bool
kiln_dso_confirm_code (KilnDso *dso)
{
  if (!dso->was_replaced || !dso->id.build_id || !dso->id.build_id_is_by_path
      || (dso->code && has_mapped_inode (dso, dso->code)))
    return true;
  refuse_replaced (dso, dso->code ? dso->code->path : dso->id.path);
  dso->id.build_id = NULL;
  return false;
}
