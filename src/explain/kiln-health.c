/* The checks that concern the file and its samples as a whole. */
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-filter.h"
#include "analysis/kiln-format.h"
#include "explain/kiln-health-private.h"
#include "profile/kiln-rows.h"

#define MINOR_PERCENT 10
#define FEW_SAMPLES 100
/* An outlying sample weighs this many average ones. */
#define OUTLIER_FACTOR 20
/* A program mostly waited if all its threads together ran for less of a long enough recording. */
#define BUSY_PERCENT 25
#define MIN_WAITING_NANOSECONDS 200000000

static void
diagnostic_free (gpointer data)
{
  KilnDiagnostic *diagnostic = data;

  g_free (diagnostic->message);
  g_free (diagnostic->fix);
  g_free (diagnostic);
}

void
kiln_checkup_add (KilnCheckup *checkup,
                  const char *kind,
                  const char *title,
                  uint64_t samples,
                  double percent,
                  const char *format,
                  ...)
{
  KilnDiagnostic *diagnostic = g_new (KilnDiagnostic, 1);
  va_list arguments;

  va_start (arguments, format);
  *diagnostic = (KilnDiagnostic){ kind,
                                  title,
                                  kiln_writer_take_plain (&checkup->writer),
                                  g_strdup_vprintf (format, arguments),
                                  samples,
                                  percent,
                                  percent < MINOR_PERCENT };
  va_end (arguments);
  g_ptr_array_add (checkup->diagnostics, diagnostic);
}

const char *
kiln_checkup_spell_record (KilnCheckup *checkup, const char *options)
{
  KilnWriter *writer = &checkup->writer;
  const KilnEvent *event = checkup->event;
  bool is_usual = !event || event->kind == KILN_EVENT_PROBE || event->unit == KILN_UNIT_NANOSECONDS
                  || event->unit == KILN_UNIT_CYCLES;
  bool waits = event && event->kind == KILN_EVENT_WAIT;

  return kiln_writer_keep (
      writer, g_strdup_printf ("kiln-cli record %s%s%s%s%s-- %s",
                               waits      ? "--waits "
                               : is_usual ? ""
                                          : "-e ",
                               is_usual ? "" : kiln_writer_argument (writer, event->name),
                               is_usual ? "" : " ", options, *options ? " " : "",
                               kiln_writer_program (writer)));
}

static void
check_file (KilnCheckup *checkup)
{
  const KilnRecording *recording = &checkup->profile->recording;
  KilnWriter *writer = &checkup->writer;
  uint64_t unread = recording->file_bytes - MIN (recording->bytes_read, recording->file_bytes);

  if (recording->lacks_thread_files)
    {
      kiln_writer_say (
          writer,
          _ ("This is only the header of a recording made with --threads. The samples are "
             "in the files data.0, data.1 and so on. Copy the whole folder, and open that."));
      kiln_checkup_add (checkup, "missing-thread-files", _ ("The file is incomplete"), 0, 100,
                        "kiln DIR");
    }
  if (recording->has_hardware_trace)
    {
      kiln_writer_say (writer,
                       _ ("The recording holds a hardware trace, such as Intel PT, which Kiln does "
                          "not decode. perf can turn it into samples."));
      kiln_checkup_add (checkup, "hardware-trace", _ ("The hardware trace is not shown"), 0,
                        checkup->total.samples ? 0 : 100,
                        "perf inject --itrace=i100usg --strip -i %s -o samples.data",
                        kiln_writer_argument (writer, recording->path));
    }
  if (!recording->damage)
    return;
  kiln_writer_say (writer, g_str_has_suffix (recording->damage, ".") ? "%s" : "%s.",
                   kiln_writer_name (writer, recording->damage));
  if (recording->format)
    {
      kiln_writer_say (writer, _ ("Check how the file was written."));
      kiln_checkup_add (checkup, "truncated-file", _ ("The file is incomplete"), 0, MINOR_PERCENT,
                        "%s", "");
      return;
    }
  kiln_writer_say (writer,
                   _ ("Every whole sample in the first %s is shown. Copy the file again, or record "
                      "again and let perf finish."),
                   kiln_writer_keep (writer, g_format_size (recording->bytes_read)));
  /* How much is missing is rarely known, so this is never minor. */
  kiln_checkup_add (
      checkup, "truncated-file", _ ("The file is incomplete"), 0,
      fmax (MINOR_PERCENT, 100.0 * (double) unread / (double) MAX (recording->file_bytes, 1)), "%s",
      kiln_checkup_spell_record (checkup, ""));
}

/* Returns: a command that records the same way at a quarter of the rate. */
static const char *
spell_slower (KilnCheckup *checkup)
{
  const KilnEvent *event = checkup->event;
  uint64_t rate = event && event->frequency >= 4 ? event->frequency / 4 : 999;

  g_autofree char *options = g_strdup_printf (
      "-F %" PRIu64 "%s", rate,
      !event || event->call_stacks == KILN_CALL_STACKS_DWARF ? "" : " --stack-size 0");

  return kiln_checkup_spell_record (checkup, options);
}

static void
check_losses (KilnCheckup *checkup)
{
  const KilnProfile *profile = checkup->profile;
  KilnWriter *writer = &checkup->writer;
  uint64_t lost = profile->recording.lost_samples, throttles = profile->recording.throttles;
  uint64_t all = lost + MIN (profile->n_samples, UINT64_MAX - lost);

  if (lost > 0)
    {
      kiln_writer_say (
          writer,
          g_dngettext (GETTEXT_PACKAGE, "%s sample (%s) was lost because perf could not keep up.",
                       "%s samples (%s) were lost because perf could not keep up.", lost),
          kiln_writer_count (writer, lost),
          kiln_writer_share (writer, (KilnCost){ lost, lost }, (KilnCost){ all, all }));
      kiln_writer_say (writer, _ ("Busy moments count for too little. Sample less often, or give "
                                  "perf a larger buffer with -m."));
      kiln_checkup_add (checkup, "lost-samples", _ ("Samples were lost"), lost,
                        100.0 * (double) lost / (double) all, "%s", spell_slower (checkup));
    }
  if (throttles > profile->n_samples / 50 + 1)
    {
      kiln_writer_say (writer,
                       g_dngettext (GETTEXT_PACKAGE,
                                    "The kernel paused sampling %s time because it took too long.",
                                    "The kernel paused sampling %s times because it took too long.",
                                    throttles),
                       kiln_writer_count (writer, throttles));
      kiln_writer_say (writer, _ ("Totals are too low. Use a lower rate."));
      kiln_checkup_add (checkup, "throttled", _ ("Sampling was throttled"), throttles,
                        100.0 * (double) throttles / ((double) throttles + profile->n_samples),
                        "%s", spell_slower (checkup));
    }
}

static void
check_sample_count (KilnCheckup *checkup)
{
  KilnWriter *writer = &checkup->writer;
  uint64_t count = checkup->total.samples;
  /* Two standard errors of a share of one half. */
  double margin = 100 / sqrt ((double) MAX (count, 1));

  const KilnRecording *recording = &checkup->profile->recording;

  /* A program that mostly waits has few samples, but its waits are measured. */
  if (count >= FEW_SAMPLES || (count > 0 && !kiln_event_is_statistical (checkup->event))
      || (recording->idle_time >= MIN_WAITING_NANOSECONDS
          && recording->idle_time > (recording->last_time - recording->first_time) / 2))
    return;
  /* These say why already. */
  if (count == 0
      && (recording->has_hardware_trace || recording->lacks_thread_files || recording->damage
          || recording->lost_samples))
    return;
  if (count == 0 && checkup->profile->n_events > 0
      && kiln_event_get_meaning (&checkup->profile->events[0]) != KILN_COST_IS_WORK)
    {
      kiln_writer_say (writer,
                       _ ("The recording has no samples: its event did not happen, or too rarely. "
                          "Record CPU time to see what the program did."));
      kiln_checkup_add (checkup, "few-samples", _ ("Too few samples"), 0, margin, "%s",
                        kiln_checkup_spell_record (checkup, ""));
      return;
    }
  if (count == 0)
    kiln_writer_say (writer, _ ("The recording has no samples. The program may have ended at once, "
                                "or slept all the time."));
  else
    kiln_writer_say (
        writer,
        g_dngettext (GETTEXT_PACKAGE,
                     "With only %s sample, a share can be off by %.0f percentage points.",
                     "With only %s samples, a share can be off by %.0f percentage points.", count),
        kiln_writer_count (writer, count), margin);
  kiln_writer_say (writer, _ ("Give the program more to do, or sample more often."));
  kiln_checkup_add (checkup, "few-samples", _ ("Too few samples"), count, margin, "%s",
                    kiln_checkup_spell_record (checkup, "-F 10000"));
}

static void
check_periods (KilnCheckup *checkup, KilnCost outliers)
{
  KilnWriter *writer = &checkup->writer;
  double percent = kiln_cost_percent (outliers, checkup->total);

  if (percent < MINOR_PERCENT || checkup->event->kind != KILN_EVENT_SAMPLED)
    return;
  kiln_writer_say (
      writer,
      g_dngettext (GETTEXT_PACKAGE,
                   "Just %s sample carries %s of the cost, so chance decides much of the picture.",
                   "Just %s samples carry %s of the cost, so chance decides much of the picture.",
                   outliers.samples),
      kiln_writer_count (writer, outliers.samples),
      kiln_writer_share (writer, outliers, checkup->total));
  kiln_writer_say (writer, _ ("Record with a fixed period."));
  kiln_checkup_add (checkup, "outlying-periods", _ ("A few samples outweigh the rest"),
                    outliers.samples, percent, "kiln-cli record -e %s -c %" PRIu64 " -- %s",
                    kiln_writer_argument (writer, checkup->event->name),
                    MAX (checkup->total.period / checkup->total.samples, 1),
                    kiln_writer_program (writer));
}

static void
check_waiting (KilnCheckup *checkup, const KilnMeasure *waits)
{
  const KilnRecording *recording = &checkup->profile->recording;
  const KilnEvent *event = checkup->event;
  KilnWriter *writer = &checkup->writer;
  uint64_t length = recording->last_time - recording->first_time;
  double running = (double) checkup->total.period;

  if (event->unit == KILN_UNIT_CYCLES && event->frequency > 0)
    running = 1e9 * (double) checkup->total.samples / (double) event->frequency;
  else if (event->unit != KILN_UNIT_NANOSECONDS)
    return;

  /* Lost samples were running time too. */
  running *= 1 + (double) recording->lost_samples / (double) checkup->total.samples;

  double busy = 100 * running / (double) MAX (length, 1);
  if (event->kind != KILN_EVENT_SAMPLED || event->excludes_user || recording->has_switches
      || recording->n_recordings > 1 || length < MIN_WAITING_NANOSECONDS || busy >= BUSY_PERCENT)
    return;
  kiln_writer_say (writer, _ ("The samples cover about %s of running, in a recording of %s."),
                   kiln_writer_keep (writer, kiln_format_amount (running, KILN_UNIT_NANOSECONDS)),
                   kiln_writer_keep (writer, kiln_format_duration (length)));
  kiln_writer_say (writer, "%s",
                   event->excludes_kernel
                       ? _ ("For the rest, the threads waited, were crowded out by other programs "
                            "or were in the kernel, which this event does not see.")
                       : _ ("For the rest, the threads waited or were crowded out by other "
                            "programs, which this event does not see."));
  kiln_writer_say (writer, "%s",
                   waits ? _ ("The off-cpu event shows where they waited.")
                         : _ ("Record the waits as well."));

  const char *title = event->excludes_kernel ? _ ("The program mostly waited or was in the kernel")
                                             : _ ("The program mostly waited");
  if (waits)
    kiln_checkup_add (checkup, "mostly-waiting", title, 0, 100 - busy,
                      "kiln-cli report --event off-cpu %s",
                      kiln_writer_argument (writer, recording->path));
  else
    kiln_checkup_add (checkup, "mostly-waiting", title, 0, 100 - busy,
                      "kiln-cli record --waits -- %s", kiln_writer_program (writer));
}

/* Returns: (nullable): the first sampled event, summed over core types; else the first of any. */
static const KilnMeasure *
find_main_measure (const GPtrArray *measures)
{
  for (uint32_t i = 0; i < measures->len; i++)
    {
      const KilnMeasure *measure = measures->pdata[i];
      if (measure->event->kind != KILN_EVENT_SAMPLED)
        continue;
      g_autofree char *generic = kiln_event_get_generic_name (measure->event);
      return kiln_measures_find (measures, generic);
    }
  return kiln_measures_find (measures, NULL);
}

static void
check_samples (KilnCheckup *checkup, const KilnMeasure *measure)
{
  const KilnProfile *profile = checkup->profile;
  g_autofree KilnCost *costs = kiln_rows_new0 (KilnCost, profile->n_stacks);
  g_autoptr (KilnQuery) everything = kiln_query_new ();
  g_auto (KilnFilter) filter;
  uint64_t mean = measure->total.period / measure->total.samples, period;
  KilnCost outliers = { 0 };

  kiln_filter_init (&filter, profile, everything, measure);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    if (kiln_filter_weigh (&filter, &profile->samples[i], &period))
      {
        KilnCost cost = { kiln_profile_get_count (profile, i), period };

        kiln_cost_add (&costs[profile->samples[i].stack], cost);
        if (period / MAX (cost.samples, 1) / OUTLIER_FACTOR > mean)
          kiln_cost_add (&outliers, cost);
      }
  checkup->stack_costs = costs;
  kiln_checkup_check_stacks (checkup);
  check_periods (checkup, outliers);
}

static int
compare_diagnostics (gconstpointer a, gconstpointer b)
{
  const KilnDiagnostic *left = *(KilnDiagnostic *const *) a, *right = *(KilnDiagnostic *const *) b;

  if (left->minor != right->minor)
    return left->minor - right->minor;
  return (left->percent < right->percent) - (left->percent > right->percent);
}

GPtrArray *
kiln_health_check (const KilnProfile *profile)
{
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  const KilnMeasure *measure = find_main_measure (measures);
  KilnCheckup checkup = {
    .profile = profile,
    .writer = kiln_writer (profile),
    .diagnostics = g_ptr_array_new_with_free_func (diagnostic_free),
  };

  /* Another tool's file does not tell how it was recorded. */
  if (measure && !profile->recording.format)
    {
      checkup.event = measure->event;
      checkup.total = measure->total;
      check_samples (&checkup, measure);
      check_waiting (&checkup, kiln_measures_find (measures, "off-cpu"));
    }
  check_file (&checkup);
  if (!profile->recording.format)
    {
      check_losses (&checkup);
      check_sample_count (&checkup);
    }
  kiln_writer_clear (&checkup.writer);
  g_ptr_array_sort (checkup.diagnostics, compare_diagnostics);
  return checkup.diagnostics;
}
