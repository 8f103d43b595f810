/* A paragraph of plain, printable text in which some words stand for functions. */
#pragma once

#include "analysis/kiln-cost.h"

typedef struct
{
  uint32_t start; /* in bytes */
  uint32_t end;
  uint32_t function;
} KilnLink;

typedef struct
{
  char *text;
  GArray *links; /* KilnLink, in order */
} KilnText;

void kiln_text_free (KilnText *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnText, kiln_text_free)
