/* A table for people: aligned, in real units. */
#include <inttypes.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "export/kiln-table.h"

#define GAP 2
#define MIN_TEXT_WIDTH 12
/* Deeper rows give their depth as a number. */
#define MAX_INDENT 40

typedef struct
{
  GPtrArray *cells; /* the title, then a string per row */
  uint32_t width;
  bool is_text;     /* aligned left, and may be cut */
  bool is_function; /* cut last */
} Strip;

static uint32_t
get_char_width (const char *p)
{
  gunichar c = g_utf8_get_char (p);

  return c < 0x300 ? 1 : g_unichar_iszerowidth (c) ? 0 : 1 + g_unichar_iswide (c);
}

static uint32_t
get_width (const char *text)
{
  uint32_t width = 0;

  for (; *text; text = g_utf8_next_char (text))
    width += (guchar) *text < 0x80 ? 1 : get_char_width (text);
  return width;
}

static char *
format_function (const char *name, uint64_t depth)
{
  g_autofree char *brief = kiln_name_shorten (name);
  g_autofree char *printable = kiln_format_printable (brief);

  if (depth == 0)
    return g_steal_pointer (&printable);
  if (depth > MAX_INDENT)
    return g_strdup_printf ("%*s[%" PRIu64 "] %s", MAX_INDENT, "", depth, printable);
  return g_strdup_printf ("%*s%s", (int) depth, "", printable);
}

static char *
format_cell (const KilnColumn *column, const KilnCell *cell, uint64_t depth)
{
  if (cell->empty)
    return g_strdup ("");
  switch (column->type)
    {
    case KILN_COLUMN_TEXT:
      return kiln_format_printable (cell->text);
    case KILN_COLUMN_FUNCTION:
      return format_function (cell->text, depth);
    case KILN_COLUMN_ID:
      return g_strdup_printf ("%" PRIu64, cell->count);
    case KILN_COLUMN_ADDRESS:
      return g_strdup_printf ("%" PRIx64, cell->count);
    case KILN_COLUMN_NUMBER:
      return g_strdup_printf ("%.2f", cell->number);
    case KILN_COLUMN_PERCENT:
      return g_strdup_printf ("%.1f%%", cell->number);
    case KILN_COLUMN_CHANGE:
      return g_strdup_printf ("%+.1f%%", cell->number);
    case KILN_COLUMN_AMOUNT:
      return kiln_format_amount (cell->number, column->unit);
    case KILN_COLUMN_COST:
      return kiln_format_share (cell->cost, column->whole);
    default:
      return kiln_format_count (cell->count);
    }
}

static void
strip_clear (gpointer data)
{
  g_ptr_array_unref (((Strip *) data)->cells);
}

static GPtrArray *
add_strip (GArray *strips, const char *title, KilnColumnType type)
{
  Strip strip = { g_ptr_array_new_with_free_func (g_free), 0, type <= KILN_COLUMN_FUNCTION,
                  type == KILN_COLUMN_FUNCTION };

  g_ptr_array_add (strip.cells, kiln_format_printable (title));
  g_array_append_val (strips, strip);
  return strip.cells;
}

/* Appends @cell, a hint or a flag, to the text before it in @row. */
static void
append_remark (GPtrArray *texts, size_t row, const KilnColumn *column, const KilnCell *cell)
{
  bool is_hint = column->type == KILN_COLUMN_HINT;

  if (is_hint ? cell->empty : !column->title || !cell->count)
    return;

  g_autofree char *before = texts->pdata[row + 1];
  g_autofree char *remark = kiln_format_printable (is_hint ? cell->text : column->title);
  texts->pdata[row + 1] = g_strdup_printf (is_hint ? "%s  %s" : "%s (%s)", before, remark);
}

/* Most rows of a long table cost what the one @above: (nullable) does, and numbers are slow to
 * print. */
static void
add_cost (GPtrArray *shares,
          GPtrArray *amounts,
          const KilnColumn *column,
          const KilnCell *cell,
          const KilnCell *above)
{
  /* Only time needs its unit in every row; the heading names the event. */
  KilnUnit unit = column->unit == KILN_UNIT_NANOSECONDS ? column->unit : KILN_UNIT_EVENTS;

  if (above && above->empty == cell->empty && above->cost.samples == cell->cost.samples
      && above->cost.period == cell->cost.period)
    {
      g_ptr_array_add (shares, g_strdup (shares->pdata[shares->len - 1]));
      g_ptr_array_add (amounts, g_strdup (amounts->pdata[amounts->len - 1]));
      return;
    }
  g_ptr_array_add (shares, format_cell (column, cell, 0));
  g_ptr_array_add (amounts, cell->empty || cell->cost.samples == 0
                                ? g_strdup ("")
                                : kiln_format_cost (cell->cost, unit));
}

static GArray *
make_strips (const KilnTable *table, uint32_t n_rows)
{
  GArray *strips = g_array_new (FALSE, FALSE, sizeof (Strip));
  size_t n_columns = table->columns->len;
  size_t depth_column = SIZE_MAX;
  GPtrArray *texts = NULL;

  g_array_set_clear_func (strips, strip_clear);
  for (size_t i = 0; n_rows > 0 && i < n_columns; i++)
    {
      const KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);
      const KilnCell *cells = &g_array_index (table->cells, KilnCell, i);

      if (column->type == KILN_COLUMN_DEPTH)
        depth_column = i;
      if (column->type == KILN_COLUMN_HINT || column->type == KILN_COLUMN_FLAG)
        {
          for (size_t row = 0; texts && row < n_rows; row++)
            append_remark (texts, row, column, &cells[row * n_columns]);
          continue;
        }
      if (!column->title)
        continue;
      texts = add_strip (strips, column->title, column->type);
      GPtrArray *amounts =
          column->type == KILN_COLUMN_COST ? add_strip (strips, "", KILN_COLUMN_AMOUNT) : NULL;
      for (size_t row = 0; row < n_rows; row++)
        {
          const KilnCell *cell = &cells[row * n_columns];
          uint64_t depth = depth_column < i ? (cell - (i - depth_column))->count : 0;
          if (amounts)
            add_cost (texts, amounts, column, cell, row > 0 ? cell - n_columns : NULL);
          else
            g_ptr_array_add (texts, format_cell (column, cell, depth));
        }
    }
  return strips;
}

static uint32_t
get_excess (const Strip *strip)
{
  return strip->is_function ? strip->width : 3 * strip->width;
}

static void
fit_strips (GArray *strips, uint32_t max_width)
{
  Strip *strip = (Strip *) strips->data;
  uint32_t total = 0;

  for (uint32_t i = 0; i < strips->len; i++)
    {
      for (uint32_t row = 0; row < strip[i].cells->len; row++)
        {
          uint32_t width = get_width (strip[i].cells->pdata[row]);
          strip[i].width = MAX (strip[i].width, width);
        }
      total += strip[i].width + (i ? GAP : 0);
    }
  for (; max_width > 0 && total > max_width; total--)
    {
      Strip *widest = NULL;
      for (uint32_t i = 0; i < strips->len; i++)
        if (strip[i].is_text && strip[i].width > MIN_TEXT_WIDTH
            && (!widest || get_excess (&strip[i]) > get_excess (widest)))
          widest = &strip[i];
      if (!widest)
        break;
      widest->width--;
    }
}

static void
append_spaces (GString *line, size_t count)
{
  g_string_set_size (line, line->len + count);
  memset (line->str + line->len - count, ' ', count);
}

static void
append_cell (GString *line, const char *text, const Strip *strip, bool is_last)
{
  uint32_t width = get_width (text);

  if (width <= strip->width)
    {
      append_spaces (line, strip->is_text ? 0 : strip->width - width);
      g_string_append (line, text);
      append_spaces (line, strip->is_text && !is_last ? strip->width - width : 0);
      return;
    }

  /* Both ends of a name tell more than its middle. */
  const char *head = text + MIN (strspn (text, " "), strip->width / 2), *tail;
  for (uint32_t kept = (strip->width - (head - text)) / 3; kept > 0; head = g_utf8_next_char (head))
    kept -= MIN (kept, get_char_width (head));
  for (tail = head; *tail && width + 1 > strip->width; tail = g_utf8_next_char (tail))
    width -= get_char_width (tail);
  g_string_append_printf (line, "%.*s…%s%*s", (int) (head - text), text, tail,
                          (int) strip->width - (int) width - 1, "");
}

void
kiln_table_write_text (const KilnTable *table, uint32_t max_rows, uint32_t max_width, FILE *stream)
{
  uint32_t n_rows = MIN (max_rows, kiln_table_get_n_rows (table));
  g_autoptr (GArray) strips = make_strips (table, n_rows);
  g_autoptr (GString) line = g_string_new (NULL);

  fit_strips (strips, max_width);
  for (uint32_t row = 0; n_rows > 0 && row <= n_rows; row++)
    {
      g_string_truncate (line, 0);
      for (uint32_t i = 0; i < strips->len; i++)
        {
          const Strip *strip = &g_array_index (strips, Strip, i);
          append_spaces (line, i ? GAP : 0);
          append_cell (line, strip->cells->pdata[row], strip, i + 1 == strips->len);
        }
      fputs (g_strchomp (line->str), stream);
      fputc ('\n', stream);
    }
}
