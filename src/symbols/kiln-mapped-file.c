#include "symbols/kiln-mapped-file.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The signal handler reads these without a lock, so they are reused and never freed. */
typedef struct Mapping
{
  struct Mapping *next, *next_unused;
  _Atomic (char *) start;
  atomic_size_t size; /* 0 while unused */
  _Atomic (atomic_bool *) lost_page;
} Mapping;

/* A process has one handler per signal, so all profiles share this. */
static struct
{
  GMutex lock;
  _Atomic (Mapping *) all;
  Mapping *unused;
  size_t page_size;
  struct sigaction previous;
} guard;

static void
handle_bus_error (int number, siginfo_t *info, void *context)
{
  for (Mapping *mapping = guard.all; mapping && info->si_code > 0; mapping = mapping->next)
    {
      char *start = mapping->start;
      size_t offset = (uintptr_t) info->si_addr - (uintptr_t) start;

      if (offset < mapping->size
          && mmap (start + offset / guard.page_size * guard.page_size, guard.page_size,
                   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
                 != MAP_FAILED)
        {
          if (mapping->lost_page)
            *mapping->lost_page = true;
          return;
        }
    }
  sigaction (SIGBUS, &guard.previous, NULL);
  raise (SIGBUS);
}

static void
unmap (gpointer data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&guard.lock);
  Mapping *mapping = data;

  munmap (mapping->start, atomic_exchange (&mapping->size, 0));
  mapping->next_unused = guard.unused;
  guard.unused = mapping;
}

static GBytes *
map (int fd, uint64_t offset, size_t size, int protection, atomic_bool *lost_page)
{
  char *start = mmap (NULL, size, protection, MAP_PRIVATE | MAP_NORESERVE, fd, (off_t) offset);

  if (start == MAP_FAILED)
    return NULL;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&guard.lock);
  if (!guard.all)
    {
      guard.page_size = sysconf (_SC_PAGESIZE);
      sigaction (SIGBUS,
                 &(struct sigaction){ .sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO },
                 &guard.previous);
    }
  if (!guard.unused)
    {
      guard.unused = g_new0 (Mapping, 1);
      guard.unused->next = guard.all;
      guard.all = guard.unused;
    }

  Mapping *mapping = guard.unused;
  guard.unused = mapping->next_unused;
  mapping->start = start;
  mapping->lost_page = lost_page;
  mapping->size = size;
  return g_bytes_new_with_free_func (start, size, unmap, mapping);
}

GBytes *
kiln_mapped_file_new (int fd, size_t size, bool writable)
{
  return map (fd, 0, size, PROT_READ | (writable ? PROT_WRITE : 0), NULL);
}

GBytes *
kiln_mapped_file_new_part (int fd, uint64_t offset, size_t size, gpointer lost_page)
{
  GBytes *part = map (fd, offset, size, PROT_READ, lost_page);

  if (part)
    madvise ((void *) g_bytes_get_data (part, NULL), size, MADV_SEQUENTIAL);
  return part;
}
