/* One unit's part of .debug_line: its files, and the line of each instruction.
 *
 * libdw's reader does not serve. It decodes all lines to give one file name, drops the checksums of
 * files, and sorts the lines of functions that the linker discarded in among those of live code.
 */
#pragma once

#include "symbols/kiln-cursor.h"
#include "symbols/kiln-debug-data.h"

#define KILN_MD5_SIZE 16

typedef struct
{
  const char *name;
  uint64_t dir;
  const uint8_t *md5; /* or NULL */
  uint32_t last_line; /* the highest with code, once the lines are decoded */
  const char *path;   /* free for the caller */
} KilnLineFile;

typedef struct
{
  GArray *dirs, *files; /* KilnLineFile, by their numbers; unused ones have no name */

  /*< private >*/
  uint8_t address_step, line_range;
  int8_t line_base;
  KilnBytes n_operands; /* of each standard opcode */
  KilnCursor program;
  GArray *rows, *sequences;
  KilnRangeIndex index;
} KilnLineTable;

/* Reads only the header. Returns: (transfer full): the table; it is empty if that is damaged. */
KilnLineTable *kiln_line_table_new (const KilnDwarfSections *sections, uint64_t offset);
void kiln_line_table_free (KilnLineTable *table);

/* Decodes the lines of the code of @data, unless that has been done. */
void kiln_line_table_decode (KilnLineTable *table, const KilnDebugData *data);
/* Where the linker folded several functions into one, takes that which starts nearest to
 * @function_line. Returns: whether @address has a line. */
bool kiln_line_table_find (const KilnLineTable *table,
                           uint64_t address,
                           uint32_t function_line,
                           uint32_t *file,
                           uint32_t *line);
