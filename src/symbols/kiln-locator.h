/* Knows where and when a recording was made, and lists the places to look for its binaries. One
 * serves all threads of a load. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "profile/kiln-code.h"
#include "symbols/kiln-search-paths.h"

/* What the recording says about one DSO. */
typedef struct
{
  KilnBinaryKind kind;
  uint32_t pid; /* of the first process that mapped it */
  const char *path;
  const char *build_id;                       /* hexadecimal, or NULL */
  uint64_t device, inode, generation;         /* 0 where unknown */
  uint64_t map_start, map_offset, map_length; /* of its first mapping */
  const char *kernel_symbol;                  /* map_offset is its run-time address */
  /* perf read the build id at the end, from whichever file then had this path. */
  bool build_id_is_by_path;
  bool was_overwritten; /* in place, between this mapping and the end of the recording */
} KilnDsoId;

/* Returns: (transfer full): its path without the " (deleted)" that the kernel may have added. */
char *kiln_dso_id_get_path (const KilnDsoId *id);
/* Returns: (transfer full): the last part of that, in valid UTF-8. */
char *kiln_dso_id_get_name (const KilnDsoId *id);
/* Returns: whether its name is that of a program, and not of a library. */
bool kiln_dso_id_is_program (const KilnDsoId *id);
/* Returns: whether it is JIT code, which includes the files that perf inject makes of it. */
bool kiln_dso_id_is_generated (const KilnDsoId *id);

typedef struct
{
  const KilnSearchPaths *paths;
  const char *recording_path;
  const char *recording_dir;
  const char *unpacked_dir;   /* of an archive, or NULL */
  int64_t recording_time;     /* when the file was last written, in microseconds; 0 if unknown */
  bool recording_time_is_end; /* perf wrote the file then: it is no later copy */
  bool same_host;
  bool same_release; /* the running kernel has the recorded release and architecture */
  const char *os_release;
  const char *arch;
  const KilnDsoId *kernel; /* NULL until its mapping is seen */

  /*< private >*/
  GMutex lock;
  GBytes *running_kallsyms;
  GArray *user_files; /* those under --debug-dir, with their build ids */
} KilnLocator;

void kiln_locator_clear (KilnLocator *locator);

typedef enum
{
  KILN_CACHED_CODE,
  KILN_CACHED_DEBUG,
  KILN_CACHED_KALLSYMS,
} KilnCached;

/* Each adds to @paths (element-type filename). */

/* The places that are named after @build_id (nullable). */
void kiln_locator_add_cache_paths (const KilnLocator *locator,
                                   const char *build_id,
                                   KilnCached what,
                                   GPtrArray *paths);
/* Where the user's own folders and files might have @path. Single files must have its name unless
 * @verifiable. */
void kiln_locator_add_user_paths (const KilnLocator *locator,
                                  const char *path,
                                  bool verifiable,
                                  GPtrArray *paths);
/* The files in the user's folders that have @build_id (nullable), whatever they are called. */
void kiln_locator_add_renamed_paths (KilnLocator *locator, const char *build_id, GPtrArray *paths);
/* @path as the process @pid sees it, if that still runs here. */
void kiln_locator_add_process_path (const KilnLocator *locator,
                                    uint32_t pid,
                                    const char *path,
                                    GPtrArray *paths);

/* Returns: (transfer full): @path under --symfs. */
char *kiln_locator_root_path (const KilnLocator *locator, const char *path);

/* kiln-debuginfod.c. Returns: (transfer full): the folder that downloads are kept in. */
char *kiln_debuginfod_get_cache_dir (void);
