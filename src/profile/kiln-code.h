/* The rows of a profile that describe code: functions, their inlined copies, and binaries.
 * kiln-profile.h tells how rows refer to each other and who owns their strings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A function, and the frame that the compiler inlined it into, which comes earlier in the table. */
typedef struct
{
  uint32_t function;
  uint32_t host; /* KILN_NONE for a function that was really called */
} KilnFrame;

typedef enum
{
  KILN_CODE_OWN,
  KILN_CODE_LIBRARY, /* also library templates and start-up code inside the user's binary */
  KILN_CODE_KERNEL,
  KILN_CODE_JIT,     /* generated code whose names do not tell whose it is */
  KILN_CODE_UNKNOWN, /* [unknown] and [truncated] */
} KilnCodeKind;

typedef enum
{
  KILN_LANGUAGE_NATIVE, /* also a runtime's own stubs, and JIT code of any other language */
  KILN_LANGUAGE_PYTHON,
  KILN_LANGUAGE_JAVASCRIPT,
  KILN_LANGUAGE_JAVA,
} KilnLanguage;

/* The inlined and the called copies of a function are one row, and so are the copies that a runtime
 * compiles in each tier and process. Two rows may share a name, such as static functions of
 * different files. */
typedef struct
{
  const char *name; /* demangled, in full */
  const char *file; /* path of the source that defines it, or NULL */
  uint32_t line;    /* 0 if unknown */
  uint32_t binary;  /* the first that holds it */
  KilnCodeKind kind;
  bool inlined;       /* only ever seen inlined */
  bool unnamed;       /* no symbol covers it: it is "BINARY+0xSTART", or a catch-all */
  bool is_catch_all;  /* "[BINARY]": all its addresses that are in no known function */
  bool is_part;       /* a symbol like "f.part.0", which f calls to run the rest of its own body */
  bool hides_callees; /* an optimizing JIT compiled it, and does not say what it inlined */
  KilnLanguage language;
  /* The crate, namespace or package of library code inside the user's binary or runtime; the
   * file of the user's own scripts; else the name of the binary. */
  const char *library;
} KilnFunction;

typedef enum
{
  KILN_BINARY_USER,
  KILN_BINARY_VDSO,
  KILN_BINARY_KERNEL,
  KILN_BINARY_KERNEL_MODULE,
  KILN_BINARY_BPF, /* and other code that the kernel generates */
  KILN_BINARY_JIT,
  KILN_BINARY_UNKNOWN,   /* addresses outside every mapping */
  KILN_BINARY_TRUNCATED, /* the root of stacks that stop early */
} KilnBinaryKind;

typedef enum
{
  KILN_FOUND_NOTHING,
  KILN_FOUND_CHANGED,  /* only files of another build */
  KILN_FOUND_HIDDEN,   /* kernel symbols exist, but their addresses are restricted */
  KILN_FOUND_STRIPPED, /* code, and at most the exported names */
  KILN_FOUND_SYMBOLS,  /* function names, but no inlines or lines */
  KILN_FOUND_DEBUG_INFO,
} KilnFound;

/* A file that might have served a binary, and why it did not. */
typedef struct
{
  const char *path;
  const char *reason; /* translated */
} KilnRefusal;

typedef struct
{
  const char *name;     /* "libc.so.6" */
  const char *path;     /* path as recorded */
  const char *build_id; /* hexadecimal: recorded, else that of the file found; or NULL */
  KilnBinaryKind kind;
  KilnFound found;
  uint32_t pid;                               /* of JIT code */
  uint64_t map_start, map_offset, map_length; /* its first mapping, as recorded */
  const char *kernel_symbol; /* "_text" for the kernel, which was at map_offset; else NULL */
  const char *code_path;     /* path of the file with its instructions, or NULL */
  const char *debug_path;    /* path of the separate debug file, kallsyms or JIT map, or NULL */
  const char *shared_path;   /* path of the dwz file that the debug data refers to, or NULL */
  int64_t code_time;         /* when the file at code_path was written, in ns since 1970 */
  const KilnRefusal *refusals;
  uint32_t n_refusals;
} KilnBinary;
