/* Writes JSON as it goes, the same in every locale. JSON-GLib would hold a table of 100,000 rows
 * as a tree of objects, and has no unsigned 64-bit numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with all but the stream zeroed. */
typedef struct
{
  FILE *stream;
  unsigned depth;
  bool has_sibling;
} KilnJson;

/* Every @key is NULL in an array and at the top. A @bracket is one of {}[]. */
void kiln_json_open (KilnJson *json, const char *key, char bracket);
void kiln_json_close (KilnJson *json, char bracket);
/* @value: (nullable). Bytes that are not UTF-8 are replaced. */
void kiln_json_text (KilnJson *json, const char *key, const char *value);
void kiln_json_count (KilnJson *json, const char *key, uint64_t value);
void kiln_json_signed (KilnJson *json, const char *key, int64_t value);
/* NAN is written as null. */
void kiln_json_number (KilnJson *json, const char *key, double value);
void kiln_json_flag (KilnJson *json, const char *key, bool value);
/* Writes an element of an array that is JSON already. */
void kiln_json_literal (KilnJson *json, const char *value);
