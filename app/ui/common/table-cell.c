#include "ui/common/table-cell.h"

#include "base/text.h"
#include "ui/common/level-cell.h"

/* A narrow window may shorten a cell's text to this many characters, and no further. */
#define MIN_VISIBLE_CHARS 14
#define MIN_VISIBLE_NAME_CHARS 30

/* Keys of the data that is attached to a cell's widget. */
#define COLUMN_KEY "column"
#define FULL_TEXT_KEY "full-text"

/* Shows the full text, if the label shows less. */
static gboolean
on_tooltip(GtkLabel *label, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const char *full_text = g_object_get_data(G_OBJECT(label), FULL_TEXT_KEY);

  if (!full_text)
    return FALSE;

  gtk_tooltip_set_text(tooltip, full_text);
  return strcmp(full_text, gtk_label_get_text(label)) != 0 ||
         pango_layout_is_ellipsized(gtk_label_get_layout(label));
}

/* Whether @column was put first because it says what a row is. */
static gboolean
is_name(const FwTableKind *kind, const FwColumn *column)
{
  return kind->shown_keys && strcmp(kind->shown_keys[0], column->key) == 0 &&
         fw_cell_type_is_text(column->type);
}

/* The name of a heap site starts with what tells it apart. */
static PangoEllipsizeMode
ellipsize_mode(const FwTableKind *kind, const FwColumn *column)
{
  if (column->type == FW_CELL_CODE || is_name(kind, column))
    return PANGO_ELLIPSIZE_END;
  if (fw_cell_type_is_text(column->type))
    return PANGO_ELLIPSIZE_MIDDLE;
  return PANGO_ELLIPSIZE_NONE;
}

static GtkWidget *
new_label(const FwTableKind *kind, const FwColumn *column)
{
  FwCellType type = column->type;
  gboolean is_text = fw_cell_type_is_text(type);
  GtkWidget *label = gtk_label_new(NULL);

  gtk_label_set_xalign(GTK_LABEL(label), is_text ? 0 : 1);
  gtk_label_set_ellipsize(GTK_LABEL(label), ellipsize_mode(kind, column));
  gtk_widget_add_css_class(label, type == FW_CELL_CODE ? "monospace" : "numeric");
  gtk_widget_set_has_tooltip(label, is_text);
  g_signal_connect(label, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
  return label;
}

GtkWidget *
fw_table_cell_new(const FwTableKind *kind, guint column)
{
  const FwColumn *spec = &kind->columns[column];
  GtkWidget *widget = spec->type == FW_CELL_LEVELS ? fw_level_cell_new() : new_label(kind, spec);

  g_object_set_data(G_OBJECT(widget), COLUMN_KEY, GUINT_TO_POINTER(column));
  return widget;
}

/* Functions and paths are shortened in @shown, but not in the cell. The name of a data object is
 * the other way round: the cell has only a part of it. */
static char *
dup_full_text(const FwCell *cell, const char *shown)
{
  if (cell->text && !cell->data)
    return fw_printable(cell->text);
  return g_strdup(shown);
}

static void
show_text(GtkLabel *label, const FwTable *table, const FwColumn *column, const FwCell *cell)
{
  gboolean is_change = column->type == FW_CELL_CHANGE || column->type == FW_CELL_POINTS;
  int least_chars = is_name(table->kind, column) ? MIN_VISIBLE_NAME_CHARS : MIN_VISIBLE_CHARS;
  g_autofree char *text = fw_table_format(table, column, cell);

  /* Setting even the same text would make GTK lay the label out again. */
  if (strcmp(text, gtk_label_get_text(label)) != 0)
    gtk_label_set_text(label, text);
  gtk_label_set_width_chars(label, (int)MIN(g_utf8_strlen(text, -1), least_chars));
  g_object_set_data_full(G_OBJECT(label), FULL_TEXT_KEY, dup_full_text(cell, text), g_free);
  fw_set_css_class(label, "more", is_change && cell->real > 0);
  fw_set_css_class(label, "less", is_change && cell->real < 0);
}

void
fw_table_cell_show(GtkWidget *widget, const FwTable *table, guint row)
{
  guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(widget), COLUMN_KEY));
  const FwColumn *column = &table->kind->columns[index];
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  if (column->type == FW_CELL_LEVELS)
    fw_level_cell_show(widget, &cells[index]);
  else
    show_text(GTK_LABEL(widget), table, column, &cells[index]);
}
