/* The stages that make an annotation. */
#pragma once

#include "annotate/kiln-annotation.h"
#include "profile/kiln-id-map.h"

/* Gathers the lines of the instructions as they are decoded. */
typedef struct
{
  KilnAnnotation *annotation;
  KilnCodebase *codebase;
  uint32_t binary;
  uint64_t address; /* of the instruction at hand */
  const char *const *more_maps;
  GHashTable *sources; /* by path */
  GArray *lines;
  KilnIdMap groups, known;
} KilnLineBuilder;

/* The function has code at @address in @binary. */
void kiln_line_builder_init (KilnLineBuilder *self,
                             KilnAnnotation *annotation,
                             KilnCodebase *codebase,
                             uint32_t binary,
                             uint64_t address,
                             const char *const *more_maps);
/* @scopes are the annotated function and those inlined into it at @address.
 * Returns: the value for KilnInstruction.line. */
uint32_t kiln_line_builder_add (KilnLineBuilder *self,
                                KilnSymbolizer *symbolizer,
                                uint64_t address,
                                const KilnScope *scopes,
                                uint32_t n_scopes);
/* Adds the lines of a runtime's function that has no known code. Returns: the first of them. */
uint32_t kiln_line_builder_add_body (KilnLineBuilder *self);
/* Gives the annotation its lines, and frees the rest. */
void kiln_line_builder_finish (KilnLineBuilder *self);

/* In both, @rows gives each address of the profile its instruction, or KILN_NONE. */
void kiln_annotation_add_costs (KilnAnnotation *self, const uint32_t *rows);
void kiln_annotation_add_jumps (KilnAnnotation *self, const uint32_t *rows);
