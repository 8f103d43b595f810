#include "ingest/kiln-code-kind.h"

#include <string.h>

#include "symbols/kiln-demangle.h"
#include "symbols/kiln-dso.h"

#define MAX_PROGRAMS 64
#define PROCESS_NAME_LENGTH 15 /* the kernel keeps no more */
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Where a package manager puts binaries. */
static const char *const library_roots[] = { "/usr/lib",       "/lib/",       "/lib32/", "/lib64/",
                                             "/usr/local/lib", "/system/",    "/apex/",  "/vendor/",
                                             "/gnu/store/",    "/nix/store/", "[",       NULL };
static const char *const library_folders[] = { "/site-packages/", "/dist-packages/",
                                               "/lib-dynload/",   "/node_modules/",
                                               "/.rustup/",       NULL };
static const char *const program_roots[] = {
  "/usr/bin/", "/usr/sbin/", "/usr/libexec/", "/usr/local/bin/", "/bin/", "/sbin/", NULL
};
/* Folders that many packages share. */
static const char *const shared_prefixes[] = { "",        "/usr",    "/usr/local", "/usr/lib",
                                               "/system", "/vendor", NULL };
/* The run-time libraries of compiled languages, wherever they are. */
static const char *const support_names[] = { "libc.so", "libc-2",   "ld-linux",   "ld-2",
                                             "ld-musl", "libm.so",  "libpthread", "libstdc++",
                                             "libc++",  "libgcc_s", "libstd-",    "libgfortran",
                                             "libgnat", "libgomp",  NULL };
/* Interpreters and virtual machines, and what comes with them. */
static const char *const runtime_names[] = { "python",  "libpython", "pypy",     "node",
                                             "libnode", "deno",      "electron", "java",
                                             "libjvm",  "libjava",   "libjli",   "libjimage",
                                             "libnio",  "libnet",    "libzip",   NULL };
static const char *const runtime_stubs[] = { "Builtin:", "BytecodeHandler:", "Handler:",    "Stub:",
                                             "RegExp:",  "StubRoutines",     "Interpreter", NULL };
static const char *const java_packages[] = { "java.",    "javax.",  "jdk.",   "sun.",
                                             "com.sun.", "kotlin.", "scala.", NULL };
/* Rust's standard library, and the crates that it is made of. */
static const char *const rust_crates[] = {
  "std::",        "core::",         "alloc::",   "hashbrown::", "compiler_builtins::",
  "std_detect::", "panic_unwind::", "__rustc::", NULL
};

/* Where the source of what is compiled or linked into a program comes from. */
static const char *const source_roots[] = { "/usr/include/",  "/usr/lib/", "/usr/local/include/",
                                            "/usr/local/go/", "/rustc/",   "/rust/deps/",
                                            "library/",       "sysdeps/",  "../sysdeps/",
                                            "csu/",           NULL };
static const char *const source_folders[] = { "/include/c++/", "/../sysdeps/",      "/lib/gcc/",
                                              "/lib/clang/",   "/.cargo/registry/", "/.cargo/git/",
                                              "/rustlib/",     "/go/pkg/mod/",      "/.conan",
                                              "/vcpkg",        "/sysroot/",         NULL };

/* For functions without a source file. */
static const char *const library_prefixes[] = { "__", "_dl_", "_IO_", "_int_", NULL };
static const char *const start_up_names[] = { "_start", "_init",  "_fini",       "start_thread",
                                              "clone",  "clone3", "frame_dummy", "malloc",
                                              "free",   NULL };

static bool
starts_with_any (const char *text, const char *const *prefixes)
{
  while (*prefixes && (*text != **prefixes || !g_str_has_prefix (text, *prefixes)))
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

/* Returns: where the qualified name starts in @name. That of a C++ template follows its return
 * type. Rust's "<TYPE as TRAIT>::method" is the code of whichever of the two is not the standard
 * library's. */
static const char *
find_qualified_name (const char *name)
{
  const char *start = name;
  int depth = 0;

  if (name[0] != '<')
    {
      for (const char *p = name;
           *p
           && (depth > 0
               || (*p != '(' && *p != '{' && (*p != 'o' || !g_str_has_prefix (p, "operator"))));
           p++)
        {
          depth += (*p == '<') - (*p == '>');
          start = depth == 0 && *p == ' ' && p[1] != '[' ? p + 1 : start;
        }
      return start;
    }

  start += strspn (start, "<&*([");
  while (starts_with_any (start, (const char *[]){ "mut ", "const ", "dyn ", NULL }))
    start = strchr (start, ' ') + 1;

  bool has_path = g_str_has_prefix (start + strspn (start, WORD_CHARACTERS), "::");
  if (has_path && !starts_with_any (start, rust_crates))
    return start;
  for (const char *p = name; *p && (p == name || depth > 0); p++)
    {
      depth += (*p == '<') - (*p == '>' && p[-1] != '-');
      if (depth == 1 && g_str_has_prefix (p, " as "))
        return has_path && starts_with_any (p + 4, rust_crates) ? start : p + 4;
    }
  return has_path ? start : "core::"; /* a method of a built-in type */
}

/* Go may be installed anywhere, but every name starts with its package. */
static bool
is_in_go_library (const char *name)
{
  static const char packages[] =
      " archive bufio bytes cmp compress container context crypto database encoding errors flag "
      "fmt hash html image internal io iter log maps math mime net os path reflect regexp runtime "
      "slices sort strconv strings sync syscall text time type unicode unique vendor ";
  size_t length = strspn (name, "abcdefghijklmnopqrstuvwxyz");

  if (name[length] != '.' && name[length] != '/')
    return false;

  g_autofree char *word = g_strdup_printf (" %.*s ", (int) length, name);
  if (!strstr (packages, word))
    return false;

  /* "hash.cold" is C. */
  g_autofree char *whole = kiln_demangle (name, true);
  return strchr (whole, '.');
}

static bool
is_library_function (const KilnFunction *function)
{
  const char *name = function->name, *file = function->file;

  if (g_str_has_suffix (name, "@plt"))
    return true;
  if ((!file || g_str_has_suffix (file, ".go") || g_str_has_suffix (file, ".s")
       || g_str_has_suffix (file, "<autogenerated>"))
      && is_in_go_library (name))
    return true;
  if ((!file || g_str_has_suffix (file, ".rs"))
      && starts_with_any (find_qualified_name (name), rust_crates))
    return true;
  if (!file)
    return !function->unnamed
           && (starts_with_any (name, library_prefixes)
               || starts_with_any (find_qualified_name (name), library_prefixes)
               || g_strv_contains (start_up_names, name));

  /* A path that is relative is that of a distribution's build. */
  const char *from_root = file + (g_str_has_prefix (file, "./") ? 2 : 0);
  return starts_with_any (from_root, source_roots) || contains_any (file, source_folders);
}

/* Returns: (transfer full): the crate, namespace or Go package of library code in a program. */
static char *
name_linked_library (const KilnFunction *function)
{
  const char *name = find_qualified_name (function->name);
  size_t length = strspn (name, WORD_CHARACTERS);

  if (length > 0 && g_str_has_prefix (name + length, "::"))
    return g_strndup (name, length);
  if ((function->file && g_str_has_suffix (function->file, ".go")) || is_in_go_library (name))
    {
      const char *slash = g_strrstr_len (name, (gssize) strcspn (name, "(["), "/");
      size_t folders = slash ? slash - name : 0;

      return g_strndup (name, folders + strcspn (name + folders, "."));
    }
  return g_strdup ("libc");
}

/* Returns: (transfer full) (nullable): the package of a runtime's function, unless it is the
 * user's. */
static char *
name_script_library (const KilnFunction *function)
{
  static const char *const folders[] = { "/site-packages/", "/dist-packages/", "/node_modules/" };
  const char *file = function->file;

  if (function->language == KILN_LANGUAGE_JAVA)
    return starts_with_any (function->name, java_packages)
               ? g_strndup (function->name, strcspn (function->name, "."))
               : NULL;
  for (size_t i = 0; i < G_N_ELEMENTS (folders) && file; i++)
    {
      const char *package = g_strrstr (file, folders[i]);

      if (!package)
        continue;
      package += strlen (folders[i]);

      size_t length = strcspn (package, "/");
      if (package[0] == '@' && package[length])
        length += 1 + strcspn (package + length + 1, "/");
      return g_strndup (package, length);
    }
  if (file && function->language == KILN_LANGUAGE_PYTHON)
    return g_str_has_prefix (file, "<frozen") || strstr (file, "/lib/python3")
                   || strstr (file, "/lib64/python3")
               ? g_strdup ("python")
               : NULL;
  return !file
                 || starts_with_any (
                     file, (const char *[]){ "node:", "internal/", "/usr/share/nodejs/", NULL })
             ? g_strdup ("node")
             : NULL;
}

static bool
is_installed (const char *path)
{
  return starts_with_any (path, library_roots) || starts_with_any (path, program_roots)
         || contains_any (path, library_folders)
         || starts_with_any (kiln_path_get_file_name (path), support_names);
}

static bool
is_runtime (const KilnBinary *binary)
{
  for (const char *const *name = runtime_names; *name; name++)
    if (g_str_has_prefix (binary->name, *name) && !g_ascii_isalpha (binary->name[strlen (*name)])
        && binary->name[strlen (*name)] != '_')
      return true;
  return g_str_equal (binary->name, "nodejs");
}

/* Returns: whether @word, such as "llvm-14", and @library, such as "libLLVM-14.so.1", start alike.
 */
static bool
shares_name (const char *word, const KilnBinary *library)
{
  size_t length = strspn (word, G_CSET_a_2_z G_CSET_A_2_Z);

  return length > 2 && g_str_has_prefix (library->name, "lib")
         && g_ascii_strncasecmp (library->name + 3, word, length) == 0
         && !g_ascii_isalpha (library->name[3 + length]);
}

/* A package keeps its libraries in its own folder, or names them after that or after the program.
 */
static bool
comes_with (const KilnBinary *library, const char *program)
{
  g_autofree char *dir = g_path_get_dirname (program);
  g_autofree char *prefix = g_strdup (dir);

  if (g_str_has_suffix (dir, "/bin") || g_str_has_suffix (dir, "/sbin")
      || g_str_has_suffix (dir, "/libexec"))
    *strrchr (prefix, '/') = '\0';
  if (starts_with_any (library->name, support_names))
    return false;
  if (shares_name (kiln_path_get_file_name (program), library))
    return true;
  return !g_strv_contains (shared_prefixes, prefix)
         && !(g_str_has_prefix (prefix, "/usr/lib/") && !strchr (prefix + 9, '/')
              && strstr (prefix, "-linux-"))
         && (shares_name (kiln_path_get_file_name (prefix), library)
             || (g_str_has_prefix (library->path, prefix)
                 && library->path[strlen (prefix)] == '/'));
}

/* Returns: whether the user's own @programs did real work, more than a launcher or build script. */
static bool
did_real_work (const KilnProfileBuilder *builder, const GPtrArray *programs)
{
  g_autofree bool *runs_one = g_new0 (bool, builder->threads->len + 1);
  uint32_t n_samples = 0;

  for (uint32_t i = 0; i < builder->threads->len; i++)
    for (uint32_t j = 0; j < programs->len && !runs_one[i]; j++)
      runs_one[i] = strncmp (g_array_index (builder->threads, KilnThread, i).process_name,
                             kiln_path_get_file_name (programs->pdata[j]), PROCESS_NAME_LENGTH)
                    == 0;
  for (uint32_t i = 0; i < builder->samples->len && programs->len > 0; i++)
    n_samples += runs_one[g_array_index (builder->samples, KilnSample, i).thread];
  return n_samples > builder->samples->len / 10;
}

/* Returns: (transfer full): per binary, whether it is the user's. */
static bool *
find_own_binaries (const KilnProfileBuilder *builder, const GPtrArray *dsos, bool has_scripts)
{
  const KilnBinary *binaries = (const KilnBinary *) builder->binaries->data;
  g_autoptr (GPtrArray) installed = g_ptr_array_new ();
  g_autoptr (GPtrArray) built = g_ptr_array_new ();
  bool *own = g_new0 (bool, builder->binaries->len + 1);

  for (uint32_t i = 0; i < builder->binaries->len; i++)
    {
      const char *program = dsos ? ((const KilnDso *) dsos->pdata[i])->program : NULL;
      GPtrArray *programs = program && is_installed (program) ? installed : built;

      own[i] = binaries[i].kind == KILN_BINARY_USER && !is_installed (binaries[i].path)
               && !(has_scripts && is_runtime (&binaries[i]));
      if (program && programs->len < MAX_PROGRAMS && !g_ptr_array_find (programs, program, NULL))
        g_ptr_array_add (programs, (gpointer) program);
    }
  if (!dsos || has_scripts || installed->len == 0 || did_real_work (builder, built))
    return own;

  /* A user who ran installed programs is asking about those. */
  for (uint32_t i = 0; i < dsos->len; i++)
    {
      own[i] |= kiln_dso_id_is_program (&((const KilnDso *) dsos->pdata[i])->id);
      for (uint32_t j = 0; j < installed->len && !own[i] && binaries[i].kind == KILN_BINARY_USER;
           j++)
        own[i] = comes_with (&binaries[i], installed->pdata[j]);
    }
  return own;
}

static void
set_library (KilnProfileBuilder *builder, KilnFunction *function, char *library)
{
  function->kind = KILN_CODE_LIBRARY;
  function->library = kiln_profile_builder_add_path (builder, library);
  g_free (library);
}

/* Returns: whether a runtime ran any function of the user's. */
static bool
classify_scripts (KilnProfileBuilder *builder, bool *has_runtime)
{
  bool has_own = false;

  for (uint32_t i = 0; i < builder->functions->len; i++)
    {
      KilnFunction *function = &g_array_index (builder->functions, KilnFunction, i);

      if (function->language == KILN_LANGUAGE_NATIVE)
        continue;
      *has_runtime = true;

      char *library = name_script_library (function);
      if (library)
        set_library (builder, function, library);
      else
        {
          function->kind = KILN_CODE_OWN;
          function->library =
              kiln_profile_builder_add_text (builder, kiln_path_get_file_name (function->file));
          has_own = true;
        }
    }
  return has_own;
}

void
kiln_classify_functions (KilnProfileBuilder *builder, const GPtrArray *dsos)
{
  const KilnBinary *binaries = (const KilnBinary *) builder->binaries->data;
  bool has_runtime = false, has_scripts = classify_scripts (builder, &has_runtime);
  g_autofree bool *own = find_own_binaries (builder, dsos, has_scripts);

  for (uint32_t i = 0; i < builder->functions->len; i++)
    {
      KilnFunction *function = &g_array_index (builder->functions, KilnFunction, i);
      const KilnBinary *binary = &binaries[function->binary];

      if (function->language != KILN_LANGUAGE_NATIVE)
        continue;
      function->library = binary->name;
      if (binary->kind == KILN_BINARY_UNKNOWN || binary->kind == KILN_BINARY_TRUNCATED)
        function->kind = KILN_CODE_UNKNOWN;
      else if (dsos ? kiln_dso_id_is_generated (
                   &((const KilnDso *) dsos->pdata[function->binary])->id)
                    : binary->kind == KILN_BINARY_JIT)
        {
          /* Beside a runtime's functions, what else is generated is its own machinery. */
          function->kind = KILN_CODE_JIT;
          if (has_runtime || starts_with_any (function->name, runtime_stubs))
            set_library (builder, function, g_strdup ("[runtime]"));
        }
      else if (binary->kind != KILN_BINARY_USER && binary->kind != KILN_BINARY_VDSO)
        function->kind = KILN_CODE_KERNEL;
      else if (!own[function->binary])
        function->kind = KILN_CODE_LIBRARY;
      else if (is_library_function (function))
        set_library (builder, function, name_linked_library (function));
      else
        function->kind = KILN_CODE_OWN;
    }
}
