/* GLib's locks go straight to the kernel, so ThreadSanitizer has to be told of them. The linker
 * sends our calls here. */
#include <errno.h>
#include <glib.h>

void __tsan_acquire (void *address);
void __tsan_release (void *address);

/* GLib fills these caches under locks of its own, which no wrapper sees. Filled before any thread
 * starts, they are only read afterwards. */
__attribute__ ((constructor)) static void
fill_caches (void)
{
  for (int code = 1; code <= EHWPOISON; code++)
    g_error_free (g_error_new_literal (G_FILE_ERROR, code, g_strerror (code)));
  g_get_home_dir ();
  g_get_user_cache_dir ();
}

#define WRAP(type, name, ...)                                                                      \
  type __real_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__)

WRAP (void, g_mutex_lock, GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_mutex_trylock, GMutex *mutex)
{
  gboolean locked = __real_g_mutex_trylock (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

WRAP (void, g_mutex_unlock, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (void, g_cond_wait, GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_once_init_enter, volatile void *location)
{
  gboolean first = __real_g_once_init_enter (location);

  __tsan_acquire ((void *) location);
  return first;
}

WRAP (void, g_once_init_leave, volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, result);
}

/* Each task of a pool releases this, and whoever has waited for the pool acquires it. */
static char pools;

static void
run_task (gpointer task, gpointer function)
{
  __tsan_acquire (task);
  ((GFunc) function) (task, NULL);
  __tsan_release (&pools);
}

WRAP (GThreadPool *,
      g_thread_pool_new,
      GFunc function,
      gpointer data,
      int max_threads,
      gboolean exclusive,
      GError **error)
{
  g_assert_null (data);
  return __real_g_thread_pool_new (run_task, (gpointer) function, max_threads, exclusive, error);
}

WRAP (gboolean, g_thread_pool_push, GThreadPool *pool, gpointer task, GError **error)
{
  __tsan_release (task);
  return __real_g_thread_pool_push (pool, task, error);
}

WRAP (void, g_thread_pool_free, GThreadPool *pool, gboolean at_once, gboolean waits)
{
  __real_g_thread_pool_free (pool, at_once, waits);
  __tsan_acquire (&pools);
}

/* A pool's queue frees its links under a lock that no wrapper sees. */
const char *__tsan_default_suppressions (void);
const char *
__tsan_default_suppressions (void)
{
  return "race:g_slice_free1";
}
