/* All that one window has open: a recording, perhaps an earlier one to compare it with, and the
 * document that shows them. The document lasts until another recording is opened.
 *
 * Signal: changed ()     the loaders or the document are others, or a loader's state has changed;
 *                        or a recorder has started or finished
 */
#pragma once

#include "model/kiln-document.h"
#include "model/kiln-loader.h"
#include "record/kiln-recorder.h"

/* Where perf keeps the recording before the last. */
#define KILN_OLD_RECORDING "perf.data.old"

#define KILN_TYPE_SESSION (kiln_session_get_type ())
G_DECLARE_FINAL_TYPE (KilnSession, kiln_session, KILN, SESSION, GObject)

/* Every load has these @options and rules of @ownership: (nullable), both of which must outlive the
 * session, and what @settings adds. Returns: (transfer full). */
KilnSession *kiln_session_new (const KilnLoadOptions *options,
                               const char *const *ownership,
                               GSettings *settings);
/* Returns: (transfer full): an empty session with the same options. */
KilnSession *kiln_session_new_like (KilnSession *self);

/* Opens @paths: (nullable): as one recording, in place of all that is open. @query: (nullable): the
 * document's first. */
void kiln_session_open (KilnSession *self, const char *const *paths, const KilnQuery *query);
/* Starts recording @plan: (transfer full), and shows the file as it grows. In the end it is
 * compared with the one at @base_path: (nullable). Opening anything stops the recorder. */
void kiln_session_record (KilnSession *self, KilnRecordPlan *plan, const char *base_path);
bool kiln_session_is_recording (KilnSession *self);
/* Returns: (nullable): the last recorder that was started here, until something else is opened. */
KilnRecorder *kiln_session_get_recorder (KilnSession *self);
/* Returns: (nullable): the plan with which the user has made the open recording here. */
const KilnRecordPlan *kiln_session_get_plan (KilnSession *self);

/* Compares the recording with the earlier one at @path from now on; NULL stops that. */
void kiln_session_compare (KilnSession *self, const char *path);
/* Exchanges the two, without reading either. */
void kiln_session_swap (KilnSession *self);

/* These load again: as before; with the file or folder @path to look for binaries in; the one with
 * this @name among several; and with or without inferred frames. */
void kiln_session_reload (KilnSession *self);
void kiln_session_add_debug_path (KilnSession *self, const char *path);
void kiln_session_choose_recording (KilnSession *self, const char *name);
void kiln_session_set_repair (KilnSession *self, bool repair);
/* Stops what is under way. If that leaves nothing to show, it closes the recording. */
void kiln_session_cancel (KilnSession *self);

/* Remembers that what @pattern fits is the user's code, or is not. */
void kiln_session_set_own (KilnSession *self, const char *pattern, bool own);

/* Each returns NULL while there is none. There is no document of a recording without samples. */
KilnLoader *kiln_session_get_loader (KilnSession *self);
KilnLoader *kiln_session_get_base (KilnSession *self);
KilnDocument *kiln_session_get_document (KilnSession *self);
/* Returns: (nullable): why the first query was left out. */
const GError *kiln_session_get_query_error (KilnSession *self);
/* Returns: (transfer full) (nullable): the path of the other file called @name beside the
 * recording.
 */
char *kiln_session_find_sibling (KilnSession *self, const char *name);

/* Returns: whether anything is being loaded, fetched or worked out. */
bool kiln_session_is_busy (KilnSession *self);
