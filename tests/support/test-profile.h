/* Builds a profile from lines of text, one sample or run of samples per line:
 *
 *   main;parse;^next_token;malloc@libc.so.6 3 period=10 tid=2 time=500
 *
 * Frames run from the root and may hold spaces. "^" marks one as inlined into the one before.
 * "@BINARY" gives its binary, by default "app"; names that start with "lib" are libraries, "kernel"
 * is the kernel and "jit" is JIT code. "?" is a nameless address, and "[truncated]" the root of a
 * stack that ran out of bytes. The number is the count of samples. Settings, with their defaults:
 *
 *   period=1000  pid=1  tid=PID  cpu=0  comm=app  event=cpu-clock  offset=16 (in the last symbol)
 *   time=T       that of the line's first sample; each sample starts a period after the one before
 *
 * The event's kind and unit follow from its name: "off-cpu" waits, "probe..." is a probe,
 * "sched:..." a tracepoint.
 */
#pragma once

#include "profile/kiln-profile-builder.h"

/* Returns: (transfer full): a builder with those samples, to change further and then finish. */
KilnProfileBuilder *test_profile_builder_new (const char *text);
/* Returns: (transfer full). */
KilnProfile *test_profile_new (const char *text);

/* Returns: the first function of that name. The test fails if there is none. */
uint32_t test_profile_function (const KilnProfile *profile, const char *name);
