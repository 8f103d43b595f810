/* Removes a half-written file when Ctrl+C or the like ends the program. */
#pragma once

typedef struct _KilnInterruptWatch KilnInterruptWatch;

/* The calling thread, and those that it starts, leave such signals to the watch until the same
 * thread frees it. Returns: (transfer full). */
KilnInterruptWatch *kiln_interrupt_watch_new (const char *path);
void kiln_interrupt_watch_free (KilnInterruptWatch *watch);
