/* GLib hands tasks between threads, and counts references, where ThreadSanitizer cannot see it. The
 * linker sends our calls here. */
#include <gio/gio.h>

void __tsan_acquire (void *address);
void __tsan_release (void *address);

#define WRAP(type, name, ...)                                                                      \
  type __real_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__)

static void
finish (GObject *source, GAsyncResult *task, gpointer data)
{
  __tsan_acquire (task);
  ((GAsyncReadyCallback) g_object_get_data (G_OBJECT (task), "callback")) (source, task, data);
}

WRAP (GTask *,
      g_task_new,
      gpointer source,
      GCancellable *cancellable,
      GAsyncReadyCallback callback,
      gpointer data)
{
  GTask *task = __real_g_task_new (source, cancellable, finish, data);

  g_object_set_data (G_OBJECT (task), "callback", (gpointer) callback);
  return task;
}

static void
run (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  __tsan_acquire (task);
  ((GTaskThreadFunc) g_object_get_data (G_OBJECT (task), "function")) (task, source, data,
                                                                       cancellable);
}

WRAP (void, g_task_run_in_thread, GTask *task, GTaskThreadFunc function)
{
  g_object_set_data (G_OBJECT (task), "function", (gpointer) function);
  __tsan_release (task);
  __real_g_task_run_in_thread (task, run);
}

WRAP (void, g_task_return_boolean, GTask *task, gboolean result)
{
  __tsan_release (task);
  __real_g_task_return_boolean (task, result);
}

static _Thread_local GDestroyNotify clear_box;

static void
clear_last (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

WRAP (void, g_atomic_rc_box_release_full, gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  __real_g_atomic_rc_box_release_full (box, clear_last);
}
