/* Function names: shortening them, and finding the function that a user means. */
#pragma once

#include "analysis/kiln-query.h"

/* Returns: (transfer full): @name without return type, parameters, template arguments and anonymous
 * namespaces. */
char *kiln_name_shorten (const char *name);

/* Returns: (transfer full): the label of @function. It is the same, but a runtime's names stay as
 * they are, a Rust method is "Type::method" whichever trait it is of, and a closure has its line.
 */
char *kiln_function_shorten (const KilnFunction *function);

/* Takes the outermost scope off @label, but leaves the last where the rest would say too little, as
 * in "PassManager::run". Returns: whether it did. */
bool kiln_label_drop_scope (char *label);

/* Returns: (transfer full): @name without what changes between builds: clone suffixes, Rust
 * hashes, and the places of lambdas and anonymous functions. */
char *kiln_name_stabilize (const char *name);

/* Returns: whether @typed is the function's full name, its short name, or the name as perf
 * prints it, which has template arguments but no parameters. */
bool kiln_name_matches (const char *name, const char *typed);

/* Finds the function called @typed: a name that kiln_name_matches(), or the last part of one.
 * "NAME@BINARY" and "NAME@FILE" tell functions of one name apart, and "NAME#2" picks the second.
 * Returns: the function, or KILN_NONE with an error that lists what could be meant. */
uint32_t
kiln_function_find (const KilnProfile *profile, const char *typed, bool no_inline, GError **error);

/* Returns: the function of @to that is @function of @from, as after a reload; or KILN_NONE. */
uint32_t
kiln_function_find_again (const KilnProfile *from, uint32_t function, const KilnProfile *to);

/* Returns: (transfer full): per function of @profile, whether @transform names it. */
bool *kiln_transform_match (const KilnTransform *transform, const KilnProfile *profile);
