/* What /proc tells about running processes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns: (transfer full) (nullable): the text of /proc/@pid/@name. */
char *kiln_process_read (uint32_t pid, const char *name);
/* Returns: (transfer full) (nullable): the value of a @field of /proc/@pid/status. */
char *kiln_process_read_status (uint32_t pid, const char *field);
/* Returns: a descriptor of /proc/@pid/@name, or -1. */
int kiln_process_open (uint32_t pid, const char *name, int flags);
/* Returns: (transfer full) (element-type uint32_t). */
GArray *kiln_process_list_threads (uint32_t pid);

/* Returns: (transfer full) (element-type uint32_t): @pids, and then those of their descendants that
 * the user may record. */
GArray *kiln_processes_add_descendants (GArray *pids);
/* Returns: whether any of @pids had ended, and was removed. */
bool kiln_processes_remove_ended (GArray *pids);
/* Returns: (transfer full): @pids with commas between them. */
char *kiln_processes_join (const GArray *pids);

typedef struct
{
  uint32_t pid;
  char *command; /* printable */
} KilnRunningProcess;

/* Returns: (transfer full) (element-type KilnRunningProcess): the user's other processes, newest
 * first. */
GArray *kiln_processes_list (void);
