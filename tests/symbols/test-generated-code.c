/* Names that come from lists and not from ELF files: JIT code and the kernel. */
#include <time.h>

#include "symbols/kiln-symbolizer.h"
#include "test-sampling.h"

#define KERNEL UINT64_C (0xffffffff9a000000)
#define MODULE UINT64_C (0xffffffffc0100000)
#define BPF UINT64_C (0xffffffffc0200000)

static void
test_jit_map (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_write (
      workspace, "perf-1.map",
      "\xef\xbb\xbf"
      "1000 100 old code\r\n\nrubbish\n0x2000\t0X10  f\xe9 \n1080 10 g\n3000 A last");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x8000, 0, "//anon");
  for (const uint64_t *ip = (const uint64_t[]){ 0x1000, 0x1085, 0x1090, 0x200f, 0x2010, 0x3009, 0 };
       *ip; ip++)
    test_synthetic_hit (&file, *ip);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "old code\ng\nold code\nf\xef\xbf\xbd\n[perf-1.map]\nlast");
}

typedef struct
{
  uint32_t kind, size;
  uint64_t time;
  uint32_t pid, tid;
  uint64_t fields[4];
  union
  {
    char name_and_code[24];
    uint64_t moved_serial;
  };
} DumpRecord;

static void
test_jit_dump (void)
{
  const struct
  {
    uint32_t header[6];
    uint64_t time, flags;
    DumpRecord records[3];
  } dump = {
    { 0x4a695444, 1, 40, 62, 0, 1 },
    0,
    0,
    {
        { 0, sizeof (DumpRecord), 100, 1, 1, { 0x1000, 0x1000, 16, 1 }, .name_and_code = "first" },
        { 0, sizeof (DumpRecord), 200, 1, 1, { 0x1000, 0x1000, 16, 2 }, .name_and_code = "second" },
        { 1, sizeof (DumpRecord), 300, 1, 1, { 0x2000, 0x1000, 0x2000, 16 }, .moved_serial = 1 },
    },
  };
  const PdEvent event = { .name = "cycles",
                          .flags = PD_ATTR_USE_CLOCKID,
                          .clockid = CLOCK_MONOTONIC };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "jit-1.dump");
  TestSynthetic file;

  g_assert_true (g_file_set_contents (path, (const char *) &dump, sizeof dump, NULL));
  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x8000, 0, "//anon");
  test_synthetic_map (&file, PD_MISC_USER, 0x90000, 0x1000, 0, path);
  for (uint64_t time = 50; time < 400; time += 100)
    {
      file.origin.time = time;
      test_synthetic_hit (&file, time < 300 ? 0x1004 : 0x2004);
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[perf-1.map]\nfirst\nsecond\nfirst");
}

static void
add_bpf (TestSynthetic *file, const char *name, bool removed)
{
  test_synthetic_add (
      file, (PdSideband){ .type = PD_RECORD_KSYMBOL, .ksymbol = { BPF, 64, removed, name } });
  test_synthetic_hit (file, BPF + 8);
}

static KilnProfile *
load_kernel_hits (const TestWorkspace *workspace, const char *kallsyms)
{
  g_autofree char *path = test_workspace_path (workspace, "symbols");
  TestSynthetic file;

  test_workspace_write (workspace, "symbols", kallsyms);
  test_synthetic_begin (&file, workspace, NULL, 0);
  file.info.os_release = "0.1-elsewhere";
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 0x3000, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_map (&file, PD_MISC_KERNEL, MODULE, 0x2000, 0, "/lib/modules/0.1/snd-odd.ko.xz");
  test_synthetic_hit (&file, KERNEL + 0x1004);
  test_synthetic_hit (&file, MODULE + 0x14);
  add_bpf (&file, "bpf_prog_1_one", false);
  add_bpf (&file, "bpf_prog_1_one", true);
  add_bpf (&file, "bpf_prog_2_two", false);
  return test_synthetic_load (&file, &(KilnLoadOptions){ .paths.kallsyms = path });
}

#define BPF_STACKS "\nbpf_prog_1_one\n[unknown]\nbpf_prog_2_two"

static void
test_kallsyms (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) other_boot = load_kernel_hits (
      workspace, "ffffffff81000000 T _text\nffffffff81001000 t __do_work\nffffffff81001000 T "
                 "do_work\nffffffff81003000 T _etext\nffffffffc0100010 t play\t[snd_odd]\n");
  g_autoptr (KilnProfile) module_moved = load_kernel_hits (
      workspace,
      "ffffffff81000000 T _text\nffffffff81001000 T do_work\nffffffffc00ff000 t play\t[snd_odd]\n");
  g_autoptr (KilnProfile) other_kernel = load_kernel_hits (
      workspace, "ffffffff81000000 T _text\nffffffff81001000 T do_work\nffffffff81002f00 T "
                 "_etext\nffffffff81009000 D _edata\n");
  g_autoptr (KilnProfile) hidden =
      load_kernel_hits (workspace, "0000000000000000 T _text\n0000000000000000 T do_work\n");

  test_assert_stacks (other_boot, "do_work\nplay" BPF_STACKS);
  test_assert_stacks (module_moved, "do_work\n[snd-odd.ko.xz]" BPF_STACKS);
  test_assert_stacks (other_kernel, "[kernel.kallsyms]\n[snd-odd.ko.xz]" BPF_STACKS);
  g_assert_cmpint (test_find_binary (other_kernel, "[kernel.kallsyms]")->found, ==,
                   KILN_FOUND_CHANGED);
  g_assert_cmpint (test_find_binary (hidden, "[kernel.kallsyms]")->found, ==, KILN_FOUND_HIDDEN);
}

static void
test_vmlinux (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "vmlinux");
  TestSynthetic file;

  test_workspace_write (workspace, "kernel.s",
                        ".text\n.globl _text\n_text: .skip 64\nschedule: .skip 64\n");
  test_workspace_run (
      workspace, "as kernel.s -o kernel.o && ld -e _text -Ttext=0x81000000 kernel.o -o vmlinux");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 128, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_hit (&file, KERNEL + 70);

  g_autoptr (KilnProfile) profile =
      test_synthetic_load (&file, &(KilnLoadOptions){ .paths.vmlinux = path });
  test_assert_stacks (profile, "schedule");
  g_assert_cmpuint (profile->addresses[0].address, ==, UINT64_C (0x81000000) + 70);
}

static void
test_other_vmlinux (void)
{
  static const struct
  {
    const char *extra, *mapping;
    uint64_t length;
    bool has_id;
  } cases[] = {
    { "", "[kernel.kallsyms]_text", 128, true },
    { ".section .rodata\n.string \"Linux version 0.2-other\"\n", "[kernel.kallsyms]_text", 128 },
    { "_etext:\n.data\n_edata:\n", "[kernel.kallsyms]_text", 200 },
    { "kaslr_offset: .skip 1\n", "[kernel.kallsyms]", 128 },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "vmlinux");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *source = g_strconcat (
          ".text\n.globl _text\n_text: .skip 64\nschedule: .skip 64\n", cases[i].extra, NULL);
      TestSynthetic file;

      test_workspace_write (workspace, "kernel.s", source);
      test_workspace_run (workspace, "as kernel.s -o kernel.o && ld --build-id -e _text "
                                     "-Ttext=0x81000000 kernel.o -o vmlinux");
      test_synthetic_begin (&file, workspace, NULL, 0);
      file.info.os_release = "0.1-elsewhere";
      if (cases[i].has_id)
        pd_writer_add_build_id (file.writer, "/usr/lib/debug/boot/vmlinux-0.1",
                                &(PdBuildId){ 20, { 1 } }, true);
      test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, cases[i].length, KERNEL, cases[i].mapping);
      test_synthetic_hit (&file, KERNEL + 70);

      g_autoptr (KilnProfile) profile =
          test_synthetic_load (&file, &(KilnLoadOptions){ .paths.vmlinux = path });
      test_assert_stacks (profile, "[kernel.kallsyms]");
      g_assert_cmpstr (profile->binaries[0].refusals[0].path, ==, path);
    }
}

/* simpleperf's mapping of the kernel names no symbol, but the file has those that were sampled. */
static void
test_vmlinux_with_recorded_symbols (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "vmlinux");
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  const char *const names[] = { "schedule", "absent" };

  test_workspace_write (workspace, "kernel.s",
                        ".text\n.globl _text\n_text: .skip 64\nschedule: .skip 64\n");
  test_workspace_run (
      workspace, "as kernel.s -o kernel.o && ld -e _text -Ttext=0x81000000 kernel.o -o vmlinux");
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      KilnLocator locator = { &(KilnSearchPaths){ .vmlinux = path }, "", "" };
      g_autoptr (KilnDso) dso =
          kiln_dso_new (&(KilnDsoId){ KILN_BINARY_KERNEL, .path = "[kernel.kallsyms]" }, &locator);
      KilnSymbolTable *recorded = kiln_symbol_table_new ();
      uint64_t address;

      kiln_symbol_table_add (recorded, KERNEL + 64, 64, names[i], KILN_RANK_SIZED);
      kiln_symbol_table_finish (recorded);
      kiln_dso_offer_symbols (dso, recorded, 0);
      kiln_dso_prepare (dso);
      g_assert_true (kiln_dso_offset_to_address (dso, KERNEL + 70, &address));
      g_assert_cmphex (address, ==, (i == 0 ? 0x81000000 : KERNEL) + 70);
      g_assert_cmpstr (
          kiln_symbolizer_get_scopes (kiln_dso_get_symbolizer (dso), address, scopes)->name, ==,
          names[i]);
      kiln_locator_clear (&locator);
    }
}

static KilnProfile *
load_module_hits (const TestWorkspace *workspace, const char *name)
{
  g_autofree char *path = test_workspace_path (workspace, name);
  g_autofree char *dir = test_workspace_path (workspace, "cache");
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  file.info.os_release = "0.1-elsewhere";
  pd_writer_add_build_id (file.writer, path, &(PdBuildId){ 2, { 0xab, 0xcd } }, true);
  pd_writer_add_build_id (file.writer, "[kernel.kallsyms]", &(PdBuildId){ 2, { 0x12, 0x34 } },
                          true);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 0x3000, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_map (&file, PD_MISC_KERNEL, MODULE, 0x2000, 0, path);
  test_synthetic_hit (&file, MODULE + 0x20);
  test_synthetic_hit (&file, MODULE + 0x420);
  return test_synthetic_load (&file,
                              &(KilnLoadOptions){ .paths.debug_dirs = (char *[]){ dir, NULL } });
}

static void
test_modules (void)
{
  static const char *const names[] = { "odd.ko", "odd.ko.gz", "odd.ko.xz", "odd.ko.zst" };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_write (workspace, "odd.c",
                        "static inline void inner (void) { __asm__ volatile (\".skip 128\"); }\n"
                        "void play (void) { inner (); }\n"
                        "__attribute__ ((section (\".text.rare\"), aligned (1024)))\n"
                        "void stop (void) { inner (); }\n");
  test_workspace_run (
      workspace,
      "gcc -O2 -g -c odd.c && ld -r --build-id=0xabcd odd.o -o odd.ko && gzip -k odd.ko && xz -k "
      "odd.ko && zstd -q odd.ko"
      " && objcopy -g --change-section-address .text=0x1000 odd.ko moved.ko"
      " && mkdir -p cache/.build-id/12/34"
      " && printf 'ffffffffc0100000 t listed\\t[gone]\\n' > cache/.build-id/12/34/kallsyms");
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (KilnProfile) profile = load_module_hits (workspace, names[i]);

      test_assert_stacks (profile, "play;inner\nstop;inner");
      g_assert_cmpuint (test_find_function (profile, "stop")->line, ==, 4);
    }

  g_autoptr (KilnProfile) moved = load_module_hits (workspace, "moved.ko");
  g_autoptr (KilnProfile) cached = load_module_hits (workspace, "gone.ko");
  test_assert_stacks (moved, "play\nstop");
  test_assert_stacks (cached, "listed\nlisted");
}

static void
append_words (GByteArray *bytes, const uint64_t *words, size_t count)
{
  g_byte_array_append (bytes, (const uint8_t *) words, count * sizeof *words);
}

/* As Node 20 writes them: 64 bytes too far on, and with rubbish over the name of the file. */
static void
test_jit_dump_lines (void)
{
  static const char name[32] = "JS:*f /srv/a.js:3:1", garbled[] = "}d\2\0\0\0\0\0\x8a\xd5.js";
  const uint32_t header[10] = { 0x4a695444, 1, 40, 62 };
  const uint64_t lines_size = 32 + 2 * (16 + sizeof garbled), code[2] = { 0 };
  GByteArray *bytes =
      g_byte_array_append (g_byte_array_new (), (const uint8_t *) header, sizeof header);
  KilnJitUnwinding unwinding;
  const char *file;
  uint64_t offset;
  uint32_t line;

  append_words (bytes, (uint64_t[]){ 2 | lines_size << 32, 0, 0x1000, 2 }, 4);
  for (uint64_t i = 0; i < 2; i++)
    {
      append_words (bytes, (uint64_t[]){ 0x1040 + 8 * i, 4 + i }, 2);
      g_byte_array_append (bytes, (const uint8_t *) garbled, sizeof garbled);
    }
  append_words (bytes, (uint64_t[]){ 4 | UINT64_C (64) << 32, 0, 24, 8, 24, 1, 2, 3 }, 8);
  append_words (
      bytes,
      (uint64_t[]){ (56 + sizeof name + sizeof code) << 32, 0, 0, 0x1000, 0x1000, sizeof code, 1 },
      7);
  g_byte_array_append (bytes, (const uint8_t *) name, sizeof name);
  append_words (bytes, code, 2);

  g_autoptr (KilnJitDump) dump = kiln_jit_dump_new (g_byte_array_free_to_bytes (bytes), NULL);
  g_assert_true (kiln_jit_dump_find (dump, 0x1007, UINT64_MAX, &offset));
  g_assert_true (kiln_jit_dump_get_line (dump, offset, &file, &line));
  g_assert_cmpuint (line, ==, 4);
  g_assert_null (file);
  g_assert_true (kiln_jit_dump_get_line (dump, offset + 1, &file, &line));
  g_assert_cmpuint (line, ==, 5);
  g_assert_true (kiln_jit_dump_get_unwinding (dump, offset, &unwinding));
  g_assert_cmpuint (unwinding.code_offset, ==, offset - 7);
  g_assert_cmpuint (unwinding.eh_frame.size, ==, 16);
  g_assert_cmpuint (kiln_bytes_get (unwinding.eh_frame_hdr, 0, 8, false), ==, 3);
}

/* Opening a pipe would block for ever. */
static void
test_only_regular_files (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "program");
  TestSynthetic file;

  test_workspace_run (workspace, "mkfifo program perf-1.map");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, path);
  test_synthetic_map (&file, PD_MISC_USER, 0x2000, 0x1000, 0, "//anon");
  test_synthetic_hit (&file, 0x1000);
  test_synthetic_hit (&file, 0x2000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[program]\n[perf-1.map]");
  g_assert_cmpstr (test_find_binary (profile, "program")->refusals[0].reason, ==,
                   "It is not a regular file.");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/generated-code/jit-map", test_jit_map);
  g_test_add_func ("/generated-code/jit-dump", test_jit_dump);
  g_test_add_func ("/generated-code/kallsyms", test_kallsyms);
  g_test_add_func ("/generated-code/vmlinux", test_vmlinux);
  g_test_add_func ("/generated-code/other-vmlinux", test_other_vmlinux);
  g_test_add_func ("/generated-code/vmlinux-with-recorded-symbols",
                   test_vmlinux_with_recorded_symbols);
  g_test_add_func ("/generated-code/modules", test_modules);
  g_test_add_func ("/generated-code/jit-dump-lines", test_jit_dump_lines);
  g_test_add_func ("/generated-code/only-regular-files", test_only_regular_files);
  return g_test_run ();
}
