#include "ui/filter/comparison-editor.h"

#include "events/attr.h"
#include "filter/labels.h"
#include "ui/common/completion.h"
#include "ui/common/dialog-words.h"
#include "ui/filter/word-menu.h"

struct _FwComparisonEditor {
  GtkBox parent;

  /* Template */
  GtkDropDown *term;
  GtkDropDown *op;
  GtkDropDown *named; /* replaces @value for a term whose values have names */
  GtkEntry *value;
  GtkWidget *range; /* holds @upper */
  GtkEntry *upper;
  GtkWidget *notes; /* holds @help and @place */
  GtkLabel *help;
  GtkLabel *place;

  /* Borrowed */
  FwRow *row;
  const FwFilterSubject *subject;

  gboolean is_updating; /* the controls' signals do not come from the user */
};

G_DEFINE_FINAL_TYPE(FwComparisonEditor, fw_comparison_editor, GTK_TYPE_BOX)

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
    g_autofree char *reason = fw_event_why_not(subject->event, term->field);

    if (reason)
      return fw_in_dialog_words(reason);
  }
  if (parse_error)
    return g_strdup(without_column(parse_error->message));
  if (subject->profile && !FW_HAS(subject->profile->fields, term->field))
    return g_strdup_printf(
        _("No sample in this session has %s, so every comparison with it is false."), term->name);
  return NULL;
}

/* Shows the comparison's problem, or else the help of its term and where it will be decided.
 * Over a session the room belongs to the view, so there the help is only a tooltip. */
static void
update_notes(FwComparisonEditor *self)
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
  gtk_widget_set_visible(self->notes, problem || !subject->profile);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->term), _(term->help));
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
  return model ? g_list_model_get_n_items(G_LIST_MODEL(model)) : 0;
}

/* A menu always has a selected item, so a row without a value gets the first one. */
static void
show_named_values(FwComparisonEditor *self)
{
  FwRow *row = self->row;
  g_autoptr(GListStore) names = fw_words_new();

  for (const FwNamedValue *value = row->term->values; value->name; value++) {
    if (value->is_alias)
      continue;
    if (!row->value)
      row->value = g_strdup(value->name);
    fw_words_add(names, value->name, fw_value_label(row->term, value->name), NULL);
  }
  gtk_drop_down_set_model(self->named, G_LIST_MODEL(names));

  /* A number or an alias that the user typed becomes an item of its own. */
  if (!fw_word_menu_select(self->named, row->value)) {
    fw_words_add(names, row->value, NULL, NULL);
    fw_word_menu_select(self->named, row->value);
  }
}

static void
show_operators(FwComparisonEditor *self)
{
  g_autoptr(GListStore) operators = fw_words_new();

  for (FwOp op = 0; op < FW_N_OPS; op++) {
    if (fw_op_fits(op, self->row->term))
      fw_words_add(operators, fw_op_spelling(op), fw_op_label(op), NULL);
  }

  /* This also runs inside the menu's own signal, when its model must not be replaced. Terms with
   * equally many operators have the same ones, so the length tells whether the list has changed. */
  if (count_items(gtk_drop_down_get_model(self->op)) != count_items(operators))
    gtk_drop_down_set_model(self->op, G_LIST_MODEL(operators));
  fw_word_menu_select(self->op, fw_op_spelling(self->row->op));
}

static void
show_comparison(FwComparisonEditor *self)
{
  FwRow *row = self->row;
  gboolean has_menu = row->term->values && row->op != FW_OP_IN && row->op != FW_OP_BITS;

  self->is_updating = TRUE;
  show_operators(self);
  fw_word_menu_select(self->term, row->term->name);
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
finish_edit(FwComparisonEditor *self, gboolean is_typing)
{
  update_notes(self);
  gtk_widget_activate_action(GTK_WIDGET(self), "builder.edited", "b", is_typing);
}

/* The item that the user has just chosen in @menu. NULL if the change was not the user's. */
static const char *
chosen_text(FwComparisonEditor *self, GtkDropDown *menu)
{
  return self->is_updating ? NULL : fw_word_menu_get(menu);
}

static void
on_term_selected(FwComparisonEditor *self)
{
  const char *name = chosen_text(self, self->term);

  if (!name)
    return;
  fw_row_set_term(self->row, fw_term_find(name, NULL));
  show_comparison(self);
  finish_edit(self, FALSE);
}

static void
on_op_selected(FwComparisonEditor *self)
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
on_named_value_selected(FwComparisonEditor *self)
{
  const char *name = chosen_text(self, self->named);

  if (!name)
    return;
  replace_text(&self->row->value, name);
  finish_edit(self, FALSE);
}

/* An empty entry leaves the row unfinished. */
static void
take_typed_text(FwComparisonEditor *self, GtkEntry *entry, char **value)
{
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));

  replace_text(value, *text ? text : NULL);
  finish_edit(self, TRUE);
}

static void
on_value_typed(FwComparisonEditor *self)
{
  if (!self->is_updating)
    take_typed_text(self, self->value, &self->row->value);
}

static void
on_upper_typed(FwComparisonEditor *self)
{
  if (!self->is_updating)
    take_typed_text(self, self->upper, &self->row->upper);
}

/* Setting up */

/* A user who opens the list of a filled entry wants to see the other values. */
static GPtrArray *
suggest_values(const FwSuggestQuery *query, gpointer data)
{
  FwComparisonEditor *self = data;
  FwSpan whole = {.end = strlen(query->text)};

  return fw_suggest_values(self->subject->suggester, self->row->term, self->row->op,
                           query->is_browsing ? "" : query->text, whole);
}

/* For a session, the menu leaves out the terms that no sample has. */
static void
list_terms(FwComparisonEditor *self)
{
  const FwProfile *profile = self->subject->profile;
  g_autoptr(GListStore) terms = fw_words_new();

  for (const FwTerm *term = fw_terms(); term->name; term++) {
    if (!profile || FW_HAS(profile->fields, term->field) || term == self->row->term)
      fw_words_add(terms, term->name, fw_term_label(term), _(term->help));
  }
  gtk_drop_down_set_model(self->term, G_LIST_MODEL(terms));
}

FwComparisonEditor *
fw_comparison_editor_new(FwRow *row, const FwFilterSubject *subject)
{
  FwComparisonEditor *self = g_object_new(FW_TYPE_COMPARISON_EDITOR, NULL);

  self->row = row;
  self->subject = subject;
  list_terms(self);
  show_comparison(self);
  update_notes(self);
  return self;
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_COMPARISON_EDITOR(widget)->term));
}

static void
dispose(GObject *object)
{
  /* The controls emit signals while they are destroyed, when the FwRow may be gone. */
  FW_COMPARISON_EDITOR(object)->is_updating = TRUE;
  G_OBJECT_CLASS(fw_comparison_editor_parent_class)->dispose(object);
}

static void
fw_comparison_editor_class_init(FwComparisonEditorClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;

  FW_TEMPLATE("filter/comparison-editor.ui");
  FW_CHILD(FwComparisonEditor, term);
  FW_CHILD(FwComparisonEditor, op);
  FW_CHILD(FwComparisonEditor, named);
  FW_CHILD(FwComparisonEditor, value);
  FW_CHILD(FwComparisonEditor, range);
  FW_CHILD(FwComparisonEditor, upper);
  FW_CHILD(FwComparisonEditor, notes);
  FW_CHILD(FwComparisonEditor, help);
  FW_CHILD(FwComparisonEditor, place);
  FW_CALLBACK(on_term_selected);
  FW_CALLBACK(on_op_selected);
  FW_CALLBACK(on_named_value_selected);
  FW_CALLBACK(on_value_typed);
  FW_CALLBACK(on_upper_typed);
}

static void
fw_comparison_editor_init(FwComparisonEditor *self)
{
  /* This lasts until fw_comparison_editor_new() has set the controls. */
  self->is_updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_word_menu_set_up(self->term);
  fw_word_menu_set_up(self->op);
  fw_word_menu_set_up(self->named);
  fw_entry_suggest(self->value, FW_SUGGEST_PLAIN, suggest_values, self);
  fw_entry_suggest(self->upper, FW_SUGGEST_PLAIN, suggest_values, self);
}
