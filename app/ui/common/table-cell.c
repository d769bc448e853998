#include "ui/common/table-cell.h"

#include "analysis/tables/table-search.h"
#include "base/text.h"
#include "model/execution.h"
#include "ui/common/level-cell.h"

/* A narrow window may shorten a cell's text to this many characters, and no further. */
#define MIN_VISIBLE_CHARS 14
#define MIN_VISIBLE_NAME_CHARS 30
#define MIN_VISIBLE_FUNCTION_CHARS 25
/* A text is shortened only if that saves more characters than this. */
#define MIN_SAVED_CHARS 5

/* Black on this yellow can be read in the light and in the dark style. */
#define MATCH_BACKGROUND 0xf9f9, 0xf0f0, 0x6b6b

/* Keys of the data that is attached to a cell's widget. */
#define COLUMN_KEY "column"
#define FULL_TEXT_KEY "full-text"
#define BRANCH_KEY "branch"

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

static int
least_chars(const FwTableKind *kind, const FwColumn *column)
{
  if (is_name(kind, column))
    return MIN_VISIBLE_NAME_CHARS;
  return fw_cell_type_is_branch(column->type) ? MIN_VISIBLE_FUNCTION_CHARS : MIN_VISIBLE_CHARS;
}

/* The name of a heap site starts with what tells it apart. */
static PangoEllipsizeMode
ellipsize_mode(const FwTableKind *kind, const FwColumn *column)
{
  if (column->type == FW_CELL_CODE || column->type == FW_CELL_COMMAND || is_name(kind, column) ||
      strcmp(column->key, "site") == 0)
    return PANGO_ELLIPSIZE_END;
  if (fw_cell_type_is_text(column->type) && column->type != FW_CELL_WORD)
    return PANGO_ELLIPSIZE_MIDDLE;
  return PANGO_ELLIPSIZE_NONE;
}

static GtkWidget *
new_label(const FwColumn *column)
{
  FwCellType type = column->type;
  gboolean is_text = fw_cell_type_is_text(type);
  GtkWidget *label = gtk_label_new(NULL);

  gtk_label_set_xalign(GTK_LABEL(label), is_text ? 0 : 1);
  gtk_widget_add_css_class(label, type == FW_CELL_CODE ? "monospace" : "numeric");
  gtk_widget_set_has_tooltip(label, is_text);
  g_signal_connect(label, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
  return label;
}

/* The press is claimed, so that two quick clicks do not also activate the row. */
static void
on_arrow_pressed(GtkGesture *click, int n_presses, double x, double y, GtkWidget *arrow)
{
  guint id = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(arrow), BRANCH_KEY));

  gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_activate_action(arrow, "tree.toggle", "u", id);
}

/* An arrow, and then a label. */
static GtkWidget *
new_branch(const FwColumn *column)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *arrow = gtk_image_new();
  GtkGesture *click = gtk_gesture_click_new();

  g_signal_connect(click, "pressed", G_CALLBACK(on_arrow_pressed), arrow);
  gtk_widget_add_controller(arrow, GTK_EVENT_CONTROLLER(click));
  gtk_widget_add_css_class(arrow, "branch");
  gtk_box_append(GTK_BOX(box), arrow);
  gtk_box_append(GTK_BOX(box), new_label(column));
  return box;
}

static gboolean
is_branch(const FwTableKind *kind, const FwColumn *column)
{
  return kind->get_branch && fw_cell_type_is_branch(column->type);
}

GtkWidget *
fw_table_cell_new(const FwTableKind *kind, guint column)
{
  const FwColumn *spec = &kind->columns[column];
  GtkWidget *widget;

  if (spec->type == FW_CELL_LEVELS)
    widget = fw_level_cell_new();
  else if (is_branch(kind, spec))
    widget = new_branch(spec);
  else
    widget = new_label(spec);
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
add_mark(PangoAttrList *marks, PangoAttribute *mark, int start, int end)
{
  mark->start_index = start;
  mark->end_index = end;
  pango_attr_list_insert(marks, mark);
}

/* @regex may be NULL. */
static void
mark_match(GtkLabel *label, const GRegex *regex)
{
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(PangoAttrList) marks = NULL;
  int start, end;

  if (regex && g_regex_match(regex, gtk_label_get_text(label), 0, &match) &&
      g_match_info_fetch_pos(match, 0, &start, &end)) {
    marks = pango_attr_list_new();
    add_mark(marks, pango_attr_background_new(MATCH_BACKGROUND), start, end);
    add_mark(marks, pango_attr_foreground_new(0, 0, 0), start, end);
  }
  if (marks || gtk_label_get_attributes(label))
    gtk_label_set_attributes(label, marks);
}

/* GTK reckons a width in characters of average size. A short text of wide letters needs more than
 * that, so it is not left to GTK to shorten. */
static void
limit_shortening(GtkLabel *label, const FwTableKind *kind, const FwColumn *column)
{
  int least = least_chars(kind, column);
  PangoEllipsizeMode mode = PANGO_ELLIPSIZE_NONE;

  if (g_utf8_strlen(gtk_label_get_text(label), -1) > least + MIN_SAVED_CHARS)
    mode = ellipsize_mode(kind, column);
  gtk_label_set_ellipsize(label, mode);
  gtk_label_set_width_chars(label, mode == PANGO_ELLIPSIZE_NONE ? -1 : least);
}

/* The options of a compiler would push its file out of sight. The tooltip has them, and they return
 * during a search, whose match may be among them. */
static char *
format_cell(const FwTable *table, const FwColumn *column, const FwCell *cell,
            const FwCellStyle *style)
{
  g_autofree char *text = fw_table_format(table, column, cell);

  if (column->type == FW_CELL_COMMAND && !style->highlight)
    return fw_arguments_without_options(text);
  return g_steal_pointer(&text);
}

static void
show_text(GtkLabel *label, const FwTable *table, const FwColumn *column, const FwCell *cell,
          const FwCellStyle *style)
{
  gboolean is_change = column->type == FW_CELL_CHANGE || column->type == FW_CELL_POINTS;
  gboolean is_weight = column->type == FW_CELL_SHARE || column->type == FW_CELL_COST;
  g_autofree char *text = format_cell(table, column, cell, style);

  /* Setting even the same text would make GTK lay the label out again. */
  if (strcmp(text, gtk_label_get_text(label)) != 0)
    gtk_label_set_text(label, text);
  limit_shortening(label, table->kind, column);
  mark_match(label, cell->is_set && fw_column_is_searched(column) ? style->highlight : NULL);
  g_object_set_data_full(G_OBJECT(label), FULL_TEXT_KEY, dup_full_text(cell, text), g_free);
  fw_set_css_class(label, "more", is_change && !cell->is_noise && cell->real > 0);
  fw_set_css_class(label, "less", is_change && !cell->is_noise && cell->real < 0);
  fw_set_css_class(label, "dim-label",
                   !cell->is_set || cell->is_noise || (is_weight && cell->number == 0));
}

static void
show_arrow(GtkWidget *arrow, FwBranch branch, const FwCellStyle *style)
{
  const char *icon = branch.is_open ? "pan-down-symbolic" : "pan-end-symbolic";

  gtk_image_set_from_icon_name(GTK_IMAGE(arrow), branch.has_children ? icon : NULL);
  gtk_widget_set_can_target(arrow, branch.has_children);
  gtk_widget_set_margin_start(arrow, (int)MIN(branch.depth * style->indent, G_MAXINT16));
  g_object_set_data(G_OBJECT(arrow), BRANCH_KEY, GUINT_TO_POINTER(branch.id));
}

void
fw_table_cell_show(GtkWidget *widget, const FwTable *table, guint row, const FwCellStyle *style)
{
  guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(widget), COLUMN_KEY));
  const FwColumn *column = &table->kind->columns[index];
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  if (column->type == FW_CELL_LEVELS) {
    fw_level_cell_show(widget, &cells[index]);
  } else if (is_branch(table->kind, column)) {
    show_arrow(gtk_widget_get_first_child(widget), table->kind->get_branch(table, row), style);
    show_text(GTK_LABEL(gtk_widget_get_last_child(widget)), table, column, &cells[index], style);
  } else {
    show_text(GTK_LABEL(widget), table, column, &cells[index], style);
  }
}
