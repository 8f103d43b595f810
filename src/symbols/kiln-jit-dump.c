#include "symbols/kiln-jit-dump.h"

#include <glib/gi18n-lib.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-regular-file.h"
#include "symbols/kiln-runtime-name.h"

#define MAGIC 0x4a695444
#define MAX_DUMP_SIZE ((size_t) 2 << 30)
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define LOAD_NAME_OFFSET 56
#define MOVE_SIZE 64
#define LINES_OFFSET 32
#define LINE_NAME_OFFSET 16
#define UNWINDING_OFFSET 40
/* V8 adds the size of the ELF header that perf inject puts before the code. */
#define V8_LINE_SHIFT 0x40

typedef enum
{
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES,
  RECORD_UNWINDING = 4,
} RecordKind;

/* Code at one address from one time on. */
typedef struct
{
  uint64_t time;
  uint64_t address;
  uint64_t size;
  uint64_t offset;
  const char *name;
} Placement;

/* A function as it was first loaded, with the records that came before it. */
typedef struct
{
  Placement placement;
  KilnBytes lines, unwinding;
} Code;

struct _KilnJitDump
{
  GBytes *contents;
  KilnBytes file;
  bool big_endian;
  GArray *placements; /* by time */
  KilnRangeIndex index;
  GArray *codes;
  KilnRangeIndex by_offset; /* of the codes */
  bool has_lines;
};

static uint64_t
get (const KilnJitDump *dump, KilnBytes bytes, uint64_t offset, unsigned size)
{
  return kiln_bytes_get (bytes, offset, size, dump->big_endian);
}

static void
read_load (KilnJitDump *dump, KilnBytes record, Code code, KilnIdMap *by_serial)
{
  KilnBytes rest = kiln_bytes_slice (record, LOAD_NAME_OFFSET, SIZE_MAX);
  uint64_t size = get (dump, record, 40, 8);

  if (size >= rest.size || !memchr (rest.data, '\0', rest.size - size))
    return;

  Placement placement = {
    .time = get (dump, record, 8, 8),
    .address = get (dump, record, 32, 8),
    .size = size,
    .offset = record.data + record.size - size - dump->file.data,
    .name = (const char *) rest.data,
  };
  kiln_id_map_intern (by_serial, get (dump, record, 48, 8), 0, dump->placements->len);
  g_array_append_val (dump->placements, placement);

  code.placement = placement;
  if (get (dump, code.lines, 16, 8) != placement.address)
    code.lines.size = 0;
  dump->has_lines |= code.lines.size > 0;
  if (code.lines.size == 0 && code.unwinding.size == 0)
    return;
  kiln_range_index_add (&dump->by_offset, placement.offset, placement.offset + size,
                        dump->codes->len);
  g_array_append_val (dump->codes, code);
}

static void
read_move (KilnJitDump *dump, KilnBytes record, const KilnIdMap *by_serial)
{
  uint32_t load = kiln_id_map_lookup (by_serial, get (dump, record, 56, 8), 0);

  if (load == KILN_NONE || record.size < MOVE_SIZE)
    return;

  Placement placement = g_array_index (dump->placements, Placement, load);
  placement.time = get (dump, record, 8, 8);
  placement.address = get (dump, record, 40, 8);
  g_array_append_val (dump->placements, placement);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  const Placement *left = a, *right = b;

  return (left->time > right->time) - (left->time < right->time);
}

static void
read_records (KilnJitDump *dump)
{
  g_auto (KilnIdMap) by_serial = { 0 };
  Code next = { 0 };

  for (uint64_t at = get (dump, dump->file, 8, 4), size;; at += size)
    {
      size = get (dump, dump->file, at + 4, 4);

      KilnBytes record = kiln_bytes_slice (dump->file, at, size);
      if (size < RECORD_HEADER_SIZE || record.size < size)
        break;
      switch (get (dump, record, 0, 4))
        {
        case RECORD_LOAD:
          read_load (dump, record, next, &by_serial);
          next = (Code){ 0 };
          break;
        case RECORD_MOVE:
          read_move (dump, record, &by_serial);
          break;
        case RECORD_LINES:
          next.lines = record;
          break;
        case RECORD_UNWINDING:
          next.unwinding = record;
          break;
        default:
          break;
        }
    }
  kiln_range_index_sort (&dump->by_offset);
  g_array_sort (dump->placements, compare_times);
  for (uint32_t i = 0; i < dump->placements->len; i++)
    {
      const Placement *placement = &g_array_index (dump->placements, Placement, i);
      kiln_range_index_add (&dump->index, placement->address, placement->address + placement->size,
                            i);
    }
  kiln_range_index_sort (&dump->index);
}

KilnJitDump *
kiln_jit_dump_new (GBytes *contents, GError **error)
{
  g_autoptr (KilnJitDump) dump = g_new0 (KilnJitDump, 1);

  dump->contents = contents;
  dump->file.data = g_bytes_get_data (contents, &dump->file.size);
  dump->placements = g_array_new (FALSE, FALSE, sizeof (Placement));
  dump->codes = g_array_new (FALSE, FALSE, sizeof (Code));
  dump->big_endian = kiln_bytes_get (dump->file, 0, 4, true) == MAGIC;
  if (get (dump, dump->file, 0, 4) != MAGIC || dump->file.size < HEADER_SIZE)
    {
      g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                           _ ("It is not a jitdump file."));
      return NULL;
    }
  read_records (dump);
  return g_steal_pointer (&dump);
}

KilnJitDump *
kiln_jit_dump_open (const char *path, GError **error)
{
  GBytes *contents = kiln_regular_file_read (path, MAX_DUMP_SIZE, error);

  return contents ? kiln_jit_dump_new (contents, error) : NULL;
}

void
kiln_jit_dump_free (KilnJitDump *dump)
{
  g_bytes_unref (dump->contents);
  g_array_unref (dump->placements);
  g_array_unref (dump->codes);
  kiln_range_index_clear (&dump->index);
  kiln_range_index_clear (&dump->by_offset);
  g_free (dump);
}

uint16_t
kiln_jit_dump_get_machine (const KilnJitDump *dump)
{
  return get (dump, dump->file, 12, 4);
}

KilnBytes
kiln_jit_dump_get_contents (const KilnJitDump *dump)
{
  return dump->file;
}

bool
kiln_jit_dump_counts_ticks (const KilnJitDump *dump)
{
  return get (dump, dump->file, 32, 8) & 1;
}

bool
kiln_jit_dump_find (const KilnJitDump *dump, uint64_t address, uint64_t time, uint64_t *offset)
{
  const Placement *placements = (const Placement *) dump->placements->data;
  uint32_t low = 0, high = dump->placements->len;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (placements[middle].time <= time)
        low = middle + 1;
      else
        high = middle;
    }

  uint32_t found = kiln_range_index_find_below (&dump->index, address, low);
  if (found != KILN_NONE)
    *offset = placements[found].offset + (address - placements[found].address);
  return found != KILN_NONE;
}

static Code
find_code (const KilnJitDump *dump, uint64_t offset)
{
  uint32_t index = kiln_range_index_find (&dump->by_offset, offset);

  return index == KILN_NONE ? (Code){ 0 } : g_array_index (dump->codes, Code, index);
}

bool
kiln_jit_dump_get_unwinding (const KilnJitDump *dump, uint64_t offset, KilnJitUnwinding *unwinding)
{
  Code code = find_code (dump, offset);
  KilnBytes both =
      kiln_bytes_slice (code.unwinding, UNWINDING_OFFSET, get (dump, code.unwinding, 16, 8));
  uint64_t header_size = get (dump, code.unwinding, 24, 8);

  if (header_size >= both.size)
    return false;
  *unwinding = (KilnJitUnwinding){ code.placement.offset, code.placement.size,
                                   kiln_bytes_slice (both, 0, both.size - header_size),
                                   kiln_bytes_slice (both, both.size - header_size, header_size) };
  return true;
}

/* Node 20 writes rubbish, NULs included, over the start of a file's name. The name therefore ends
 * at the NUL that the address of the next entry follows. Returns: its length, from @at. */
static uint64_t
measure_file_name (const KilnJitDump *dump, const Code *code, uint64_t at, bool is_last)
{
  uint64_t end = at;

  while (end < code->lines.size
         && (code->lines.data[end] != '\0'
             || (!is_last
                 && get (dump, code->lines, end + 1, 8) - code->placement.address
                        > code->placement.size + V8_LINE_SHIFT)))
    end++;
  return end - at;
}

bool
kiln_jit_dump_get_line (const KilnJitDump *dump, uint64_t offset, const char **file, uint32_t *line)
{
  Code code = find_code (dump, offset);
  uint64_t address = code.placement.address + (offset - code.placement.offset);
  bool is_v8 = code.lines.size > 0 && kiln_runtime_name_is_v8 (code.placement.name);

  *line = 0;
  for (uint64_t at = LINES_OFFSET, left = get (dump, code.lines, 24, 8);
       left > 0 && at + LINE_NAME_OFFSET < code.lines.size
       && get (dump, code.lines, at, 8) <= address + (is_v8 ? V8_LINE_SHIFT : 0);
       left--)
    {
      const char *name = kiln_bytes_get_string (code.lines, at + LINE_NAME_OFFSET);

      /* "\xff" stands for the name before. */
      if (*line == 0 || g_strcmp0 (name, "\xff") != 0)
        *file = name && *name && g_utf8_validate (name, -1, NULL)
                        && (!is_v8 || *name == '/' || strchr (name, ':'))
                    ? name
                    : NULL;
      *line = get (dump, code.lines, at + 8, 4);
      at +=
          LINE_NAME_OFFSET + measure_file_name (dump, &code, at + LINE_NAME_OFFSET, left == 1) + 1;
    }
  return *line > 0;
}

bool
kiln_jit_dump_has_lines (const KilnJitDump *dump)
{
  return dump->has_lines;
}

void
kiln_jit_dump_add_symbols (const KilnJitDump *dump, KilnSymbolTable *table)
{
  for (uint32_t i = 0; i < dump->placements->len; i++)
    {
      const Placement *placement = &g_array_index (dump->placements, Placement, i);
      kiln_symbol_table_add (table, placement->offset, placement->size, placement->name,
                             KILN_RANK_SIZED);
    }
}
