/* Finds the files that belong to a recorded binary, and refuses those of any other build. */
#pragma once

#include "symbols/kiln-jit-dump.h"
#include "symbols/kiln-search-paths.h"

/* What the recording says about one binary. */
typedef struct
{
  KilnBinaryKind kind;
  const char *path;
  const char *build_id;                       /* hexadecimal, or NULL */
  uint64_t device, inode, generation;         /* 0 where unknown */
  uint64_t map_start, map_offset, map_length; /* of its first mapping */
  uint32_t pid;
  const char *kernel_symbol; /* map_offset is its run-time address */
} KilnIdentity;

/* Where and how the recording was made and lies now. One serves all threads of a load. */
typedef struct
{
  const KilnSearchPaths *paths;
  const char *recording_path;
  const char *recording_dir;
  const char *unpacked_dir; /* of an archive, or NULL */
  int64_t recording_time;   /* when the file was last written, in microseconds; 0 if unknown */
  bool same_host;
  bool same_release; /* the running kernel has the recorded release and architecture */
  const char *os_release;
  const char *arch;
  const KilnIdentity *kernel; /* NULL until its mapping is seen */

  /*< private >*/
  GMutex lock;
  GBytes *running_kallsyms;
} KilnSite;

void kiln_site_clear (KilnSite *site);

/* What was found for one binary. */
typedef struct
{
  const KilnIdentity *identity;
  KilnSite *site;
  KilnElf *code;
  KilnElf *debug;  /* a separate debug file */
  KilnElf *shared; /* the dwz file that its DWARF refers to */
  KilnJitDump *dump;
  char *list_path;  /* of the kallsyms, JIT map or jitdump that was used */
  GArray *refusals; /* KilnRefusal, owned */
  bool saw_other_build;
  bool addresses_hidden;
} KilnFiles;

void kiln_files_init (KilnFiles *files, const KilnIdentity *identity, KilnSite *site);
void kiln_files_clear (KilnFiles *files);

/* Notes why @path was not used, unless @error just says that it does not exist. */
void kiln_files_refuse (KilnFiles *files, const char *path, const char *reason);
void kiln_files_refuse_error (KilnFiles *files, const char *path, const GError *error);
void kiln_files_refuse_other_build (KilnFiles *files, const char *path, const char *reason);

/* Returns: (transfer full) (nullable): the file at @path, unless @build_id (nullable) rules it out.
 */
KilnElf *kiln_files_try (KilnFiles *files, const char *path, const char *build_id);

typedef enum
{
  KILN_CACHED_CODE,
  KILN_CACHED_DEBUG,
  KILN_CACHED_KALLSYMS,
} KilnCached;

/* Adds to @paths (element-type filename) the places that are named after @build_id (nullable). */
void kiln_site_add_cache_paths (const KilnSite *site,
                                const char *build_id,
                                KilnCached what,
                                GPtrArray *paths);
/* Adds where the user's own folders and files might have @path. Single files must have its name
 * unless @verifiable. */
void kiln_site_add_user_paths (const KilnSite *site,
                               const char *path,
                               bool verifiable,
                               GPtrArray *paths);
/* Returns: (transfer full): @path under --symfs. */
char *kiln_site_root_path (const KilnSite *site, const char *path);

/* kiln-locate-user.c */
void kiln_files_find_code (KilnFiles *files);
void kiln_files_find_debug (KilnFiles *files);
/* Returns: whether the DWARF of @elf is whole: it needs no dwz file, or that was found. */
bool kiln_files_find_shared (KilnFiles *files, KilnElf *elf);
void kiln_files_find_dump (KilnFiles *files);
/* Returns: whether a map was found and added to @table. */
bool kiln_files_read_jit_map (KilnFiles *files, KilnSymbolTable *table);
/* Where names came from no file, an archive has them as PATH.map: a JIT map of offsets. */
bool kiln_files_read_packed_names (KilnFiles *files, KilnSymbolTable *table);
/* Returns: (transfer full) (nullable): the build id of the dwz file of @elf; sets @path (optional).
 */
char *kiln_elf_get_shared_id (KilnElf *elf, const char **path);

/* kiln-locate-kernel.c */
void kiln_files_find_vmlinux (KilnFiles *files);
void kiln_files_find_vdso (KilnFiles *files);
/* For the kernel or a module. Returns: whether symbols, at run-time addresses, were added. */
bool kiln_files_read_kallsyms (KilnFiles *files, KilnSymbolTable *table);

/* kiln-debuginfod.c. Returns: (transfer full): the folder that downloads are kept in. */
char *kiln_debuginfod_get_cache_dir (void);
