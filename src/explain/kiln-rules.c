/* To teach Kiln a function, add its name to a row, or add a row. docs/findings.md has the rest. */
#include <glib/gi18n-lib.h>

#include "explain/kiln-roles.h"

const KilnRule kiln_rules[] = {
  { KILN_ROLE_NONE, KILN_RULE_LIBRARY, "" },

  /* C++'s copy constructors, assignments and destructors, and + on its strings, go by these
   * names in brackets. */
  { KILN_ROLE_COPY, KILN_RULE_ANYWHERE, "(concatenation)",
    N_ ("Each + makes a new string. Append with += instead.") },
  { KILN_ROLE_WORK, KILN_RULE_ANYWHERE, "(constructor)" },
  { KILN_ROLE_COPY, KILN_RULE_ANYWHERE, "(copy)" },
  { KILN_ROLE_DESTROY, KILN_RULE_ANYWHERE, "(destructor) core::ptr::drop_in_place*" },
  { KILN_ROLE_COPY, KILN_RULE_ANYWHERE, "*::clone",
    N_ ("Borrow it, or move it, instead of making a clone.") },
  { KILN_ROLE_COPY, KILN_RULE_LIBRARY, "*::to_vec *::to_owned",
    N_ ("Borrow it, or move it, instead of making a clone.") },
  { KILN_ROLE_COPY, KILN_RULE_LIBRARY,
    "strdup strndup runtime.duffcopy runtime.concatstring* runtime.slicebytetostring "
    "runtime.stringtoslicebyte slices.Clone* maps.Clone* list_slice* list_concat list_copy* "
    "PyDict_Copy PyUnicode_Concat",
    N_ ("Use the original, or change it in place, instead of making a new one each time.") },
  { KILN_ROLE_COPY, KILN_RULE_SCRIPT, "deepcopy copy structuredClone java.util.Arrays.copyOf*",
    N_ ("Use the original, or change it in place, instead of making a new one each time.") },
  { KILN_ROLE_MOVE, KILN_RULE_ANYWHERE, "memcpy memmove mempcpy runtime.memmove",
    N_ ("Use the original, through a pointer or a reference, instead of a copy.") },

  { KILN_ROLE_ALLOCATE, KILN_RULE_ANYWHERE,
    "malloc calloc realloc free cfree xmalloc xcalloc xrealloc zmalloc zfree palloc palloc0 pfree "
    "operator?new* operator?delete* je_* tc_malloc tc_free tcmalloc::* mi_malloc* mi_free*" },
  { KILN_ROLE_ALLOCATE, KILN_RULE_LIBRARY,
    "int_malloc int_free int_realloc malloc_consolidate memalign posix_memalign aligned_alloc "
    "g_malloc* g_realloc g_free rust_alloc* rust_dealloc rust_realloc rdl_* alloc::alloc::* "
    "runtime.mallocgc* runtime.newobject runtime.makeslice* runtime.makemap*" },
  { KILN_ROLE_ALLOCATE, KILN_RULE_LIBRARY,
    "std::vector::_M_realloc_* std::vector::__push_back_slow_path "
    "std::vector::__emplace_back_slow* "
    "alloc::raw_vec::*grow* runtime.growslice",
    N_ ("It grows step by step. Reserve its full size first, or keep it and use it again.") },

  { KILN_ROLE_FAULT, KILN_RULE_KERNEL,
    "asm_exc_page_fault exc_page_fault page_fault do_page_fault do_user_addr_fault do_mem_abort "
    "handle_mm_fault *sys_munmap *sys_brk *sys_madvise *sys_mremap vm_mmap_pgoff" },
  { KILN_ROLE_FAULT, KILN_RULE_LIBRARY, "munmap mmap mmap64 brk sbrk madvise mremap" },
  { KILN_ROLE_FILE_FAULT, KILN_RULE_KERNEL, "filemap_fault filemap_map_pages do_read_fault" },

  { KILN_ROLE_IO_CALL, KILN_RULE_LIBRARY,
    "read write readv writev pread pwrite pread64 pwrite64 read_nocancel write_nocancel send "
    "sendto "
    "sendmsg recv recvfrom recvmsg syscall.read syscall.write syscall.Read syscall.Write "
    "syscall.pread syscall.pwrite" },
  { KILN_ROLE_IO_CALL, KILN_RULE_LIBRARY, "std::endl std::flush",
    N_ ("Each std::endl or flush writes at once. End lines with '\\n' instead.") },
  { KILN_ROLE_IO_CALL, KILN_RULE_KERNEL, "ksys_read ksys_write *sys_sendto *sys_recvfrom" },
  { KILN_ROLE_IO_KERNEL, KILN_RULE_KERNEL,
    "vfs_read vfs_write vfs_readv vfs_writev sock_sendmsg sock_recvmsg inet_sendmsg inet_recvmsg "
    "unix_stream_sendmsg unix_stream_recvmsg" },
  { KILN_ROLE_IO_BYTES, KILN_RULE_KERNEL,
    "copy_user_* rep_movs_* rep_stos_* copy_to_iter copy_from_iter copy_page_* copy_folio_* "
    "copyin copyout arch_copy_*_user clear_user* clear_page* read_zero get_random_bytes_user" },
  { KILN_ROLE_SYNC, KILN_RULE_LIBRARY, "fsync fdatasync msync syscall.Fsync syscall.Fdatasync",
    N_ ("Each sync waits for the disk. Write a batch, and sync once for all of it.") },

  { KILN_ROLE_SLEEP, KILN_RULE_LIBRARY, "sleep usleep nanosleep clock_nanosleep" },
  { KILN_ROLE_TIMEOUT, KILN_RULE_LIBRARY,
    "pthread_cond_timedwait* pthread_cond_clockwait* sem_timedwait* sem_clockwait* "
    "*::wait_timeout *::park_timeout runtime.notetsleep* runtime.usleep" },

  { KILN_ROLE_CONTEND, KILN_RULE_LIBRARY,
    "lll_lock_wait* lll_lock_wake* pthread_spin_lock *::lock_contended *::read_contended "
    "*::write_contended *::lock_slow *.lockSlow *.unlockSlow ObjectMonitor::enter "
    "ObjectMonitor::EnterI ObjectMonitor::TrySpin" },
  { KILN_ROLE_CONTEND, KILN_RULE_LIBRARY, "core::hint::spin_loop mm_pause" },
  { KILN_ROLE_CONTEND, KILN_RULE_ANYWHERE,
    "spin_lock spinlock_lock spinlock_acquire s_lock *pinLock::lock *pinlock::lock" },
  { KILN_ROLE_CONTEND, KILN_RULE_LIBRARY, "take_gil drop_gil",
    N_ ("Python runs one thread at a time. Use processes for work that needs the processor.") },
  /* A program's own locks: the change belongs where they are taken. */
  { KILN_ROLE_LOCK, KILN_RULE_ANYWHERE,
    "*::lock *::Lock *mutex_lock *LockAcquire* *SemaphoreLock *lock_acquire acquire_lock" },

  { KILN_ROLE_COLLECT, KILN_RULE_LIBRARY,
    "runtime.gcBgMarkWorker* runtime.gcDrain* runtime.gcAssistAlloc* runtime.gcStart* "
    "runtime.gcMark* runtime.bgsweep runtime.bgscavenge runtime.sweepone runtime.wbBufFlush* "
    "runtime.gcWriteBarrier* runtime.scanobject gc_collect* PyGC_Collect* GC_collect* "
    "v8::internal::Heap::CollectGarbage v8::internal::Scavenger* v8::internal::ConcurrentMarking* "
    "v8::internal::MarkCompact* v8::internal::Sweeper* G1*Task::work G1ConcurrentMark* "
    "G1ConcurrentRefine* VM_G1* VM_GenCollect* VM_ParallelGC* ScavengeRootsTask::work" },

  { KILN_ROLE_THROW, KILN_RULE_LIBRARY,
    "cxa_throw cxa_rethrow cxa_allocate_exception cxa_begin_catch cxa_end_catch "
    "Unwind_RaiseException* Unwind_Resume* gxx_personality_v0 std::__throw_* std::*_error::*_error "
    "std::invalid_argument::* std::out_of_range::* rust_panic* std::panicking::* runtime.gopanic "
    "PyTraceBack_Here PyErr_Format* PyErr_SetObject java_lang_Throwable::fill_in_stack_trace "
    "v8::internal::Isolate::Throw* "
    "v8::internal::ErrorUtils::Construct v8::internal::Isolate::UnwindAndFindHandler" },
  { KILN_ROLE_THROW, KILN_RULE_SCRIPT, "java.lang.Throwable.fillInStackTrace" },

  { KILN_ROLE_SPAWN, KILN_RULE_LIBRARY,
    "system do_system popen pclose proc_close posix_spawn posix_spawnp spawni "
    "fork vfork Fork waitpid wait4 waitid subprocess_fork_exec* std::process::Command::* os/exec.* "
    "syscall.forkExec node::SyncProcessRunner::* uv_spawn" },
  { KILN_ROLE_SPAWN, KILN_RULE_KERNEL, "kernel_clone do_fork *sys_execve" },
  { KILN_ROLE_SPAWN, KILN_RULE_SCRIPT, "Popen.* java.lang.ProcessBuilder.start" },

  { KILN_ROLE_WORK, KILN_RULE_LIBRARY, "strlen wcslen strcat",
    N_ ("It goes through the whole string at each call. Find the length once, and keep it.") },
  { KILN_ROLE_WORK, KILN_RULE_LIBRARY,
    "std::find std::find_if std::count *::slice_contains list_contains list_index* list_count* "
    "list_remove* slices.Contains* slices.Index*",
    N_ ("It looks at one element after another. A set or a map finds one at once.") },
  { KILN_ROLE_WORK, KILN_RULE_LIBRARY,
    "std::vector::erase std::vector::insert alloc::vec::Vec::remove alloc::vec::Vec::insert "
    "list_pop* list_insert*",
    N_ ("It moves all later elements at each call. Work at the end, or use a double-ended "
        "queue.") },
  { KILN_ROLE_WORK, KILN_RULE_LIBRARY,
    "std::basic_regex::basic_regex regcomp regexp.Compile regexp.MustCompile regex::*Regex::new",
    N_ ("Compile the regular expression once, and keep it.") },
  { KILN_ROLE_WORK, KILN_RULE_LIBRARY,
    "std::sort std::stable_sort std::map::find std::map::operator[] std::map::at std::set::find "
    "std::unordered_map::find std::unordered_map::operator[] list_sort* builtin_sorted sre_*" },

  { KILN_ROLE_INTERRUPT, KILN_RULE_KERNEL,
    "asm_sysvec_* asm_common_interrupt apic_timer_interrupt common_interrupt ret_from_intr "
    "el0_irq* el0_interrupt el1_interrupt" },
  { KILN_ROLE_NONE },
};
