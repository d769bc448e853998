#include "ui/common/table-menu.h"

#include "ui/common/function-menu.h"
#include "ui/common/ui.h"

FwPlace
fw_row_place(const FwTable *table, guint row)
{
  FwPlace place = {.function = fw_table_function(table, row)};
  int file = fw_table_find_column(table->kind, "file");
  int line = fw_table_find_column(table->kind, "line");
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  if (file >= 0 && line >= 0 && cells[file].is_set && cells[line].is_set) {
    place.file = cells[file].text;
    place.line = (guint32)cells[line].number;
  }
  return place;
}

/* The cells as people see them, with tabs between them. */
static char *
format_row(const FwTable *table, guint row)
{
  FwShownColumns shown = fw_table_shown_columns(table);
  g_auto(GStrv) texts = g_new0(char *, shown.n_columns + 1);
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  for (guint i = 0; i < shown.n_columns; i++) {
    guint index = shown.indexes[i];

    texts[i] = fw_table_format(table, &table->kind->columns[index], &cells[index]);
  }
  return g_strjoinv("\t", texts);
}

static gboolean
has_target(GMenu *section, const char *target)
{
  for (int i = 0; i < g_menu_model_get_n_items(G_MENU_MODEL(section)); i++) {
    g_autofree char *other = NULL;

    g_menu_model_get_item_attribute(G_MENU_MODEL(section), i, G_MENU_ATTRIBUTE_TARGET, "s", &other);
    if (g_strcmp0(other, target) == 0)
      return TRUE;
  }
  return FALSE;
}

GMenu *
fw_row_menu_new(const FwTable *table, guint row, const FwPlace *place)
{
  g_autofree char *clause = table->kind->get_clause ? table->kind->get_clause(table, row) : NULL;
  g_autofree char *text = format_row(table, row);
  GMenu *menu = place->function ? fw_function_menu_new(place) : g_menu_new();
  GMenu *filters = place->function ? fw_function_menu_section(menu, FW_MENU_FILTERS) : menu;
  GMenu *copies = place->function ? fw_function_menu_section(menu, FW_MENU_COPY) : menu;

  if (clause && !has_target(filters, clause))
    fw_menu_add(filters, _("_Only This Row’s Samples"), "session.narrow", clause);
  fw_menu_add(copies, _("Copy _Row"), "session.copy", text);
  return menu;
}
