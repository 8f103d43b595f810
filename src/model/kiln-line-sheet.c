#include <glib/gi18n-lib.h>

#include "model/kiln-code-sheets.h"
#include "model/kiln-cost-columns.h"

/* Its rows are those of the annotation's lines. */
typedef struct
{
  KilnCodeSheet base;
  KilnAnnotation *annotation;
  GStringChunk *texts;
} Sheet;

static void
get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const Sheet *self = (Sheet *) sheet;
  const KilnLine *line = &self->annotation->lines[row];

  if (column->role != KILN_ROLE_NAME)
    {
      kiln_cell_set_cost (cell, self->annotation->analysis,
                          kiln_annotation_get_line_heat (self->annotation, line));
      return;
    }

  g_autofree char *code = line->source->state == KILN_SOURCE_FOUND
                              ? kiln_source_get_line (line->source, line->number)
                              : NULL;
  g_autofree char *text = code ? g_strdup_printf ("%u:  %s", line->number, g_strchug (code))
                               : kiln_format_line (line->source->path, line->number);
  cell->text = g_string_chunk_insert_const (self->texts, text);
  cell->note = line->source->state == KILN_SOURCE_CHANGED ? _ ("source has changed") : NULL;
}

static uint32_t
get_function (KilnSheet *sheet, uint32_t row)
{
  return ((Sheet *) sheet)->annotation->function;
}

static uint64_t
get_address (KilnSheet *sheet, uint32_t row)
{
  const KilnAnnotation *annotation = ((Sheet *) sheet)->annotation;

  return annotation->instructions[annotation->lines[row].instruction].address;
}

static void
clear (KilnSheet *sheet)
{
  kiln_annotation_unref (((Sheet *) sheet)->annotation);
  g_string_chunk_free (((Sheet *) sheet)->texts);
}

KilnSheet *
kiln_line_sheet_new (const KilnAnnotation *annotation)
{
  static const KilnSheetFuncs funcs = { get_cell, get_function, clear };
  Sheet *self = kiln_sheet_new (sizeof *self, &funcs);
  KilnSheet *sheet = &self->base.sheet;
  bool only_self = annotation->analysis->query->no_children;

  self->base.get_address = get_address;
  self->annotation = kiln_annotation_ref (annotation);
  self->texts = g_string_chunk_new (1024);
  g_array_unref (sheet->rows);
  sheet->rows = kiln_annotation_rank (annotation, true);
  sheet->default_role = KILN_ROLE_INCLUSIVE;
  kiln_sheet_add_column (
      sheet,
      &(KilnSheetColumn){ KILN_SHEET_COST, only_self ? _ ("Self") : _ ("Inclusive"),
                          only_self ? _ ("Self: what was spent in the line and the code inlined "
                                         "there, as a share of everything")
                                    : _ ("Inclusive: what was spent in the line and in everything "
                                         "that it called, as a share of everything"),
                          KILN_ROLE_INCLUSIVE });
  kiln_sheet_add_column (sheet,
                         &(KilnSheetColumn){ KILN_SHEET_NAME, _ ("Line"),
                                             _ ("Double-click a line to see it in its source"),
                                             KILN_ROLE_NAME });
  return sheet;
}
