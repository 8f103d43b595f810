#include "analysis/kiln-path.h"

#include "analysis/kiln-names.h"
#include "analysis/kiln-tree-private.h"

GArray *
kiln_path_find_again (const KilnProfile *from, const GArray *path, const KilnProfile *to)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  for (uint32_t i = 0; i < path->len; i++)
    {
      uint32_t key = g_array_index (path, uint32_t, i);
      uint32_t function = kiln_key_kind (key) <= KILN_KEY_INLINED
                              ? kiln_function_find_again (from, kiln_key_index (key), to)
                              : KILN_NONE;

      if (function != KILN_NONE)
        {
          key = kiln_key (kiln_key_kind (key), function);
          g_array_append_val (found, key);
        }
    }
  return found;
}
