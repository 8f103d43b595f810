/* The processes and threads of a recording as they are at one point of the replay. */
#pragma once

#include "ingest/kiln-batch.h"
#include "ingest/kiln-moved-code.h"
#include "ingest/kiln-switch-log.h"

typedef struct _KilnTask KilnTask;

typedef struct
{
  uint32_t pid;
  uint32_t generation; /* how many processes had the pid before */
  uint32_t comm;       /* of its main thread, or KILN_NONE */
  uint32_t n_running;  /* threads that have not exited */
  bool replaced;       /* a later process has its pid */
  KilnTask *newest_task;
  KilnAddressSpace *space;
  KilnAddressSpace *data_space; /* all its memory, owned by names; only for data addresses */
  KilnMovableCode movable;
  KilnDso *jit_dump;
} KilnProcess;

struct _KilnTask
{
  uint32_t tid;
  uint32_t comm;
  uint32_t row; /* in the profile's threads, or KILN_NONE while it has no samples */
  bool exited;
  KilnProcess *process;
  KilnTask *older; /* the thread of that process that started before it */
};

typedef struct _KilnTasks KilnTasks;

KilnTasks *kiln_tasks_new (KilnProfileBuilder *builder);
void kiln_tasks_free (KilnTasks *tasks);

/* Each makes what it does not find. A task stays known after its exit, for late samples. */
KilnProcess *kiln_tasks_get_process (KilnTasks *tasks, uint32_t pid);
KilnTask *kiln_tasks_get (KilnTasks *tasks, uint32_t pid, uint32_t tid);
uint32_t kiln_tasks_get_row (KilnTasks *tasks, KilnTask *task);
/* Returns: (nullable): the thread, if it is known in that process. */
KilnTask *kiln_tasks_find (const KilnTasks *tasks, uint32_t pid, uint32_t tid);

/* The same, in any process. */
KilnTask *kiln_tasks_find_thread (const KilnTasks *tasks, uint32_t tid);

void kiln_task_log_switch (KilnTask *task,
                           KilnTasks *tasks,
                           KilnSwitchLog *log,
                           const PdOrigin *origin,
                           KilnSwitchKind kind);

void kiln_tasks_fork (KilnTasks *tasks, const PdTask *record, bool synthesized);
/* A process that has ended gives up its mappings after a while, unless @keep_mappings. */
void kiln_tasks_exit (KilnTasks *tasks, KilnTask *task, bool keep_mappings);
void kiln_tasks_rename (KilnTasks *tasks, const PdComm *record, bool exec);

uint32_t kiln_tasks_count_rows (const KilnTasks *tasks);

/* From now on, every pid is that of a new process. */
void kiln_tasks_start_over (KilnTasks *tasks);

/* Fills the profile's table of threads. */
void kiln_tasks_finish (KilnTasks *tasks);
