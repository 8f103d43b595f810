/* The columns that tables of functions have in common. */
#pragma once

#include "tables/kiln-tables.h"

/* A table numbers its own roles from KILN_N_ROLES. */
typedef enum
{
  KILN_ROLE_SELF,
  KILN_ROLE_INCLUSIVE,
  KILN_ROLE_NAME,
  KILN_ROLE_BINARY,
  KILN_ROLE_INLINED,
  KILN_ROLE_RECURSIVE,
  KILN_N_ROLES
} KilnRole;

#define kiln_table_define(table, ...)                                                              \
  kiln_table_define_column ((table), &(KilnColumn){ __VA_ARGS__ })

/* Adds the binary and the name, which the window shows at @place under @label. */
void kiln_table_define_names (KilnTable *table, const char *label, const char *tooltip, int place);
/* Fills a cell of either column. */
void kiln_cell_set_function (KilnCell *cell,
                             const KilnColumn *column,
                             const KilnProfile *profile,
                             uint32_t function);
