/* A table for people: aligned, in real units. */

#include "analysis/kiln-format.h"
#include "tables/kiln-table.h"

#define GAP 2
#define MIN_TEXT_WIDTH 12
/* Deeper rows give their depth as a number. */
#define MAX_INDENT 40

typedef struct
{
  GPtrArray *cells; /* the title, then a string per row */
  uint32_t width;
  bool is_text; /* aligned left, and may be cut */
  bool is_name; /* cut last */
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
format_name (const KilnCell *cell, const KilnColumn *column, uint32_t depth)
{
  g_autofree char *name = kiln_cell_format (cell, column);
  g_autofree char *hint = kiln_format_printable (cell->hint ? cell->hint : "");
  g_autofree char *number = depth > MAX_INDENT ? g_strdup_printf ("[%u] ", depth) : NULL;

  return g_strdup_printf ("%*s%s%s%s%s", (int) MIN (depth, MAX_INDENT), "", number ? number : "",
                          name, cell->hint ? "  " : "", hint);
}

static void
strip_clear (gpointer data)
{
  g_ptr_array_unref (((Strip *) data)->cells);
}

static GPtrArray *
add_strip (GArray *strips, const char *title, KilnColumnType type)
{
  Strip strip = { g_ptr_array_new_with_free_func (g_free), 0, type <= KILN_COLUMN_NAME,
                  type == KILN_COLUMN_NAME };

  g_ptr_array_add (strip.cells, kiln_format_printable (title));
  g_array_append_val (strips, strip);
  return strip.cells;
}

/* Most rows of a long table cost what the one @above does, and numbers are slow to print. */
static void
add_cost (GPtrArray *shares,
          GPtrArray *amounts,
          const KilnColumn *column,
          const KilnCell *cell,
          const KilnCell *above)
{
  bool repeats = !above->empty && !cell->empty && kiln_cost_compare (above->cost, cell->cost) == 0;

  g_ptr_array_add (shares, repeats ? g_strdup (shares->pdata[shares->len - 1])
                                   : kiln_cell_format (cell, column));
  g_ptr_array_add (amounts, repeats ? g_strdup (amounts->pdata[amounts->len - 1])
                                    : kiln_cell_format_amount (cell, column));
}

static GArray *
make_strips (KilnTable *table, const KilnTableLine *lines, uint32_t n_lines)
{
  GArray *strips = g_array_new (FALSE, FALSE, sizeof (Strip));
  GPtrArray *texts = NULL;

  g_array_set_clear_func (strips, strip_clear);
  for (uint32_t i = 0; n_lines > 0 && i < table->columns->len; i++)
    {
      const KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);
      KilnCell above = { .empty = true };

      if (!column->title || (column->type == KILN_COLUMN_FLAG && !texts))
        continue;
      if (column->type != KILN_COLUMN_FLAG)
        texts = add_strip (strips, column->title, column->type);

      GPtrArray *amounts =
          column->type == KILN_COLUMN_COST ? add_strip (strips, "", KILN_COLUMN_AMOUNT) : NULL;
      for (uint32_t j = 0; j < n_lines; j++)
        {
          KilnCell cell = kiln_table_get_cell (table, lines[j].row, column);

          if (amounts)
            add_cost (texts, amounts, column, &cell, &above);
          else if (column->type == KILN_COLUMN_NAME)
            g_ptr_array_add (texts, format_name (&cell, column, lines[j].depth));
          else if (column->type != KILN_COLUMN_FLAG)
            g_ptr_array_add (texts, kiln_cell_format (&cell, column));
          else if (cell.count)
            {
              g_autofree char *before = texts->pdata[j + 1];
              texts->pdata[j + 1] = g_strdup_printf ("%s (%s)", before, column->title);
            }
          above = cell;
        }
    }
  return strips;
}

static uint32_t
get_excess (const Strip *strip)
{
  return strip->is_name ? strip->width : 3 * strip->width;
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

uint32_t
kiln_table_write_text (KilnTable *table, uint32_t max_rows, uint32_t max_width, FILE *stream)
{
  g_autoptr (GArray) lines = kiln_table_list_lines (table);
  uint32_t n_rows = MIN (max_rows, lines->len);
  g_autoptr (GArray) strips = make_strips (table, (KilnTableLine *) lines->data, n_rows);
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
  return lines->len - n_rows;
}
