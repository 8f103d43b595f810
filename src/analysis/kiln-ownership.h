/* The user's say on which code is theirs.
 *
 * A rule is "+" for own or "-" for not own, and then a pattern: a binary's name or path, the name
 * of a crate or package, or a source file. It may have wildcards, and a folder stands for all in
 * it. The last rule that fits decides.
 */
#pragma once

#include "profile/kiln-profile.h"

/* @rules: (nullable). Returns: (transfer full): a profile that shares all with @profile but the
 * kinds of its functions; @profile itself if no kind changes. */
KilnProfile *kiln_ownership_apply (const KilnProfile *profile, const char *const *rules);

/* Returns: (nullable): the pattern of the first of @rules: (nullable) that fits no function. */
const char *kiln_ownership_find_unused (const KilnProfile *profile, const char *const *rules);

/* Adds a rule to the end of *@rules: (nullable), in place of any other with this @pattern. */
void kiln_ownership_add_rule (GStrv *rules, const char *pattern, bool own);

/* Returns: (transfer full): the options --own and --not-own, which add to *@rules. */
GOptionGroup *kiln_ownership_get_option_group (GStrv *rules);

/* Returns: whether some of the user's code is in a language that a runtime runs. */
bool kiln_profile_has_own_scripts (const KilnProfile *profile);
