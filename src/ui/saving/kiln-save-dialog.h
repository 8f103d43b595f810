/* A dialog that asks what to save and where, and then writes the file on a worker: whole, or if it
 * fails or the dialog is closed, not at all. */
#pragma once

#include <gtk/gtk.h>
#include <stdio.h>

#include "export/kiln-output.h"
#include "profile/kiln-profile.h"

/* A task is a g_atomic_rc_box. The dialog's content is insensitive while it is being written. */
typedef struct
{
  /* Returns: the ending of the file's name. */
  const char *(*get_suffix) (gpointer task);
  /* Runs on a worker, and may set *@fraction to what it has done. */
  bool (*write) (gpointer task,
                 FILE *stream,
                 _Atomic double *fraction,
                 GCancellable *cancellable,
                 GError **error);
  GDestroyNotify clear;
  KilnOutputKind kind;
} KilnSaveFuncs;

#define KILN_TYPE_SAVE_DIALOG (kiln_save_dialog_get_type ())
G_DECLARE_FINAL_TYPE (KilnSaveDialog, kiln_save_dialog, KILN, SAVE_DIALOG, GtkDialog)

/* @task: (transfer full). The file is named after @profile, and never replaces that or @base:
 * (nullable). Success is told to the action win.saved (s) of @parent.
 * Returns: (transfer none): the dialog, not yet shown. */
GtkWidget *kiln_save_dialog_new (GtkWindow *parent,
                                 const char *title,
                                 GtkWidget *content,
                                 const KilnProfile *profile,
                                 const KilnProfile *base,
                                 const KilnSaveFuncs *funcs,
                                 gpointer task);

/* Starts writing, as choosing @path does. */
void kiln_save_dialog_save (KilnSaveDialog *self, const char *path);
/* Says what went wrong. */
void kiln_save_dialog_show_error (KilnSaveDialog *self, const GError *error);
