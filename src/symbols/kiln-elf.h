/* An ELF file, mapped. Everything here is safe from any thread. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct
{
  const uint8_t *data;
  size_t size;
} KilnBytes;

typedef struct
{
  const char *name;
  GElf_Shdr header;
  KilnBytes unpacked; /* private */
} KilnSection;

typedef struct
{
  char *path;
  Elf *handle;
  GElf_Ehdr header;
  KilnBytes file;
  char *build_id; /* hexadecimal, or NULL */
  struct stat status;
  uint64_t generation; /* of the inode; 0 if the file system does not tell */
  KilnSection *sections;
  size_t n_sections;
  GArray *segments; /* GElf_Phdr, the loadable ones */
  GElf_Phdr eh_frame_header;
  Elf *unwind_handle; /* the one to give dwarf_getcfi_elf() */

  /*< private >*/
  GBytes *memory;
  void *sectionless;
  GMutex lock;
} KilnElf;

KilnElf *kiln_elf_open (const char *path, GError **error);
/* @bytes: (transfer full). @name stands for the path. */
KilnElf *kiln_elf_new_from_bytes (GBytes *bytes, const char *name, GError **error);
void kiln_elf_free (KilnElf *elf);

/* Returns: (nullable): the section, if it has contents in this file. */
KilnSection *kiln_elf_find_section (const KilnElf *elf, const char *name);
/* Returns: its contents, uncompressed; empty if it is missing or damaged. */
KilnBytes kiln_elf_read_section (KilnElf *elf, const char *name);

bool kiln_section_is_plt (const KilnSection *section);

/* Returns: whether it holds instructions, unlike a separate debug file. */
bool kiln_elf_has_code (const KilnElf *elf);
bool kiln_elf_is_big_endian (const KilnElf *elf);
bool kiln_elf_offset_to_address (const KilnElf *elf, uint64_t offset, uint64_t *address);
/* Returns: what the file loads at @address, to the end of that segment. */
KilnBytes kiln_elf_read_address (const KilnElf *elf, uint64_t address);

/* Returns: the unsigned number of @size bytes at @offset in @bytes, or 0 past the end. */
uint64_t kiln_bytes_get (KilnBytes bytes, uint64_t offset, unsigned size, bool big_endian);
void kiln_bytes_put (uint8_t *place, unsigned size, bool big_endian, uint64_t value);
/* Returns: the part of @bytes that lies in the given range. */
KilnBytes kiln_bytes_slice (KilnBytes bytes, uint64_t offset, uint64_t size);

/* Returns: (transfer full): @id in hexadecimal. */
char *kiln_build_id_format (const uint8_t *id, size_t size);
/* Returns: (transfer full) (nullable): the build id among @notes. */
char *kiln_build_id_from_notes (KilnBytes notes, bool big_endian);
/* perf cuts ids to 20 bytes, and old versions pad shorter ones with zeros. */
bool kiln_build_id_matches (const char *recorded, const char *actual);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnElf, kiln_elf_free)
