#include "ingest/kiln-recordings.h"

#include <glib/gi18n-lib.h>

#include "ingest/kiln-events.h"

#define MAX_RECORDINGS 4096
#define MAX_LISTED 20

typedef struct
{
  const KilnInput *input;
  const char *path;
  char *dir;
  char *name;
} File;

struct _KilnRecordings
{
  GArray *files;
  const char *chosen;
  GCancellable *cancellable;

  /* The recording to open next. */
  uint32_t file;
  uint64_t offset;
  uint32_t number_in_file;

  PdReader *current;
  char *current_name;
  GPtrArray *given; /* the readers that the caller got */
  GArray *choices;  /* KilnLoadChoice, for those that have been read */
  bool disagree;
};

typedef struct
{
  GArray *choices;
} KilnLoadErrorPrivate;

static void
kiln_load_error_private_init (KilnLoadErrorPrivate *private)
{
  private->choices = NULL;
}

static void
kiln_load_error_private_copy (const KilnLoadErrorPrivate *from, KilnLoadErrorPrivate *to)
{
  to->choices = from->choices ? g_array_ref (from->choices) : NULL;
}

static void
kiln_load_error_private_clear (KilnLoadErrorPrivate *private)
{
  g_clear_pointer (&private->choices, g_array_unref);
}

G_DEFINE_EXTENDED_ERROR (KilnLoadError, kiln_load_error)

const GArray *
kiln_load_error_get_choices (const GError *error)
{
  return kiln_load_error_get_private (error)->choices;
}

static void
clear_file (gpointer data)
{
  File *file = data;

  g_free (file->dir);
  g_free (file->name);
}

static void
clear_choice (gpointer data)
{
  KilnLoadChoice *choice = data;

  g_free (choice->name);
  g_free (choice->events);
}

/* perf keeps the recording that it replaces as NAME.old. */
static bool
is_superseded (const KilnInput *input, const char *path)
{
  const char *dot = strrchr (path, '.');
  g_autofree char *newer = dot && g_str_equal (dot, ".old") ? g_strndup (path, dot - path) : NULL;

  return newer && g_ptr_array_find_with_equal_func (input->files, newer, g_str_equal, NULL);
}

static void
add_files (KilnRecordings *recordings,
           const char *given_path,
           const KilnInput *input,
           bool is_alone)
{
  for (uint32_t i = 0; i < MIN (input->files->len, MAX_RECORDINGS + 1); i++)
    {
      const char *path = input->files->pdata[i];
      const char *inside = input->unpacked ? path + strlen (input->unpacked->path) : "";
      g_autofree char *name = !*inside   ? g_strdup (given_path)
                              : is_alone ? g_strdup (inside + 1)
                                         : g_strconcat (given_path, inside, NULL);
      File file = { input, path, g_path_get_dirname (input->copy_fd < 0 ? path : given_path),
                    g_filename_display_name (name) };

      if (is_superseded (input, path) && g_strcmp0 (recordings->chosen, file.name) != 0)
        clear_file (&file);
      else
        g_array_append_val (recordings->files, file);
    }
}

KilnRecordings *
kiln_recordings_new (const char *const *paths,
                     const GPtrArray *inputs,
                     const char *chosen,
                     GCancellable *cancellable)
{
  KilnRecordings *recordings = g_new (KilnRecordings, 1);

  *recordings = (KilnRecordings){
    .files = g_array_new (FALSE, FALSE, sizeof (File)),
    .chosen = chosen,
    .cancellable = cancellable,
    .given = g_ptr_array_new_with_free_func ((GDestroyNotify) pd_reader_free),
    .choices = g_array_new (FALSE, FALSE, sizeof (KilnLoadChoice)),
  };
  g_array_set_clear_func (recordings->files, clear_file);
  g_array_set_clear_func (recordings->choices, clear_choice);
  for (uint32_t i = 0; i < inputs->len; i++)
    add_files (recordings, paths[i], inputs->pdata[i], inputs->len == 1);
  return recordings;
}

void
kiln_recordings_free (KilnRecordings *recordings)
{
  g_array_unref (recordings->files);
  g_free (recordings->current_name);
  g_ptr_array_unref (recordings->given);
  g_array_unref (recordings->choices);
  g_free (recordings);
}

static char *
list_events (const PdReader *reader)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (uint32_t i = 0; reader && i < MIN (pd_reader_count_events (reader), MAX_LISTED); i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", pd_reader_get_event (reader, i)->name);
  return g_utf8_make_valid (list->str, -1);
}

/* Moves on from the current recording, which @reader (nullable) has read to its end. */
static void
advance (KilnRecordings *recordings, PdReader *reader)
{
  KilnLoadChoice choice = { g_steal_pointer (&recordings->current_name), list_events (reader) };

  g_array_append_val (recordings->choices, choice);
  recordings->offset = reader ? pd_reader_get_following (reader) : 0;
  recordings->number_in_file = recordings->offset ? recordings->number_in_file + 1 : 0;
  recordings->file += recordings->offset == 0;
}

/* Only a recording's end tells whether another follows it. */
static void
pass_over (KilnRecordings *recordings, const File *file)
{
  g_autoptr (PdReader) reader = pd_reader_open_at (file->path, recordings->offset, NULL);

  for (PdRecord record; reader && pd_reader_next (reader, &record);)
    if (g_cancellable_is_cancelled (recordings->cancellable))
      return;
  advance (recordings, reader);
}

static bool
is_wanted (const KilnRecordings *recordings)
{
  g_autofree char *number = g_strdup_printf ("%u", recordings->choices->len + 1);

  return recordings->chosen ? g_str_equal (recordings->chosen, recordings->current_name)
                                  || g_str_equal (recordings->chosen, number)
                            : !recordings->disagree;
}

static void
ask_which (KilnRecordings *recordings, GError **error)
{
  g_autoptr (GString) message = g_string_new (
      recordings->disagree
          ? _ ("These recordings have different events, so they cannot be read as one. Choose one "
               "with --recording and its number or name:")
          : _ ("There is no such recording. Give --recording one of these numbers or names:"));

  for (uint32_t i = 0; i < MIN (recordings->choices->len, MAX_LISTED); i++)
    {
      const KilnLoadChoice *choice = &g_array_index (recordings->choices, KilnLoadChoice, i);

      g_string_append_printf (message, " %u: %s (%s)%s", i + 1, choice->name, choice->events,
                              i + 1 < recordings->choices->len ? ";" : ".");
    }
  if (recordings->choices->len > MAX_LISTED)
    g_string_append (message, " …");

  GError *question = g_error_new_literal (KILN_LOAD_ERROR, KILN_LOAD_ERROR_SEVERAL, message->str);
  kiln_load_error_get_private (question)->choices = g_array_ref (recordings->choices);
  g_propagate_error (error, question);
}

static bool
open_current (KilnRecordings *recordings,
              const File *file,
              KilnOpenRecording *recording,
              GError **error)
{
  recordings->current = pd_reader_open_at (file->path, recordings->offset, error);
  if (!recordings->current)
    {
      if (recordings->files->len > 1 || recordings->offset > 0)
        g_prefix_error (error, "%s: ", recordings->current_name);
      return false;
    }
  g_ptr_array_add (recordings->given, recordings->current);
  *recording = (KilnOpenRecording){ recordings->current, file->input, file->path, file->dir };
  return true;
}

bool
kiln_recordings_next (KilnRecordings *recordings, KilnOpenRecording *recording, GError **error)
{
  if (recordings->current)
    {
      if (recordings->chosen)
        return false;
      recordings->disagree |= !kiln_events_agree (recordings->given->pdata[0], recordings->current);
      advance (recordings, g_steal_pointer (&recordings->current));
    }
  while (recordings->file < recordings->files->len)
    {
      const File *file = &g_array_index (recordings->files, File, recordings->file);

      if (g_cancellable_set_error_if_cancelled (recordings->cancellable, error))
        return false;
      if (recordings->choices->len == MAX_RECORDINGS)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("Kiln cannot read more than %d recordings as one."), MAX_RECORDINGS);
          return false;
        }
      recordings->current_name =
          recordings->offset ? g_strdup_printf ("%s#%u", file->name, recordings->number_in_file + 1)
                             : g_strdup (file->name);
      if (is_wanted (recordings))
        return open_current (recordings, file, recording, error);
      pass_over (recordings, file);
    }
  if (recordings->disagree || recordings->chosen)
    ask_which (recordings, error);
  return false;
}

double
kiln_recordings_get_fraction (const KilnRecordings *recordings)
{
  double of_file = (double) (recordings->offset + pd_reader_get_position (recordings->current))
                   / (double) (recordings->offset + pd_reader_get_size (recordings->current));

  return (recordings->file + of_file) / recordings->files->len;
}

/* Some builds of perf record only their own path. */
static bool
has_arguments (const PdInfo *info)
{
  return info->command_line && g_strv_length (info->command_line) > 1;
}

bool
kiln_recording_is_part_of_run (const PdReader *reader)
{
  const PdInfo *info = pd_reader_get_info (reader);

  if (!has_arguments (info))
    return info->has_timestamp_name;
  for (char **word = info->command_line; *word && !g_str_equal (*word, "--"); word++)
    if (g_str_has_prefix (*word, "--switch-o"))
      return true;
  return false;
}

bool
kiln_recording_continues (const PdReader *reader, const PdReader *earlier)
{
  const PdInfo *info = pd_reader_get_info (reader), *earlier_info = pd_reader_get_info (earlier);

  return kiln_recording_is_part_of_run (reader) && kiln_recording_is_part_of_run (earlier)
         && has_arguments (info) == has_arguments (earlier_info)
         && (!has_arguments (info)
             || g_strv_equal ((const char *const *) info->command_line,
                              (const char *const *) earlier_info->command_line))
         && g_strcmp0 (info->hostname, earlier_info->hostname) == 0;
}
