#include "symbols/kiln-elf.h"

#include <glib/gi18n-lib.h>
#include <libdeflate.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "profile/kiln-rows.h"
#include "symbols/kiln-regular-file.h"

#define COMPRESSED_WITH_ZSTD 2
#define MAX_SECTION_EXPANSION 1024
#define MAX_UNPACKED_SECTION (UINT64_C (8) << 30)
#define RECORDED_ID_DIGITS 40

KilnBytes
kiln_bytes_slice (KilnBytes bytes, uint64_t offset, uint64_t size)
{
  if (offset >= bytes.size)
    return (KilnBytes){ 0 };
  return (KilnBytes){ bytes.data + offset, MIN (size, bytes.size - offset) };
}

uint64_t
kiln_bytes_get (KilnBytes bytes, uint64_t offset, unsigned size, bool big_endian)
{
  uint64_t value = 0;

  if (offset > bytes.size || size > bytes.size - offset)
    return 0;
  for (unsigned i = 0; i < size; i++)
    value = value << 8 | bytes.data[offset + (big_endian ? i : size - 1 - i)];
  return value;
}

void
kiln_bytes_put (uint8_t *place, unsigned size, bool big_endian, uint64_t value)
{
  for (unsigned i = 0; i < size; i++)
    place[big_endian ? size - 1 - i : i] = value >> 8 * i;
}

char *
kiln_build_id_format (const uint8_t *id, size_t size)
{
  char *text = g_malloc0 (2 * size + 1);

  for (size_t i = 0; i < size; i++)
    g_snprintf (text + 2 * i, 3, "%02x", id[i]);
  return text;
}

char *
kiln_build_id_from_notes (KilnBytes notes, bool big_endian)
{
  for (uint64_t at = 0; at + 12 < notes.size;)
    {
      uint64_t name_size = kiln_bytes_get (notes, at, 4, big_endian);
      uint64_t size = kiln_bytes_get (notes, at + 4, 4, big_endian);
      uint64_t content = at + 12 + (name_size + 3) / 4 * 4;
      KilnBytes id = kiln_bytes_slice (notes, content, MIN (size, 64));

      if (kiln_bytes_get (notes, at + 8, 4, big_endian) == NT_GNU_BUILD_ID && name_size == 4
          && id.size > 1 && memcmp (notes.data + at + 12, "GNU", 4) == 0)
        return kiln_build_id_format (id.data, id.size);
      at = content + (size + 3) / 4 * 4;
    }
  return NULL;
}

bool
kiln_build_id_matches (const char *recorded, const char *actual)
{
  if (!actual)
    return false;

  size_t length = strlen (actual);
  if (strlen (recorded) == RECORDED_ID_DIGITS)
    length = MIN (length, RECORDED_ID_DIGITS);
  return strncmp (recorded, actual, length) == 0
         && recorded[length + strspn (recorded + length, "0")] == '\0';
}

bool
kiln_elf_is_big_endian (const KilnElf *elf)
{
  return elf->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static void
read_notes (KilnElf *elf, uint64_t offset, uint64_t size)
{
  if (!elf->build_id)
    elf->build_id = kiln_build_id_from_notes (kiln_bytes_slice (elf->file, offset, size),
                                              kiln_elf_is_big_endian (elf));
}

static void
read_sections (KilnElf *elf)
{
  size_t names = 0;

  if (elf_getshdrnum (elf->handle, &elf->n_sections) != 0
      || elf_getshdrstrndx (elf->handle, &names) != 0)
    elf->n_sections = 0;
  elf->sections = g_new0 (KilnSection, elf->n_sections);
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      KilnSection *section = &elf->sections[i];

      gelf_getshdr (elf_getscn (elf->handle, i), &section->header);
      section->name = elf_strptr (elf->handle, names, section->header.sh_name);
      if (!section->name)
        section->name = "";
      if (section->header.sh_type == SHT_NOTE)
        read_notes (elf, section->header.sh_offset, section->header.sh_size);
    }
}

static void
read_segments (KilnElf *elf)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (elf->handle, i, &segment); i++)
    if (segment.p_type == PT_LOAD)
      g_array_append_val (elf->segments, segment);
    else if (segment.p_type == PT_NOTE)
      read_notes (elf, segment.p_offset, segment.p_filesz);
    else if (segment.p_type == PT_GNU_EH_FRAME)
      elf->eh_frame_header = segment;

  /* Kernel modules have no segments, nor have the files that older perfs make of JIT code. */
  const KilnSection *text = kiln_elf_find_section (elf, ".text");
  if (elf->segments->len == 0 && text)
    {
      segment = (GElf_Phdr){ .p_type = PT_LOAD,
                             .p_flags = PF_X,
                             .p_offset = text->header.sh_offset,
                             .p_vaddr = text->header.sh_addr,
                             .p_filesz = text->header.sh_size,
                             .p_memsz = text->header.sh_size };
      g_array_append_val (elf->segments, segment);
    }
}

static KilnElf *
new_elf (const char *path)
{
  KilnElf *elf = g_new0 (KilnElf, 1);

  elf_version (EV_CURRENT);
  elf->path = g_strdup (path);
  elf->segments = g_array_new (FALSE, FALSE, sizeof (GElf_Phdr));
  g_mutex_init (&elf->lock);
  return elf;
}

static KilnElf *
read_headers (KilnElf *elf, GError **error)
{
  if (!gelf_getehdr (elf->handle, &elf->header)
      || !(elf->file.data = (const uint8_t *) elf_rawfile (elf->handle, &elf->file.size)))
    {
      g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, _ ("It is not an ELF file."));
      kiln_elf_free (elf);
      return NULL;
    }
  read_sections (elf);
  read_segments (elf);
  elf->unwind_handle = elf->handle;
  return elf;
}

/* libdw overlooks the sorted table of unwind entries if its section follows the entries, as gold
 * has it, and then reads all of them. It finds the table in a file that has only segments. */
static void
hide_sections_from_libdw (KilnElf *elf, int fd)
{
  const KilnSection *entries = kiln_elf_find_section (elf, ".eh_frame"),
                    *table = kiln_elf_find_section (elf, ".eh_frame_hdr");

  if (!entries || !table || table < entries || !elf->eh_frame_header.p_filesz
      || elf->header.e_ident[EI_CLASS] != ELFCLASS64)
    return;

  Elf64_Ehdr *copy =
      mmap (NULL, elf->file.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
  if (copy == MAP_FAILED)
    return;
  copy->e_shoff = copy->e_shnum = copy->e_shstrndx = 0;
  elf->sectionless = copy;
  elf->unwind_handle = elf_memory (elf->sectionless, elf->file.size);
}

KilnElf *
kiln_elf_open (const char *path, GError **error)
{
  int fd = kiln_regular_file_open (path, error);
  long generation = 0;

  if (fd < 0)
    return NULL;

  KilnElf *elf = new_elf (path);
  fstat (fd, &elf->status);
  if (ioctl (fd, FS_IOC_GETVERSION, &generation) == 0)
    elf->generation = (uint32_t) generation;
  elf->handle = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  elf = read_headers (elf, error);
  if (elf)
    {
      elf_cntl (elf->handle, ELF_C_FDDONE);
      hide_sections_from_libdw (elf, fd);
    }
  close (fd);
  return elf;
}

KilnElf *
kiln_elf_new_from_bytes (GBytes *bytes, const char *name, GError **error)
{
  KilnElf *elf = new_elf (name);

  elf->memory = bytes;
  elf->handle = elf_memory ((char *) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return read_headers (elf, error);
}

void
kiln_elf_free (KilnElf *elf)
{
  for (size_t i = 0; i < elf->n_sections; i++)
    g_free ((gpointer) elf->sections[i].unpacked.data);
  g_free (elf->sections);
  g_array_unref (elf->segments);
  if (elf->sectionless)
    {
      elf_end (elf->unwind_handle);
      munmap (elf->sectionless, elf->file.size);
    }
  elf_end (elf->handle);
  g_clear_pointer (&elf->memory, g_bytes_unref);
  g_mutex_clear (&elf->lock);
  g_free (elf->build_id);
  g_free (elf->path);
  g_free (elf);
}

KilnSection *
kiln_elf_find_section (const KilnElf *elf, const char *name)
{
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      KilnSection *section = &elf->sections[i];
      bool same = g_str_has_prefix (section->name, ".zdebug")
                      ? g_str_equal (section->name + 2, name + 1)
                      : g_str_equal (section->name, name);

      if (same && section->header.sh_type != SHT_NOBITS && section->header.sh_size > 0)
        return section;
    }
  return NULL;
}

static KilnBytes
unpack (KilnBytes packed, uint64_t method, uint64_t size)
{
  g_autofree uint8_t *data = size <= MIN (packed.size * MAX_SECTION_EXPANSION, MAX_UNPACKED_SECTION)
                                 ? kiln_rows_try_alloc (size)
                                 : NULL;
  bool unpacked = false;

  if (data && method == COMPRESSED_WITH_ZSTD)
    unpacked = ZSTD_decompress (data, size, packed.data, packed.size) == size;
  else if (data && method == ELFCOMPRESS_ZLIB)
    {
      struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor ();

      unpacked = libdeflate_zlib_decompress (inflater, packed.data, packed.size, data, size, NULL)
                 == LIBDEFLATE_SUCCESS;
      libdeflate_free_decompressor (inflater);
    }
  return unpacked ? (KilnBytes){ g_steal_pointer (&data), size } : (KilnBytes){ 0 };
}

/* libelf could do this, but at a third of the speed, and without zstd before 0.189. */
static KilnBytes
unpack_section (const KilnElf *elf, const KilnSection *section, KilnBytes raw)
{
  bool big = kiln_elf_is_big_endian (elf);
  unsigned word = elf->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;

  if (!(section->header.sh_flags & SHF_COMPRESSED))
    return unpack (kiln_bytes_slice (raw, 12, SIZE_MAX), ELFCOMPRESS_ZLIB,
                   kiln_bytes_get (raw, 4, 8, true));
  return unpack (kiln_bytes_slice (raw, 3 * word, SIZE_MAX), kiln_bytes_get (raw, 0, 4, big),
                 kiln_bytes_get (raw, word, word, big));
}

KilnBytes
kiln_elf_read_section (KilnElf *elf, const char *name)
{
  KilnSection *section = kiln_elf_find_section (elf, name);

  if (!section)
    return (KilnBytes){ 0 };

  KilnBytes raw = kiln_bytes_slice (elf->file, section->header.sh_offset, section->header.sh_size);
  if (!(section->header.sh_flags & SHF_COMPRESSED) && !g_str_has_prefix (section->name, ".zdebug"))
    return raw;

  g_mutex_lock (&elf->lock);
  if (!section->unpacked.data)
    section->unpacked = unpack_section (elf, section, raw);
  raw = section->unpacked;
  g_mutex_unlock (&elf->lock);
  return raw;
}

bool
kiln_elf_has_code (const KilnElf *elf)
{
  for (size_t i = 0; i < elf->n_sections; i++)
    if (elf->sections[i].header.sh_flags & SHF_EXECINSTR)
      return elf->sections[i].header.sh_type != SHT_NOBITS;
  return elf->n_sections == 0;
}

bool
kiln_elf_offset_to_address (const KilnElf *elf, uint64_t offset, uint64_t *address)
{
  for (uint32_t i = 0; i < elf->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, i);

      if (offset - segment->p_offset < segment->p_filesz)
        {
          *address = offset - segment->p_offset + segment->p_vaddr;
          return true;
        }
    }
  return false;
}

KilnBytes
kiln_elf_read_address (const KilnElf *elf, uint64_t address)
{
  for (uint32_t i = 0; i < elf->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, i);

      if (address - segment->p_vaddr < segment->p_filesz)
        return kiln_bytes_slice (kiln_bytes_slice (elf->file, segment->p_offset, segment->p_filesz),
                                 address - segment->p_vaddr, SIZE_MAX);
    }
  return (KilnBytes){ 0 };
}

bool
kiln_section_is_plt (const KilnSection *section)
{
  return section->header.sh_flags & SHF_EXECINSTR
         && (g_str_has_prefix (section->name, ".plt") || g_str_equal (section->name, ".iplt"));
}
