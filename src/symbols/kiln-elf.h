/* An ELF file, mapped or unpacked. Everything here is safe from any thread. */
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
  GElf_Shdr header; /* in a kernel module, with the address that it has when loaded */
  /*< private >*/
  KilnBytes copy; /* unpacked or relocated */
  GMutex lock;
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
  GArray *segments;      /* GElf_Phdr, the loadable ones */
  uint64_t text_address; /* in a kernel module: that of the start of its mapping */
  GElf_Phdr eh_frame_header;
  Elf *unwind_handle; /* the one to give dwarf_getcfi_elf() */

  /*< private >*/
  GBytes *memory, *sectionless;
  bool is_mapped;
  bool has_relocations; /* for its debug data, as a kernel module has */
  GMutex lock;          /* for relocating */
  gatomicrefcount references;
} KilnElf;

/* @path may be compressed, if its name says so, or be "ARCHIVE.apk!/MEMBER".
 * Returns: (transfer full) (nullable). */
KilnElf *kiln_elf_open (const char *path, GError **error);
/* @bytes: (transfer full). @name stands for the path. */
KilnElf *kiln_elf_new_from_bytes (GBytes *bytes, const char *name, GError **error);
/* Keeps @elf open for one more call of kiln_elf_free(). */
KilnElf *kiln_elf_ref (KilnElf *elf);
void kiln_elf_free (KilnElf *elf);

/* Returns: whether @path ends like the name of a compressed file. */
bool kiln_elf_is_compressed (const char *path);
/* Returns: whether the file was written to after it was opened, which changes what is read. */
bool kiln_elf_has_changed (const KilnElf *elf);

/* Returns: (nullable): the section, if it has contents in this file. */
KilnSection *kiln_elf_find_section (const KilnElf *elf, const char *name);
/* Returns: its contents, uncompressed; empty if it is missing or damaged. */
KilnBytes kiln_elf_read_section (KilnElf *elf, const char *name);
KilnBytes kiln_elf_get_contents (KilnElf *elf, KilnSection *section);
/* The same, with the pointers in it filled in as for the file's own addresses. */
KilnBytes kiln_elf_read_relocated_section (KilnElf *elf, const char *name);

/* A place in the code of a kernel module that the loader fills in. */
typedef struct
{
  uint64_t place;
  const char *import; /* the name of its target if that is outside the module, or NULL */
  uint64_t target;    /* else its address */
  bool is_from_end;   /* the target lies further on by the bytes from the place to its instruction's
                         end */
} KilnReference;

/* Returns: (transfer full) (element-type KilnReference): all those of @elf. */
GArray *kiln_elf_list_references (const KilnElf *elf);
/* Returns: whether the debug data of a kernel module for its CPU can be relocated. */
bool kiln_elf_can_relocate (const KilnElf *elf);
/* @section is of type SHT_REL or SHT_RELA. Returns: false past its end. */
bool
kiln_elf_read_relocation (const KilnElf *elf, size_t section, size_t index, GElf_Rela *relocation);
uint64_t kiln_elf_get_symbol_address (const KilnElf *elf, const GElf_Sym *symbol);
/* Returns: (transfer full) (nullable): the id of the dwz file that @elf refers to; sets @path
 * (optional) to where that was. */
char *kiln_elf_get_shared_id (KilnElf *elf, const char **path);

bool kiln_section_is_plt (const KilnSection *section);

/* Returns: whether it holds instructions, unlike a separate debug file. */
bool kiln_elf_has_code (const KilnElf *elf);
bool kiln_elf_is_big_endian (const KilnElf *elf);
unsigned kiln_elf_get_word_size (const KilnElf *elf);
bool kiln_elf_offset_to_address (const KilnElf *elf, uint64_t offset, uint64_t *address);
/* Returns: what the file loads at @address, to the end of that segment. */
KilnBytes kiln_elf_read_address (const KilnElf *elf, uint64_t address);

/* Returns: the unsigned number of @size bytes at @offset in @bytes, or 0 past the end. */
static inline uint64_t
kiln_bytes_get (KilnBytes bytes, uint64_t offset, unsigned size, bool big_endian)
{
  uint64_t value = 0;

  if (offset > bytes.size || size > bytes.size - offset)
    return 0;
  if (size == sizeof (uint32_t) && !big_endian)
    {
      uint32_t word;

      memcpy (&word, bytes.data + offset, sizeof word);
      return GUINT32_FROM_LE (word);
    }
  for (unsigned i = 0; i < size; i++)
    value = value << 8 | bytes.data[offset + (big_endian ? i : size - 1 - i)];
  return value;
}

/* Returns: (nullable): the string at @offset, if it ends inside @bytes. */
const char *kiln_bytes_get_string (KilnBytes bytes, uint64_t offset);
void kiln_bytes_put (uint8_t *place, unsigned size, bool big_endian, uint64_t value);
/* Returns: the part of @bytes that lies in the given range. */
KilnBytes kiln_bytes_slice (KilnBytes bytes, uint64_t offset, uint64_t size);

/* Returns: (transfer full): @id in hexadecimal. */
char *kiln_build_id_format (const uint8_t *id, size_t size);
/* Returns: (transfer full) (nullable): the build id among @notes. */
char *kiln_build_id_from_notes (KilnBytes notes, bool big_endian);
/* perf cuts ids to 20 bytes, and old versions pad shorter ones with zeros. */
bool kiln_build_id_matches (const char *recorded, const char *actual);

static inline int64_t
kiln_timespec_to_ns (struct timespec time)
{
  return (int64_t) ((uint64_t) time.tv_sec * 1000000000 + time.tv_nsec);
}

/* Says that @bytes will not be read again soon. If they are a large part of the mapped file, they
 * stop counting as the process's memory. */
void kiln_elf_release_pages (const KilnElf *elf, KilnBytes bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnElf, kiln_elf_free)
