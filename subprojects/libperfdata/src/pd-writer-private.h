#pragma once

#include "pd-cursor.h"
#include "pd-writer.h"

struct _PdWriter
{
  int fd;
  bool swap;
  bool is_pipe, is_growing;
  const PdInfo *info;
  GArray *events; /* PdEvent, with names of our own */
  GArray *build_ids;
  GByteArray *buffer;
  uint64_t flushed;    /* bytes of the file before the buffer */
  uint64_t data_start; /* 0 until the first record */
  GError *error;
};

void pd_put_bytes (PdWriter *writer, const void *data, size_t size);
void pd_put_zeros (PdWriter *writer, size_t size);
void pd_put_u16 (PdWriter *writer, uint16_t value);
void pd_put_u32 (PdWriter *writer, uint32_t value);
void pd_put_u64 (PdWriter *writer, uint64_t value);
/* Writes @text, a NUL, and padding to a multiple of eight bytes. */
void pd_put_string (PdWriter *writer, const char *text);

/* Returns: the value to give pd_end_record(), which fills in the size. */
size_t pd_begin_record (PdWriter *writer, uint32_t type, uint16_t misc);
void pd_end_record (PdWriter *writer, size_t start);

/* Call before each record of the data section. */
void pd_writer_prepare (PdWriter *writer);
