/* Tells what a thread waits for from the names on its stack. */
#pragma once

#include "profile/kiln-profile.h"

/* @kernel and @user (element-type utf8) are the functions of the two halves of the stack, innermost
 * first, and may be empty. @syscall (nullable) is the name of the system call. */
KilnWaitKind
kiln_wait_kind_guess (const GPtrArray *kernel, const char *syscall, const GPtrArray *user);
