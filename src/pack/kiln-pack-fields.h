/* A pack gives the fields of any event as a tracepoint does: in raw bytes that a format describes.
 * Without @all, only those fields go
 * in that are needed for wakers and spans. */
#pragma once

#include "profile/kiln-profile.h"

bool kiln_pack_keeps_fields (const KilnProfile *profile, const KilnEvent *event, bool all);
/* Returns: (transfer full) (nullable): the tracing data with the formats, if there are any. */
GBytes *kiln_pack_describe_fields (const KilnProfile *profile, bool all);
/* Sets @raw to the bytes for @sample. Texts are cut where they would take it beyond @room. */
void kiln_pack_encode_fields (
    const KilnProfile *profile, uint32_t sample, bool all, size_t room, GByteArray *raw);
