/* The whole load of a recording, and then every command of kiln-cli that reads one. */
#include "cli/kiln-cli.h"
#include "test-fuzz.h"

/* Fontconfig keeps its configuration until exit, where LeakSanitizer cannot follow it. */
const char *__lsan_default_suppressions (void); /* NOLINT: the sanitizer chose the name */
const char *
__lsan_default_suppressions (void) /* NOLINT */
{
  return "leak:libfontconfig.so";
}

/* FILE is the recording, and NAME a function in it. */
static const char *const commands[] = {
  "info FILE",
  "info FILE --format json",
  "report FILE --all-events",
  "report FILE --format json --no-inline --own-code --time 25%-75%",
  "tree FILE --group-by thread --collapse-recursion",
  "tree FILE --inverted --format csv --no-repair",
  "tree FILE --event elapsed --group-by wait",
  "waits FILE",
  "waits FILE --format json --time 25%-75%",
  "spans FILE",
  "events FILE",
  "events FILE --format json --where period>1",
  "callers FILE -- NAME",
  "annotate FILE -- NAME",
  "branches FILE",
  "branches FILE --branch-history",
  "trace FILE",
  "explain FILE",
  "explain FILE --event off-cpu",
  "explain FILE -- NAME",
  "diff FILE FILE",
  "diff FILE FILE --format svg",
  "diff FILE FILE --format markdown",
  "export FILE --format html --with-source",
  "export FILE --format folded",
  "export FILE --format speedscope",
  "export FILE --format pprof",
  "export FILE --format csv",
  "export FILE --format svg --inverted",
  "export FILE --format png --width 200",
  "export FILE --format pdf --width 200",
  "pack FILE --with-source --with-fields",
};

static void
run_command (const char *command, const char *path, const char *name)
{
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "kiln-cli", words[0], "--symfs=/dev/null",
                           "--kallsyms=/dev/null", "--jobs=1", "--output=/dev/null", NULL);
  for (char **word = words + 1; *word; word++)
    g_strv_builder_add (builder, g_str_equal (*word, "FILE")   ? path
                                 : g_str_equal (*word, "NAME") ? name
                                                               : *word);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  /* Status 2 would mean that the table above is out of date, and tests nothing. */
  g_assert_cmpint (kiln_cli_run ((int) g_strv_length (arguments), arguments), <=, 1);
}

/* Each command loads the file again, so an input gets two, chosen by the @hash of its bytes. */
static void
run_commands (const KilnProfile *profile, const char *path, size_t hash)
{
  const KilnStack *stack = profile->n_samples ? &profile->stacks[profile->samples[0].stack] : NULL;
  const char *name =
      stack ? profile->functions[profile->addresses[stack->address].symbol].name : "main";

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (test_fuzz_is_thorough || (hash + i) % (G_N_ELEMENTS (commands) / 2) == 0)
      run_command (commands[i], path, name);
}

static void
check_tables (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const KilnSample *sample = &profile->samples[i];

      g_assert_true (sample->stack < profile->n_stacks && sample->thread < profile->n_threads
                     && sample->event < profile->n_events && sample->comm < profile->n_comms);
      g_assert_true (i == 0 || sample->time >= sample[-1].time);
    }
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    g_assert_true (profile->addresses[i].frame < profile->n_frames
                   && profile->addresses[i].symbol < profile->n_functions);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    g_assert_true (g_utf8_validate (profile->functions[i].name, -1, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  /* The paths in the recording then lead nowhere. */
  const KilnLoadOptions options = { .paths = { .symfs = "/dev/null", .kallsyms = "/dev/null" },
                                    .jobs = 1 };
  int fd;
  g_autofree char *path = test_fuzz_make_file (data, size, &fd);
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnProfile) profile = kiln_load (path, &options, NULL, NULL, NULL, &error);

  g_assert_true (!profile != !error);
  if (profile)
    {
      check_tables (profile);
      run_commands (profile, path, g_bytes_hash (bytes));
    }
  close (fd);
  return 0;
}
