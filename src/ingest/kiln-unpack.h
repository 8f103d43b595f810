#pragma once

#include "ingest/kiln-input.h"

#define KILN_MAGIC_SIZE 8

typedef struct
{
  KilnLoadProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
} KilnUnpackWatch;

bool kiln_is_perf_magic (const char start[KILN_MAGIC_SIZE]);

/* Unpacks the stream or archive at @fd, of @size bytes or 0, and adds the recordings in it
 * to input->files. Only plain files and folders are ever made. */
bool
kiln_unpack (int fd, uint64_t size, const KilnUnpackWatch *watch, KilnInput *input, GError **error);
