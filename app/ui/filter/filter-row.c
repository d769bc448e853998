#include "ui/filter/filter-row.h"

#include "analysis/select/suggest.h"
#include "events/attr.h"
#include "ui/common/completion.h"

/* The items of the menu that says how a group's rows combine. */
enum { COMBINE_ALL, COMBINE_ANY };

struct _FwFilterRow {
  GtkBox parent;

  /* Template: for every row */
  GtkToggleButton *negated;
  GtkWidget *remove;

  /* Template: for a comparison */
  GtkWidget *comparison;
  GtkDropDown *term;
  GtkDropDown *op;
  GtkDropDown *named; /* replaces @value for a term whose values have names */
  GtkEntry *value;
  GtkWidget *range; /* holds @upper */
  GtkEntry *upper;
  GtkLabel *help;
  GtkLabel *place;

  /* Template: for a group */
  GtkWidget *group;
  GtkDropDown *combination;
  GtkBox *children;

  /* Borrowed */
  FwRow *row;
  const FwFilterSubject *subject;

  gboolean is_updating; /* the controls' signals do not come from the user */
};

G_DEFINE_FINAL_TYPE(FwFilterRow, fw_filter_row, GTK_TYPE_BOX)

/* The notes under a comparison */

/* A parser's message starts with a column of the printed row, which the user does not see. */
static const char *
without_column(const char *message)
{
  const char *separator = strstr(message, ": ");

  return separator ? separator + strlen(": ") : message;
}

/* Says where a recording would decide @filter. */
static const char *
describe_place(const FwFilter *filter, const FwKernelView *kernel)
{
  g_autoptr(FwProgram) program = fw_program_new(filter, (FwBasis){0}, kernel);

  if (!program)
    return NULL;
  if (fw_program_place(program, filter) == FW_PLACE_KERNEL)
    return _("In the kernel");
  return _("In the recorder");
}

/* Why the comparison cannot work, in a new string; or NULL. @parse_error may be NULL. */
static char *
find_problem(const FwFilterSubject *subject, const FwTerm *term, const GError *parse_error)
{
  if (subject->event) {
    char *reason = fw_event_why_not(subject->event, term->field);

    if (reason)
      return reason;
  }
  if (parse_error)
    return g_strdup(without_column(parse_error->message));
  if (subject->profile && !FW_HAS(subject->profile->fields, term->field))
    return g_strdup_printf(
        _("No sample in this session has %s, so every comparison with it is false."), term->name);
  return NULL;
}

/* Shows the comparison's problem, or else the help of its term and where it will be decided. */
static void
update_notes(FwFilterRow *self)
{
  const FwFilterSubject *subject = self->subject;
  const FwTerm *term = self->row->term;
  g_autofree char *text = fw_row_print(self->row);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);
  g_autofree char *problem = find_problem(subject, term, error);
  gboolean is_finished = *text != '\0';
  const char *place = NULL;

  if (subject->event && is_finished && !problem)
    place = describe_place(filter, &subject->kernel);

  fw_label_show(self->help, problem ? problem : _(term->help));
  fw_set_css_class(self->help, "error", problem != NULL);
  fw_set_css_class(self->help, "dim-label", problem == NULL);
  fw_label_show(self->place, place);
}

/* From the row to the controls */

static void
replace_text(char **text, const char *value)
{
  g_free(*text);
  *text = g_strdup(value);
}

static guint
count_items(gpointer model)
{
  return g_list_model_get_n_items(G_LIST_MODEL(model));
}

/* A menu always has a selected item, so a row without a value gets the first one. */
static void
show_named_values(FwFilterRow *self)
{
  FwRow *row = self->row;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint selected = GTK_INVALID_LIST_POSITION;

  for (const FwNamedValue *value = row->term->values; value->name; value++) {
    if (value->is_alias)
      continue;
    if (!row->value)
      row->value = g_strdup(value->name);
    if (strcmp(row->value, value->name) == 0)
      selected = count_items(names);
    gtk_string_list_append(names, value->name);
  }

  /* A number or an alias that the user typed becomes an item of its own. */
  if (selected == GTK_INVALID_LIST_POSITION) {
    selected = count_items(names);
    gtk_string_list_append(names, row->value);
  }
  gtk_drop_down_set_model(self->named, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->named, selected);
}

static void
show_operators(FwFilterRow *self)
{
  g_autoptr(GtkStringList) spellings = gtk_string_list_new(NULL);
  guint selected = 0;

  for (FwOp op = 0; op < FW_N_OPS; op++) {
    if (op == self->row->op)
      selected = count_items(spellings);
    if (fw_op_fits(op, self->row->term))
      gtk_string_list_append(spellings, fw_op_spelling(op));
  }

  /* This also runs inside the menu's own signal, when its model must not be replaced. Terms with
   * equally many operators have the same ones, so the length tells whether the list has changed. */
  if (count_items(gtk_drop_down_get_model(self->op)) != count_items(spellings))
    gtk_drop_down_set_model(self->op, G_LIST_MODEL(spellings));
  gtk_drop_down_set_selected(self->op, selected);
}

static void
show_comparison(FwFilterRow *self)
{
  FwRow *row = self->row;
  gboolean has_menu = row->term->values && row->op != FW_OP_IN && row->op != FW_OP_BITS;

  self->is_updating = TRUE;
  show_operators(self);
  gtk_drop_down_set_selected(self->term, row->term - fw_terms());
  if (has_menu)
    show_named_values(self);
  gtk_editable_set_text(GTK_EDITABLE(self->value), row->value ? row->value : "");
  gtk_editable_set_text(GTK_EDITABLE(self->upper), row->upper ? row->upper : "");
  gtk_widget_set_visible(GTK_WIDGET(self->named), has_menu);
  gtk_widget_set_visible(GTK_WIDGET(self->value), !has_menu);
  gtk_widget_set_visible(self->range, row->op == FW_OP_IN);
  self->is_updating = FALSE;
}

/* From the controls to the row */

static void
finish_edit(FwFilterRow *self, gboolean is_typing)
{
  if (self->row->term)
    update_notes(self);
  gtk_widget_activate_action(GTK_WIDGET(self), "builder.edited", "b", is_typing);
}

/* The item that the user has just chosen in @menu. NULL if the change was not the user's. */
static const char *
chosen_text(FwFilterRow *self, GtkDropDown *menu)
{
  GtkStringObject *item;

  if (self->is_updating)
    return NULL;
  item = gtk_drop_down_get_selected_item(menu);
  return item ? gtk_string_object_get_string(item) : NULL;
}

static void
on_term_selected(FwFilterRow *self)
{
  const char *name = chosen_text(self, self->term);

  if (!name)
    return;
  fw_row_set_term(self->row, fw_term_find(name, NULL));
  show_comparison(self);
  finish_edit(self, FALSE);
}

static void
on_op_selected(FwFilterRow *self)
{
  const char *spelling = chosen_text(self, self->op);

  if (!spelling)
    return;
  for (FwOp op = 0; op < FW_N_OPS; op++) {
    if (strcmp(fw_op_spelling(op), spelling) == 0)
      self->row->op = op;
  }
  show_comparison(self);
  finish_edit(self, FALSE);
}

static void
on_named_value_selected(FwFilterRow *self)
{
  const char *name = chosen_text(self, self->named);

  if (!name)
    return;
  replace_text(&self->row->value, name);
  finish_edit(self, FALSE);
}

static void
on_combination_selected(FwFilterRow *self)
{
  FwRow *row = self->row;

  if (!chosen_text(self, self->combination))
    return;

  /* At the top, "all of" is a list of clauses, so that each row gets a chip of its own. */
  if (gtk_drop_down_get_selected(self->combination) == COMBINE_ANY)
    row->kind = FW_FILTER_ANY;
  else if (row->parent)
    row->kind = FW_FILTER_ALL;
  else
    row->kind = FW_FILTER_CLAUSES;
  finish_edit(self, FALSE);
}

/* An empty entry leaves the row unfinished. */
static void
take_typed_text(FwFilterRow *self, GtkEntry *entry, char **value)
{
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));

  replace_text(value, *text ? text : NULL);
  finish_edit(self, TRUE);
}

static void
on_value_typed(FwFilterRow *self)
{
  if (!self->is_updating)
    take_typed_text(self, self->value, &self->row->value);
}

static void
on_upper_typed(FwFilterRow *self)
{
  if (!self->is_updating)
    take_typed_text(self, self->upper, &self->row->upper);
}

static void
on_negated(FwFilterRow *self)
{
  if (self->is_updating)
    return;
  self->row->negations = gtk_toggle_button_get_active(self->negated) ? 1 : 0;
  finish_edit(self, FALSE);
}

/* Adding and removing rows */

static void
on_remove(FwFilterRow *self)
{
  GtkWidget *container = gtk_widget_get_parent(GTK_WIDGET(self));
  FwFilterRow *group = FW_FILTER_ROW(gtk_widget_get_ancestor(container, FW_TYPE_FILTER_ROW));

  fw_row_remove(self->row);
  gtk_widget_grab_focus(GTK_WIDGET(group->combination));
  gtk_box_remove(group->children, GTK_WIDGET(self));
  finish_edit(group, FALSE);
}

static FwFilterRow *
append_child(FwFilterRow *self, FwRow *row)
{
  FwFilterRow *child = fw_filter_row_new(row, self->subject);

  gtk_box_append(self->children, GTK_WIDGET(child));
  return child;
}

static FwRow *
add_empty_comparison(FwRow *group)
{
  const FwTerm *first_term = fw_terms();

  return fw_row_add(group, FW_FILTER_COMPARISON, first_term);
}

static void
on_add_comparison(FwFilterRow *self)
{
  FwFilterRow *child = append_child(self, add_empty_comparison(self->row));

  gtk_widget_grab_focus(GTK_WIDGET(child->term));
}

static void
on_add_group(FwFilterRow *self)
{
  /* A group that combines its rows as its parent does would add nothing. */
  FwFilterKind kind = self->row->kind == FW_FILTER_ANY ? FW_FILTER_ALL : FW_FILTER_ANY;
  FwRow *group = fw_row_add(self->row, kind, NULL);
  FwFilterRow *child;

  add_empty_comparison(group);
  child = append_child(self, group);
  gtk_widget_grab_focus(GTK_WIDGET(child->combination));
}

/* Setting up */

static GPtrArray *
suggest_values(const FwSuggestQuery *query, gpointer data)
{
  FwFilterRow *self = data;
  g_autoptr(FwSuggester) suggester = fw_suggester_new(self->subject->profile, 0);
  FwSpan whole = {.end = strlen(query->text)};

  return fw_suggest_values(suggester, self->row->term, self->row->op,
                           query->is_browsing ? "" : query->text, whole);
}

static void
list_terms(FwFilterRow *self)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  /* The menu's search needs this to get at the text of an item. */
  g_autoptr(GtkExpression) item_text =
      gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");

  for (const FwTerm *term = fw_terms(); term->name; term++)
    gtk_string_list_append(names, term->name);
  gtk_drop_down_set_expression(self->term, item_text);
  gtk_drop_down_set_model(self->term, G_LIST_MODEL(names));
}

static void
set_up_comparison(FwFilterRow *self)
{
  list_terms(self);
  show_comparison(self);
  update_notes(self);
  fw_entry_suggest(self->value, FW_SUGGEST_PLAIN, suggest_values, self);
}

static void
set_up_group(FwFilterRow *self)
{
  const FwRow *row = self->row;

  gtk_drop_down_set_selected(self->combination,
                             row->kind == FW_FILTER_ANY ? COMBINE_ANY : COMBINE_ALL);
  for (guint i = 0; i < row->children->len; i++)
    append_child(self, row->children->pdata[i]);
}

FwFilterRow *
fw_filter_row_new(FwRow *row, const FwFilterSubject *subject)
{
  FwFilterRow *self = g_object_new(FW_TYPE_FILTER_ROW, NULL);
  gboolean is_group = row->term == NULL;

  self->row = row;
  self->subject = subject;
  gtk_toggle_button_set_active(self->negated, row->negations % 2 != 0);
  gtk_widget_set_visible(self->remove, row->parent != NULL);
  gtk_widget_set_visible(self->comparison, !is_group);
  gtk_widget_set_visible(self->group, is_group);
  gtk_widget_set_visible(GTK_WIDGET(self->children), is_group);

  if (is_group)
    set_up_group(self);
  else
    set_up_comparison(self);
  self->is_updating = FALSE;
  return self;
}

static void
dispose(GObject *object)
{
  /* The controls emit signals while they are destroyed, when the FwRow may be gone. */
  FW_FILTER_ROW(object)->is_updating = TRUE;
  G_OBJECT_CLASS(fw_filter_row_parent_class)->dispose(object);
}

static void
fw_filter_row_class_init(FwFilterRowClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  FW_TEMPLATE("filter/filter-row.ui");
  FW_CHILD(FwFilterRow, negated);
  FW_CHILD(FwFilterRow, comparison);
  FW_CHILD(FwFilterRow, group);
  FW_CHILD(FwFilterRow, remove);
  FW_CHILD(FwFilterRow, range);
  FW_CHILD(FwFilterRow, term);
  FW_CHILD(FwFilterRow, op);
  FW_CHILD(FwFilterRow, named);
  FW_CHILD(FwFilterRow, combination);
  FW_CHILD(FwFilterRow, value);
  FW_CHILD(FwFilterRow, upper);
  FW_CHILD(FwFilterRow, help);
  FW_CHILD(FwFilterRow, place);
  FW_CHILD(FwFilterRow, children);
  FW_CALLBACK(on_term_selected);
  FW_CALLBACK(on_op_selected);
  FW_CALLBACK(on_named_value_selected);
  FW_CALLBACK(on_combination_selected);
  FW_CALLBACK(on_value_typed);
  FW_CALLBACK(on_upper_typed);
  FW_CALLBACK(on_negated);
  FW_CALLBACK(on_remove);
  FW_CALLBACK(on_add_comparison);
  FW_CALLBACK(on_add_group);
}

static void
fw_filter_row_init(FwFilterRow *self)
{
  /* This lasts until fw_filter_row_new() has set the controls. */
  self->is_updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
}
