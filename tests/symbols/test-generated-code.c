/* Names that come from lists and not from ELF files: JIT code and the kernel. */
#include <time.h>

#include "test-synthetic.h"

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
  g_test_add_func ("/generated-code/only-regular-files", test_only_regular_files);
  return g_test_run ();
}
