#include "annotate/kiln-codebase.h"

#include <glib/gi18n-lib.h>

#include <inttypes.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "analysis/kiln-result-private.h"

typedef struct
{
  KilnCode code;
  GError *error;
} Slot;

typedef struct
{
  KilnCodebase public;
  GRecMutex lock;
  Slot *slots;         /* per binary */
  GPtrArray *outdated; /* KilnDso whose files have changed, and whose paths may still be in use */
} Codebase;

static void
codebase_clear (gpointer data)
{
  Codebase *self = data;

  for (uint32_t i = 0; i < self->public.profile->n_binaries; i++)
    {
      g_clear_pointer (&self->slots[i].code.dso, kiln_dso_free);
      g_clear_pointer (&self->slots[i].code.disassembler, kiln_disassembler_free);
      g_clear_error (&self->slots[i].error);
    }
  g_free (self->slots);
  g_ptr_array_unref (self->outdated);
  g_rec_mutex_clear (&self->lock);
  kiln_search_paths_clear (&self->public.paths);
  kiln_profile_unref ((KilnProfile *) self->public.profile);
}

KILN_DEFINE_RESULT (KilnCodebase, kiln_codebase, codebase_clear)

KilnCodebase *
kiln_codebase_new (const KilnProfile *profile, const KilnSearchPaths *paths)
{
  Codebase *self = g_atomic_rc_box_new0 (Codebase);

  self->public.profile = kiln_profile_ref (profile);
  kiln_search_paths_copy (paths, &self->public.paths);
  g_rec_mutex_init (&self->lock);
  self->slots = g_new0 (Slot, profile->n_binaries);
  self->outdated = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_dso_free);
  return &self->public;
}

GRecMutexLocker *
kiln_codebase_lock (KilnCodebase *self)
{
  return g_rec_mutex_locker_new (&((Codebase *) self)->lock);
}

const KilnCode *
kiln_codebase_open (KilnCodebase *self, uint32_t binary, GError **error)
{
  Slot *slot = &((Codebase *) self)->slots[binary];

  if (self->profile->recording.format && !slot->error)
    g_set_error (&slot->error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                 _ ("A file in the format “%s” has the names of functions, but not their code. To "
                    "see lines and instructions, record with Kiln or perf."),
                 self->profile->recording.format);
  if (slot->code.dso && kiln_dso_has_changed (slot->code.dso))
    {
      g_ptr_array_add (((Codebase *) self)->outdated, g_steal_pointer (&slot->code.dso));
      g_clear_pointer (&slot->code.disassembler, kiln_disassembler_free);
    }
  if (!slot->code.dso && !slot->error
      && (slot->code.dso =
              kiln_dso_reopen (&self->profile->binaries[binary], &self->paths, &slot->error)))
    {
      slot->code.symbolizer = kiln_dso_get_symbolizer (slot->code.dso);
      slot->code.disassembler =
          kiln_disassembler_new (kiln_dso_get_machine (slot->code.dso), &slot->error);
    }
  slot->code.is_dump = self->profile->binaries[binary].kind == KILN_BINARY_JIT;
  if (!slot->error)
    return &slot->code;
  if (error)
    *error = g_error_copy (slot->error);
  return NULL;
}

const KilnCode *
kiln_codebase_get_current (KilnCodebase *self, uint32_t binary)
{
  const KilnCode *code = &((Codebase *) self)->slots[binary].code;

  if (!code->dso)
    kiln_codebase_open (self, binary, NULL);
  return code->dso ? code : NULL;
}

const KilnSymbol *
kiln_code_enter (const KilnCode *code, uint64_t address)
{
  const KilnSymbol *symbol = kiln_symbolizer_find_symbol (code->symbolizer, address);
  uint64_t start = symbol ? symbol->address : address;
  size_t size;
  const uint8_t *bytes = kiln_dso_get_code (code->dso, start, &size);

  kiln_disassembler_enter (code->disassembler, bytes, symbol ? MIN (size, symbol->size) : size,
                           start);
  return symbol;
}

/* @target: (transfer full) (nullable). */
static void
add_comment (KilnDecoded *decoded, char *target)
{
  g_autofree char *name = target;
  g_autofree char *text = name ? kiln_format_instruction ("# ", name) : NULL;
  size_t length = strlen (decoded->text);

  if (text && length + strlen (text) + 2 < sizeof decoded->text)
    g_snprintf (decoded->text + length, sizeof decoded->text - length, "  %s", text);
}

bool
kiln_code_decode (const KilnCode *code,
                  uint64_t address,
                  KilnSyntax syntax,
                  KilnDecoded *decoded,
                  char **target_name)
{
  size_t size;
  const uint8_t *bytes = kiln_dso_get_code (code->dso, address, &size);

  if (!bytes || size == 0)
    return false;
  kiln_disassembler_decode (code->disassembler, bytes, size, address, syntax, decoded);

  /* In a kernel module, only its relocation tells where an instruction leads. */
  char *relocated = kiln_symbolizer_name_relocation (code->symbolizer, address, decoded->size);
  if (relocated && decoded->has_target)
    {
      *target_name = relocated;
      decoded->has_target = false;
      return true;
    }
  if (relocated || decoded->data_address)
    add_comment (decoded,
                 relocated ? relocated
                           : kiln_symbolizer_name_data (code->symbolizer, decoded->data_address));
  if (!decoded->has_target)
    return true;

  const KilnSymbol *target = kiln_symbolizer_find_symbol (code->symbolizer, decoded->target);
  bool stays = target && target == kiln_symbolizer_find_symbol (code->symbolizer, address);
  if (!stays && code->is_dump)
    {
      int64_t distance = (int64_t) (decoded->target - address);
      char *operand = strrchr (decoded->text, ' ') + 1;

      g_snprintf (operand, decoded->text + sizeof decoded->text - operand, ".%c0x%" PRIx64,
                  distance < 0 ? '-' : '+', (uint64_t) ABS (distance));
      decoded->has_target = false;
    }
  else if (target && (!stays || decoded->flow == KILN_FLOW_CALL))
    {
      const char *name = kiln_symbolizer_get_symbol_name (code->symbolizer, target, false);

      *target_name =
          decoded->target == target->address
              ? g_strdup (name)
              : g_strdup_printf ("%s+0x%" PRIx64, name, decoded->target - target->address);
    }
  return true;
}

const char *
kiln_codebase_find_line (KilnCodebase *self, uint32_t address, uint32_t *line)
{
  const KilnAddress *row = &self->profile->addresses[address];
  const char *file;

  if (self->profile->binaries[row->binary].found != KILN_FOUND_DEBUG_INFO)
    return NULL;

  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (self);
  const KilnCode *code = kiln_codebase_open (self, row->binary, NULL);
  return code && kiln_symbolizer_get_line (code->symbolizer, row->address, &file, line) ? file
                                                                                        : NULL;
}

char *
kiln_codebase_format_place (KilnCodebase *self, uint32_t address)
{
  uint32_t line;
  const char *file = kiln_codebase_find_line (self, address, &line);

  return file ? kiln_format_line (file, line)
              : g_strdup_printf ("0x%" PRIx64, self->profile->addresses[address].address);
}

char *
kiln_format_line (const char *path, uint32_t line)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *text = g_strdup_printf ("%s:%u", name, line);

  return kiln_format_printable (text);
}

char *
kiln_format_instruction (const char *text, const char *target_name)
{
  if (!target_name)
    return g_strdup (text);

  const char *offset = g_strrstr (target_name, "+0x");
  g_autofree char *function =
      g_strndup (target_name, offset ? (size_t) (offset - target_name) : strlen (target_name));
  g_autofree char *name = kiln_name_shorten (function);
  g_autofree char *named = g_strdup_printf ("%.*s %s%s", (int) (strrchr (text, ' ') - text), text,
                                            name, offset ? offset : "");
  return kiln_format_printable (named);
}
