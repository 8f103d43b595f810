/* What the readers share: a builder that is filled by names.
 *
 * No binary is opened, so an address is no more than a frame. Each frame has one, of the same
 * index.
 */
#pragma once

#include <stdio.h>

#include "import/kiln-import.h"

/* For formats, or frames, that name no binary. */
#define KILN_NO_BINARY "(unnamed binary)"

typedef struct
{
  KilnProfileBuilder *builder;
  FILE *stream;
  uint64_t size;

  /*< private >*/
  KilnImportProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
  GHashTable *ids; /* of binaries, functions, threads and events */
  GString *key;
  GArray *thread_comms;
  bool in_thousandths;
  char *line;
  size_t line_room;
  uint64_t n_lines, n_bad_lines, first_bad_line;
} KilnImporter;

void kiln_importer_init (KilnImporter *self, KilnProfileBuilder *builder);
void kiln_importer_clear (KilnImporter *self);

/* Sets an error of invalid data. Returns: false. */
bool kiln_import_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* To be called every so often. Returns: false if cancelled, or if the tables are full. */
bool kiln_importer_go_on (KilnImporter *self, double fraction, GError **error);

/* Returns: (nullable): the next line without the white space at its end, which may be changed and
 * is valid until the next call. NULL at the end of the file, or with an error. */
char *kiln_importer_read_line (KilnImporter *self, GError **error);
/* Has the line that was read last reported as left out. */
void kiln_importer_skip_line (KilnImporter *self);

/* These return the index of the row, which is added unless it exists. */
uint32_t kiln_importer_intern_binary (KilnImporter *self, const char *path);
/* Of @function it takes the name, file, line, binary and language. An empty name stands for the
 * binary's unknown code. @place tells it from namesakes in its binary. */
uint32_t
kiln_importer_intern_function (KilnImporter *self, KilnFunction function, const char *place);
/* @host is the frame that it is inlined into, or KILN_NONE. */
uint32_t kiln_importer_intern_frame (KilnImporter *self, uint32_t host, uint32_t function);
/* @name: (nullable): if the format has no threads. */
uint32_t
kiln_importer_intern_thread (KilnImporter *self, const char *name, uint32_t pid, uint32_t tid);
/* Returns: KILN_NONE, with an error, if there are too many. */
uint32_t kiln_importer_intern_event (
    KilnImporter *self, const char *name, bool is_time, bool uncounted, GError **error);

/* Returns: the stack of the @count @frames, outermost first, which are overwritten. Without any, it
 * is that of unknown code. */
uint32_t kiln_importer_intern_stack (KilnImporter *self, uint32_t *frames, uint32_t count);

/* Fills in the comm of @sample, and adds it as @count samples. */
void kiln_importer_add_sample (KilnImporter *self, KilnSample sample, uint64_t count);
/* Adds a sample without a time to an uncounted event. @weight may have a fraction. */
void kiln_importer_add_weight (
    KilnImporter *self, uint32_t event, uint32_t thread, uint32_t stack, double weight);

/* Returns: the nanoseconds in a @unit such as "microseconds", or 0 if it is no unit of time. */
uint64_t kiln_time_unit_parse (const char *unit);

/* The readers. Those of text can tell whether a @line, which they may change, is like theirs. */
bool kiln_folded_has_line (char *line);
bool kiln_perf_script_has_line (char *line);
bool kiln_read_folded (KilnImporter *self, GError **error);
bool kiln_read_perf_script (KilnImporter *self, GError **error);
bool kiln_read_pprof (KilnImporter *self, GError **error);
bool kiln_read_speedscope (KilnImporter *self, GError **error);
bool kiln_read_cpuprofile (KilnImporter *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnImporter, kiln_importer_clear)
