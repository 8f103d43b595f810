#pragma once

#include <stdint.h>

/* One level of the inline chain at an address. */
typedef struct
{
  const char *name; /* that of its KilnFunction, but for the type arguments */
  const char *file; /* where it is defined, or NULL */
  uint32_t line;
  uint32_t call_line;
  const char *call_file;      /* where the level before calls it; NULL in the first level */
  const char *type_arguments; /* "<u8>" if the name does not tell instances of a generic apart */
} KilnScope;
