#include "symbols/kiln-jit-dump.h"

#include <glib/gi18n-lib.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-regular-file.h"

#define MAGIC 0x4a695444
#define MAX_DUMP_SIZE ((size_t) 2 << 30)
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define LOAD_NAME_OFFSET 56
#define MOVE_SIZE 64

typedef enum
{
  RECORD_LOAD,
  RECORD_MOVE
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

struct _KilnJitDump
{
  GBytes *contents;
  KilnBytes file;
  bool big_endian;
  GArray *placements; /* by time */
  KilnRangeIndex index;
};

static uint64_t
get (const KilnJitDump *dump, KilnBytes bytes, uint64_t offset, unsigned size)
{
  return kiln_bytes_get (bytes, offset, size, dump->big_endian);
}

static void
read_load (KilnJitDump *dump, KilnBytes record, KilnIdMap *by_serial)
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

  for (uint64_t at = get (dump, dump->file, 8, 4), size;; at += size)
    {
      size = get (dump, dump->file, at + 4, 4);

      KilnBytes record = kiln_bytes_slice (dump->file, at, size);
      if (size < RECORD_HEADER_SIZE || record.size < size)
        break;
      if (get (dump, record, 0, 4) == RECORD_LOAD)
        read_load (dump, record, &by_serial);
      else if (get (dump, record, 0, 4) == RECORD_MOVE)
        read_move (dump, record, &by_serial);
    }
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
  kiln_range_index_clear (&dump->index);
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
