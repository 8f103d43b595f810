#include "symbols/kiln-line-table.h"

#include <dwarf.h>

typedef struct
{
  uint64_t address;
  uint32_t file, line;
} Row;

typedef struct
{
  const KilnDwarfSections *sections;
  KilnCursor cursor;
  unsigned offset_size;
} Header;

/* Sets @number or @text, or passes over the value. */
static void
read_form (Header *header, uint64_t form, uint64_t *number, const char **text)
{
  KilnCursor *cursor = &header->cursor;

  switch (form)
    {
    case DW_FORM_string:
      *text = kiln_cursor_string (cursor);
      break;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
      *text = kiln_bytes_get_string (
          header->sections->bytes[form == DW_FORM_strp ? KILN_DWARF_STR : KILN_DWARF_LINE_STR],
          kiln_cursor_number (cursor, header->offset_size));
      break;
    case DW_FORM_udata:
      *number = kiln_cursor_leb128 (cursor, false);
      break;
    case DW_FORM_data1:
    case DW_FORM_data2:
      *number = kiln_cursor_number (cursor, form == DW_FORM_data1 ? 1 : 2);
      break;
    case DW_FORM_data4:
    case DW_FORM_data8:
      *number = kiln_cursor_number (cursor, form == DW_FORM_data4 ? 4 : 8);
      break;
    default:
      kiln_cursor_take (cursor, form == DW_FORM_data16  ? KILN_MD5_SIZE
                                : form == DW_FORM_block ? kiln_cursor_leb128 (cursor, false)
                                                        : SIZE_MAX);
    }
}

/* DWARF 5 says first which fields the entries have. */
static void
read_entries (Header *header, GArray *entries)
{
  static const uint8_t no_md5[KILN_MD5_SIZE];
  KilnCursor *cursor = &header->cursor;
  uint8_t n_fields = kiln_cursor_byte (cursor);
  KilnCursor fields = *cursor;

  for (int i = 0; i < 2 * n_fields; i++)
    kiln_cursor_leb128 (cursor, false);
  for (uint64_t left = kiln_cursor_leb128 (cursor, false);
       left > 0 && n_fields > 0 && cursor->rest.size > 0; left--)
    {
      KilnCursor field = fields;
      KilnLineFile entry = { 0 }, other;

      for (int i = 0; i < n_fields; i++)
        {
          uint64_t meaning = kiln_cursor_leb128 (&field, false);

          if (meaning == DW_LNCT_MD5 && cursor->rest.size >= KILN_MD5_SIZE
              && memcmp (cursor->rest.data, no_md5, KILN_MD5_SIZE) != 0)
            entry.md5 = cursor->rest.data;
          read_form (header, kiln_cursor_leb128 (&field, false),
                     meaning == DW_LNCT_directory_index ? &entry.dir : &other.dir,
                     meaning == DW_LNCT_path ? &entry.name : &other.name);
        }
      g_array_append_val (entries, entry);
    }
}

/* Before DWARF 5, entries count from 1, and a file has a folder, a time and a size. */
static void
read_old_entries (KilnCursor *cursor, GArray *entries, bool are_files)
{
  g_array_set_size (entries, 1);
  for (KilnLineFile entry = { 0 }; *(entry.name = kiln_cursor_string (cursor));)
    {
      entry.dir = are_files ? kiln_cursor_leb128 (cursor, false) : 0;
      for (int i = 0; i < 2 && are_files; i++)
        kiln_cursor_leb128 (cursor, false);
      g_array_append_val (entries, entry);
    }
}

KilnLineTable *
kiln_line_table_new (const KilnDwarfSections *sections, uint64_t offset)
{
  KilnLineTable *table = g_new0 (KilnLineTable, 1);
  KilnCursor rest = { kiln_bytes_slice (sections->bytes[KILN_DWARF_LINE], offset, SIZE_MAX),
                      kiln_elf_is_big_endian (sections->elf) };
  Header header = { sections, rest };
  KilnCursor *cursor = &header.cursor;

  table->dirs = g_array_new (FALSE, TRUE, sizeof (KilnLineFile));
  table->files = g_array_new (FALSE, TRUE, sizeof (KilnLineFile));
  table->program = kiln_cursor_unit (&rest, &header.offset_size);

  uint16_t version = kiln_cursor_number (&table->program, 2);
  kiln_cursor_take (&table->program, version >= 5 ? 2 : 0); /* the size of addresses */
  cursor->rest =
      kiln_cursor_take (&table->program, kiln_cursor_number (&table->program, header.offset_size));
  table->address_step = kiln_cursor_byte (cursor);
  kiln_cursor_take (cursor, version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
  table->line_base = (int8_t) kiln_cursor_byte (cursor);
  table->line_range = kiln_cursor_byte (cursor);
  table->n_operands = kiln_cursor_take (cursor, (uint8_t) (kiln_cursor_byte (cursor) - 1));
  if (version >= 5)
    {
      read_entries (&header, table->dirs);
      read_entries (&header, table->files);
    }
  else
    {
      read_old_entries (cursor, table->dirs, false);
      read_old_entries (cursor, table->files, true);
    }
  return table;
}

void
kiln_line_table_free (KilnLineTable *table)
{
  g_array_unref (table->dirs);
  g_array_unref (table->files);
  g_clear_pointer (&table->rows, g_array_unref);
  g_clear_pointer (&table->sequences, g_array_unref);
  kiln_range_index_clear (&table->index);
  g_free (table);
}

/* Ends at @end the sequence whose rows start at @first, or drops it if its code was discarded. */
static void
end_sequence (KilnLineTable *table, const KilnDebugData *data, uint32_t first, uint64_t end)
{
  KilnSpan sequence = { first, table->rows->len - first };
  const Row *rows = (const Row *) table->rows->data;

  if (sequence.count == 0 || !kiln_debug_data_is_live (data, rows[first].address))
    {
      g_array_set_size (table->rows, first);
      return;
    }
  for (uint32_t i = first; i < table->rows->len; i++)
    if (rows[i].file < table->files->len && rows[i].line <= INT32_MAX)
      {
        KilnLineFile *file = &g_array_index (table->files, KilnLineFile, rows[i].file);

        file->last_line = MAX (file->last_line, rows[i].line);
      }
  kiln_range_index_add (&table->index, rows[first].address, end, table->sequences->len);
  g_array_append_val (table->sequences, sequence);
}

static void
run_standard_opcode (KilnLineTable *table, uint8_t opcode, Row *row)
{
  KilnCursor *program = &table->program;

  switch (opcode)
    {
    case DW_LNS_copy:
      g_array_append_vals (table->rows, row, 1);
      break;
    case DW_LNS_advance_pc:
      row->address += kiln_cursor_leb128 (program, false) * table->address_step;
      break;
    case DW_LNS_advance_line:
      row->line += kiln_cursor_leb128 (program, true);
      break;
    case DW_LNS_set_file:
      row->file = kiln_cursor_leb128 (program, false);
      break;
    case DW_LNS_const_add_pc:
      row->address += (254 - table->n_operands.size) / table->line_range * table->address_step;
      break;
    case DW_LNS_fixed_advance_pc:
      row->address += kiln_cursor_number (program, 2);
      break;
    default:
      for (int i = 0; i < table->n_operands.data[opcode - 1]; i++)
        kiln_cursor_leb128 (program, false);
    }
}

void
kiln_line_table_decode (KilnLineTable *table, const KilnDebugData *data)
{
  const Row initial = { 0, 1, 1 };
  KilnCursor *program = &table->program;
  Row row = initial;

  if (table->rows)
    return;
  table->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  table->sequences = g_array_new (FALSE, FALSE, sizeof (KilnSpan));
  for (uint32_t first = 0; program->rest.size > 0 && table->line_range > 0;)
    {
      uint8_t opcode = kiln_cursor_byte (program);
      int special = opcode - (int) table->n_operands.size - 1;

      if (special >= 0)
        {
          row.address += (uint64_t) (special / table->line_range) * table->address_step;
          row.line += table->line_base + special % table->line_range;
          g_array_append_val (table->rows, row);
          continue;
        }
      if (opcode > 0)
        {
          run_standard_opcode (table, opcode, &row);
          continue;
        }

      KilnCursor extended = { kiln_cursor_take (program, kiln_cursor_leb128 (program, false)),
                              program->big_endian };
      opcode = kiln_cursor_byte (&extended);
      if (opcode == DW_LNE_set_address)
        row.address = kiln_cursor_number (&extended, MIN (extended.rest.size, 8));
      else if (opcode == DW_LNE_end_sequence)
        {
          end_sequence (table, data, first, row.address);
          first = table->rows->len;
          row = initial;
        }
    }
  kiln_range_index_sort (&table->index);
}

bool
kiln_line_table_find (const KilnLineTable *table,
                      uint64_t address,
                      uint32_t function_line,
                      uint32_t *file,
                      uint32_t *line)
{
  const Row *rows = (const Row *) table->rows->data;
  KilnSpan best = { 0 };

  for (uint32_t i = KILN_NONE;
       (i = kiln_range_index_find_below (&table->index, address, i)) != KILN_NONE;)
    {
      KilnSpan sequence = g_array_index (table->sequences, KilnSpan, i);

      if (best.count == 0
          || rows[sequence.first].line - function_line < rows[best.first].line - function_line)
        best = sequence;
    }
  if (best.count == 0)
    return false;
  while (best.count > 1)
    {
      uint32_t half = best.count / 2;

      best = rows[best.first + half].address <= address
                 ? (KilnSpan){ best.first + half, best.count - half }
                 : (KilnSpan){ best.first, half };
    }
  *file = rows[best.first].file;
  *line = rows[best.first].line;
  return *line > 0 && *line <= INT32_MAX;
}
