/* Reduces a stack to where it leaves the user's code, and what it does from there on. Private to
 * this part. */
#pragma once

#include "explain/kiln-roles.h"
#include "profile/kiln-id-map.h"

typedef struct
{
  uint32_t function; /* the innermost that is the user's own, or KILN_NONE */
  uint32_t address;  /* where that is */
  uint32_t callee;   /* what it calls; without a function, the innermost outside the kernel */
  uint8_t rule;      /* in kiln_rules: the one that explains most */
  uint8_t advice;    /* the one with the remedy for that */
  uint8_t wait;      /* KilnWaitKind */
  bool left;         /* it is past the function's own lines and the small things inlined there */
  bool destroys;
  bool interrupted;
} KilnOrigin;

typedef struct
{
  const KilnProfile *profile;
  GArray *rows; /* KilnOrigin; the first is that of a stack without any known function */

  /*< private >*/
  KilnRuleIndex *index;
  KilnIdMap ids;
  uint32_t *stacks;    /* per stack: its row plus one, once known */
  uint16_t *functions; /* per function: its rule plus one, once known */
  GArray *pending, *frames;
} KilnOrigins;

void kiln_origins_init (KilnOrigins *self, const KilnProfile *profile);
void kiln_origins_clear (KilnOrigins *self);

/* Returns: the row for @stack. */
uint32_t kiln_origins_find (KilnOrigins *self, uint32_t stack);

/* Returns: (transfer none): a row, valid until the next is found. */
static inline const KilnOrigin *
kiln_origins_get (const KilnOrigins *self, uint32_t row)
{
  return &g_array_index (self->rows, KilnOrigin, row);
}

static inline KilnRole
kiln_origin_get_role (const KilnOrigin *origin)
{
  return kiln_rules[origin->rule].role == KILN_ROLE_MOVE ? KILN_ROLE_COPY
                                                         : kiln_rules[origin->rule].role;
}

/* Returns: the innermost function of @stack whose entry in @values is not 0, or KILN_NONE. */
uint32_t
kiln_stack_find_marked (const KilnProfile *profile, uint32_t stack, const uint32_t *values);
