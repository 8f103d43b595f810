/* Adds what Kiln works out from the records: the states of threads, and the events off-cpu, elapsed
 * and span:*. */
#pragma once

#include "ingest/kiln-switch-log.h"
#include "profile/kiln-profile-builder.h"

/* Every other table of @builder must be complete. Without @repair, no wait borrows a stack. */
void kiln_derive (KilnProfileBuilder *builder, KilnSwitchLog *log, bool repair);
