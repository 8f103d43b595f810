#include "ui/record/kiln-record-form.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-command-line.h"
#include "record/kiln-processes.h"
#include "ui/common/kiln-widgets.h"

#define EARLIER_PROCESSES (-1)

/* The settings that are check buttons. */
static const struct
{
  size_t offset; /* of a gboolean in the plan */
  const char *label, *tooltip;
} switches[] = {
  { offsetof (KilnRecordPlan, waits), N_ ("_Waiting"), N_ ("For input, locks or sleep") },
  { offsetof (KilnRecordPlan, page_faults), N_ ("Pa_ge faults"), N_ ("First touches of memory") },
  { offsetof (KilnRecordPlan, syscalls), N_ ("S_ystem calls"),
    N_ ("Every call, with its length. It needs root.") },
  { offsetof (KilnRecordPlan, branches), N_ ("_Branches"),
    N_ ("The last jumps and calls before each sample, on processors that keep them") },
  { offsetof (KilnRecordPlan, runtime_flags), N_ ("Ask Python, Node, Java and .NET for _names"),
    N_ ("Sets a variable for each of them in the program’s environment") },
};

enum
{
  SWITCH_SYSCALLS = 2,
  SWITCH_BRANCHES,
  SWITCH_RUNTIME_FLAGS,
  N_SWITCHES
};

struct _KilnRecordForm
{
  GtkBox parent_instance;

  KilnRecordPlan *defaults;
  char *suggested; /* the output name that the user has not touched */
  GtkWidget *target, *command, *process, *folder, *output, *duration, *event, *stack_size, *counted;
  GtkWidget *switches[N_SWITCHES];
  GtkWidget *verdict;
};

G_DEFINE_FINAL_TYPE (KilnRecordForm, kiln_record_form, GTK_TYPE_BOX)

static int
get_number (GtkWidget *combo)
{
  const char *id = gtk_combo_box_get_active_id (GTK_COMBO_BOX (combo));

  return id ? (int) g_ascii_strtoll (id, NULL, 10) : 0;
}

static void
add_choice (GtkWidget *combo, int number, const char *label)
{
  g_autofree char *id = g_strdup_printf ("%d", number);

  gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), id, label);
}

/* Sets *@list to the parts of @entry's text between semicolons. */
static void
read_list (GtkWidget *entry, GStrv *list)
{
  g_auto (GStrv) parts = g_strsplit (gtk_entry_get_text (GTK_ENTRY (entry)), ";", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (char **part = parts; *part; part++)
    if (*g_strstrip (*part))
      g_strv_builder_add (builder, *part);
  g_strfreev (*list);
  *list = g_strv_builder_end (builder);
  if (!**list)
    g_clear_pointer (list, g_strfreev);
}

/* The first plan's processes are one choice, since they may be several. */
static void
read_process (KilnRecordForm *self, KilnRecordPlan *plan)
{
  int pid = get_number (self->process);

  kiln_record_plan_set_command (plan, NULL);
  if (pid != EARLIER_PROCESSES)
    g_array_set_size (plan->pids, 0);
  if (pid > 0)
    g_array_append_val (plan->pids, pid);
}

/* Returns: (transfer full): the plan, also with an @error. */
static KilnRecordPlan *
read_fields (KilnRecordForm *self, GError **error)
{
  KilnRecordPlan *plan = kiln_record_plan_copy (self->defaults);
  char *folder = gtk_file_chooser_get_filename (GTK_FILE_CHOOSER (self->folder));
  const char *seconds = gtk_entry_get_text (GTK_ENTRY (self->duration));
  char *rest;

  /* The chooser takes a moment to learn its first folder. */
  if (folder)
    {
      g_free (plan->folder);
      plan->folder = folder;
    }
  g_free (plan->output);
  plan->output = g_strdup (gtk_entry_get_text (GTK_ENTRY (self->output)));
  plan->stack_size = get_number (self->stack_size);
  plan->seconds = g_strtod (seconds, &rest);
  read_list (self->event, &plan->events);
  read_list (self->counted, &plan->counted);
  for (size_t i = 0; i < N_SWITCHES; i++)
    G_STRUCT_MEMBER (gboolean, plan, switches[i].offset) =
        gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->switches[i]));
  if (rest[strspn (rest, " s")])
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("Give the duration as a number of seconds."));
      return plan;
    }
  if (gtk_stack_get_visible_child (GTK_STACK (self->target)) == self->process)
    read_process (self, plan);
  else
    {
      g_array_set_size (plan->pids, 0);
      if (!kiln_record_plan_parse_command (plan, gtk_entry_get_text (GTK_ENTRY (self->command)),
                                           error))
        return plan;
    }

  /* An existing file is no mistake: the user is asked about it on starting. */
  plan->overwrite = TRUE;
  if (plan->command || plan->pids->len)
    kiln_record_plan_check (plan, error);
  plan->overwrite = FALSE;
  return plan;
}

KilnRecordPlan *
kiln_record_form_get_plan (KilnRecordForm *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnRecordPlan) plan = read_fields (self, &error);

  return !error && (plan->command || plan->pids->len) ? g_steal_pointer (&plan) : NULL;
}

static void
update (KilnRecordForm *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnRecordPlan) plan = read_fields (self, &error);
  g_auto (GStrv) arguments = kiln_record_plan_spell (plan);
  g_autofree char *line = kiln_command_line_quote ((const char *const *) arguments);

  kiln_remove_children (self->verdict);
  kiln_box_add (
      self->verdict,
      error ? kiln_paragraph_new (error->message, "kiln-warning") : kiln_command_new (line), false);
  g_signal_emit_by_name (self, "changed");
}

static void
on_folder_changed (KilnRecordForm *self)
{
  g_autoptr (KilnRecordPlan) plan = read_fields (self, NULL);

  if (g_str_equal (plan->output, self->suggested))
    {
      g_free (self->suggested);
      self->suggested = kiln_record_plan_suggest_output (plan);
      gtk_entry_set_text (GTK_ENTRY (self->output), self->suggested);
    }
  update (self);
}

static void
list_processes (KilnRecordForm *self)
{
  GtkWidget *combo = self->process;
  g_autoptr (GArray) processes = kiln_processes_list ();
  g_autofree char *chosen = g_strdup (gtk_combo_box_get_active_id (GTK_COMBO_BOX (combo)));
  g_autofree char *earlier = kiln_processes_join (self->defaults->pids);

  gtk_combo_box_text_remove_all (GTK_COMBO_BOX_TEXT (combo));
  if (*earlier)
    add_choice (combo, EARLIER_PROCESSES, earlier);
  for (uint32_t i = 0; i < processes->len; i++)
    {
      const KilnRunningProcess *process = &g_array_index (processes, KilnRunningProcess, i);
      g_autofree char *label = g_strdup_printf ("%u  %s", process->pid, process->command);

      add_choice (combo, (int) process->pid, label);
    }
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), chosen);
}

static GtkWidget *
new_entry (const char *text, const char *placeholder)
{
  return g_object_new (GTK_TYPE_ENTRY, "text", text ? text : "", "placeholder-text", placeholder,
                       "activates-default", TRUE, "visible", TRUE, NULL);
}

/* Returns: (transfer full): the program with its variables, as it is typed. */
static char *
spell_command (const KilnRecordPlan *plan)
{
  g_auto (GStrv) words = kiln_record_plan_get_command (plan);
  g_autofree char *line = kiln_command_line_quote ((const char *const *) words);

  return g_strdup (line + (plan->variables && *words ? strlen ("env ") : 0));
}

/* @list: (nullable). */
static GtkWidget *
new_list_entry (GStrv list, const char *placeholder)
{
  g_autofree char *text = list ? g_strjoinv ("; ", list) : NULL;
  g_autofree char *printable = text ? kiln_format_printable (text) : NULL;

  return new_entry (printable, placeholder);
}

/* Takes the place of the program, and keeps its variables and arguments. */
static void
on_program_chosen (GtkFileChooser *chooser, int response, KilnRecordForm *self)
{
  g_autofree char *path = gtk_file_chooser_get_filename (chooser);
  g_autoptr (KilnRecordPlan) plan = read_fields (self, NULL);

  if (response != GTK_RESPONSE_ACCEPT || !path)
    return;
  if (!plan->command)
    plan->command = g_new0 (char *, 2);
  g_free (plan->command[0]);
  plan->command[0] = g_steal_pointer (&path);

  g_autofree char *line = spell_command (plan);
  gtk_entry_set_text (GTK_ENTRY (self->command), line);
  gtk_entry_grab_focus_without_selecting (GTK_ENTRY (self->command));
  gtk_editable_set_position (GTK_EDITABLE (self->command), -1);
}

static void
browse (KilnRecordForm *self)
{
  g_autoptr (KilnRecordPlan) plan = read_fields (self, NULL);
  GtkFileChooser *chooser =
      kiln_file_chooser_new (GTK_WINDOW (gtk_widget_get_toplevel (GTK_WIDGET (self))),
                             _ ("Program to Record"), GTK_FILE_CHOOSER_ACTION_OPEN);

  gtk_file_chooser_set_current_folder (chooser, plan->folder);
  g_signal_connect_object (chooser, "response", G_CALLBACK (on_program_chosen), self, 0);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
build_target (KilnRecordForm *self)
{
  g_autofree char *command = spell_command (self->defaults);
  GtkWidget *launch = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");
  g_autoptr (GList) cells = NULL;

  self->target = kiln_styled (gtk_stack_new (), NULL);
  self->command =
      kiln_box_add (launch, new_entry (command, _ ("NAME=value ./program arguments")), true);
  g_signal_connect_swapped (
      kiln_box_add (launch, kiln_button_new (_ ("Browse…"), NULL, NULL), false), "clicked",
      G_CALLBACK (browse), self);
  self->process = kiln_styled (gtk_combo_box_text_new (), NULL);
  cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (self->process));
  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 40, NULL);
  kiln_set_accessible_name (self->command, _ ("Command"));
  kiln_set_accessible_name (self->process, _ ("Process"));
  g_signal_connect_swapped (self->process, "map", G_CALLBACK (list_processes), self);
  gtk_stack_add_titled (GTK_STACK (self->target), launch, "launch", _ ("Launch a Program"));
  gtk_stack_add_titled (GTK_STACK (self->target), self->process, "attach",
                        _ ("Attach to a Process"));
  if (self->defaults->pids->len > 0)
    {
      list_processes (self);
      gtk_combo_box_set_active (GTK_COMBO_BOX (self->process), 0);
      gtk_stack_set_visible_child (GTK_STACK (self->target), self->process);
    }
  kiln_box_add (self,
                g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->target, "halign",
                              GTK_ALIGN_CENTER, "visible", TRUE, NULL),
                false);
}

static GtkWidget *
new_stack_sizes (int size)
{
  GtkWidget *combo = gtk_combo_box_text_new ();
  g_autofree char *id = g_strdup_printf ("%d", size);
  g_autofree char *other = g_strdup_printf (_ ("Copy %d bytes"), size);

  add_choice (combo, KILN_RECORD_AUTOMATIC_STACK_SIZE, _ ("Automatic"));
  add_choice (combo, KILN_RECORD_MAX_STACK_SIZE, _ ("Copy 64 KiB: for deep stacks"));
  add_choice (combo, 0, _ ("Follow frame pointers: if built with them"));
  if (size > 0 && size != KILN_RECORD_MAX_STACK_SIZE)
    add_choice (combo, size, other);
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), id);
  return combo;
}

static GtkWidget *
new_events (KilnRecordForm *self)
{
  static const char *const counters[] = { "cycles", "instructions", "cache-misses",
                                          "branch-misses" };
  GtkWidget *combo = gtk_combo_box_text_new_with_entry ();
  g_autofree char *text =
      self->defaults->events ? g_strjoinv ("; ", self->defaults->events) : g_strdup ("");
  g_autofree char *printable = kiln_format_printable (text);

  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (combo), "cpu-clock");
  for (size_t i = 0; i < G_N_ELEMENTS (counters) && !self->defaults->host.lacks_counters; i++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (combo), counters[i]);
  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (combo), "page-faults");
  self->event = gtk_bin_get_child (GTK_BIN (combo));
  g_object_set (self->event, "text", printable, "placeholder-text", _ ("Processor time"),
                "activates-default", TRUE, NULL);
  return combo;
}

/* Returns: a row of all but the last. */
static GtkWidget *
new_switches (KilnRecordForm *self)
{
  const KilnRecordHost *host = &self->defaults->host;
  GtkWidget *row = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, NULL);

  for (size_t i = 0; i < N_SWITCHES; i++)
    {
      bool is_possible =
          i == SWITCH_SYSCALLS ? host->may_trace : i != SWITCH_BRANCHES || !host->lacks_branches;

      self->switches[i] = g_object_new (
          GTK_TYPE_CHECK_BUTTON, "label", _ (switches[i].label), "use-underline", TRUE,
          "tooltip-text", _ (switches[i].tooltip), "active",
          is_possible && G_STRUCT_MEMBER (gboolean, self->defaults, switches[i].offset),
          "sensitive", is_possible, "visible", TRUE, NULL);
      g_signal_connect_swapped (self->switches[i], "toggled", G_CALLBACK (update), self);
      if (i != SWITCH_RUNTIME_FLAGS)
        kiln_box_add (row, self->switches[i], false);
    }
  return row;
}

/* @title: (nullable). Returns: @field. */
static GtkWidget *
add_row (GtkGrid *grid, int row, const char *title, GtkWidget *field, const char *tooltip)
{
  if (title)
    gtk_grid_attach (
        grid,
        kiln_styled (g_object_new (GTK_TYPE_LABEL, "label", title, "use-underline", TRUE,
                                   "mnemonic-widget", field, "xalign", 1.0, NULL),
                     "dim-label"),
        0, row, 1, 1);
  g_object_set (field, "hexpand", TRUE, "visible", TRUE, "tooltip-text", tooltip, NULL);
  gtk_grid_attach (grid, field, 1, row, 1, 1);
  return field;
}

static void
build_fields (KilnRecordForm *self)
{
  const KilnRecordPlan *plan = self->defaults;
  g_autofree char *seconds = plan->seconds > 0 ? g_strdup_printf ("%g", plan->seconds) : NULL;
  GtkGrid *grid =
      g_object_new (GTK_TYPE_GRID, "row-spacing", 8, "column-spacing", 12, "visible", TRUE, NULL);
  int row = 0;

  add_row (grid, row++, _ ("Program"), self->target, NULL);
  self->folder = add_row (
      grid, row++, _ ("_Folder"),
      gtk_file_chooser_button_new (_ ("Folder to Run In"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER),
      _ ("The program runs here, and the recording is saved here"));
  gtk_file_chooser_set_filename (GTK_FILE_CHOOSER (self->folder), self->defaults->folder);
  self->output = add_row (grid, row++, _ ("Save _as"), new_entry (self->suggested, NULL), NULL);
  self->duration =
      add_row (grid, row++, _ ("_Duration"), new_entry (seconds, _ ("Seconds (optional)")),
               _ ("Without one, recording goes on until the program ends or you stop it"));
  add_row (grid, row++, _ ("_Event"), new_events (self),
           _ ("What to sample: a name from “perf list”, or several with “;” between them"));
  self->stack_size =
      add_row (grid, row++, _ ("Call _stacks"), new_stack_sizes (plan->stack_size),
               _ ("Callers are found in a copy of the stack that is taken with each sample"));
  self->counted = add_row (grid, row++, _ ("Count calls _of"),
                           new_list_entry (plan->counted, _ ("A function’s name (optional)")),
                           _ ("Samples cannot tell how often a function is called. A probe can; it "
                              "needs root, and is removed afterwards."));
  add_row (grid, row++, _ ("Also record"), new_switches (self), NULL);
  gtk_grid_attach (grid, self->switches[SWITCH_RUNTIME_FLAGS], 1, row, 1, 1);
  kiln_set_accessible_name (self->duration, _ ("Duration"));
  kiln_set_accessible_name (self->event, _ ("Event"));
  kiln_set_accessible_name (self->output, _ ("File name"));
  kiln_set_accessible_name (self->counted, _ ("Function to count"));
  kiln_box_add (self, GTK_WIDGET (grid), false);
}

static void
add_obstacle (KilnRecordForm *self)
{
  const char *fix;
  g_autofree char *obstacle = kiln_record_host_explain (&self->defaults->host, &fix);

  if (!obstacle && !self->defaults->host.may_sample_kernel)
    {
      obstacle =
          g_strdup (_ ("Short waits will have lengths but no stacks. This command allows those, "
                       "until the next restart."));
      fix = KILN_RECORD_GRANT_WAITS;
    }
  if (!obstacle)
    return;

  GtkWidget *card =
      kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, "kiln-warning"), false);
  kiln_box_add (card, kiln_paragraph_new (obstacle, NULL), false);
  if (fix)
    kiln_box_add (card, kiln_command_new (fix), false);
}

KilnRecordForm *
kiln_record_form_new (KilnRecordPlan *plan)
{
  KilnRecordForm *self =
      g_object_new (KILN_TYPE_RECORD_FORM, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 16,
                    "visible", TRUE, NULL);

  self->defaults = plan;
  self->suggested = g_strdup (plan->output);
  add_obstacle (self);
  build_target (self);
  build_fields (self);
  self->verdict = kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);

  GtkWidget *fields[] = { self->command, self->process,    self->output, self->duration,
                          self->event,   self->stack_size, self->counted };
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    g_signal_connect_swapped (fields[i], "changed", G_CALLBACK (update), self);
  g_signal_connect_swapped (self->target, "notify::visible-child", G_CALLBACK (update), self);
  g_signal_connect_swapped (self->folder, "selection-changed", G_CALLBACK (on_folder_changed),
                            self);
  update (self);
  return self;
}

static void
grab_focus (GtkWidget *widget)
{
  KilnRecordForm *self = KILN_RECORD_FORM (widget);

  gtk_widget_grab_focus (gtk_stack_get_visible_child (GTK_STACK (self->target)) == self->process
                             ? self->process
                             : self->command);
}

static void
destroy (GtkWidget *widget)
{
  KilnRecordForm *self = KILN_RECORD_FORM (widget);

  if (self->defaults)
    {
      g_signal_handlers_disconnect_by_data (self->target, self);
      g_signal_handlers_disconnect_by_data (self->folder, self);
    }
  g_clear_pointer (&self->defaults, kiln_record_plan_free);
  g_clear_pointer (&self->suggested, g_free);
  GTK_WIDGET_CLASS (kiln_record_form_parent_class)->destroy (widget);
}

static void
kiln_record_form_class_init (KilnRecordFormClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  GTK_WIDGET_CLASS (klass)->grab_focus = grab_focus;
  g_signal_new ("changed", KILN_TYPE_RECORD_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kiln_record_form_init (KilnRecordForm *self)
{
}
