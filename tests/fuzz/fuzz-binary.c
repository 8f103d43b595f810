/* A binary: its sections, symbols, PLT, debug data and unwind tables. */
#include "symbols/kiln-symbolizer.h"
#include "test-fuzz.h"
#include "unwind/kiln-unwinder.h"

#define CODE_START 0x400000
#define N_PLACES 24

static void
unwind_from (KilnUnwinder *unwinder,
             const KilnAddressSpace *space,
             uint64_t offset,
             const uint8_t *data,
             size_t size)
{
  const uint64_t registers[] = { 0x7000100, 0x7000000, CODE_START + offset };
  const KilnStackCopy snapshot = { .space = space,
                                   .register_mask = 7 << 6,
                                   .registers = registers,
                                   .stack = data,
                                   .stack_size = size };
  uint64_t frames[KILN_MAX_UNWOUND_FRAMES];
  KilnCut cut;

  kiln_unwinder_unwind (unwinder, &snapshot, frames, &cut);
  g_assert_cmpint (cut, <, KILN_N_CUTS);
}

static void
look_up (KilnSymbolizer *symbolizer, uint64_t address, GArray *scopes)
{
  const char *file;
  uint32_t line;

  kiln_symbolizer_get_scopes (symbolizer, address, scopes);
  g_free (kiln_symbolizer_name_data (symbolizer, address));
  g_free (kiln_symbolizer_name_relocation (symbolizer, address, 8));
  if (kiln_symbolizer_get_line (symbolizer, address, &file, &line))
    kiln_symbolizer_describe_source (symbolizer, address, file);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd;
  g_autofree char *path = test_fuzz_make_file (data, size, &fd);
  const KilnSearchPaths paths = { 0 };
  const KilnDsoId id = { .kind = KILN_BINARY_USER, .path = path };
  KilnLocator locator = { .paths = &paths, .recording_path = "", .recording_dir = "" };
  g_autoptr (KilnDso) dso = kiln_dso_new (&id, &locator);
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  KilnUnwindTables *tables = kiln_unwind_tables_new (dso);
  KilnUnwinder *unwinder = kiln_unwinder_new (false);
  KilnAddressSpace *space = NULL;

  kiln_dso_prepare (dso);
  kiln_address_space_map (&space, &(KilnMapping){ CODE_START, CODE_START + size, 0, tables, dso },
                          1);

  const KilnElf *file = kiln_dso_get_code_file (dso);
  for (size_t i = 0; file && i < MIN (file->n_sections, N_PLACES); i++)
    {
      const GElf_Shdr *section = &file->sections[i].header;

      for (uint64_t step = 0, address; step < N_PLACES && section->sh_flags & SHF_EXECINSTR; step++)
        {
          uint64_t offset = section->sh_offset + section->sh_size / N_PLACES * step + step;

          if (kiln_dso_offset_to_address (dso, offset, &address))
            look_up (kiln_dso_get_symbolizer (dso), address, scopes);
          unwind_from (unwinder, space, offset, data, size);
        }
    }
  kiln_address_space_unref (space);
  kiln_unwinder_free (unwinder);
  kiln_unwind_tables_free (tables);
  close (fd);
  return 0;
}
