/* Goes through the children of a DIE. Most are of no interest, and libdw decodes every attribute
 * of one to find the next; this works out once, for each abbreviation, how far to skip. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct _KilnDieScanner KilnDieScanner;

typedef struct
{
  Dwarf_Die die;
  int tag;
  bool has_children;
  bool has_code; /* DW_AT_low_pc or DW_AT_ranges */

  /*< private >*/
  struct _KilnScannedUnit *unit;
  const uint8_t *attributes;
  uint32_t abbreviation;
} KilnDieIter;

/* It serves one thread, and DIEs of handles from kiln_dwarf_image_open(). */
KilnDieScanner *kiln_die_scanner_new (void);
void kiln_die_scanner_free (KilnDieScanner *scanner);
/* Frees what it has learnt about the unit of @die, which ends any iteration there. */
void kiln_die_scanner_forget (KilnDieScanner *scanner, const Dwarf_Die *die);

/* Each returns whether @iter is now at a child. */
bool
kiln_die_scanner_first_child (KilnDieScanner *scanner, const Dwarf_Die *parent, KilnDieIter *iter);
bool kiln_die_iter_next (KilnDieIter *iter);

/* DIEs have no link to their parent, but one lies between its parent and the parent's sibling.
 * Moves @scope to its child that is or holds @target. Returns: whether there is one. */
bool kiln_die_scanner_descend (KilnDieScanner *scanner, Dwarf_Die *scope, const Dwarf_Die *target);
