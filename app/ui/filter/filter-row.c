#include "ui/filter/filter-row.h"

#include "analysis/select/suggest.h"
#include "events/attr.h"

#define MAX_SUGGESTIONS 12

struct _FwFilterRow {
  GtkBox parent;

  GtkToggleButton *negated;
  GtkWidget *comparison, *group, *remove, *range;
  GtkDropDown *term, *op, *named, *joint;
  GtkEntry *value, *upper;
  GtkLabel *help, *place;
  GtkBox *children;

  FwRow *row;
  const FwFilterSubject *subject;
  gboolean is_showing; /* the controls are being set from the row */
};

G_DEFINE_FINAL_TYPE(FwFilterRow, fw_filter_row, GTK_TYPE_BOX)

/* What stands in the way of the row, or NULL. Sets @place for one that is to be recorded. */
static char *
find_problem(FwFilterRow *self, const char **place)
{
  const FwFilterSubject *subject = self->subject;
  const FwTerm *term = self->row->term;
  g_autofree char *text = fw_row_print(self->row);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);
  g_autoptr(FwProgram) program = filter && *text && subject->event
                                     ? fw_program_new(filter, (FwBasis){0}, &subject->kernel)
                                     : NULL;
  char *reason = subject->event ? fw_event_why_not(subject->event, term->field) : NULL;

  *place = !program || reason                                     ? NULL
           : fw_program_place(program, filter) == FW_PLACE_KERNEL ? _("In the kernel")
                                                                  : _("In the recorder");
  if (reason)
    return reason;
  /* Without the column, which is of a text that the user does not see here. */
  if (error)
    return g_strdup(strstr(error->message, ": ") ? strstr(error->message, ": ") + 2
                                                 : error->message);
  if (subject->profile && !FW_HAS(subject->profile->fields, term->field))
    return g_strdup_printf(
        _("No sample in this session has %s, so every comparison with it is false."), term->name);
  return NULL;
}

static void
show_verdict(FwFilterRow *self)
{
  const char *place;
  g_autofree char *problem = find_problem(self, &place);

  fw_label_show(self->help, problem ? problem : _(self->row->term->help));
  fw_set_css_class(self->help, "error", problem != NULL);
  fw_set_css_class(self->help, "dim-label", !problem);
  fw_label_show(self->place, place);
}

static void
replace_text(char **text, const char *value)
{
  g_free(*text);
  *text = g_strdup(value);
}

static void
show_named_values(FwFilterRow *self)
{
  FwRow *row = self->row;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint selected = G_MAXUINT, n = 0;

  for (const FwNamedValue *value = row->term->values; value->name; value++) {
    if (value->is_alias)
      continue;
    selected = !row->value && n == 0 ? 0 : g_strcmp0(row->value, value->name) == 0 ? n : selected;
    gtk_string_list_append(names, value->name);
    n++;
  }
  /* A number or an alias that was typed is kept as it is. */
  if (selected == G_MAXUINT)
    gtk_string_list_append(names, row->value);
  gtk_drop_down_set_model(self->named, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->named, MIN(selected, n));
  replace_text(&row->value, gtk_string_list_get_string(names, MIN(selected, n)));
}

static void
show_comparison(FwFilterRow *self)
{
  FwRow *row = self->row;
  g_autoptr(GtkStringList) ops = gtk_string_list_new(NULL);
  gboolean has_menu = row->term->values && row->op != FW_OP_IN && row->op != FW_OP_BITS;
  guint selected = 0;

  self->is_showing = TRUE;
  for (FwOp op = 0; op < FW_N_OPS; op++) {
    selected = op == row->op ? g_list_model_get_n_items(G_LIST_MODEL(ops)) : selected;
    if (fw_op_fits(op, row->term))
      gtk_string_list_append(ops, fw_op_spelling(op));
  }
  if (g_list_model_get_n_items(gtk_drop_down_get_model(self->op)) !=
      g_list_model_get_n_items(G_LIST_MODEL(ops)))
    gtk_drop_down_set_model(self->op, G_LIST_MODEL(ops));
  gtk_drop_down_set_selected(self->op, selected);
  gtk_drop_down_set_selected(self->term, row->term - fw_terms());
  if (has_menu)
    show_named_values(self);
  gtk_editable_set_text(GTK_EDITABLE(self->value), row->value ? row->value : "");
  gtk_editable_set_text(GTK_EDITABLE(self->upper), row->upper ? row->upper : "");
  gtk_widget_set_visible(GTK_WIDGET(self->named), has_menu);
  gtk_widget_set_visible(GTK_WIDGET(self->value), !has_menu);
  gtk_widget_set_visible(self->range, row->op == FW_OP_IN);
  self->is_showing = FALSE;
}

static void
edited(FwFilterRow *self, gboolean is_typing)
{
  if (self->row->term)
    show_verdict(self);
  gtk_widget_activate_action(GTK_WIDGET(self), "builder.edited", "b", is_typing);
}

static const char *
selected_text(GtkDropDown *menu)
{
  return gtk_string_object_get_string(gtk_drop_down_get_selected_item(menu));
}

static void
on_menu(FwFilterRow *self, GParamSpec *spec, GtkDropDown *menu)
{
  FwRow *row = self->row;

  if (self->is_showing || !gtk_drop_down_get_selected_item(menu))
    return;
  if (menu == self->joint)
    row->kind = gtk_drop_down_get_selected(menu) ? FW_FILTER_ANY
                : row->parent                    ? FW_FILTER_ALL
                                                 : FW_FILTER_CLAUSES;
  else if (menu == self->named)
    replace_text(&row->value, selected_text(menu));
  else if (menu == self->term)
    fw_row_set_term(row, fw_term_find(selected_text(menu), NULL));
  else
    for (row->op = 0; strcmp(fw_op_spelling(row->op), selected_text(menu)) != 0;)
      row->op++;
  if (menu == self->term || menu == self->op)
    show_comparison(self);
  edited(self, FALSE);
}

static void
on_typed(FwFilterRow *self, GtkEditable *entry)
{
  const char *text = gtk_editable_get_text(entry);

  if (self->is_showing)
    return;
  replace_text(entry == GTK_EDITABLE(self->value) ? &self->row->value : &self->row->upper,
               *text ? text : NULL);
  edited(self, TRUE);
}

static void
on_negated(FwFilterRow *self)
{
  if (!self->is_showing) {
    self->row->negations = gtk_toggle_button_get_active(self->negated);
    edited(self, FALSE);
  }
}

static void
on_remove(FwFilterRow *self)
{
  FwFilterRow *group = FW_FILTER_ROW(
      gtk_widget_get_ancestor(gtk_widget_get_parent(GTK_WIDGET(self)), FW_TYPE_FILTER_ROW));

  fw_row_remove(self->row);
  gtk_widget_grab_focus(GTK_WIDGET(group->joint));
  gtk_box_remove(group->children, GTK_WIDGET(self));
  edited(group, FALSE);
}

static void
add_child(FwFilterRow *self, FwRow *row)
{
  FwFilterRow *child = fw_filter_row_new(row, self->subject);

  gtk_box_append(self->children, GTK_WIDGET(child));
  gtk_widget_grab_focus(GTK_WIDGET(row->term ? child->term : child->joint));
}

static void
on_add_comparison(FwFilterRow *self)
{
  add_child(self, fw_row_add(self->row, FW_FILTER_COMPARISON, fw_terms()));
}

static void
on_add_group(FwFilterRow *self)
{
  FwRow *group =
      fw_row_add(self->row, self->row->kind == FW_FILTER_ANY ? FW_FILTER_ALL : FW_FILTER_ANY, NULL);

  fw_row_add(group, FW_FILTER_COMPARISON, fw_terms());
  add_child(self, group);
}

static GPtrArray *
suggest(const char *typed, gpointer data)
{
  FwFilterRow *self = data;

  if (!self->subject->profile || self->is_showing)
    return g_ptr_array_new();
  return fw_suggest_values(self->subject->profile, self->row->term->field, typed, MAX_SUGGESTIONS);
}

static void
offer_terms(FwFilterRow *self)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  g_autoptr(GtkExpression) name =
      gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");

  for (const FwTerm *term = fw_terms(); term->name; term++)
    gtk_string_list_append(names, term->name);
  gtk_drop_down_set_expression(self->term, name);
  gtk_drop_down_set_model(self->term, G_LIST_MODEL(names));
}

FwFilterRow *
fw_filter_row_new(FwRow *row, const FwFilterSubject *subject)
{
  FwFilterRow *self = g_object_new(FW_TYPE_FILTER_ROW, NULL);

  self->row = row;
  self->subject = subject;
  gtk_toggle_button_set_active(self->negated, row->negations % 2 != 0);
  gtk_widget_set_visible(self->remove, row->parent != NULL);
  gtk_widget_set_visible(self->comparison, row->term != NULL);
  gtk_widget_set_visible(self->group, !row->term);
  gtk_widget_set_visible(GTK_WIDGET(self->children), !row->term);
  gtk_drop_down_set_selected(self->joint, row->kind == FW_FILTER_ANY);
  for (guint i = 0; row->children && i < row->children->len; i++)
    gtk_box_append(self->children, GTK_WIDGET(fw_filter_row_new(row->children->pdata[i], subject)));
  if (row->term) {
    offer_terms(self);
    show_comparison(self);
    show_verdict(self);
    fw_entry_suggest(self->value, suggest, self);
  }
  self->is_showing = FALSE;
  return self;
}

static void
dispose(GObject *object)
{
  FW_FILTER_ROW(object)->is_showing = TRUE;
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
  FW_CHILD(FwFilterRow, joint);
  FW_CHILD(FwFilterRow, value);
  FW_CHILD(FwFilterRow, upper);
  FW_CHILD(FwFilterRow, help);
  FW_CHILD(FwFilterRow, place);
  FW_CHILD(FwFilterRow, children);
  FW_CALLBACK(on_menu);
  FW_CALLBACK(on_typed);
  FW_CALLBACK(on_negated);
  FW_CALLBACK(on_remove);
  FW_CALLBACK(on_add_comparison);
  FW_CALLBACK(on_add_group);
}

static void
fw_filter_row_init(FwFilterRow *self)
{
  self->is_showing = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
}
