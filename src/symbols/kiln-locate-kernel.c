#include <glib/gi18n-lib.h>
#include <link.h>
#include <sys/auxv.h>

#include "symbols/kiln-locate.h"
#include "symbols/kiln-regular-file.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define MAX_KALLSYMS_SIZE ((size_t) 256 << 20)
#define MAX_NOTES_SIZE 65536
#define SMALLEST_PAGE 4096

/* perf ends the kernel's mapping at _etext or _edata; older ones, far beyond both. Each is 0 if
 * unknown. */
static bool
has_recorded_size (const KilnDsoId *kernel, uint64_t shift, uint64_t code_end, uint64_t data_end)
{
  uint64_t end = kernel->map_start + kernel->map_length - shift;

  if (!code_end || end == code_end || kernel->map_length == 0
      || kernel->map_length / 4 > code_end + shift - kernel->map_start)
    return true;
  return end == data_end || (!data_end && end > code_end && end % SMALLEST_PAGE == 0);
}

/* Without a build id, a kernel is known by its release and its size. */
static bool
looks_like_recorded_kernel (const KilnDso *dso, KilnElf *vmlinux)
{
  static const char banner[] = "Linux version ";
  const KilnDsoId *id = &dso->id;
  KilnBytes data = kiln_elf_read_section (vmlinux, ".rodata");
  g_autofree char *expected = g_strconcat (banner, dso->locator->os_release, NULL);
  uint64_t anchor =
      id->kernel_symbol && id->map_offset ? kiln_elf_find_symbol (vmlinux, id->kernel_symbol) : 0;

  if (data.size > 0 && memmem (data.data, data.size, banner, strlen (banner))
      && !memmem (data.data, data.size, expected, strlen (expected)))
    return false;
  return !anchor
         || has_recorded_size (id, id->map_offset - anchor,
                               kiln_elf_find_symbol (vmlinux, "_etext"),
                               kiln_elf_find_symbol (vmlinux, "_edata"));
}

/* Returns: whether all the functions that both have are the same distance apart; sets the shift. */
static bool
place_by_recorded_symbols (KilnDso *dso)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  uint32_t n_shared = 0;

  for (uint32_t i = 0; i < dso->symbols->n_symbols; i++)
    {
      KilnSymbol *symbol = &dso->symbols->symbols[i];

      g_hash_table_insert (by_name, (gpointer) symbol->name,
                           g_hash_table_contains (by_name, symbol->name) ? NULL : symbol);
    }
  for (uint32_t i = 0; i < dso->offered->n_symbols; i++)
    {
      const KilnSymbol *recorded = &dso->offered->symbols[i];
      const KilnSymbol *own = g_hash_table_lookup (by_name, recorded->name);
      uint64_t shift = own ? own->address - (recorded->address - dso->offered_shift) : 0;

      if (own && n_shared++ > 0 && shift != dso->shift)
        return false;
      dso->shift = own ? shift : dso->shift;
    }
  return n_shared > 0;
}

bool
kiln_dso_place_vmlinux (KilnDso *dso)
{
  const KilnDsoId *id = &dso->id;

  if (id->kernel_symbol && id->map_offset)
    {
      uint64_t anchor = kiln_elf_find_symbol (dso->code, id->kernel_symbol);

      dso->shift = anchor - id->map_offset;
      if (anchor)
        return true;
    }
  if (dso->offered)
    return place_by_recorded_symbols (dso);
  if (id->kernel_symbol && id->map_offset)
    return false;

  /* A kernel that moves itself at each start is not at the addresses of its file. */
  for (uint32_t i = 0; i < dso->symbols->n_symbols; i++)
    if (strstr (dso->symbols->symbols[i].name, "kaslr"))
      return id->map_start
             && (id->map_start == kiln_elf_find_symbol (dso->code, "_text")
                 || id->map_start == kiln_elf_find_symbol (dso->code, "_stext"));
  return dso->locator->paths->vmlinux;
}

void
kiln_dso_find_vmlinux (KilnDso *dso)
{
  static const char *const places[] = { "/usr/lib/debug/boot/vmlinux-%s",
                                        "/usr/lib/debug/lib/modules/%s/vmlinux",
                                        "/lib/modules/%s/build/vmlinux", "/boot/vmlinux-%s" };
  KilnLocator *locator = dso->locator;
  const char *build_id = dso->id.build_id;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (locator->paths->vmlinux)
    g_ptr_array_add (paths, g_strdup (locator->paths->vmlinux));
  if (build_id && !locator->paths->kallsyms)
    {
      kiln_locator_add_user_paths (locator, "vmlinux", true, paths);
      kiln_locator_add_cache_paths (locator, build_id, KILN_CACHED_DEBUG, paths);
      for (size_t i = 0; i < G_N_ELEMENTS (places) && locator->os_release; i++)
        {
          g_autofree char *path = g_strdup_printf (places[i], locator->os_release);
          g_ptr_array_add (paths, kiln_locator_root_path (locator, path));
        }
      kiln_locator_add_renamed_paths (locator, build_id, paths);
    }
  for (uint32_t i = 0; i < paths->len && !dso->code; i++)
    {
      dso->code = kiln_dso_open_build (dso, paths->pdata[i], build_id);
      bool is_other = dso->code && !build_id && !looks_like_recorded_kernel (dso, dso->code);

      if (is_other)
        kiln_dso_refuse_other_build (dso, paths->pdata[i],
                                     _ ("It lists the symbols of another kernel."));
      if (is_other || (dso->code && !kiln_elf_find_section (dso->code, ".symtab")))
        g_clear_pointer (&dso->code, kiln_elf_free);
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
kiln_dso_find_vdso (KilnDso *dso)
{
  const KilnDsoId *id = &dso->id;
  g_autoptr (KilnElf) own = copy_own_vdso ();
  bool same_word_size = (id->map_start > UINT32_MAX) == (sizeof (void *) > 4);

  if (own && same_word_size
      && (id->build_id ? kiln_build_id_matches (id->build_id, own->build_id)
                       : dso->locator->same_release))
    dso->code = g_steal_pointer (&own);
  else if (same_word_size || !g_str_equal (id->path, "[vdso]"))
    kiln_dso_find_code (dso);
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
is_running (const KilnLocator *locator, const KilnDsoId *kernel)
{
  if (kernel && kernel->build_id)
    return notes_match ("/sys/kernel/notes", kernel->build_id);
  /* An unfinished recording names no kernel; add_kernel() then demands the same addresses. */
  return !locator->os_release || (locator->same_release && locator->same_host);
}

/* The kernel takes long to write its list, so one copy serves it and all its modules. */
static GBytes *
read_list (KilnLocator *locator, const char *path, GError **error)
{
  if (!g_str_equal (path, RUNNING_KALLSYMS))
    return kiln_regular_file_read (path, MAX_KALLSYMS_SIZE, error);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&locator->lock);
  if (!locator->running_kallsyms)
    locator->running_kallsyms = kiln_regular_file_read (path, MAX_KALLSYMS_SIZE, error);
  return locator->running_kallsyms ? g_bytes_ref (locator->running_kallsyms) : NULL;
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

/* The search for _edata, which few lists have, is the longer one. */
static bool
list_has_recorded_size (const KilnDsoId *kernel, uint64_t shift, const char *text)
{
  uint64_t code_end = find_address (text, "_etext");

  return has_recorded_size (kernel, shift, code_end, UINT64_MAX)
         || has_recorded_size (kernel, shift, code_end, find_address (text, "_edata"));
}

static bool
add_kernel (KilnDso *dso, const char *path, const char *text, KilnSymbolTable *table)
{
  const KilnDsoId *kernel = &dso->id;
  uint64_t anchor =
      kernel->kernel_symbol && kernel->map_offset ? find_address (text, kernel->kernel_symbol) : 0;
  uint64_t shift = anchor ? kernel->map_offset - anchor : 0;

  if (anchor ? shift % SMALLEST_PAGE != 0 || !list_has_recorded_size (kernel, shift, text)
             : kernel->kernel_symbol && kernel->map_offset)
    {
      kiln_dso_refuse_other_build (dso, path, _ ("It lists the symbols of another kernel."));
      return false;
    }
  if (shift != 0 && !kernel->build_id && !dso->locator->os_release
      && g_str_equal (path, RUNNING_KALLSYMS))
    {
      kiln_dso_refuse (dso, path, _ ("This machine is not running the recorded kernel."));
      return false;
    }
  if (!anchor && g_strcmp0 (path, dso->locator->paths->kallsyms) != 0)
    {
      dso->addresses_hidden = true;
      kiln_dso_refuse (dso, path, _ ("The recording does not say where the kernel was in memory."));
      return false;
    }
  kiln_symbol_table_add_kallsyms (table, text, "", shift, dso->wanted);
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
add_module (KilnDso *dso, const char *path, const char *text, KilnSymbolTable *table)
{
  const KilnDsoId *module = &dso->id;
  g_autofree char *name = get_module_name (module->path);
  g_autofree char *notes = g_strdup_printf ("/sys/module/%s/notes/.note.gnu.build-id", name);
  g_autoptr (KilnSymbolTable) trial = kiln_symbol_table_new ();
  uint64_t lowest = UINT64_MAX;

  kiln_symbol_table_add_kallsyms (trial, text, name, 0, NULL);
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
      kiln_dso_refuse (dso, path,
                       _ ("It does not list this module as it was loaded for the recording."));
      return false;
    }
  kiln_symbol_table_add_kallsyms (table, text, name, 0, NULL);
  return true;
}

/* @kernel is nullable. Returns: whether the running kernel's list is among them. */
static bool
add_usual_lists (const KilnLocator *locator, const KilnDsoId *kernel, GPtrArray *paths)
{
  g_ptr_array_add (paths,
                   g_build_filename (locator->recording_path, "kcore_dir", "kallsyms", NULL));
  kiln_locator_add_user_paths (locator, "kallsyms", false, paths);
  if (kernel)
    kiln_locator_add_cache_paths (locator, kernel->build_id, KILN_CACHED_KALLSYMS, paths);
  if (!is_running (locator, kernel))
    return false;
  g_ptr_array_add (paths, g_strdup (RUNNING_KALLSYMS));
  return true;
}

void
kiln_dso_read_kallsyms_ahead (const KilnDso *kernel)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (kernel->locator->paths->kallsyms || !add_usual_lists (kernel->locator, &kernel->id, paths))
    return;
  for (uint32_t i = 0; i + 1 < paths->len; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS))
      return;
  g_bytes_unref (read_list (kernel->locator, RUNNING_KALLSYMS, NULL));
}

bool
kiln_dso_read_kallsyms (KilnDso *dso, KilnSymbolTable *table)
{
  KilnLocator *locator = dso->locator;
  bool is_kernel = dso->id.kind == KILN_BINARY_KERNEL;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (locator->paths->kallsyms)
    g_ptr_array_add (paths, g_strdup (locator->paths->kallsyms));
  else if (!add_usual_lists (locator, is_kernel ? &dso->id : locator->kernel, paths) && is_kernel)
    kiln_dso_refuse (dso, RUNNING_KALLSYMS, _ ("This machine is not running the recorded kernel."));
  for (uint32_t i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) contents = read_list (locator, path, &error);
      const char *text =
          contents && g_bytes_get_size (contents) ? g_bytes_get_data (contents, NULL) : "";

      if (!contents)
        kiln_dso_refuse_error (dso, path, error);
      else if (hides_addresses (text))
        {
          dso->addresses_hidden = true;
          kiln_dso_refuse (dso, path, _ ("Its addresses are hidden from this user."));
        }
      else if (is_kernel ? add_kernel (dso, path, text, table)
                         : add_module (dso, path, text, table))
        {
          dso->list_path = g_strdup (path);
          return true;
        }
    }
  return false;
}
