/* Names a function that DWARF describes. */
#pragma once

#include "symbols/kiln-die-scanner.h"

/* These three stand in for dwarf_formref_die(), dwarf_attr_integrate() and dwarf_diename(), which
 * before libdw 0.196 look for a reference of "dwz --dwarf-5" in the wrong file. */
bool kiln_die_follow (Dwarf_Die *die, unsigned name, Dwarf_Die *target);
Dwarf_Attribute *kiln_die_get_attribute (Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);
const char *kiln_die_get_name (Dwarf_Die *die);

/* Returns: the DIE that declares the function which @die is an instance or definition of. */
Dwarf_Die kiln_die_find_declaration (Dwarf_Die *die);

/* Returns: (transfer none) (nullable): its mangled name. GCC gives none to static functions. */
const char *kiln_die_get_mangled_name (Dwarf_Die *die);

/* Returns: the value of an attribute of @die or of its declaration, or 0. */
uint32_t kiln_die_get_number (Dwarf_Die *die, unsigned name);

/* Returns: (transfer full) (nullable): its name, behind those of the namespaces, types and
 * functions around it. Sets @parent to the innermost of those. */
char *kiln_die_qualify_name (Dwarf_Die *die, KilnDieScanner *scanner, Dwarf_Die *parent);
