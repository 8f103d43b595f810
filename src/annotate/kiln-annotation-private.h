/* The stages that make an annotation. */
#pragma once

#include "annotate/kiln-annotation.h"
#include "profile/kiln-id-map.h"

/* Gathers the lines of the instructions as they are decoded. */
typedef struct
{
  KilnAnnotation *annotation;
  const KilnCodebase *codebase;
  const char *const *more_maps;
  GHashTable *sources; /* by path */
  GArray *lines;
  KilnIdMap groups, known;
} KilnLineBuilder;

void kiln_line_builder_init (KilnLineBuilder *self,
                             KilnAnnotation *annotation,
                             const KilnCodebase *codebase,
                             const char *const *more_maps);
/* @scopes are the annotated function and those inlined into it at @address.
 * Returns: the value for KilnInstruction.line. */
uint32_t kiln_line_builder_add (KilnLineBuilder *self,
                                KilnModule *module,
                                uint64_t address,
                                const KilnScope *scopes,
                                uint32_t n_scopes);
/* Gives the annotation its lines, and frees the rest. */
void kiln_line_builder_finish (KilnLineBuilder *self);

/* In both, @rows gives each address of the profile its instruction, or KILN_NONE. */
void kiln_annotation_add_costs (KilnAnnotation *self, const uint32_t *rows);
void kiln_annotation_add_jumps (KilnAnnotation *self, const uint32_t *rows);
