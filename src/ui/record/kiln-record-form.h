/* The settings of a recording, with the command that they make.
 *
 * Signal: changed ()
 */
#pragma once

#include <gtk/gtk.h>

#include "record/kiln-record-plan.h"

#define KILN_TYPE_RECORD_FORM (kiln_record_form_get_type ())
G_DECLARE_FINAL_TYPE (KilnRecordForm, kiln_record_form, KILN, RECORD_FORM, GtkBox)

/* The fields start as in @plan: (transfer full), which has a folder and an output. Its other
 * settings are kept. Returns: (transfer floating). */
KilnRecordForm *kiln_record_form_new (KilnRecordPlan *plan);

/* Returns: (transfer full) (nullable): NULL while the settings are incomplete or wrong. */
KilnRecordPlan *kiln_record_form_get_plan (KilnRecordForm *self);
