/* A table for programs: JSON and CSV. */
#include <inttypes.h>

#include "analysis/kiln-format.h"
#include "tables/kiln-table.h"

/* One value of machine-readable output. A cost makes three. */
typedef struct
{
  char *key;
  uint32_t column;
  enum
  {
    WHOLE_CELL,
    SAMPLES,
    PERIOD,
    PERCENT
  } part;
} Field;

static void
field_clear (gpointer data)
{
  g_free (((Field *) data)->key);
}

static GArray *
list_fields (const KilnTable *table)
{
  static const char *const suffixes[] = { "", "samples", "period", "percent" };
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (Field));

  g_array_set_clear_func (fields, field_clear);
  for (uint32_t i = 0; i < table->columns->len; i++)
    {
      const KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);
      bool is_cost = column->type == KILN_COLUMN_COST;
      for (int part = is_cost ? SAMPLES : WHOLE_CELL;
           column->key && part <= (is_cost ? PERCENT : WHOLE_CELL); part++)
        g_array_append_vals (
            fields, &(Field){ g_strconcat (column->key, suffixes[part], NULL), i, part }, 1);
    }
  return fields;
}

typedef enum
{
  VALUE_NONE,
  VALUE_TEXT,
  VALUE_COUNT,
  VALUE_NUMBER,
  VALUE_FLAG
} ValueType;

/* @scratch has room for the text of an address. */
static ValueType
get_value (KilnTable *table, KilnTableLine line, const Field *field, KilnCell *value, char *scratch)
{
  const KilnColumn *column = &g_array_index (table->columns, KilnColumn, field->column);
  KilnCell cell = column->type == KILN_COLUMN_DEPTH ? (KilnCell){ .count = line.depth }
                                                    : kiln_table_get_cell (table, line.row, column);

  *value = cell;
  if (cell.empty)
    return VALUE_NONE;
  switch (column->type)
    {
    case KILN_COLUMN_ADDRESS:
      g_snprintf (scratch, G_ASCII_DTOSTR_BUF_SIZE, "0x%" PRIx64, cell.count);
      value->text = scratch;
      return VALUE_TEXT;
    case KILN_COLUMN_TEXT:
    case KILN_COLUMN_NAME:
      return VALUE_TEXT;
    case KILN_COLUMN_COUNT:
    case KILN_COLUMN_ID:
    case KILN_COLUMN_DEPTH:
      return VALUE_COUNT;
    case KILN_COLUMN_FLAG:
      return VALUE_FLAG;
    case KILN_COLUMN_COST:
      if (field->part == PERCENT)
        {
          value->number = kiln_cost_percent (cell.cost, column->whole);
          return VALUE_NUMBER;
        }
      value->count = field->part == SAMPLES ? cell.cost.samples : cell.cost.period;
      return VALUE_COUNT;
    default:
      return VALUE_NUMBER;
    }
}

void
kiln_table_write_json (KilnTable *table, const char *key, KilnJson *json)
{
  g_autoptr (GArray) fields = list_fields (table);
  g_autoptr (GArray) lines = kiln_table_list_lines (table);
  char scratch[G_ASCII_DTOSTR_BUF_SIZE];
  KilnCell value;

  kiln_json_open (json, key, '[');
  for (uint32_t row = 0; row < lines->len; row++)
    {
      kiln_json_open (json, NULL, '{');
      for (uint32_t i = 0; i < fields->len; i++)
        {
          const Field *field = &g_array_index (fields, Field, i);
          ValueType type =
              get_value (table, g_array_index (lines, KilnTableLine, row), field, &value, scratch);
          if (type == VALUE_TEXT)
            kiln_json_text (json, field->key, value.text);
          else if (type == VALUE_COUNT)
            kiln_json_count (json, field->key, value.count);
          else if (type == VALUE_NUMBER)
            kiln_json_number (json, field->key, value.number);
          else if (type == VALUE_FLAG)
            kiln_json_flag (json, field->key, value.count);
        }
      kiln_json_close (json, '}');
    }
  kiln_json_close (json, ']');
}

static void
write_csv_text (const char *text, FILE *stream)
{
  g_autofree char *printable = kiln_format_printable (text);
  char first = printable[strspn (printable, " ")];
  bool is_formula = first && strchr ("=+-@", first);
  /* Some locales' spreadsheets split at semicolons. */
  bool quoted = is_formula || strpbrk (printable, ",;\"");

  fputs (is_formula ? "\"'" : quoted ? "\"" : "", stream);
  for (const char *p = printable; *p; p++)
    {
      if (*p == '"')
        putc_unlocked ('"', stream);
      putc_unlocked (*p, stream);
    }
  fputs (quoted ? "\"" : "", stream);
}

void
kiln_table_write_csv (KilnTable *table, bool with_header, FILE *stream)
{
  g_autoptr (GArray) fields = list_fields (table);
  g_autoptr (GArray) lines = kiln_table_list_lines (table);
  char scratch[G_ASCII_DTOSTR_BUF_SIZE];
  KilnCell value;

  for (uint32_t i = 0; with_header && i < fields->len; i++)
    {
      write_csv_text (g_array_index (fields, Field, i).key, stream);
      putc (i + 1 < fields->len ? ',' : '\n', stream);
    }
  for (uint32_t row = 0; row < lines->len; row++)
    for (uint32_t i = 0; i < fields->len; i++)
      {
        ValueType type = get_value (table, g_array_index (lines, KilnTableLine, row),
                                    &g_array_index (fields, Field, i), &value, scratch);
        if (type == VALUE_TEXT)
          write_csv_text (value.text, stream);
        else if (type == VALUE_COUNT)
          fprintf (stream, "%" PRIu64, value.count);
        else if (type == VALUE_NUMBER)
          fputs (g_ascii_formatd (scratch, sizeof scratch, "%.10g", value.number), stream);
        else if (type == VALUE_FLAG)
          fputs (value.count ? "true" : "false", stream);
        putc (i + 1 < fields->len ? ',' : '\n', stream);
      }
}
