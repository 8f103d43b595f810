/* Streams JSON to a reader that has numbered the places in the document which it cares about. */
#pragma once

#include "import/kiln-importer.h"

#define KILN_JSON_TOP 1

/* The member @key of the object at @parent, or without a key any element of that array, is @place.
 * Places are above KILN_JSON_TOP. */
typedef struct
{
  uint8_t parent;
  const char *key;
  uint8_t place;
} KilnJsonRoute;

typedef struct
{
  const KilnJsonRoute *routes;                    /* they end in a zeroed one */
  void (*begin) (gpointer reader, uint8_t place); /* an object or array */
  void (*number) (gpointer reader, uint8_t place, double number);
  void (*text) (gpointer reader, uint8_t place, const char *text);
} KilnJsonHandler;

bool kiln_json_read (KilnImporter *importer,
                     const KilnJsonHandler *handler,
                     gpointer reader,
                     GError **error);

/* Returns: @number as an index or id; KILN_NONE if it can be none. */
static inline uint32_t
kiln_json_to_index (double number)
{
  return number >= 0 && number < KILN_NONE ? (uint32_t) number : KILN_NONE;
}

/* Returns: the last element of @array, which begin() has added for the object that is being read.
 */
static inline gpointer
kiln_array_get_last (GArray *array)
{
  return array->data + (size_t) (array->len - 1) * g_array_get_element_size (array);
}
