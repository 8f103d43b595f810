#include "symbols/kiln-die-scanner.h"

#include <dwarf.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-cursor.h"
#include "symbols/kiln-dwarf-image.h"

#define VARIABLE_SIZE UINT32_MAX

/* Attributes of fixed sizes, and then one that must be read. */
typedef struct
{
  uint32_t fixed_size;
  uint16_t form; /* 0 in an abbreviation's last step */
  bool is_sibling;
} Step;

typedef struct
{
  uint32_t first_step;
  uint16_t tag;
  bool has_children, has_code;
} Abbreviation;

/* The children of a DIE, as far as they have been asked for. */
typedef struct
{
  GPtrArray *starts;
  KilnDieIter iter;
  bool has_more;
} Children;

typedef struct _KilnScannedUnit
{
  const uint8_t *start, *end;
  uint8_t address_size, offset_size, reference_size;
  KilnCursor unread; /* abbreviations */
  GArray *abbreviations;
  GArray *steps;
  uint32_t n_in_order;  /* those whose code is their index plus one, as is usual */
  KilnIdMap by_code;    /* the others */
  GHashTable *children; /* by the address of the parent */
} Unit;

struct _KilnDieScanner
{
  GHashTable *units; /* by Dwarf_CU */
};

static void
free_children (gpointer children)
{
  g_ptr_array_unref (((Children *) children)->starts);
  g_free (children);
}

static void
free_unit (gpointer data)
{
  Unit *unit = data;

  g_array_unref (unit->abbreviations);
  g_array_unref (unit->steps);
  kiln_id_map_clear (&unit->by_code);
  g_hash_table_unref (unit->children);
  g_free (unit);
}

KilnDieScanner *
kiln_die_scanner_new (void)
{
  KilnDieScanner *scanner = g_new (KilnDieScanner, 1);

  scanner->units = g_hash_table_new_full (NULL, NULL, NULL, free_unit);
  return scanner;
}

void
kiln_die_scanner_free (KilnDieScanner *scanner)
{
  g_hash_table_unref (scanner->units);
  g_free (scanner);
}

void
kiln_die_scanner_forget (KilnDieScanner *scanner, const Dwarf_Die *die)
{
  g_hash_table_remove (scanner->units, die->cu);
}

static Unit *
get_unit (KilnDieScanner *scanner, Dwarf_CU *cu)
{
  Unit *unit = g_hash_table_lookup (scanner->units, cu);
  Dwarf_Die root;
  Dwarf_Half version;
  Dwarf_Off offset;
  uint8_t address_size, offset_size;

  if (unit || !dwarf_cu_die (cu, &root, &version, &offset, &address_size, &offset_size, NULL, NULL))
    return unit;

  KilnCursor bytes = kiln_dwarf_image_get_unit (&root);
  unit = g_new (Unit, 1);
  *unit = (Unit){
    .start = bytes.rest.data,
    .end = bytes.rest.data + bytes.rest.size,
    .address_size = address_size,
    .offset_size = offset_size,
    .reference_size = version == 2 ? address_size : offset_size,
    .unread = { kiln_bytes_slice (
                    kiln_dwarf_image_get_section (dwarf_cu_getdwarf (cu), KILN_DWARF_ABBREV),
                    offset, SIZE_MAX),
                bytes.big_endian },
    .abbreviations = g_array_new (FALSE, FALSE, sizeof (Abbreviation)),
    .steps = g_array_new (FALSE, FALSE, sizeof (Step)),
    .children = g_hash_table_new_full (NULL, NULL, NULL, free_children),
  };
  g_hash_table_insert (scanner->units, cu, unit);
  return unit;
}

static inline uint32_t
get_form_size (const Unit *unit, uint64_t form)
{
  switch (form)
    {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_addr:
      return unit->address_size;
    case DW_FORM_ref_addr:
      return unit->reference_size;
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return unit->offset_size;
    default:
      return VARIABLE_SIZE;
    }
}

/* Returns: the code of the abbreviation that it has added, or 0 at the end. */
static uint64_t
read_abbreviation (Unit *unit)
{
  KilnCursor cursor = unit->unread;
  uint64_t code = kiln_cursor_leb128 (&cursor, false);
  Abbreviation abbreviation = { unit->steps->len };
  Step step = { 0 };

  if (code == 0)
    return 0;
  abbreviation.tag = kiln_cursor_leb128 (&cursor, false);
  abbreviation.has_children = kiln_cursor_byte (&cursor);
  while (true)
    {
      uint64_t name = kiln_cursor_leb128 (&cursor, false);
      uint64_t form = kiln_cursor_leb128 (&cursor, false);
      uint32_t size = get_form_size (unit, form);

      if (form == 0)
        break;
      if (form == DW_FORM_implicit_const)
        kiln_cursor_leb128 (&cursor, true);
      abbreviation.has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
      step.is_sibling = name == DW_AT_sibling && form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
      if (size != VARIABLE_SIZE && !step.is_sibling)
        {
          step.fixed_size += size;
          continue;
        }
      step.form = MIN (form, UINT16_MAX);
      g_array_append_val (unit->steps, step);
      step = (Step){ 0 };
    }
  g_array_append_val (unit->steps, step);
  if (unit->n_in_order == unit->abbreviations->len && code == unit->n_in_order + 1)
    unit->n_in_order++;
  else
    kiln_id_map_intern (&unit->by_code, code, 0, unit->abbreviations->len);
  g_array_append_val (unit->abbreviations, abbreviation);
  unit->unread = cursor;
  return code;
}

/* Returns: the index of the abbreviation, or KILN_NONE. */
static inline uint32_t
find_abbreviation (Unit *unit, uint64_t code)
{
  if (G_LIKELY (code <= unit->n_in_order))
    return code - 1;

  uint32_t index = kiln_id_map_lookup (&unit->by_code, code, 0);
  for (uint64_t read; index == KILN_NONE && (read = read_abbreviation (unit));)
    if (read == code)
      index = unit->abbreviations->len - 1;
  return index;
}

/* After a form that it does not know, @cursor is at its end. */
static inline void
skip_value (const Unit *unit, KilnCursor *cursor, uint64_t form)
{
  switch (form == DW_FORM_indirect ? form = kiln_cursor_leb128 (cursor, false) : form)
    {
    case DW_FORM_string:
      kiln_cursor_string (cursor);
      break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
      kiln_cursor_take (cursor, kiln_cursor_leb128 (cursor, false));
      break;
    case DW_FORM_block1:
    case DW_FORM_block2:
    case DW_FORM_block4:
      kiln_cursor_take (cursor, kiln_cursor_number (cursor, form == DW_FORM_block1   ? 1
                                                            : form == DW_FORM_block2 ? 2
                                                                                     : 4));
      break;
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      kiln_cursor_leb128 (cursor, false);
      break;
    default:
      kiln_cursor_take (cursor, get_form_size (unit, form));
    }
}

/* Moves @cursor past the attributes of a DIE. If @may_jump and one tells where the sibling is, it
 * goes there. Returns: whether it is at the DIE's first child. */
static inline bool
skip_attributes (const Unit *unit, KilnCursor *cursor, uint32_t index, bool may_jump)
{
  const Abbreviation *abbreviation = &g_array_index (unit->abbreviations, Abbreviation, index);

  for (const Step *step = &g_array_index (unit->steps, Step, abbreviation->first_step);; step++)
    {
      kiln_cursor_take (cursor, step->fixed_size);
      if (step->form == 0)
        return abbreviation->has_children;
      if (!step->is_sibling || !may_jump)
        {
          skip_value (unit, cursor, step->form);
          continue;
        }

      uint64_t sibling = step->form == DW_FORM_ref4 ? kiln_cursor_number (cursor, 4)
                         : step->form == DW_FORM_ref_udata
                             ? kiln_cursor_leb128 (cursor, false)
                             : kiln_cursor_number (cursor, get_form_size (unit, step->form));
      /* One that points backwards wraps around to the end. */
      kiln_cursor_take (cursor, sibling - (cursor->rest.data - unit->start));
      return false;
    }
}

static inline KilnCursor
make_cursor (const Unit *unit, const uint8_t *place)
{
  return (KilnCursor){ { place, unit->end - place }, unit->unread.big_endian };
}

static inline bool
move_to (KilnDieIter *iter, KilnCursor cursor)
{
  iter->die = (Dwarf_Die){ .addr = (void *) cursor.rest.data, .cu = iter->die.cu };
  iter->abbreviation = find_abbreviation (iter->unit, kiln_cursor_leb128 (&cursor, false));
  if (iter->abbreviation == KILN_NONE)
    return false;

  const Abbreviation *abbreviation =
      &g_array_index (iter->unit->abbreviations, Abbreviation, iter->abbreviation);
  iter->attributes = cursor.rest.data;
  iter->tag = abbreviation->tag;
  iter->has_children = abbreviation->has_children;
  iter->has_code = abbreviation->has_code;
  return true;
}

bool
kiln_die_scanner_first_child (KilnDieScanner *scanner, const Dwarf_Die *parent, KilnDieIter *iter)
{
  Unit *unit = get_unit (scanner, parent->cu);

  *iter = (KilnDieIter){ *parent, .unit = unit };
  if (!unit
      || (uintptr_t) parent->addr - (uintptr_t) unit->start >= (size_t) (unit->end - unit->start)
      || !move_to (iter, make_cursor (unit, parent->addr)))
    return false;

  KilnCursor cursor = make_cursor (unit, iter->attributes);
  return skip_attributes (unit, &cursor, iter->abbreviation, false) && move_to (iter, cursor);
}

bool
kiln_die_iter_next (KilnDieIter *iter)
{
  Unit *unit = iter->unit;
  KilnCursor cursor = make_cursor (unit, iter->attributes);

  for (size_t depth = skip_attributes (unit, &cursor, iter->abbreviation, true); depth > 0;)
    {
      uint64_t code = kiln_cursor_leb128 (&cursor, false);
      uint32_t index = find_abbreviation (unit, code);

      if (code == 0)
        depth--;
      else if (index == KILN_NONE)
        return false;
      else
        depth += skip_attributes (unit, &cursor, index, true);
    }
  return move_to (iter, cursor);
}

bool
kiln_die_scanner_descend (KilnDieScanner *scanner, Dwarf_Die *scope, const Dwarf_Die *target)
{
  Unit *unit = get_unit (scanner, scope->cu);

  if (!unit)
    return false;

  Children *children = g_hash_table_lookup (unit->children, scope->addr);
  if (!children)
    {
      children = g_new (Children, 1);
      children->starts = g_ptr_array_new ();
      children->has_more = kiln_die_scanner_first_child (scanner, scope, &children->iter);
      g_hash_table_insert (unit->children, scope->addr, children);
    }
  for (; children->has_more && children->iter.die.addr <= target->addr;
       children->has_more = kiln_die_iter_next (&children->iter))
    g_ptr_array_add (children->starts, children->iter.die.addr);

  uint32_t low = 0, high = children->starts->len;
  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (children->starts->pdata[middle] <= target->addr)
        low = middle + 1;
      else
        high = middle;
    }
  if (low > 0)
    *scope = (Dwarf_Die){ .addr = children->starts->pdata[low - 1], .cu = scope->cu };
  return low > 0;
}
