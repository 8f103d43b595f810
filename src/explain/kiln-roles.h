/* What the functions of libraries, runtimes and the kernel do. Private to this part. */
#pragma once

#include "profile/kiln-profile.h"

/* Where a stack has several, the later one here explains the sample: the allocation inside a copy
 * is a cost of copying. */
typedef enum
{
  KILN_ROLE_NONE,
  KILN_ROLE_WORK,    /* real work, even if it is inlined or part of an interpreter */
  KILN_ROLE_LOCK,    /* takes a lock, so that all waiting under it is its caller's */
  KILN_ROLE_TIMEOUT, /* a wait with a time limit */
  KILN_ROLE_ALLOCATE,
  KILN_ROLE_FAULT,
  KILN_ROLE_FILE_FAULT,
  KILN_ROLE_IO_CALL,   /* what a read or write costs however little it moves */
  KILN_ROLE_IO_KERNEL, /* the rest of it */
  KILN_ROLE_IO_BYTES,  /* what grows with its size */
  KILN_ROLE_SYNC,
  KILN_ROLE_SLEEP,
  KILN_ROLE_CONTEND,
  KILN_ROLE_COPY,
  KILN_ROLE_COLLECT,
  KILN_ROLE_THROW,
  KILN_ROLE_SPAWN,

  /* These explain nothing alone. */
  KILN_ROLE_MOVE,      /* a copy, if the user's code calls it itself */
  KILN_ROLE_DESTROY,   /* it belongs to a copy, if there is one */
  KILN_ROLE_INTERRUPT, /* what it does has nothing to do with the code that it stops */
} KilnRole;

typedef enum
{
  KILN_RULE_LIBRARY,
  KILN_RULE_ANYWHERE, /* the user's own functions too, which then count as a library's */
  KILN_RULE_KERNEL,
  KILN_RULE_SCRIPT, /* the library functions of Python, JavaScript and Java */
  KILN_N_RULE_SCOPES
} KilnRuleScope;

typedef struct
{
  KilnRole role;
  KilnRuleScope scope;
  const char *names;  /* between spaces, as kiln_function_get_plain_name() gives them; * is any */
  const char *remedy; /* (nullable): untranslated; it replaces that of the finding's kind */
} KilnRule;

/* Row 0 has KILN_ROLE_NONE. */
extern const KilnRule kiln_rules[];

typedef struct _KilnRuleIndex KilnRuleIndex;

KilnRuleIndex *kiln_rule_index_new (void);
void kiln_rule_index_free (KilnRuleIndex *self);
/* Returns: the row of kiln_rules for @function. */
uint8_t kiln_rule_index_find (const KilnRuleIndex *self, const KilnFunction *function);

/* Returns: (transfer full): the name as a programmer knows it: "strlen" for "__strlen_avx2". */
char *kiln_function_get_plain_name (const KilnFunction *function);
