#include "ingest/kiln-wait-kind.h"

#include <fnmatch.h>

/* A futex serves locks, conditions and joins alike, so only its callers tell which. */
#define FUTEX ((KilnWaitKind) (KILN_WAIT_NONE + 1))
/* How far from the innermost user frame to look for the C library's wrapper, and for a lock. */
#define WRAPPER_DEPTH 5
#define PRIMITIVE_DEPTH 10

typedef struct
{
  KilnWaitKind kind;
  const char *patterns; /* alternatives, as in @(a|b) of the shell */
} Rule;

static const Rule kernel_rules[] = {
  { FUTEX, "@(futex_*|do_futex)" },
  { KILN_WAIT_SLEEP, "@(do_nanosleep|hrtimer_nanosleep*|timerfd_read*)" },
  { KILN_WAIT_PIPE, "@(?(anon_|fifo_)pipe_@(read|write|wait)*|fifo_open|wait_for_partner)" },
  { KILN_WAIT_POLL, "@(ep_poll|do_select|do_poll|io_cqring_wait*)" },
  { KILN_WAIT_CHILD, "@(do_wait|kernel_wait4|kernel_waitid|wait_for_vfork_done|kernel_clone)" },
  { KILN_WAIT_LOCK, "@(mutex_lock*|rwsem_down_*|rt_mutex_*|fcntl_setlk*|?(locks_|flock_)lock_*wait"
                    "|do_semtimedop)" },
  { KILN_WAIT_CONDITION, "@(eventfd_read*)" },
  { KILN_WAIT_NETWORK, "@(sk_wait_data|sk_stream_wait_*|skb_wait_for_more_packets|inet_*|inet6_*"
                       "|tcp_*|udp_*|unix_*|sock_*)" },
  { KILN_WAIT_DISK, "@(io_schedule*|folio_wait_*|wait_on_page_*|submit_bio_wait|blk_*|jbd2_*|ext4_*"
                    "|xfs_*|xlog_*|btrfs_*|f2fs_*|nfs_*|fuse_*|vfs_fsync*|filemap_*|do_swap_page"
                    "|balance_dirty_pages*)" },
};

/* System calls, and the functions of the C library and of Go that make them. */
static const Rule call_rules[] = {
  { FUTEX, "@(*futex*|lll_*lock*|pthread_@(mutex|cond|rwlock|barrier|*join|once)*|*sem_*wait*)" },
  { KILN_WAIT_SLEEP, "@(?(clock_)nanosleep*|usleep|sleep|thrd_sleep)" },
  { KILN_WAIT_POLL, "@(epoll?(_)?(p)wait*|?(p)poll?(64|_time64)|?(p|new)select?(6|64|6_time64)"
                    "|io_uring_enter)" },
  { KILN_WAIT_CHILD, "@(wait|wait[34]*|waitpid|waitid|vfork|clone?(3)|spawni*)" },
  { KILN_WAIT_LOCK, "@(flock|lockf*|fcntl*|semop|semtimedop*)" },
  { KILN_WAIT_NETWORK, "@(recv?(from|msg|mmsg)|send?(to|msg|mmsg)|accept?(4)|connect)" },
  { KILN_WAIT_DISK, "@(fsync|fdatasync|msync|sync?(fs|_file_range)|p@(read|write)?(v)?(2|64)"
                    "|io_?(p)getevents|fallocate*|ftruncate*|unlink?(at)|rename*|getdents*)" },
  /* These may be for a pipe, a socket, a terminal or a file. */
  { KILN_WAIT_OTHER, "@(@(read|write)?(v|_nocancel)|pause|*sigsuspend|*sigtimedwait*)" },
};

static const char *
skip_prefixes (const char *name)
{
  static const char *const prefixes[] = { "_",         "GI_",        "libc_",   "x64_sys_",
                                          "ia32_sys_", "arm64_sys_", "se_sys_", "do_sys_",
                                          "sys_",      "runtime." };

  for (size_t i = 0; i < G_N_ELEMENTS (prefixes); i++)
    while (g_str_has_prefix (name, prefixes[i]))
      {
        name += strlen (prefixes[i]);
        i = 0;
      }
  return name;
}

static KilnWaitKind
look_up (const Rule *rules, size_t n_rules, const char *name)
{
  name = skip_prefixes (name);

  /* Without a clone's suffix or a symbol's version. */
  g_autofree char *bare = g_strndup (name, MIN (strcspn (name, ".@"), 64));
  for (size_t i = 0; i < n_rules; i++)
    if (fnmatch (rules[i].patterns, bare, FNM_EXTMATCH) == 0)
      return rules[i].kind;
  return KILN_WAIT_NONE;
}

static KilnWaitKind
look_up_call (const char *name)
{
  return look_up (call_rules, G_N_ELEMENTS (call_rules), name);
}

/* Returns: (transfer full): " lw lock acquire " for "LWLockAcquire(LWLock*)". */
static char *
split_words (const char *name)
{
  GString *words = g_string_new (" ");
  int depth = 0;

  for (const char *at = name; *at; at++)
    {
      bool starts_word = g_ascii_isupper (*at) && at > name
                         && (g_ascii_islower (at[-1]) || g_ascii_islower (at[1]));

      depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
      if (starts_word || depth != 0 || !g_ascii_isalpha (*at))
        g_string_append_c (words, ' ');
      if (depth == 0 && g_ascii_isalpha (*at))
        g_string_append_c (words, g_ascii_tolower (*at));
    }
  return g_string_free (g_string_append_c (words, ' '), FALSE);
}

static bool
has_word (const char *words, const char *const *choices)
{
  while (*choices && !strstr (words, *choices))
    choices++;
  return *choices;
}

#define HAS_WORD(words, ...) has_word ((words), (const char *const[]){ __VA_ARGS__, NULL })

/* Programs build their own locks on conditions, semaphores and poll(). */
static KilnWaitKind
refine (KilnWaitKind kind, const GPtrArray *user)
{
  for (uint32_t i = 0; i < MIN (user->len, PRIMITIVE_DEPTH); i++)
    {
      g_autofree char *words = split_words (user->pdata[i]);
      bool names_lock =
          HAS_WORD (words, " lock ", " mutex ", " rwlock ", " rdlock ", " wrlock ", " gil ");

      if (kind != KILN_WAIT_POLL && HAS_WORD (words, " join ", " clockjoin ", " timedjoin "))
        return KILN_WAIT_CHILD;
      if (names_lock && (kind == FUTEX || HAS_WORD (words, " acquire ", " wait ", " take ")))
        return KILN_WAIT_LOCK;
      if (kind == FUTEX
          && HAS_WORD (words, " cond ", " condvar ", " condition ", " sem ", " barrier "))
        kind = KILN_WAIT_CONDITION;
    }
  return kind == FUTEX ? KILN_WAIT_CONDITION : kind;
}

KilnWaitKind
kiln_wait_kind_guess (const GPtrArray *kernel, const char *syscall, const GPtrArray *user)
{
  KilnWaitKind kind = KILN_WAIT_NONE;

  for (uint32_t i = 0; i < kernel->len && kind == KILN_WAIT_NONE; i++)
    kind = strstr (kernel->pdata[i], "_sys_")
               ? look_up_call (kernel->pdata[i])
               : look_up (kernel_rules, G_N_ELEMENTS (kernel_rules), kernel->pdata[i]);
  if (kind == KILN_WAIT_NONE && syscall)
    kind = look_up_call (syscall);
  for (uint32_t i = 0; i < MIN (user->len, WRAPPER_DEPTH) && kind == KILN_WAIT_NONE; i++)
    kind = look_up_call (user->pdata[i]);
  if (kind == FUTEX || kind == KILN_WAIT_POLL)
    return refine (kind, user);
  return kind == KILN_WAIT_NONE ? KILN_WAIT_OTHER : kind;
}
