#include "symbols/kiln-debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/kiln-elf.h"
#include "symbols/kiln-locator.h"

/* The client brings in curl and a TLS library, which take longer to load than a small recording
 * does. It is therefore opened only when there is something to fetch. */
#define CLIENT_LIBRARY "libdebuginfod.so.1"
#define CLIENT_CALL(library, name) ((__typeof__ (name) *) dlsym (library, #name))

typedef __typeof__ (debuginfod_find_debuginfo) FindFunc;

typedef struct
{
  void *library;
  debuginfod_client *client;
  const KilnBinary *binary;
  KilnFetchProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
} Fetch;

char *
kiln_debuginfod_get_cache_dir (void)
{
  const char *chosen = g_getenv (DEBUGINFOD_CACHE_PATH_ENV_VAR);
  g_autofree char *old = g_build_filename (g_get_home_dir (), ".debuginfod_client_cache", NULL);

  if (chosen)
    return g_strdup (chosen);
  if (g_file_test (old, G_FILE_TEST_IS_DIR))
    return g_steal_pointer (&old);
  return g_build_filename (g_get_user_cache_dir (), "debuginfod_client", NULL);
}

static bool
is_lacking (const KilnBinary *binary)
{
  return binary->build_id && binary->found != KILN_FOUND_DEBUG_INFO
         && (binary->kind == KILN_BINARY_USER
             || (binary->kind == KILN_BINARY_KERNEL && binary->found < KILN_FOUND_SYMBOLS));
}

bool
kiln_debuginfod_is_wanted (const KilnProfile *profile)
{
  const char *urls = g_getenv (DEBUGINFOD_URLS_ENV_VAR);

  for (uint32_t i = 0; urls && *urls && i < profile->n_binaries; i++)
    if (is_lacking (&profile->binaries[i]))
      return true;
  return false;
}

static int
report_progress (debuginfod_client *client, long bytes, long total_bytes)
{
  const Fetch *fetch = CLIENT_CALL (RTLD_DEFAULT, debuginfod_get_user_data) (client);

  if (fetch->progress)
    fetch->progress (fetch->binary, total_bytes > 0 ? MAX (bytes, 0) : 0, MAX (total_bytes, 0),
                     fetch->user_data);
  return g_cancellable_is_cancelled (fetch->cancellable);
}

/* Returns: 1 if the file is new in the cache, else 0. Sets @path (optional) if it is there. */
static uint32_t
download (const Fetch *fetch, FindFunc *find, const char *build_id, const char *kind, char **path)
{
  g_autofree char *dir = kiln_debuginfod_get_cache_dir ();
  g_autofree char *cached = g_build_filename (dir, build_id, kind, NULL);
  struct stat status;
  bool had_it = stat (cached, &status) == 0 && status.st_size > 0;
  int fd = g_cancellable_is_cancelled (fetch->cancellable)
               ? -1
               : find (fetch->client, (const unsigned char *) build_id, 0, NULL);

  if (fd < 0)
    return 0;
  close (fd);
  if (path)
    *path = g_steal_pointer (&cached);
  return !had_it;
}

static uint32_t
fetch_binary (Fetch *fetch, const KilnBinary *binary)
{
  FindFunc *find_debug = CLIENT_CALL (fetch->library, debuginfod_find_debuginfo);
  g_autofree char *path = NULL;
  uint32_t count = 0;

  fetch->binary = binary;
  report_progress (fetch->client, 0, 0);
  if (!binary->code_path && binary->kind == KILN_BINARY_USER)
    count += download (fetch, CLIENT_CALL (fetch->library, debuginfod_find_executable),
                       binary->build_id, "executable", NULL);
  count += download (fetch, find_debug, binary->build_id, "debuginfo", &path);

  g_autoptr (KilnElf) debug = path ? kiln_elf_open (path, NULL) : NULL;
  g_autofree char *shared_id = debug ? kiln_elf_get_shared_id (debug, NULL) : NULL;
  return count + (shared_id ? download (fetch, find_debug, shared_id, "debuginfo", NULL) : 0);
}

uint32_t
kiln_debuginfod_fetch (const KilnProfile *profile,
                       KilnFetchProgress progress,
                       gpointer user_data,
                       GCancellable *cancellable)
{
  Fetch fetch = { .progress = progress, .user_data = user_data, .cancellable = cancellable };
  uint32_t count = 0;

  if (!kiln_debuginfod_is_wanted (profile)
      || !(fetch.library = dlopen (CLIENT_LIBRARY, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE)))
    return 0;
  if ((fetch.client = CLIENT_CALL (fetch.library, debuginfod_begin) ()))
    {
      CLIENT_CALL (fetch.library, debuginfod_set_user_data) (fetch.client, &fetch);
      CLIENT_CALL (fetch.library, debuginfod_set_progressfn) (fetch.client, report_progress);
      for (uint32_t i = 0; i < profile->n_binaries; i++)
        if (is_lacking (&profile->binaries[i]))
          count += fetch_binary (&fetch, &profile->binaries[i]);
      CLIENT_CALL (fetch.library, debuginfod_end) (fetch.client);
    }
  dlclose (fetch.library);
  return count;
}
