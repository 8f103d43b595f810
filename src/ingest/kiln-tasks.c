#include "ingest/kiln-tasks.h"

#include <inttypes.h>

struct _KilnTasks
{
  KilnProfileBuilder *builder;
  GHashTable *processes; /* by pid */
  GHashTable *tasks;     /* by tid */
  GPtrArray *all_processes;
  GPtrArray *all_tasks;
  GPtrArray *rows; /* KilnTask */
  KilnTask *last;
};

static void
free_process (gpointer data)
{
  KilnProcess *process = data;

  kiln_address_space_unref (process->space);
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
  g_free (tasks);
}

static KilnProcess *
start_process (KilnTasks *tasks, uint32_t pid)
{
  KilnProcess *process = g_new (KilnProcess, 1);
  const KilnProcess *earlier = g_hash_table_lookup (tasks->processes, GUINT_TO_POINTER (pid));

  *process = (KilnProcess){ .pid = pid,
                            .generation = earlier ? earlier->generation + 1 : 0,
                            .comm = KILN_NONE };
  g_ptr_array_add (tasks->all_processes, process);
  g_hash_table_insert (tasks->processes, GUINT_TO_POINTER (pid), process);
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
  g_ptr_array_add (tasks->all_tasks, task);
  g_hash_table_insert (tasks->tasks, GUINT_TO_POINTER (tid), task);
  return tasks->last = task;
}

KilnTask *
kiln_tasks_find (const KilnTasks *tasks, uint32_t pid, uint32_t tid)
{
  KilnTask *task = tasks->last && tasks->last->tid == tid
                       ? tasks->last
                       : g_hash_table_lookup (tasks->tasks, GUINT_TO_POINTER (tid));

  return task && task->process->pid == pid ? task : NULL;
}

KilnTask *
kiln_tasks_get (KilnTasks *tasks, uint32_t pid, uint32_t tid)
{
  KilnTask *task = kiln_tasks_find (tasks, pid, tid);

  return task ? tasks->last = task : start_task (tasks, kiln_tasks_get_process (tasks, pid), tid);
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
      process->jit_dump = parent->process->jit_dump;
    }
  set_comm (start_task (tasks, process, record->tid), parent->comm);
}

void
kiln_tasks_rename (KilnTasks *tasks, const PdComm *record, bool exec)
{
  KilnTask *task = kiln_tasks_get (tasks, record->pid, record->tid);

  /* The old mappings stay until new ones cover them: the exec call itself is still sampled. */
  if (exec)
    task->process->jit_dump = NULL;
  set_comm (task, kiln_profile_builder_intern_comm (tasks->builder, record->name));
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
