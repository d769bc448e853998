#include "ui/filter/word-menu.h"

#define LABEL_KEY "label"
#define HELP_KEY "help"

#define COLUMN_SPACING 18
#define HELP_CHARS 56

/* An item of the list is a grid. The label and the word share its first line. */
enum { LABEL_COLUMN, WORD_COLUMN, N_COLUMNS };
enum { FIRST_LINE, HELP_LINE };

GListStore *
fw_words_new(void)
{
  return g_list_store_new(GTK_TYPE_STRING_OBJECT);
}

void
fw_words_add(GListStore *words, const char *word, const char *label, const char *help)
{
  g_autoptr(GtkStringObject) item = gtk_string_object_new(word);

  g_object_set_data(G_OBJECT(item), LABEL_KEY, (gpointer)label);
  g_object_set_data(G_OBJECT(item), HELP_KEY, (gpointer)help);
  g_list_store_append(words, item);
}

static const char *
label_of(gpointer item)
{
  const char *label = g_object_get_data(item, LABEL_KEY);

  return label ? label : gtk_string_object_get_string(item);
}

static char *
dup_searched_text(gpointer item)
{
  return g_strjoin(" ", label_of(item), gtk_string_object_get_string(item), NULL);
}

/* The first widget of @type under @widget, or NULL. */
static gpointer
find_part(GtkWidget *widget, GType type)
{
  if (G_TYPE_CHECK_INSTANCE_TYPE(widget, type))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    gpointer part = find_part(child, type);

    if (part)
      return part;
  }
  return NULL;
}

/* A menu can open with the focus in its list, where typing would do nothing. */
static void
type_into_search(GtkWidget *menu)
{
  GtkSearchEntry *entry = find_part(menu, GTK_TYPE_SEARCH_ENTRY);

  if (entry && gtk_drop_down_get_enable_search(GTK_DROP_DOWN(menu)))
    gtk_search_entry_set_key_capture_widget(entry, find_part(menu, GTK_TYPE_POPOVER));
}

/* A menu searches only the start of a text, and GTK 4.8 has no setting for that. So this reaches
 * into its list for the filter, which the menu makes anew for each model. */
static void
search_anywhere_in_text(GtkWidget *menu)
{
  GtkListView *list = find_part(menu, GTK_TYPE_LIST_VIEW);
  GtkSelectionModel *selection = list ? gtk_list_view_get_model(list) : NULL;
  GListModel *found;
  GtkFilter *filter;

  if (!GTK_IS_SINGLE_SELECTION(selection))
    return;
  found = gtk_single_selection_get_model(GTK_SINGLE_SELECTION(selection));
  if (!GTK_IS_FILTER_LIST_MODEL(found))
    return;
  filter = gtk_filter_list_model_get_filter(GTK_FILTER_LIST_MODEL(found));
  if (GTK_IS_STRING_FILTER(filter))
    gtk_string_filter_set_match_mode(GTK_STRING_FILTER(filter),
                                     GTK_STRING_FILTER_MATCH_MODE_SUBSTRING);
}

/* The label asks for no width, so the menus of all rows line up whatever they show. */
static void
set_up_button(GtkListItemFactory *factory, GtkListItem *row)
{
  gtk_list_item_set_child(row, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                            PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
}

static void
bind_button(GtkListItemFactory *factory, GtkListItem *row)
{
  GtkLabel *label = GTK_LABEL(gtk_list_item_get_child(row));

  gtk_label_set_text(label, label_of(gtk_list_item_get_item(row)));
}

static void
set_up_row(GtkListItemFactory *factory, GtkListItem *row)
{
  const char *word_style[] = {"dim-label", "monospace", NULL};
  const char *help_style[] = {"dim-label", "caption", NULL};
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", COLUMN_SPACING, NULL);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, NULL);
  GtkWidget *word = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "css-classes", word_style, NULL);
  GtkWidget *help =
      g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "width-chars", HELP_CHARS,
                   "max-width-chars", HELP_CHARS, "css-classes", help_style, NULL);

  gtk_grid_attach(grid, label, LABEL_COLUMN, FIRST_LINE, 1, 1);
  gtk_grid_attach(grid, word, WORD_COLUMN, FIRST_LINE, 1, 1);
  gtk_grid_attach(grid, help, LABEL_COLUMN, HELP_LINE, N_COLUMNS, 1);
  gtk_list_item_set_child(row, GTK_WIDGET(grid));
}

static void
show_text(GtkListItem *row, int column, int line, const char *text)
{
  GtkGrid *grid = GTK_GRID(gtk_list_item_get_child(row));

  fw_label_show(GTK_LABEL(gtk_grid_get_child_at(grid, column, line)), text);
}

static void
bind_row(GtkListItemFactory *factory, GtkListItem *row)
{
  gpointer item = gtk_list_item_get_item(row);

  show_text(row, LABEL_COLUMN, FIRST_LINE, label_of(item));
  show_text(row, WORD_COLUMN, FIRST_LINE, gtk_string_object_get_string(item));
  show_text(row, LABEL_COLUMN, HELP_LINE, g_object_get_data(item, HELP_KEY));
}

static GtkListItemFactory *
new_factory(GCallback set_up, GCallback bind)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

  g_signal_connect(factory, "setup", set_up, NULL);
  g_signal_connect(factory, "bind", bind, NULL);
  return factory;
}

void
fw_word_menu_set_up(GtkDropDown *menu)
{
  g_autoptr(GtkListItemFactory) button =
      new_factory(G_CALLBACK(set_up_button), G_CALLBACK(bind_button));
  g_autoptr(GtkListItemFactory) list = new_factory(G_CALLBACK(set_up_row), G_CALLBACK(bind_row));
  g_autoptr(GtkExpression) searched = gtk_cclosure_expression_new(
      G_TYPE_STRING, NULL, 0, NULL, G_CALLBACK(dup_searched_text), NULL, NULL);

  gtk_drop_down_set_expression(menu, searched);
  g_signal_connect(menu, "notify::model", G_CALLBACK(search_anywhere_in_text), NULL);
  type_into_search(GTK_WIDGET(menu));
  gtk_drop_down_set_factory(menu, button);
  gtk_drop_down_set_list_factory(menu, list);
}

const char *
fw_word_menu_get(GtkDropDown *menu)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item(menu);

  return item ? gtk_string_object_get_string(item) : NULL;
}

gboolean
fw_word_menu_select(GtkDropDown *menu, const char *word)
{
  GListModel *words = gtk_drop_down_get_model(menu);

  for (guint i = 0; i < g_list_model_get_n_items(words); i++) {
    g_autoptr(GtkStringObject) item = g_list_model_get_item(words, i);

    if (strcmp(gtk_string_object_get_string(item), word) == 0) {
      gtk_drop_down_set_selected(menu, i);
      return TRUE;
    }
  }
  return FALSE;
}
