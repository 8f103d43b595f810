#include "analysis/kiln-namesakes.h"

#include "analysis/kiln-names.h"

#define LONGEST_PART 40 /* characters */
/* Shortening every name of a long list would take longer than making it, so only this many of the
 * heaviest rows are looked at. */
#define MOST_ROWS 2000

/* Returns: the one of @marks that stands for @sign, which is among @signs or the end of a name. */
static const char *
get_mark (char sign, const char *signs, const char *const *marks)
{
  return sign ? marks[strchr (signs, sign) - signs] : "";
}

/* Returns: (transfer full): the parameter or template argument of @name that has byte @at, with
 * the brackets around it. */
static char *
quote_part (const char *name, size_t at)
{
  size_t start = at, end = at + strcspn (name + at, "(<,>)");

  while (start > 0 && !strchr ("(<,", name[start - 1]))
    start--;

  g_autofree char *part = g_strstrip (g_strndup (name + start, end - start));
  const char *opening =
      start == 0 ? "→ " : get_mark (name[start - 1], "(<,", (const char *[]){ "(", "<", "…, " });
  const char *closing =
      get_mark (name[end], ")>,(<", (const char *[]){ ")", ">", ", …", "…", "…" });

  /* What differs before any bracket is a template's return type. */
  if (start == 0 && strrchr (part, ' '))
    {
      *strrchr (part, ' ') = '\0';
      closing = "";
    }

  glong excess = MAX (g_utf8_strlen (part, -1) - LONGEST_PART, 0);

  /* Scopes come first, so the end of a long type tells most. */
  return g_strconcat (opening, excess ? "…" : "", g_utf8_offset_to_pointer (part, excess), closing,
                      NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnFunction *functions = data;

  return strcmp (functions[*(const uint32_t *) a].name, functions[*(const uint32_t *) b].name);
}

static size_t
measure_shared_start (const char *a, const char *b)
{
  size_t length = 0;

  while (a[length] && a[length] == b[length])
    length++;
  return length;
}

/* Returns: (transfer full) (nullable): what sets the function at @index apart from the others in
 * @group, which is sorted by name. */
static char *
describe (const KilnProfile *profile, const GArray *group, uint32_t index)
{
  const uint32_t *ids = (const uint32_t *) group->data;
  const KilnFunction *own = &profile->functions[ids[index]];
  const char *file = kiln_path_get_file_name (own->file);
  bool place_tells = file && (own->line > 0 || own->language == KILN_LANGUAGE_PYTHON);
  size_t shared = 0;

  for (uint32_t i = 0; i < group->len && place_tells; i++)
    place_tells =
        i == index || profile->functions[ids[i]].line != own->line
        || g_strcmp0 (kiln_path_get_file_name (profile->functions[ids[i]].file), file) != 0;
  if (place_tells)
    return own->line ? g_strdup_printf ("%s:%u", file, own->line) : g_strdup (file);

  if (index > 0)
    shared = measure_shared_start (own->name, profile->functions[ids[index - 1]].name);
  if (index + 1 < group->len)
    shared =
        MAX (shared, measure_shared_start (own->name, profile->functions[ids[index + 1]].name));
  return strpbrk (own->name, "(<") ? quote_part (own->name, shared) : NULL;
}

GHashTable *
kiln_namesakes_new (const KilnProfile *profile,
                    const uint32_t *functions,
                    size_t stride,
                    uint32_t count)
{
  g_autoptr (GHashTable) groups =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  GHashTable *hints = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  GHashTableIter iter;
  GArray *group;

  for (uint32_t i = 0; i < MIN (count, MOST_ROWS); i++)
    {
      uint32_t function = G_STRUCT_MEMBER (uint32_t, functions, i * stride);
      g_autofree char *brief = kiln_function_shorten (&profile->functions[function]);
      g_autofree char *key = g_strdup_printf (
          "%u %s",
          profile->functions[function].language ? KILN_NONE : profile->functions[function].binary,
          brief);

      if (!(group = g_hash_table_lookup (groups, key)))
        g_hash_table_insert (groups, g_steal_pointer (&key),
                             group = g_array_new (FALSE, FALSE, sizeof function));
      g_array_append_val (group, function);
    }
  for (g_hash_table_iter_init (&iter, groups);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &group);)
    {
      g_array_sort_with_data (group, compare_names, (gpointer) profile->functions);
      for (uint32_t i = 0; group->len > 1 && i < group->len; i++)
        g_hash_table_insert (hints, GUINT_TO_POINTER (g_array_index (group, uint32_t, i)),
                             describe (profile, group, i));
    }
  return hints;
}

const char *
kiln_namesakes_get_hint (GHashTable *namesakes, uint32_t function)
{
  return g_hash_table_lookup (namesakes, GUINT_TO_POINTER (function));
}
