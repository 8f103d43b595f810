#include "pack/kiln-pack-fields.h"

#include <pd-tracing.h>

/* The common fields take the first word, and each of the others one word. */
#define WORD sizeof (uint64_t)
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static uint32_t
count_kept (const KilnProfile *profile, const KilnEvent *event, bool all)
{
  uint32_t count = 0;

  for (uint32_t i = 0; !event->derived && i < event->fields.count; i++)
    count += all || profile->fields[event->fields.first + i].is_needed;
  return count;
}

bool
kiln_pack_keeps_fields (const KilnProfile *profile, const KilnEvent *event, bool all)
{
  return count_kept (profile, event, all) > 0;
}

/* Returns: how many of the @n_left fields from @field on are one array, as "a[0]" and "a[1]" are.
 */
static uint32_t
measure_array (const KilnField *field, uint32_t n_left)
{
  size_t stem = strcspn (field->name, "[") + 1;
  uint32_t length = 0;

  while (g_str_has_suffix (field->name, "[0]") && length < n_left
         && strncmp (field[length].name, field->name, stem) == 0)
    length++;
  return length;
}

static char *
make_format (const KilnProfile *profile, uint32_t index, bool all)
{
  static const char *const types[] = { [KILN_FIELD_UNSIGNED] = "u64",
                                       [KILN_FIELD_SIGNED] = "s64",
                                       [KILN_FIELD_ADDRESS] = "void *",
                                       [KILN_FIELD_TEXT] = "__data_loc char[]" };
  KilnSpan span = profile->events[index].fields;
  GString *text = g_string_new (NULL);
  size_t offset = WORD;

  g_string_printf (text,
                   "name: event_%u\nID: %u\nformat:\n"
                   "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n",
                   index, PD_FIRST_PACKED_FORMAT + index);
  for (uint32_t i = 0, length; i < span.count; i += MAX (length, 1))
    {
      const KilnField *field = &profile->fields[span.first + i];

      length = measure_array (field, span.count - i);
      if (!all && !field->is_needed)
        continue;

      g_autofree char *name =
          g_strndup (field->name, strlen (field->name) - (length ? strlen ("[0]") : 0));
      g_string_append_printf (text, "\tfield:%s %s", types[field->type],
                              g_strcanon (name, NAME_LETTERS, '_'));
      if (length > 0)
        g_string_append_printf (text, "[%u]", length);
      g_string_append_printf (text, ";\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", offset,
                              field->type == KILN_FIELD_TEXT ? sizeof (uint32_t)
                                                             : MAX (length, 1) * WORD,
                              field->type == KILN_FIELD_SIGNED);
      offset += MAX (length, 1) * WORD;
    }
  return g_string_free (g_string_append (text, "\nprint fmt: \"\"\n"), FALSE);
}

GBytes *
kiln_pack_describe_fields (const KilnProfile *profile, bool all)
{
  g_autoptr (GPtrArray) systems = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autoptr (GPtrArray) formats = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (uint32_t i = 0; i < profile->n_events; i++)
    if (kiln_pack_keeps_fields (profile, &profile->events[i], all))
      {
        g_ptr_array_add (systems, "kiln");
        g_ptr_array_add (formats, make_format (profile, i, all));
      }
  return formats->len ? pd_tracing_data_new ((const char *const *) systems->pdata,
                                             (const char *const *) formats->pdata)
                      : NULL;
}

void
kiln_pack_encode_fields (
    const KilnProfile *profile, uint32_t sample, bool all, size_t room, GByteArray *raw)
{
  const KilnEvent *event = &profile->events[profile->samples[sample].event];
  const uint64_t *values = kiln_profile_get_field_values (profile, sample);
  size_t size = values ? (count_kept (profile, event, all) + 1) * WORD : 0, offset = WORD;

  g_byte_array_set_size (raw, size);
  if (values)
    memset (raw->data, 0, size);
  for (uint32_t i = 0; values && i < event->fields.count; i++)
    {
      const KilnField *field = &profile->fields[event->fields.first + i];

      if (!all && !field->is_needed)
        continue;
      if (field->type == KILN_FIELD_TEXT)
        {
          const char *text = profile->field_texts[values[i]];
          uint32_t length = strnlen (text, room - MIN (room, raw->len));
          uint32_t location = length << 16 | raw->len;

          g_byte_array_append (raw, (const uint8_t *) text, length);
          memcpy (raw->data + offset, &location, sizeof location);
        }
      else
        memcpy (raw->data + offset, &values[i], WORD);
      offset += WORD;
    }
}
