#include "ingest/kiln-tasks.h"

#include <inttypes.h>

/* A process is still sampled for a moment after its exit, so this many keep their mappings. */
#define N_RECENTLY_ENDED 64
#define N_RECENT_TASKS 256

struct _KilnTasks
{
  KilnProfileBuilder *builder;
  GHashTable *processes; /* by pid */
  GHashTable *tasks;     /* by tid */
  GPtrArray *all_processes;
  GPtrArray *all_tasks;
  GPtrArray *rows;                      /* KilnTask */
  KilnTask *recent[N_RECENT_TASKS];     /* by the lowest bits of the tid */
  GHashTable *generations;              /* by pid: how many processes have had it */
  KilnProcess *ended[N_RECENTLY_ENDED]; /* a ring */
  uint32_t n_ended;
};

static void
drop_mappings (KilnProcess *process)
{
  g_clear_pointer (&process->space, kiln_address_space_unref);
  g_clear_pointer (&process->data_space, kiln_address_space_unref);
  kiln_movable_code_clear (&process->movable);
}

static void
free_process (gpointer process)
{
  drop_mappings (process);
  g_free (process);
}

KilnTasks *
kiln_tasks_new (KilnProfileBuilder *builder)
{
  KilnTasks *tasks = g_new0 (KilnTasks, 1);

  tasks->builder = builder;
  tasks->processes = g_hash_table_new (NULL, NULL);
  tasks->tasks = g_hash_table_new (NULL, NULL);
  tasks->all_processes = g_ptr_array_new_with_free_func (free_process);
  tasks->all_tasks = g_ptr_array_new_with_free_func (g_free);
  tasks->rows = g_ptr_array_new ();
  tasks->generations = g_hash_table_new (NULL, NULL);
  return tasks;
}

void
kiln_tasks_free (KilnTasks *tasks)
{
  g_hash_table_unref (tasks->processes);
  g_hash_table_unref (tasks->tasks);
  g_ptr_array_unref (tasks->all_processes);
  g_ptr_array_unref (tasks->all_tasks);
  g_ptr_array_unref (tasks->rows);
  g_hash_table_unref (tasks->generations);
  g_free (tasks);
}

static KilnProcess *
start_process (KilnTasks *tasks, uint32_t pid)
{
  gpointer key = GUINT_TO_POINTER (pid);
  KilnProcess *process = g_new (KilnProcess, 1);
  KilnProcess *earlier = g_hash_table_lookup (tasks->processes, key);
  uint32_t generation = GPOINTER_TO_UINT (g_hash_table_lookup (tasks->generations, key));

  if (earlier)
    {
      earlier->replaced = true;
      drop_mappings (earlier);
    }
  *process = (KilnProcess){ .pid = pid, .generation = generation, .comm = KILN_NONE };
  g_ptr_array_add (tasks->all_processes, process);
  g_hash_table_insert (tasks->processes, key, process);
  g_hash_table_insert (tasks->generations, key, GUINT_TO_POINTER (generation + 1));
  return process;
}

KilnProcess *
kiln_tasks_get_process (KilnTasks *tasks, uint32_t pid)
{
  KilnProcess *process = g_hash_table_lookup (tasks->processes, GUINT_TO_POINTER (pid));

  return process ? process : start_process (tasks, pid);
}

static void
set_comm (KilnTask *task, uint32_t comm)
{
  task->comm = comm;
  if (task->tid == task->process->pid)
    task->process->comm = comm;
}

static KilnTask *
start_task (KilnTasks *tasks, KilnProcess *process, uint32_t tid)
{
  KilnTask *task = g_new (KilnTask, 1);

  *task = (KilnTask){ .tid = tid, .comm = KILN_NONE, .row = KILN_NONE, .process = process };
  process->n_running++;
  task->older = process->newest_task;
  process->newest_task = task;
  g_ptr_array_add (tasks->all_tasks, task);
  g_hash_table_insert (tasks->tasks, GUINT_TO_POINTER (tid), task);
  return tasks->recent[tid % N_RECENT_TASKS] = task;
}

KilnTask *
kiln_tasks_find_thread (const KilnTasks *tasks, uint32_t tid)
{
  KilnTask *task = tasks->recent[tid % N_RECENT_TASKS];

  if (!task || task->tid != tid)
    task = g_hash_table_lookup (tasks->tasks, GUINT_TO_POINTER (tid));

  return task && !task->process->replaced ? task : NULL;
}

KilnTask *
kiln_tasks_find (const KilnTasks *tasks, uint32_t pid, uint32_t tid)
{
  KilnTask *task = kiln_tasks_find_thread (tasks, tid);

  return task && task->process->pid == pid ? task : NULL;
}

KilnTask *
kiln_tasks_get (KilnTasks *tasks, uint32_t pid, uint32_t tid)
{
  KilnTask *task = kiln_tasks_find (tasks, pid, tid);

  return task ? tasks->recent[tid % N_RECENT_TASKS] = task
              : start_task (tasks, kiln_tasks_get_process (tasks, pid), tid);
}

uint32_t
kiln_tasks_get_row (KilnTasks *tasks, KilnTask *task)
{
  if (G_LIKELY (task->row != KILN_NONE))
    return task->row;

  if (task->comm == KILN_NONE)
    {
      g_autofree char *name = task->tid == 0 ? g_strdup ("swapper")
                                             : g_strdup_printf (":%" PRId32, (int32_t) task->tid);
      set_comm (task, kiln_profile_builder_intern_comm (tasks->builder, name));
    }
  task->row = tasks->rows->len;
  g_ptr_array_add (tasks->rows, task);
  return task->row;
}

void
kiln_task_log_switch (KilnTask *task,
                      KilnTasks *tasks,
                      KilnSwitchLog *log,
                      const PdOrigin *origin,
                      KilnSwitchKind kind)
{
  uint32_t thread = kiln_tasks_get_row (tasks, task);

  kiln_switch_log_add (
      log, (KilnSwitch){ origin->time, thread, task->comm, MIN (origin->cpu, KILN_NO_CPU), kind });
}

uint32_t
kiln_tasks_count_rows (const KilnTasks *tasks)
{
  return tasks->rows->len;
}

void
kiln_tasks_fork (KilnTasks *tasks, const PdTask *record, bool synthesized)
{
  const KilnTask *parent = kiln_tasks_get (tasks, record->parent_pid, record->parent_tid);
  bool is_process = record->pid != record->parent_pid && record->pid == record->tid;

  /* perf makes up a fork for each task that was already running, perhaps after its samples. */
  if (synthesized && kiln_tasks_find (tasks, record->pid, record->tid))
    return;

  KilnProcess *process = is_process && !synthesized ? start_process (tasks, record->pid)
                                                    : kiln_tasks_get_process (tasks, record->pid);
  if (is_process && !synthesized)
    {
      process->space = kiln_address_space_ref (parent->process->space);
      process->data_space = kiln_address_space_ref (parent->process->data_space);
      process->movable = kiln_movable_code_copy (&parent->process->movable);
      process->jit_dump = parent->process->jit_dump;
    }
  set_comm (start_task (tasks, process, record->tid), parent->comm);
}

void
kiln_tasks_exit (KilnTasks *tasks, KilnTask *task, bool keep_mappings)
{
  if (task->exited)
    return;
  task->exited = true;
  if (--task->process->n_running > 0 || keep_mappings)
    return;

  KilnProcess **oldest = &tasks->ended[tasks->n_ended++ % N_RECENTLY_ENDED];
  if (*oldest && (*oldest)->n_running == 0)
    drop_mappings (*oldest);
  *oldest = task->process;
}

/* Returns: the thread that runs the new program, which has the tid of @task. */
static KilnTask *
exec_program (KilnTasks *tasks, KilnTask *task)
{
  KilnProcess *process = task->process;

  /* The process had ended, so this is another, whose fork is not in the recording. */
  if (process->n_running == 0)
    return start_task (tasks, start_process (tasks, process->pid), task->tid);

  /* Any thread may call exec. The others then exit, and it takes over the main thread's tid. */
  for (KilnTask *other = process->newest_task; other; other = other->older)
    other->exited = other != task;
  process->n_running = 1;
  process->newest_task = task;
  task->older = NULL;

  /* The old mappings stay until new ones cover them: the exec call itself is still sampled. */
  process->jit_dump = NULL;
  kiln_movable_code_clear (&process->movable);
  return task;
}

void
kiln_tasks_rename (KilnTasks *tasks, const PdComm *record, bool exec)
{
  KilnTask *task = kiln_tasks_get (tasks, record->pid, record->tid);

  set_comm (exec ? exec_program (tasks, task) : task,
            kiln_profile_builder_intern_comm (tasks->builder, record->name));
}

static gboolean
forget_process (gpointer pid, gpointer process, gpointer data)
{
  drop_mappings (process);
  return TRUE;
}

void
kiln_tasks_start_over (KilnTasks *tasks)
{
  g_hash_table_foreach_remove (tasks->processes, forget_process, NULL);
  g_hash_table_remove_all (tasks->tasks);
  memset (tasks->recent, 0, sizeof tasks->recent);
}

void
kiln_tasks_finish (KilnTasks *tasks)
{
  for (uint32_t i = 0; i < tasks->rows->len; i++)
    {
      const KilnTask *task = tasks->rows->pdata[i];
      uint32_t process_comm = task->process->comm == KILN_NONE ? task->comm : task->process->comm;
      KilnThread row = {
        .pid = task->process->pid,
        .tid = task->tid,
        .exited = task->exited,
        .pid_generation = task->process->generation,
        .name = kiln_profile_builder_get_comm (tasks->builder, task->comm),
        .process_name = kiln_profile_builder_get_comm (tasks->builder, process_comm),
      };

      g_array_append_val (tasks->builder->threads, row);
    }
}
