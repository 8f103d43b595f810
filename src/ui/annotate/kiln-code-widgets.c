#include "ui/annotate/kiln-code-widgets.h"

#include "ui/common/kiln-widgets.h"

#define CODE_SCALE 0.9
#define PADDING 4
#define DIM_ALPHA 0xa000
/* No screen shows more, and Pango lays out all that it is given. */
#define MAX_CELL_CHARS 400

GStrv
kiln_settings_dup_source_maps (GSettings *settings)
{
  g_autoptr (GVariant) maps = g_settings_get_value (settings, "source-maps");

  return g_variant_dup_bytestring_array (maps, NULL);
}

void
kiln_view_annotate (gpointer view, uint32_t function, uint64_t address)
{
  kiln_view_select (view, function);
  kiln_document_set_goal (kiln_view_get_document (view), address);
  g_action_group_activate_action (
      G_ACTION_GROUP (kiln_document_get_options (kiln_view_get_document (view))), "page",
      g_variant_new_string ("annotate"));
}

static void
on_row_activated (KilnTableView *table, GtkTreePath *path, GtkTreeViewColumn *column, gpointer view)
{
  KilnTable *rows = kiln_table_view_get_table (table);
  uint32_t row = kiln_table_view_get_row (table, path);
  uint64_t address = row == KILN_NONE ? 0 : rows->funcs->get_address (rows, row);

  if (address == 0)
    return;
  g_signal_stop_emission_by_name (table, "row-activated");
  kiln_view_annotate (view, rows->funcs->get_function (rows, row), address);
}

KilnTableView *
kiln_code_table_new (gpointer view, KilnTableKind kind, const char *accessible_name)
{
  KilnTableView *table = kiln_table_view_new (view, kind, accessible_name, false);

  g_signal_connect (table, "row-activated", G_CALLBACK (on_row_activated), view);
  return table;
}

void
kiln_code_column_set_chars (GtkTreeViewColumn *column, int n_chars)
{
  g_autofree char *markup = g_strdup_printf ("<span face='monospace' size='%d%%'>%0*d</span>",
                                             (int) (100 * CODE_SCALE), n_chars, 0);
  g_autoptr (PangoLayout) layout =
      gtk_widget_create_pango_layout (gtk_tree_view_column_get_tree_view (column), NULL);
  int width, title_width;

  gtk_widget_get_preferred_width (gtk_tree_view_column_get_button (column), NULL, &title_width);
  pango_layout_set_markup (layout, markup, -1);
  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_tree_view_column_set_fixed_width (column, MAX (width + 3 * PADDING + 2, title_width));
}

GtkTreeViewColumn *
kiln_add_code_column (GtkTreeView *tree_view,
                      const char *title,
                      int n_chars,
                      bool is_number,
                      GtkTreeCellDataFunc set_cell)
{
  GtkCellRenderer *cell = g_object_new (
      GTK_TYPE_CELL_RENDERER_TEXT, "family", "monospace", "scale", CODE_SCALE, "xalign",
      is_number ? 1.0 : 0.0, "xpad", PADDING, "ypad", 0, "single-paragraph-mode", TRUE, "ellipsize",
      is_number ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END, NULL);
  GtkTreeViewColumn *column =
      g_object_new (GTK_TYPE_TREE_VIEW_COLUMN, "title", title, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
                    "resizable", !is_number, "expand", n_chars == 0, NULL);

  gtk_tree_view_column_pack_end (column, cell, TRUE);
  gtk_tree_view_column_set_cell_data_func (column, cell, set_cell, tree_view, NULL);
  gtk_tree_view_append_column (tree_view, column);
  kiln_code_column_set_chars (column, n_chars ? n_chars : 16);
  return column;
}

/* Cool and quiet, since the warm colours are for heat. Returns: (transfer full) (nullable). */
static PangoAttribute *
new_token_attribute (const KilnPalette *palette, KilnToken token, bool selected)
{
  static const KilnColor hues[] = { [KILN_TOKEN_KEYWORD] = { 0.15, 0.45, 0.95 },
                                    [KILN_TOKEN_REGISTER] = { 0.05, 0.6, 0.55 },
                                    [KILN_TOKEN_LITERAL] = { 0.65, 0.35, 0.85 } };

  if (token == KILN_TOKEN_COMMENT)
    return pango_attr_foreground_alpha_new (DIM_ALPHA);
  if (token == KILN_TOKEN_PLAIN || selected || palette->outlined)
    return NULL;

  KilnColor color = kiln_color_mix (hues[token], palette->foreground, 0.4);
  return pango_attr_foreground_new ((guint16) (color.red * G_MAXUINT16),
                                    (guint16) (color.green * G_MAXUINT16),
                                    (guint16) (color.blue * G_MAXUINT16));
}

/* Returns: (transfer full) (nullable): as much of @text: (nullable) as a cell shows. */
static char *
clip (const char *text)
{
  const char *end = text;

  for (int i = 0; end && *end && i < MAX_CELL_CHARS; i++)
    end = g_utf8_next_char (end);
  return end && *end ? g_strdup_printf ("%.*s…", (int) (end - text), text) : g_strdup (text);
}

void
kiln_code_cell_set (GtkCellRenderer *cell,
                    GtkWidget *widget,
                    bool selected,
                    KilnLexer lexer,
                    const char *whole_text,
                    size_t end)
{
  g_autofree char *text = clip (whole_text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  KilnPalette palette = kiln_get_palette (widget);
  KilnToken token;

  for (size_t offset = 0, length;
       offset < end && (length = kiln_read_token (lexer, text, offset, &token)); offset += length)
    {
      PangoAttribute *attribute = new_token_attribute (&palette, token, selected);

      if (!attribute)
        continue;
      attribute->start_index = offset;
      attribute->end_index = offset + length;
      pango_attr_list_insert (attributes, attribute);
    }
  g_object_set (cell, "text", text, "attributes", attributes, NULL);
}

void
kiln_code_cell_set_instruction (GtkCellRenderer *cell,
                                GtkWidget *widget,
                                bool selected,
                                const char *text,
                                const char *target_name)
{
  g_autofree char *named = kiln_format_instruction (text, target_name);

  kiln_code_cell_set (cell, widget, selected, KILN_LEXER_ASSEMBLY, named,
                      target_name ? (size_t) (strrchr (text, ' ') - text) : SIZE_MAX);
}

void
kiln_code_cell_set_note (GtkCellRenderer *cell, const char *whole_text)
{
  g_autofree char *text = clip (whole_text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_foreground_alpha_new (DIM_ALPHA));
  g_object_set (cell, "text", text, "attributes", attributes, NULL);
}
