#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>
#include <libdeflate.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "profile/kiln-rows.h"
#include "symbols/kiln-cursor.h"
#include "symbols/kiln-elf-private.h"
#include "symbols/kiln-mapped-file.h"
#include "symbols/kiln-regular-file.h"

#define COMPRESSED_WITH_ZSTD 2
#define MAX_SECTION_EXPANSION 1024
#define MAX_UNPACKED_SECTION (UINT64_C (8) << 30)
#define MAX_UNPACKED_FILE ((size_t) 2 << 30)
#define UNPACKING_STEP 262144
#define FAULT_AROUND_SIZE 65536
#define RECORDED_ID_DIGITS 40

KilnBytes
kiln_bytes_slice (KilnBytes bytes, uint64_t offset, uint64_t size)
{
  if (offset >= bytes.size)
    return (KilnBytes){ 0 };
  return (KilnBytes){ bytes.data + offset, MIN (size, bytes.size - offset) };
}

const char *
kiln_bytes_get_string (KilnBytes bytes, uint64_t offset)
{
  KilnBytes rest = kiln_bytes_slice (bytes, offset, SIZE_MAX);

  return rest.size > 0 && memchr (rest.data, '\0', rest.size) ? (const char *) rest.data : NULL;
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

unsigned
kiln_elf_get_word_size (const KilnElf *elf)
{
  return elf->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

/* DWARF 5's .debug_sup has a path and a checksum in a file that refers to a dwz file, and the same
 * checksum in the dwz file. Returns: (transfer full) (nullable): that, if @elf @is_shared or not.
 */
static char *
read_supplement_id (KilnElf *elf, bool is_shared, const char **path)
{
  KilnCursor cursor = { kiln_elf_read_section (elf, ".debug_sup") };

  if (kiln_bytes_get (kiln_cursor_take (&cursor, 3), 2, 1, false) != is_shared)
    return NULL;
  *path = kiln_cursor_string (&cursor);

  KilnBytes id = kiln_cursor_take (&cursor, kiln_cursor_leb128 (&cursor, false));
  return id.size > 1 ? kiln_build_id_format (id.data, MIN (id.size, 64)) : NULL;
}

char *
kiln_elf_get_shared_id (KilnElf *elf, const char **path)
{
  KilnCursor link = { kiln_elf_read_section (elf, ".gnu_debugaltlink") };
  const char *name = kiln_cursor_string (&link);
  char *id = link.rest.size > 1 ? kiln_build_id_format (link.rest.data, MIN (link.rest.size, 64))
                                : read_supplement_id (elf, false, &name);

  if (path)
    *path = name;
  return id;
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

      g_mutex_init (&section->lock);
      gelf_getshdr (elf_getscn (elf->handle, i), &section->header);
      section->name = elf_strptr (elf->handle, names, section->header.sh_name);
      if (!section->name)
        section->name = "";
      elf->has_relocations |=
          elf->header.e_type == ET_REL
          && (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL);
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
  bool has_segments = elf->segments->len > 0;
  for (size_t i = 0; i < elf->n_sections && !has_segments; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;

      segment = (GElf_Phdr){ .p_type = PT_LOAD,
                             .p_flags = PF_X,
                             .p_offset = header->sh_offset,
                             .p_vaddr = header->sh_addr,
                             .p_filesz = header->sh_size,
                             .p_memsz = header->sh_size };
      if (header->sh_flags & SHF_EXECINSTR && header->sh_type != SHT_NOBITS)
        g_array_append_val (elf->segments, segment);
    }
}

KilnElf *
kiln_elf_new_from_bytes (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (KilnElf) elf = g_new0 (KilnElf, 1);
  const char *unused;

  elf_version (EV_CURRENT);
  elf->path = g_strdup (name);
  elf->segments = g_array_new (FALSE, FALSE, sizeof (GElf_Phdr));
  g_mutex_init (&elf->lock);
  g_atomic_ref_count_init (&elf->references);
  elf->memory = bytes;
  elf->file.data = g_bytes_get_data (bytes, &elf->file.size);
  if (kiln_bytes_get (elf->file, 0, 1, false) == ELFMAG0)
    elf->handle = elf->unwind_handle = elf_memory ((char *) elf->file.data, elf->file.size);
  if (!gelf_getehdr (elf->handle, &elf->header))
    {
      g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, _ ("It is not an ELF file."));
      return NULL;
    }
  read_sections (elf);
  if (elf->header.e_type == ET_REL)
    kiln_elf_place_sections (elf);
  read_segments (elf);
  if (!elf->build_id)
    elf->build_id = read_supplement_id (elf, true, &unused);
  return g_steal_pointer (&elf);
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

  if (!(elf->sectionless = kiln_mapped_file_new (fd, elf->file.size, true)))
    return;

  Elf64_Ehdr *copy = (Elf64_Ehdr *) g_bytes_get_data (elf->sectionless, NULL);
  copy->e_shoff = copy->e_shnum = copy->e_shstrndx = 0;
  elf->unwind_handle = elf_memory ((char *) copy, elf->file.size);
}

static bool
is_entry (int status)
{
  return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* Returns: (transfer full): the @member of the zip file @fd, or for NULL what is compressed in it;
 * nothing if that cannot be read. */
static GBytes *
unpack_file (int fd, const char *member)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  struct archive *archive = archive_read_new ();
  struct archive_entry *entry;
  la_ssize_t length = 0;

  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  (member ? archive_read_support_format_zip : archive_read_support_format_raw) (archive);
  if (archive_read_open_fd (archive, fd, UNPACKING_STEP) == ARCHIVE_OK)
    while (length == 0 && is_entry (archive_read_next_header (archive, &entry)))
      length = !member || g_strcmp0 (archive_entry_pathname (entry), member) == 0;
  for (size_t size = 0;
       length > 0 && size < MAX_UNPACKED_FILE && (!size || *bytes->data == ELFMAG0);)
    {
      g_byte_array_set_size (bytes, size + UNPACKING_STEP);
      length = archive_read_data (archive, bytes->data + size, UNPACKING_STEP);
      g_byte_array_set_size (bytes, size += MAX (length, 0));
    }
  archive_read_free (archive);
  return length == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&bytes))
                     : g_bytes_new (NULL, 0);
}

bool
kiln_elf_is_compressed (const char *path)
{
  return g_str_has_suffix (path, ".xz") || g_str_has_suffix (path, ".zst")
         || g_str_has_suffix (path, ".gz");
}

KilnElf *
kiln_elf_open (const char *path, GError **error)
{
  const char *mark = strstr (path, "!/");

  if (mark && g_file_test (path, G_FILE_TEST_EXISTS))
    mark = NULL;

  g_autofree char *file = g_strndup (path, mark ? (size_t) (mark - path) : strlen (path));
  int fd = kiln_regular_file_open (file, error);
  bool is_packed = mark || kiln_elf_is_compressed (path);
  struct stat status = { 0 };
  long generation = 0;

  if (fd < 0)
    return NULL;
  fstat (fd, &status);

  GBytes *bytes = is_packed ? unpack_file (fd, mark ? mark + 2 : NULL)
                            : kiln_mapped_file_new (fd, status.st_size, false);
  KilnElf *elf = kiln_elf_new_from_bytes (bytes ? bytes : g_bytes_new (NULL, 0), path, error);
  if (elf)
    {
      elf->status = status;
      elf->is_mapped = !is_packed;
      if (ioctl (fd, FS_IOC_GETVERSION, &generation) == 0)
        elf->generation = (uint32_t) generation;
      if (elf->is_mapped)
        hide_sections_from_libdw (elf, fd);
    }
  close (fd);
  return elf;
}

/* A file that was deleted or renamed over stays as it was for those who have it mapped. */
bool
kiln_elf_has_changed (const KilnElf *elf)
{
  struct stat now;

  return elf->is_mapped && stat (elf->path, &now) == 0 && now.st_ino == elf->status.st_ino
         && now.st_dev == elf->status.st_dev
         && (now.st_size != elf->status.st_size
             || kiln_timespec_to_ns (now.st_mtim) != kiln_timespec_to_ns (elf->status.st_mtim));
}

KilnElf *
kiln_elf_ref (KilnElf *elf)
{
  g_atomic_ref_count_inc (&elf->references);
  return elf;
}

void
kiln_elf_free (KilnElf *elf)
{
  if (!g_atomic_ref_count_dec (&elf->references))
    return;
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      g_free ((gpointer) elf->sections[i].copy.data);
      g_mutex_clear (&elf->sections[i].lock);
    }
  g_free (elf->sections);
  g_array_unref (elf->segments);
  if (elf->sectionless)
    {
      elf_end (elf->unwind_handle);
      g_bytes_unref (elf->sectionless);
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
      bool same =
          section->name[0] && section->name[1] == 'z' && g_str_has_prefix (section->name, ".zdebug")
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
  unsigned word = kiln_elf_get_word_size (elf);

  if (!(section->header.sh_flags & SHF_COMPRESSED))
    return unpack (kiln_bytes_slice (raw, 12, SIZE_MAX), ELFCOMPRESS_ZLIB,
                   kiln_bytes_get (raw, 4, 8, true));
  return unpack (kiln_bytes_slice (raw, 3 * word, SIZE_MAX), kiln_bytes_get (raw, 0, 4, big),
                 kiln_bytes_get (raw, word, word, big));
}

static KilnBytes
get_contents (KilnElf *elf, KilnSection *section, bool relocate)
{
  if (!section)
    return (KilnBytes){ 0 };

  KilnBytes raw = kiln_bytes_slice (elf->file, section->header.sh_offset, section->header.sh_size);
  bool is_compressed =
      section->header.sh_flags & SHF_COMPRESSED || g_str_has_prefix (section->name, ".zdebug");
  if (!is_compressed && !relocate)
    return raw;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&section->lock);
  if (!section->copy.data)
    {
      section->copy = is_compressed ? unpack_section (elf, section, raw)
                                    : (KilnBytes){ g_memdup2 (raw.data, raw.size), raw.size };
      if (relocate)
        {
          g_mutex_lock (&elf->lock);
          kiln_elf_relocate (elf, section, (uint8_t *) section->copy.data, section->copy.size);
          g_mutex_unlock (&elf->lock);
        }
    }
  return section->copy;
}

KilnBytes
kiln_elf_get_contents (KilnElf *elf, KilnSection *section)
{
  return get_contents (elf, section, elf->has_relocations);
}

KilnBytes
kiln_elf_read_section (KilnElf *elf, const char *name)
{
  return kiln_elf_get_contents (elf, kiln_elf_find_section (elf, name));
}

KilnBytes
kiln_elf_read_relocated_section (KilnElf *elf, const char *name)
{
  return get_contents (elf, kiln_elf_find_section (elf, name), elf->header.e_type != ET_EXEC);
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

void
kiln_elf_release_pages (const KilnElf *elf, KilnBytes bytes)
{
  size_t offset = (uintptr_t) bytes.data - (uintptr_t) elf->file.data;
  size_t start = offset / FAULT_AROUND_SIZE * FAULT_AROUND_SIZE;

  if (elf->is_mapped && offset < elf->file.size && bytes.size >= FAULT_AROUND_SIZE)
    madvise ((void *) (elf->file.data + start), offset + bytes.size - start, MADV_DONTNEED);
}
