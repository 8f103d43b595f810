/* Finds the files of a DSO, and refuses those of any other build. The caller holds its lock. */
#pragma once

#include "symbols/kiln-dso.h"

/* kiln-verify.c */

/* Note why @path was not used, unless @error just says that it does not exist. */
void kiln_dso_refuse (KilnDso *dso, const char *path, const char *reason);
void kiln_dso_refuse_error (KilnDso *dso, const char *path, const GError *error);
void kiln_dso_refuse_other_build (KilnDso *dso, const char *path, const char *reason);

/* Returns: (transfer full) (nullable): the file at @path, unless it lacks @build_id (nullable). */
KilnElf *kiln_dso_open_build (KilnDso *dso, const char *path, const char *build_id);
/* Drops or corrects a recorded build id that perf read from another file than the mapped one. */
void kiln_dso_check_build_id (KilnDso *dso);
/* Takes the file at @path for the code if it is the one that ran. With @from_user, the user or an
 * archive supplied it, which counts where there is no build id. Returns: whether it did. */
bool kiln_dso_try_code (KilnDso *dso, const char *path, bool from_user);
/* Returns: whether the code that was taken still counts, now that all mappings are known. */
bool kiln_dso_confirm_code (KilnDso *dso);

/* kiln-locate-user.c */
void kiln_dso_find_code (KilnDso *dso);
void kiln_dso_find_debug (KilnDso *dso);
/* Returns: whether the DWARF of @elf is whole: it needs no dwz file, or that was found. */
bool kiln_dso_find_shared (KilnDso *dso, KilnElf *elf);
void kiln_dso_find_dump (KilnDso *dso);
/* Returns: whether a map was found and added to @table. */
bool kiln_dso_read_jit_map (KilnDso *dso, KilnSymbolTable *table);
/* Where names came from no file, an archive has them as PATH.map: a JIT map of offsets. */
bool kiln_dso_read_packed_names (KilnDso *dso, KilnSymbolTable *table);

/* kiln-locate-kernel.c */
void kiln_dso_find_vmlinux (KilnDso *dso);
/* Sets the shift of a vmlinux whose symbols have been read. Returns: whether that is known. */
bool kiln_dso_place_vmlinux (KilnDso *dso);
void kiln_dso_find_vdso (KilnDso *dso);
/* Reads the running kernel's list if kiln_dso_read_kallsyms() is going to. It needs no lock. */
void kiln_dso_read_kallsyms_ahead (const KilnDso *kernel);
/* For the kernel or a module. Returns: whether symbols, at run-time addresses, were added. */
bool kiln_dso_read_kallsyms (KilnDso *dso, KilnSymbolTable *table);
