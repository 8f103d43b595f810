#include "ingest/kiln-code-kind.h"

#include <string.h>

/* Where a package manager puts binaries. */
static const char *const library_roots[] = { "/usr/lib",       "/lib/",       "/lib32/", "/lib64/",
                                             "/usr/local/lib", "/system/",    "/apex/",  "/vendor/",
                                             "/gnu/store/",    "/nix/store/", "[",       NULL };
static const char *const library_folders[] = { "/site-packages/", "/dist-packages/",
                                               "/lib-dynload/",   "/node_modules/",
                                               "/.rustup/",       NULL };
static const char *const runtime_names[] = { "libc.so", "libc-2",   "ld-linux",   "ld-2",
                                             "ld-musl", "libm.so",  "libpthread", "libstdc++",
                                             "libc++",  "libgcc_s", NULL };

/* Where the source of what is compiled or linked into a program comes from. */
static const char *const source_roots[] = { "/usr/include/",  "/usr/lib/", "/usr/local/include/",
                                            "/usr/local/go/", "/rustc/",   "/rust/deps/",
                                            "library/",       "sysdeps/",  "../sysdeps/",
                                            "csu/",           NULL };
static const char *const source_folders[] = { "/include/c++/",
                                              "/lib/gcc/",
                                              "/lib/clang/",
                                              "/.cargo/registry/",
                                              "/.cargo/git/",
                                              "/rustlib/",
                                              "/go/pkg/mod/",
                                              "/.conan",
                                              "/vcpkg",
                                              "/sysroot/",
                                              NULL };

/* For functions without a source file. */
static const char *const library_prefixes[] = {
  "std::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "__", "_dl_", "_IO_", "_int_", NULL
};
static const char *const start_up_names[] = { "_start", "_init",  "_fini",       "start_thread",
                                              "clone",  "clone3", "frame_dummy", "malloc",
                                              "free",   NULL };

static bool
starts_with_any (const char *text, const char *const *prefixes)
{
  while (*prefixes && !g_str_has_prefix (text, *prefixes))
    prefixes++;
  return *prefixes;
}

static bool
contains_any (const char *text, const char *const *parts)
{
  while (*parts && !strstr (text, *parts))
    parts++;
  return *parts;
}

static bool
is_library_name (const char *name)
{
  /* A template's name starts with its return type. */
  const char *after_type = strstr (name, " std::");
  bool is_template = after_type && after_type < name + strcspn (name, "<(");

  return is_template || starts_with_any (name, library_prefixes)
         || g_strv_contains (start_up_names, name);
}

static bool
is_library_binary (const KilnBinary *binary)
{
  return starts_with_any (binary->path, library_roots)
         || contains_any (binary->path, library_folders)
         || starts_with_any (binary->name, runtime_names);
}

KilnCodeKind
kiln_code_kind_classify (const KilnBinary *binary, const char *name, const char *file)
{
  switch (binary->kind)
    {
    case KILN_BINARY_KERNEL:
    case KILN_BINARY_KERNEL_MODULE:
    case KILN_BINARY_BPF:
      return KILN_CODE_KERNEL;
    case KILN_BINARY_JIT:
      return KILN_CODE_JIT;
    case KILN_BINARY_UNKNOWN:
    case KILN_BINARY_TRUNCATED:
      return KILN_CODE_UNKNOWN;
    default:
      break;
    }
  if (g_str_has_prefix (binary->name, "jitted-"))
    return KILN_CODE_JIT;
  if (is_library_binary (binary) || g_str_has_suffix (name, "@plt"))
    return KILN_CODE_LIBRARY;
  if (file ? starts_with_any (file, source_roots) || contains_any (file, source_folders)
           : is_library_name (name))
    return KILN_CODE_LIBRARY;
  return KILN_CODE_OWN;
}
