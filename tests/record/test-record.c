/* kiln-cli record, with the real perf, and the health of live recordings. */
#include "test-workspace.h"

#define BUILD "cc -O2 -g \"$TESTS/record/workload.c\" -o w"
#define AWAIT(condition) "for i in $(seq 600); do " condition " && break; sleep .05; done; "

/* Runs a script in which kiln-cli is on the PATH, and whose output must match @pattern. */
static void
expect (const TestWorkspace *workspace, const char *script, const char *pattern)
{
  g_autofree char *output = test_workspace_output (
      workspace, "PATH=%s:$PATH; { %s; } 2>&1 </dev/null", KILN_CLI_DIR, script);

  if (!g_regex_match_simple (pattern, output, G_REGEX_MULTILINE, 0))
    g_error ("%s\ndoes not give /%s/ but:\n%s", script, pattern, output);
}

static bool
prepare (const TestWorkspace *workspace, bool probes)
{
  test_workspace_run (workspace, BUILD);
  return test_workspace_require_perf (workspace)
         && (!probes
             || test_workspace_require (
                 workspace, "the right to probe",
                 "perf probe -x w -a test_$$:may=main; perf probe -d test_$$:may"));
}

static void
assert_no_probes (const TestWorkspace *workspace)
{
  expect (workspace, "grep -c \"$PWD\" /sys/kernel/tracing/uprobe_events || true", "^0$");
}

static void
test_refusals (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  expect (workspace, "kiln-cli record -n echo 'a b' '$(c)' -o",
          " -o perf.data -- echo 'a b' '\\$\\(c\\)' -o$");
  expect (workspace, "kiln-cli record || echo status $?", "status 2");
  expect (workspace, "kiln-cli record --stack-size 70000 true || echo status $?",
          "65528(.|\n)*status 2");
  expect (workspace, "kiln-cli record ./absent || echo status $?", "no program.*\nstatus 1");
  expect (workspace, "PATH=" KILN_CLI_DIR " kiln-cli record /bin/true || echo status $?",
          "not installed(.|\n)*status 1");
  expect (workspace, "ls | wc -l", "^0$");
}

static void
test_keeps_files (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  test_workspace_run (workspace, "echo first >perf.data; echo second >perf.data.old");
  expect (workspace, "kiln-cli record -o perf.data ./w || echo status $?", "--force.*\nstatus 1");
  expect (workspace, "kiln-cli record -f -e no-such-event ./w || cat perf.data", "^first$");
  expect (workspace, "kiln-cli record ./w; kiln-cli report perf-2.data", " work$");
  expect (workspace, "cat perf.data", "^first$");
  expect (workspace, "kiln-cli record -f sh -c 'echo said; exit 3'", "^said$(.|\n)*exit status 3");
  expect (workspace, "head -c8 perf.data; cat perf.data.old; echo perf*",
          "^PERFILE2second\nperf-2.data perf.data perf.data.old$");
}

static void
test_options (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  expect (workspace, "kiln-cli record -n -e page-faults -e cpu-clock true",
          " -e page-faults -e cpu-clock ");
  expect (workspace, "kiln-cli record -n -F 10 -c 10 true || echo status $?",
          "either(.|\n)*status 2");
  expect (workspace, "kiln-cli record -n --duration 0 true || echo status $?",
          "zero(.|\n)*status 2");
  /* The command that is shown passes the same bytes. */
  expect (workspace,
          "word=$(printf 'a\\tb\\n\\\\n \\047\\377'); kiln-cli record -n printf %s \"$word\" | sed "
          "'s/.* -- //' >shown;"
          "[ \"$(bash shown)\" = \"$word\" ] && wc -l <shown",
          "^1$");
}

static void
test_unused_options (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_run (workspace, "cp $TESTS/pack/version-1.tar.zst perf.data");
  expect (workspace, "kiln-cli pack -o p --rows 1 --no-inline --percent-limit 5",
          "--percent-limit has no.*\n.*--rows has no.*\n.*--no-inline has no");
  expect (workspace, "kiln-cli info --group-by thread", "--group-by has no effect");
  expect (workspace, "kiln-cli info --format csv --pid 1", "samples have no effect");
  expect (workspace, "kiln-cli explain --no-children", "--no-children has no effect");
  expect (workspace, "kiln-cli explain perf.data --event-name cycles || echo status $?",
          "status 2");
  expect (workspace, "kiln-cli info --rows 1 --pid 1 2>&1 | grep -c 'no effect' || true", "^0$");
  /* A pack replaces an earlier one, but not the one that it is made from. */
  expect (workspace, "kiln-cli pack -o p && kiln-cli pack p -o p || echo status $?",
          "Packed(.|\n)*overwrite the recording.*\nstatus 1");
}

static void
test_ubuntu_script (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_write (workspace, "perf", "#!/bin/sh\necho install linux-tools >&2\nexit 2\n");
  expect (workspace, "chmod +x perf; PATH=$PWD:$PATH kiln-cli record true || echo status $?",
          "not installed.*\n.*install linux-tools-\\$\\(uname -r\\)\nstatus 1");
}

static void
test_spares_programs (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  expect (workspace, "cp /bin/true w; kiln-cli record -f -o w ./w || cmp w /bin/true",
          "overwrite the program");
}

static void
test_failed_write (gconstpointer full_disk)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false)
      || (full_disk && !test_workspace_require (workspace, "mount namespaces", "unshare -m true")))
    return;
  test_workspace_write (
      workspace, "script",
      "cd small; echo first >perf.data; for form in --raw ''; do "
      "kiln-cli record -f $form -F 5000 sh -c 'cd ..; exec ./w endless' 2>&1 | tail -2; done; "
      "kiln-cli record -f -F 5000 sh -c 'cd ..; exec ./w endless' 2>/dev/null; echo status $?; cat "
      "perf.data; ls -A");
  expect (workspace,
          full_disk ? "mkdir small; LC_ALL=C unshare -m sh -c 'mount -t tmpfs -o size=200k t "
                      "small; sh script'"
                    : "mkdir small; ulimit -f 400; LC_ALL=C sh script",
          "(.*perf.data” cannot be written: (No space left on device|File too large)\n"
          "The earlier file is unchanged.\n){2}status 1\nfirst\nperf.data\\n?\\z");
}

#ifdef __x86_64__
static void
test_count_ifunc (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, true))
    return;
  test_workspace_write (
      workspace, "pick.c",
      "int pick_slow (int x) { return x + 1; } int pick_fast (int x) { return x + 2; }\n"
      "int is_fast = 1; static void *choose (void) { return is_fast ? pick_fast : pick_slow; }\n"
      "int pick (int) __attribute__ ((ifunc (\"choose\")));");
  test_workspace_write (workspace, "main.c",
                        "int pick (int); int main () { for (int i = 0; i < 321; i++) pick (i); }");
  test_workspace_run (workspace,
                      "cc -O2 -shared -fPIC pick.c -o libpick.so; cc main.c -L. -lpick "
                      "-Wl,-rpath,'$ORIGIN' -o shared;"
                      "cc -fno-pie -no-pie main.c pick.c -o fixed; cc main.c pick.c -o moving");
  expect (workspace,
          "for p in shared fixed moving; do kiln-cli record -f --count-calls pick ./$p 2>/dev/null;"
          "kiln-cli explain perf.data pick_fast; done | grep -c 'called 321 times'",
          "^3$");
}
#endif

static void
test_stopped_count (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (prepare (workspace, true))
    expect (workspace,
            "kiln-cli record --count-calls counted ./w endless & " AWAIT (
                "test -e running") "sleep .2; kill $!; wait; kiln-cli explain perf.data counted",
            "called at least");
}

static void
test_attach (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (prepare (workspace, false))
    expect (workspace,
            "./w endless & kiln-cli record --pid $! --duration 1.5; kill $!; kiln-cli report",
            " counted$");
}

static void
test_count_calls (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, true))
    return;
  expect (workspace, "kiln-cli record --count-calls counted ./w; kiln-cli report",
          " 1,?234 .* counted$");
  expect (workspace,
          "kiln-cli record -o plain.data ./w; kiln-cli record -f --count-calls counted ./w",
          "^counted: 1,?234 calls, .*s each by .*plain.data");
  expect (workspace, "perf evlist -F", "^cpu-clock: sample_freq=999$");
  expect (workspace, "kiln-cli info | grep -c 'Binaries are missing' || true", "^0$");
  expect (workspace, "kiln-cli record --count-calls always_inlined ./w || echo status $?",
          "inlined it everywhere.*\nstatus 1");

  test_workspace_write (workspace, "lib.c", "int in_library (int x) { return x; }");
  test_workspace_write (workspace, "main.cpp",
                        "extern \"C\" int in_library (int);\n"
                        "namespace geo { int area (int x) { return in_library (x); } int area "
                        "(double x) { return 0; } }\n"
                        "int main () { for (int i = 0; i < 1234; i++) geo::area (i); for (int i = "
                        "0; i < 56; i++) geo::area (.5); }");
  test_workspace_run (workspace, "cc -shared -fPIC lib.c -o libw.so; c++ -no-pie main.cpp -L. -lw "
                                 "-Wl,-rpath,'$ORIGIN' -o cxx");
  expect (workspace,
          "kiln-cli record -f --count-calls area --count-calls in_library ./cxx; kiln-cli explain "
          "perf.data in_library",
          "called 1,?234 times");
  expect (workspace, "kiln-cli explain perf.data 'geo::area(int)'", "called 1,?234 times");
  expect (workspace, "kiln-cli explain perf.data 'geo::area(double)'", "called 56 times");
  assert_no_probes (workspace);
}

/* Another's probe is counted, and is left alone. */
static void
test_foreign_probe (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, true))
    return;
  expect (workspace,
          "cp w w$$; perf probe -x w$$ counted; trap \"perf probe -d 'probe_w$$:*'\" EXIT;"
          "kiln-cli record -o ours.data --count-calls counted ./w$$;"
          "perf record -N --no-bpf-event -o perf.data -e cpu-clock -e probe_w$$:counted ./w$$; "
          "kiln-cli report",
          " 1,?234 .* counted$");
  assert_no_probes (workspace);
}

static void
test_signals (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, true))
    return;
#define INTERRUPT(signal)                                                                          \
  "rm -f running; kiln-cli record -f --count-calls counted ./w endless & " AWAIT (                 \
      "test -e running") "grep \"$PWD\" /sys/kernel/tracing/uprobe_events; kill -" signal " $!; "
  expect (workspace, INTERRUPT ("INT") "wait $!", "^Recorded");
  assert_no_probes (workspace);
  expect (workspace, INTERRUPT ("TERM") "wait $!", "^Recorded");
  assert_no_probes (workspace);
  expect (workspace,
          INTERRUPT ("KILL") AWAIT ("! grep -q \"$PWD\" /sys/kernel/tracing/uprobe_events") "true",
          "^p:kiln_");
  assert_no_probes (workspace);
}

#define FOLDED "kiln-cli export --format folded --weight samples "
#define CUT_SHARE "| awk '/^.truncated/ { n += $NF } { t += $NF } END { print int(100 * n / t) }'"

static void
test_finished_stacks (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  expect (workspace, "kiln-cli record --stack-size 65528 ./w deep;" FOLDED CUT_SHARE, "^[0-2]$");
  expect (workspace, "perf script -F ip,sym", "descend\n.*descend\n(.*\n)*.* main$");
  expect (workspace, "perf evlist -v | grep -c 'STACK_USER\\|REGS_USER' || true", "^0$");
  expect (workspace, "kiln-cli record --raw -o raw.data ./w deep; perf evlist -v -i raw.data",
          "STACK_USER");
  expect (workspace, "echo $(($(stat -c %s raw.data) / $(stat -c %s perf.data) > 10))", "^1$");

  /* Stacks that the copy cut short are completed when the file is loaded. */
  expect (workspace,
          "kiln-cli record -f --stack-size 8192 ./w deep;" FOLDED "--no-repair" CUT_SHARE,
          "^[4-9].$");
  expect (workspace, FOLDED CUT_SHARE, "^1?.$");

  /* The binary is kept, even if it is overwritten in place. */
  expect (workspace, "cat /bin/true >w; kiln-cli report", " descend$");
}

static void
test_killed (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
#define AWAIT_SAMPLES AWAIT ("kiln-cli report 2>&1 | grep -q ' counted$'")
  expect (workspace,
          "kiln-cli record ./w endless & " AWAIT_SAMPLES "kill -KILL $!; wait; kiln-cli info",
          "^Command +kiln-cli record .*endless$(.|\n)*unfinished");
  expect (workspace,
          "rm perf.data; kiln-cli record ./w endless & " AWAIT_SAMPLES
          "for p in $(cat /proc/$!/task/*/children); do grep -qx w /proc/$p/comm || kill -KILL $p; "
          "done; wait $! || echo status $?; kiln-cli report",
          "ended by a signal(.|\n)*status 1(.|\n)* counted$");
}

static void
test_streams (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  expect (workspace,
          "echo in | kiln-cli record sh -c 'cat; echo error >&2' 2>errors; grep -x error errors",
          "^in\nerror$");
  expect (workspace, "kiln-cli record --repeat 2 -o run.data ./w brief; ls run*",
          "diff run-1.data run-2.data (.|\n)*^run-1.data\nrun-2.data$");
}

static void
test_variables (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
#define SHOW " sh -c 'echo \"[$PYTHONPERFSUPPORT|$NODE_OPTIONS]\"' 2>/dev/null"
  expect (workspace, "NODE_OPTIONS=--own kiln-cli record -f" SHOW,
          "^\\[1\\|--perf-basic-prof .* --own]$");
  expect (workspace, "kiln-cli record -f env PYTHONPERFSUPPORT=0 NODE_OPTIONS=--own" SHOW,
          "^\\[0\\|--perf-basic-prof .* --own]$");
  expect (workspace, "kiln-cli record -f --raw NODE_OPTIONS=--own" SHOW,
          "^\\[1\\|--perf-basic-prof .* --own]$");
  expect (workspace,
          "env -u NODE_OPTIONS -u PYTHONPERFSUPPORT kiln-cli record -f --no-runtime-flags" SHOW,
          "^\\[\\|]$");
  expect (workspace, "cp w python3.9; kiln-cli record -f ./python3.9 brief", "^Python 3.9 cannot");
}

#ifdef __x86_64__
static void
test_jit_map (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (prepare (workspace, false))
    expect (
        workspace,
        "env -u SUDO_USER kiln-cli record ./w named >maps; test -e $(head -1 maps) || echo removed;"
        "kiln-cli report --no-children --rows 2",
        "^removed$(.|\n)*(^ *[2-7]\\d.* generated_[12]\n){2}");
}
#endif

static void
test_waits (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  expect (workspace, "kiln-cli record ./w nap; kiln-cli report --event off-cpu",
          " [5-9]\\d\\d ms .* nap_after_burst$");
  if (!test_workspace_require (workspace, "the right to read another process",
                               "sleep 9 & cat /proc/$!/syscall; kill $!"))
    return;
  /* Both are blocked throughout, and one is a child that exists already. */
  expect (
      workspace,
      "rm running; sh -c './w hang & echo $! >child; wait' & a=$!;" AWAIT (
          "test -e running") "rm running; ./w hang & b=$!;" AWAIT ("test -e running") "sleep .1; "
                                                                                      "kiln-cli "
                                                                                      "record -f "
                                                                                      "--pid $a,$b "
                                                                                      "--duration "
                                                                                      ".5; kill $b "
                                                                                      "$(cat "
                                                                                      "child);"
                                                                                      "kiln-cli "
                                                                                      "report "
                                                                                      "--event "
                                                                                      "off-cpu",
      " (9\\d\\d ms|1\\.\\d+ s) .* nap_after_burst$");
}

/* A child ends before the real perf looks for it. */
static void
test_brief_children (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  test_workspace_write (
      workspace, "perf",
      "#!/bin/sh\nkill $(cat child) 2>/dev/null; until [ -e running ]; do sleep .01; done\n"
      "PATH=${PATH#*:} exec perf \"$@\"\n");
  expect (workspace,
          "chmod +x perf; sh -c 'sleep 60 & echo $! >child; wait; exec ./w endless' & " AWAIT (
              "test -s child") "PATH=$PWD:$PATH kiln-cli record --pid $! --duration .3 || true; "
                               "kill $!; kiln-cli report",
          "^\\$ perf record.*\n\\$ perf record(.|\n)* counted$");
}

static void
test_choices (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (prepare (workspace, true))
    expect (
        workspace,
        "kiln-cli record --syscalls --page-faults ./w nap; perf script -G -F event | tr -d ' ' | "
        "sort | uniq -c",
        "page-faults(.|\n)* 3\\d\\d +raw_syscalls:sys_enter(.|\n)* 3\\d\\d +raw_syscalls:sys_exit");
}

typedef struct
{
  const char *kind;
  const char *spoil; /* makes a perf.data that has the fault */
  const char *mend;  /* then one without; $FIX is the fix that Kiln gave */
} Fault;

#define RECORD "perf record -N --no-bpf-event --user-callchains -e cpu-clock -o perf.data "
#define SOUND RECORD "-F 999 --call-graph dwarf ./w"
#define APPLY "eval \"$FIX\"; mv perf-2.data perf.data"
/* For a fix that opens the same file with more options. */
#define REOPEN "echo \"$FIX\" | sed 's/^kiln //; s/perf.data$//' >options"

static const Fault faults[] = {
  { "truncated-file", SOUND "; truncate -s 1000000 perf.data; ln -s w your-program", APPLY },
  { "few-samples", SOUND " brief", APPLY },
  { "no-call-stacks", RECORD "./w", APPLY },
  { "truncated-stacks", RECORD "--call-graph dwarf,1024 ./w", APPLY },
  { "broken-frame-pointers", BUILD " -fomit-frame-pointer; " RECORD "-g ./w", APPLY },
  { "lost-samples",
    RECORD "-m 16 --call-graph dwarf -- sh -c 'kill -STOP $PPID; ./w; kill -CONT $PPID; ./w'",
    "FIX=\"${FIX%% -- *} -- ./w\"; " APPLY },
  { "missing-binary", SOUND "; mkdir -p \"DIR$PWD\"; mv w \"DIR$PWD\"; ln -s /usr /lib* DIR",
    REOPEN },
  { "binary-changed", SOUND "; " BUILD " -O1", APPLY },
  { "missing-symbols",
    "mkdir DIR; objcopy --only-keep-debug w DIR/w.debug; strip w; objcopy "
    "--add-gnu-debuglink=DIR/w.debug w; " SOUND,
    REOPEN },
  { "missing-debug-info", "strip -g w; " SOUND,
    "rm w; cp \"$TESTS/record/workload.c\" w.c; eval \"$FIX w\"; " SOUND },
  { "mostly-waiting", SOUND " sleepy",
    APPLY "; kiln-cli report --event off-cpu; " RECORD "./w brief" },
#ifdef __x86_64__
  { "missing-jit-map", SOUND " generated", SOUND },
#endif
};

static void
test_fault (gconstpointer data)
{
  const Fault *fault = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!prepare (workspace, false))
    return;
  test_workspace_write (workspace, "fix.py",
                        "import json, sys\n"
                        "print([d['fix'] for d in json.load(sys.stdin)['diagnostics'] if d['kind'] "
                        "== sys.argv[1]][0])");

  g_autofree char *script = g_strdup_printf (
      ": >options; %s; FIX=$(kiln-cli info --format json | python3 fix.py %s); { %s; } >/dev/null;"
      "kiln-cli info $(cat options) --format json >after; grep -q '\"%s\"' after || echo mended",
      fault->spoil, fault->kind, fault->mend, fault->kind);
  expect (workspace, script, "^mended$");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/record/refusals", test_refusals);
  g_test_add_func ("/record/keeps-files", test_keeps_files);
  g_test_add_func ("/record/options", test_options);
  g_test_add_func ("/record/unused-options", test_unused_options);
  g_test_add_func ("/record/ubuntu-script", test_ubuntu_script);
  g_test_add_func ("/record/spares-programs", test_spares_programs);
  g_test_add_data_func ("/record/size-limit", NULL, test_failed_write);
  g_test_add_data_func ("/record/full-disk", "", test_failed_write);
#ifdef __x86_64__
  g_test_add_func ("/record/count-ifunc", test_count_ifunc);
#endif
#ifdef __x86_64__
  g_test_add_func ("/stream/jit-map", test_jit_map);
#endif
  g_test_add_func ("/stream/finished-stacks", test_finished_stacks);
  g_test_add_func ("/stream/killed", test_killed);
  g_test_add_func ("/stream/streams", test_streams);
  g_test_add_func ("/stream/variables", test_variables);
  g_test_add_func ("/stream/brief-children", test_brief_children);
  g_test_add_func ("/stream/choices", test_choices);
  g_test_add_func ("/stream/waits", test_waits);
  g_test_add_func ("/record/stopped-count", test_stopped_count);
  g_test_add_func ("/record/attach", test_attach);
  g_test_add_func ("/record/count-calls", test_count_calls);
  g_test_add_func ("/record/foreign-probe", test_foreign_probe);
  g_test_add_func ("/record/signals", test_signals);
  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *path = g_strconcat ("/health/", faults[i].kind, NULL);
      g_test_add_data_func (path, &faults[i], test_fault);
    }
  return g_test_run ();
}
