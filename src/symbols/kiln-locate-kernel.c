#include <glib/gi18n-lib.h>
#include <link.h>
#include <sys/auxv.h>

#include "symbols/kiln-locate.h"
#include "symbols/kiln-regular-file.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define MAX_KALLSYMS_SIZE ((size_t) 256 << 20)
#define MAX_NOTES_SIZE 65536
#define SMALLEST_PAGE 4096

void
kiln_files_find_vmlinux (KilnFiles *files)
{
  static const char *const places[] = { "/usr/lib/debug/boot/vmlinux-%s",
                                        "/usr/lib/debug/lib/modules/%s/vmlinux",
                                        "/lib/modules/%s/build/vmlinux", "/boot/vmlinux-%s" };
  const KilnSite *site = files->site;
  const char *build_id = files->identity->build_id;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (site->paths->vmlinux)
    g_ptr_array_add (paths, g_strdup (site->paths->vmlinux));
  if (build_id && !site->paths->kallsyms)
    {
      kiln_site_add_user_paths (site, "vmlinux", true, paths);
      kiln_site_add_cache_paths (site, build_id, KILN_CACHED_DEBUG, paths);
      for (size_t i = 0; i < G_N_ELEMENTS (places) && site->os_release; i++)
        {
          g_autofree char *path = g_strdup_printf (places[i], site->os_release);
          g_ptr_array_add (paths, kiln_site_root_path (site, path));
        }
    }
  for (uint32_t i = 0; i < paths->len && !files->code; i++)
    {
      files->code = kiln_files_try (files, paths->pdata[i], build_id);
      if (files->code && !kiln_elf_find_section (files->code, ".symtab"))
        g_clear_pointer (&files->code, kiln_elf_free);
    }
}

static KilnElf *
copy_own_vdso (void)
{
  const ElfW (Ehdr) *header = (const ElfW (Ehdr) *) getauxval (AT_SYSINFO_EHDR);

  if (!header)
    return NULL;
  return kiln_elf_new_from_bytes (
      g_bytes_new (header, header->e_shoff + (size_t) header->e_shnum * header->e_shentsize),
      "[vdso]", NULL);
}

void
kiln_files_find_vdso (KilnFiles *files)
{
  const KilnIdentity *identity = files->identity;
  g_autoptr (KilnElf) own = copy_own_vdso ();
  bool same_word_size = (identity->map_start > UINT32_MAX) == (sizeof (void *) > 4);

  if (own && same_word_size
      && (identity->build_id ? kiln_build_id_matches (identity->build_id, own->build_id)
                             : files->site->same_release))
    files->code = g_steal_pointer (&own);
  else if (same_word_size || !g_str_equal (identity->path, "[vdso]"))
    kiln_files_find_code (files);
}

static bool
notes_match (const char *path, const char *build_id)
{
  g_autoptr (GBytes) notes = kiln_regular_file_read (path, MAX_NOTES_SIZE, NULL);
  KilnBytes bytes = { 0 };

  if (notes)
    bytes.data = g_bytes_get_data (notes, &bytes.size);

  g_autofree char *running = kiln_build_id_from_notes (bytes, G_BYTE_ORDER == G_BIG_ENDIAN);
  return kiln_build_id_matches (build_id, running);
}

static bool
is_running (const KilnSite *site, const KilnIdentity *kernel)
{
  if (kernel && kernel->build_id)
    return notes_match ("/sys/kernel/notes", kernel->build_id);
  /* An unfinished recording names no kernel; add_kernel() then demands the same addresses. */
  return !site->os_release || (site->same_release && site->same_host);
}

/* The kernel takes long to write its list, so one copy serves it and all its modules. */
static GBytes *
read_list (KilnSite *site, const char *path, GError **error)
{
  if (!g_str_equal (path, RUNNING_KALLSYMS))
    return kiln_regular_file_read (path, MAX_KALLSYMS_SIZE, error);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&site->lock);
  if (!site->running_kallsyms)
    site->running_kallsyms = kiln_regular_file_read (path, MAX_KALLSYMS_SIZE, error);
  return site->running_kallsyms ? g_bytes_ref (site->running_kallsyms) : NULL;
}

/* Returns: the address of the kernel's own symbol @name, or 0. */
static uint64_t
find_address (const char *text, const char *name)
{
  g_autofree char *pattern = g_strconcat (" ", name, NULL);
  KilnKallsymsLine line;

  for (const char *hit = text; (hit = strstr (hit, pattern)); hit++)
    {
      const char *start = hit;

      while (start > text && start[-1] != '\n' && hit - start < 64)
        start--;
      if (kiln_kallsyms_next (&start, &line) && line.name == hit + 1
          && line.name_length == strlen (name) && !line.module_length)
        return line.address;
    }
  return 0;
}

static bool
hides_addresses (const char *text)
{
  KilnKallsymsLine line;

  while (kiln_kallsyms_next (&text, &line))
    if (g_ascii_tolower (line.type) == 't')
      return line.address == 0;
  return false;
}

/* perf ends the kernel's mapping at _etext or _edata; older ones, far beyond both. */
static bool
has_recorded_size (const char *text, const KilnIdentity *kernel, uint64_t shift)
{
  uint64_t end = kernel->map_start + kernel->map_length - shift,
           code_end = find_address (text, "_etext");

  if (!code_end || end == code_end || kernel->map_length == 0
      || kernel->map_length / 4 > code_end + shift - kernel->map_start)
    return true;

  uint64_t data_end = find_address (text, "_edata");
  return end == data_end || (!data_end && end > code_end && end % SMALLEST_PAGE == 0);
}

static bool
add_kernel (KilnFiles *files, const char *path, const char *text, KilnSymbolTable *table)
{
  const KilnIdentity *kernel = files->identity;
  uint64_t anchor =
      kernel->kernel_symbol && kernel->map_offset ? find_address (text, kernel->kernel_symbol) : 0;
  uint64_t shift = anchor ? kernel->map_offset - anchor : 0;

  if (anchor ? shift % SMALLEST_PAGE != 0 || !has_recorded_size (text, kernel, shift)
             : kernel->kernel_symbol && kernel->map_offset)
    {
      kiln_files_refuse_other_build (files, path, _ ("It lists the symbols of another kernel."));
      return false;
    }
  if (shift != 0 && !kernel->build_id && !files->site->os_release
      && g_str_equal (path, RUNNING_KALLSYMS))
    {
      kiln_files_refuse (files, path, _ ("This machine is not running the recorded kernel."));
      return false;
    }
  if (!anchor && g_strcmp0 (path, files->site->paths->kallsyms) != 0)
    {
      files->addresses_hidden = true;
      kiln_files_refuse (files, path,
                         _ ("The recording does not say where the kernel was in memory."));
      return false;
    }
  kiln_symbol_table_add_kallsyms (table, text, "", shift);
  return true;
}

/* Returns: (transfer full): "snd_hda" for "/lib/modules/…/snd-hda.ko.xz" and for "[snd_hda]". */
static char *
get_module_name (const char *path)
{
  g_autofree char *base = g_path_get_basename (path);
  const char *name = base + (base[0] == '[');

  return g_strdelimit (g_strndup (name, strcspn (name, ".]")), "-", '_');
}

/* Modules land elsewhere each time they are loaded, so the list must have this one at its place. */
static bool
add_module (KilnFiles *files, const char *path, const char *text, KilnSymbolTable *table)
{
  const KilnIdentity *module = files->identity;
  g_autofree char *name = get_module_name (module->path);
  g_autofree char *notes = g_strdup_printf ("/sys/module/%s/notes/.note.gnu.build-id", name);
  g_autoptr (KilnSymbolTable) trial = kiln_symbol_table_new ();
  uint64_t lowest = UINT64_MAX;

  kiln_symbol_table_add_kallsyms (trial, text, name, 0);
  for (uint32_t i = 0; i < trial->n_symbols; i++)
    {
      uint64_t address = trial->symbols[i].address;

      if (address >= module->map_start)
        lowest = MIN (lowest, address);
    }
  if (lowest - module->map_start >= SMALLEST_PAGE
      || (module->build_id && g_str_equal (path, RUNNING_KALLSYMS)
          && !notes_match (notes, module->build_id)))
    {
      kiln_files_refuse (files, path,
                         _ ("It does not list this module as it was loaded for the recording."));
      return false;
    }
  kiln_symbol_table_add_kallsyms (table, text, name, 0);
  return true;
}

static void
add_usual_lists (KilnFiles *files, bool is_kernel, GPtrArray *paths)
{
  const KilnSite *site = files->site;

  g_ptr_array_add (paths, g_build_filename (site->recording_path, "kcore_dir", "kallsyms", NULL));
  kiln_site_add_user_paths (site, "kallsyms", false, paths);
  if (is_kernel)
    kiln_site_add_cache_paths (site, files->identity->build_id, KILN_CACHED_KALLSYMS, paths);
  if (is_running (site, is_kernel ? files->identity : site->kernel))
    g_ptr_array_add (paths, g_strdup (RUNNING_KALLSYMS));
  else if (is_kernel)
    kiln_files_refuse (files, RUNNING_KALLSYMS,
                       _ ("This machine is not running the recorded kernel."));
}

bool
kiln_files_read_kallsyms (KilnFiles *files, KilnSymbolTable *table)
{
  KilnSite *site = files->site;
  bool is_kernel = files->identity->kind == KILN_BINARY_KERNEL;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (site->paths->kallsyms)
    g_ptr_array_add (paths, g_strdup (site->paths->kallsyms));
  else
    add_usual_lists (files, is_kernel, paths);
  for (uint32_t i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) contents = read_list (site, path, &error);
      const char *text =
          contents && g_bytes_get_size (contents) ? g_bytes_get_data (contents, NULL) : "";

      if (!contents)
        kiln_files_refuse_error (files, path, error);
      else if (hides_addresses (text))
        {
          files->addresses_hidden = true;
          kiln_files_refuse (files, path, _ ("Its addresses are hidden from this user."));
        }
      else if (is_kernel ? add_kernel (files, path, text, table)
                         : add_module (files, path, text, table))
        {
          files->list_path = g_strdup (path);
          return true;
        }
    }
  return false;
}
