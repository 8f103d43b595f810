#include "ingest/kiln-moved-code.h"

#define HUGE_PAGE_SIZE (UINT64_C (2) << 20)

KilnMovableCode
kiln_movable_code_copy (const KilnMovableCode *code)
{
  return (KilnMovableCode){ code->program, kiln_address_space_ref (code->libraries) };
}

void
kiln_movable_code_clear (KilnMovableCode *code)
{
  kiln_address_space_unref (code->libraries);
  *code = (KilnMovableCode){ 0 };
}

void
kiln_movable_code_add (KilnMovableCode *code, const KilnMapping *file)
{
  KilnMapping library = *file;

  if (!code->program.owner)
    code->program = *file;
  if (file->end - file->start < HUGE_PAGE_SIZE)
    library.owner = NULL;
  kiln_address_space_map (&code->libraries, &library, 0);
}

static bool
intersect (const KilnMapping *file, const KilnMapping *copy, KilnMapping *moved)
{
  *moved = kiln_mapping_resize (file, MAX (file->start, copy->start), MIN (file->end, copy->end));
  return moved->start < moved->end;
}

static bool
is_huge (const KilnMapping *mapping)
{
  return (mapping->start | mapping->end) % HUGE_PAGE_SIZE == 0;
}

bool
kiln_movable_code_find (const KilnMovableCode *code, const KilnMapping *copy, KilnMapping *moved)
{
  const KilnMapping *library = kiln_address_space_find (code->libraries, copy->start);

  return intersect (&code->program, copy, moved)
         || (library && copy->end <= library->end && is_huge (copy)
             && intersect (library, copy, moved));
}

bool
kiln_find_code_moved_earlier (const KilnMapping *file, const KilnMapping *copy, KilnMapping *moved)
{
  const KilnElf *elf = file->end == copy->start || copy->end == file->start
                           ? kiln_unwind_tables_get_file (file->tables)
                           : NULL;

  for (uint32_t i = 0; elf && i < elf->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, i);
      uint64_t start = file->start - file->offset + segment->p_offset;
      KilnMapping whole = kiln_mapping_resize (file, start, start + segment->p_filesz);

      if (segment->p_flags & PF_X && intersect (&whole, file, moved))
        return intersect (&whole, copy, moved);
    }
  return false;
}
