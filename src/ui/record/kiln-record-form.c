#include "ui/record/kiln-record-form.h"

#include <glib/gi18n-lib.h>

#include "explain/kiln-command-line.h"
#include "record/kiln-processes.h"
#include "ui/common/kiln-widgets.h"

struct _KilnRecordForm
{
  GtkBox parent_instance;

  KilnRecordPlan *defaults;
  char *suggested; /* the output name that the user has not touched */
  GtkWidget *target, *command, *process, *folder, *output, *stack_size, *counted, *waits, *branches;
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

/* Returns: (transfer full): the plan, also with an @error. */
static KilnRecordPlan *
read_fields (KilnRecordForm *self, GError **error)
{
  KilnRecordPlan *plan = kiln_record_plan_copy (self->defaults);
  g_autofree char *counted = g_strstrip (g_strdup (gtk_entry_get_text (GTK_ENTRY (self->counted))));

  g_free (plan->folder);
  plan->folder = gtk_file_chooser_get_filename (GTK_FILE_CHOOSER (self->folder));
  /* The chooser takes a moment to learn its first folder. */
  if (!plan->folder)
    plan->folder = g_strdup (self->defaults->folder);
  plan->output = g_strdup (gtk_entry_get_text (GTK_ENTRY (self->output)));
  plan->stack_size = get_number (self->stack_size);
  plan->waits = gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->waits));
  plan->branches = gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->branches));
  plan->counted = *counted ? g_strdupv ((char *[]){ counted, NULL }) : NULL;
  if (gtk_stack_get_visible_child (GTK_STACK (self->target)) == self->process)
    g_array_append_vals (plan->pids, &(uint32_t){ get_number (self->process) },
                         get_number (self->process) > 0);
  else if (!kiln_record_plan_parse_command (plan, gtk_entry_get_text (GTK_ENTRY (self->command)),
                                            error))
    return plan;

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
  g_auto (GStrv) arguments = kiln_record_plan_get_arguments (plan);
  g_autofree char *line = kiln_command_line_quote ((const char *const *) arguments);

  kiln_remove_children (self->verdict);
  kiln_pack (self->verdict,
             error ? kiln_paragraph_new (error->message, "kiln-warning") : kiln_command_new (line),
             false);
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
list_processes (GtkWidget *combo)
{
  g_autoptr (GArray) processes = kiln_processes_list ();
  g_autofree char *chosen = g_strdup (gtk_combo_box_get_active_id (GTK_COMBO_BOX (combo)));

  gtk_combo_box_text_remove_all (GTK_COMBO_BOX_TEXT (combo));
  for (uint32_t i = 0; i < processes->len; i++)
    {
      const KilnRunningProcess *process = &g_array_index (processes, KilnRunningProcess, i);
      g_autofree char *label = g_strdup_printf ("%u  %s", process->pid, process->command);

      add_choice (combo, process->pid, label);
    }
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), chosen);
}

static GtkWidget *
new_entry (const char *text, const char *placeholder)
{
  return g_object_new (GTK_TYPE_ENTRY, "text", text ? text : "", "placeholder-text", placeholder,
                       "activates-default", TRUE, "visible", TRUE, NULL);
}

static void
build_target (KilnRecordForm *self, const char *command)
{
  g_autoptr (GList) cells = NULL;

  self->target = kiln_styled (gtk_stack_new (), NULL);
  self->command = new_entry (command, _ ("./program arguments"));
  self->process = kiln_styled (gtk_combo_box_text_new (), NULL);
  cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (self->process));
  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  kiln_set_accessible_name (self->command, _ ("Command"));
  kiln_set_accessible_name (self->process, _ ("Process"));
  g_signal_connect (self->process, "map", G_CALLBACK (list_processes), NULL);
  gtk_stack_add_titled (GTK_STACK (self->target), self->command, "launch", _ ("Launch a Program"));
  gtk_stack_add_titled (GTK_STACK (self->target), self->process, "attach",
                        _ ("Attach to a Process"));
  kiln_pack (self,
             g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->target, "halign",
                           GTK_ALIGN_CENTER, "visible", TRUE, NULL),
             false);
}

static GtkWidget *
new_stack_sizes (void)
{
  GtkWidget *combo = gtk_combo_box_text_new ();

  add_choice (combo, KILN_RECORD_AUTOMATIC_STACK_SIZE, _ ("Automatic"));
  add_choice (combo, KILN_RECORD_MAX_STACK_SIZE, _ ("Copy 64 KiB: for deep stacks"));
  add_choice (combo, 0, _ ("Follow frame pointers: if built with them"));
  gtk_combo_box_set_active (GTK_COMBO_BOX (combo), 0);
  return combo;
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
build_fields (KilnRecordForm *self, const char *counted)
{
  const KilnRecordHost *host = &self->defaults->host;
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
  self->stack_size =
      add_row (grid, row++, _ ("Call _stacks"), new_stack_sizes (),
               _ ("Callers are found in a copy of the stack that is taken with each sample"));
  self->counted = add_row (grid, row++, _ ("Count calls _of"),
                           new_entry (counted, _ ("A function’s name (optional)")),
                           _ ("Samples cannot tell how often a function is called. A probe can; it "
                              "needs root, and is removed afterwards."));
  self->waits = add_row (
      grid, row++, NULL,
      gtk_check_button_new_with_mnemonic (
          host->may_sample_kernel ? _ ("Also record time spent _waiting")
                                  : _ ("Also record time spent _waiting (without stacks)")),
      _ ("For input, locks or sleep. Its stacks need root, or kernel.perf_event_paranoid at 1."));
  self->branches =
      add_row (grid, row, NULL,
               gtk_check_button_new_with_mnemonic (
                   host->lacks_branches ? _ ("Also record _branches (not on this processor)")
                                        : _ ("Also record _branches")),
               _ ("The last jumps and calls before each sample"));
  gtk_widget_set_sensitive (self->branches, !host->lacks_branches);
  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (self->waits), TRUE);
  kiln_set_accessible_name (self->output, _ ("File name"));
  kiln_set_accessible_name (self->counted, _ ("Function to count"));
  kiln_pack (self, GTK_WIDGET (grid), false);
}

static void
add_obstacle (KilnRecordForm *self)
{
  const char *fix;
  g_autofree char *obstacle = kiln_record_host_explain (&self->defaults->host, &fix);

  if (!obstacle)
    return;

  GtkWidget *card =
      kiln_pack (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, "kiln-warning"), false);
  kiln_pack (card, kiln_paragraph_new (obstacle, NULL), false);
  if (fix)
    kiln_pack (card, kiln_command_new (fix), false);
}

KilnRecordForm *
kiln_record_form_new (const char *command, const char *folder, const char *counted)
{
  KilnRecordForm *self =
      g_object_new (KILN_TYPE_RECORD_FORM, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 16,
                    "visible", TRUE, NULL);

  self->defaults = kiln_record_plan_new ();
  self->defaults->folder = folder ? g_strdup (folder) : g_get_current_dir ();
  self->suggested = kiln_record_plan_suggest_output (self->defaults);
  add_obstacle (self);
  build_target (self, command);
  build_fields (self, counted);
  self->verdict = kiln_pack (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);

  GtkWidget *fields[] = { self->command, self->process, self->output,  self->stack_size,
                          self->counted, self->waits,   self->branches };
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    g_signal_connect_swapped (fields[i], GTK_IS_CHECK_BUTTON (fields[i]) ? "toggled" : "changed",
                              G_CALLBACK (update), self);
  g_signal_connect_swapped (self->target, "notify::visible-child", G_CALLBACK (update), self);
  g_signal_connect_swapped (self->folder, "selection-changed", G_CALLBACK (on_folder_changed),
                            self);
  update (self);
  return self;
}

static void
grab_focus (GtkWidget *widget)
{
  gtk_widget_grab_focus (KILN_RECORD_FORM (widget)->command);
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
