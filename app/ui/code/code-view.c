/* The page holds one mark. The panes report what the user chooses, and are then both shown the new
 * mark. It is also noted in the document's place, so a new listing, a link and Back all find their
 * mark in the same way. */
#include "ui/code/code-view.h"

#include "analysis/code/choice.h"
#include "analysis/code/listing-text.h"
#include "analysis/code/listing.h"
#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/code/editor.h"
#include "ui/code/function-chooser.h"
#include "ui/code/listing-area.h"
#include "ui/code/source-pane.h"
#include "ui/common/dialogs.h"
#include "ui/common/function-menu.h"

struct _FwCodeView {
  AdwBin parent;

  /* Template */
  GtkMenuButton *functions;
  GtkLabel *name;
  FwFunctionChooser *chooser;
  GtkLabel *description;
  GtkWidget *source_tools;
  GtkToggleButton *shows_source;
  GtkStack *stack;
  AdwStatusPage *empty;
  FwSourcePane *source;
  FwListingArea *area;
  GtkLabel *figures;
  GtkLabel *frames;
  GtkLabel *notes;
  GtkLabel *caveat;

  /* Borrowed */
  FwDocument *document;

  /* Owned */
  FwListing *listing; /* or NULL */
  GCancellable *loading;

  FwCodeMark mark;
};

G_DEFINE_FINAL_TYPE(FwCodeView, fw_code_view, ADW_TYPE_BIN)

FwCodeViewOptions
fw_code_view_get_options(FwCodeView *self)
{
  gboolean is_current = self->listing && gtk_widget_get_mapped(GTK_WIDGET(self));

  return (FwCodeViewOptions){
      .symbol =
          is_current ? self->listing->symbol : fw_document_get_place(self->document)->function,
      .source_folder = fw_document_get_source_folder(self->document),
  };
}

/* The mark */

/* The marked instruction's inlined calls, each a link to its line. The link is its depth. */
static char *
link_frames(FwCodeView *self)
{
  GString *markup = g_string_new(NULL);
  const FwListedInstruction *instruction;

  if (self->mark.instruction == FW_NO_INSTRUCTION)
    return g_string_free(markup, FALSE);
  instruction = fw_listing_instruction(self->listing, self->mark.instruction);
  for (guint depth = 0; depth < instruction->n_frames; depth++) {
    const FwListedLine *line = fw_listing_line(self->listing, instruction, depth);
    g_autofree char *text = fw_mark_describe_frame(self->listing, self->mark.instruction, depth);
    g_autofree char *escaped = g_markup_escape_text(text, -1);

    if (depth > 0)
      g_string_append(markup, " › ");
    if (line->file)
      g_string_append_printf(markup, "<a href='%u'>%s</a>", depth, escaped);
    else
      g_string_append(markup, escaped);
  }
  return g_string_free(markup, FALSE);
}

static void
show_mark(FwCodeView *self, FwCodeMark mark)
{
  g_autofree char *figures = fw_mark_describe(self->listing, mark);
  g_autofree char *frames = NULL;

  self->mark = mark;
  frames = link_frames(self);
  gtk_label_set_text(self->figures, figures);
  if (strcmp(frames, gtk_label_get_label(self->frames)) != 0)
    gtk_label_set_markup(self->frames, frames);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->area), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 figures, -1);
  fw_listing_area_show(self->area, self->listing, mark);
  fw_source_pane_show(self->source, self->listing, mark,
                      fw_document_get_source_folder(self->document));
}

static FwPlace
place_of_mark(FwCodeView *self)
{
  FwPlace place = {
      .view = "code",
      .function = self->listing->symbol,
      .file = self->mark.file,
      .line = self->mark.line,
  };

  if (self->mark.instruction != FW_NO_INSTRUCTION)
    place.address = fw_listing_instruction(self->listing, self->mark.instruction)->address;
  return place;
}

static void
choose_mark(FwCodeView *self, FwCodeMark mark)
{
  FwPlace place;

  show_mark(self, mark);
  place = place_of_mark(self);
  fw_document_note_place(self->document, &place);
}

static void
on_instruction_chosen(FwCodeView *self, guint instruction)
{
  choose_mark(self, fw_mark_instruction(self->listing, instruction, self->mark.file));
}

static void
on_line_chosen(FwCodeView *self, guint line)
{
  choose_mark(self, fw_mark_line(self->listing, self->mark.file, line));
}

static gboolean
on_frame_link(FwCodeView *self, const char *link)
{
  const FwListedInstruction *instruction =
      fw_listing_instruction(self->listing, self->mark.instruction);
  const FwListedLine *line =
      fw_listing_line(self->listing, instruction, g_ascii_strtoull(link, NULL, 10));

  gtk_toggle_button_set_active(self->shows_source, TRUE);
  choose_mark(self, (FwCodeMark){
                        .instruction = self->mark.instruction,
                        .file = line->file,
                        .line = line->number,
                    });
  return GDK_EVENT_STOP;
}

/* Links */

static void
go_to_function(FwCodeView *self, const FwSymbol *function)
{
  fw_go_to(self, &(FwPlace){.view = "code", .function = function});
}

static void
search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_menu_button_popup(FW_CODE_VIEW(widget)->functions);
}

static void
on_instruction_activated(FwCodeView *self, guint index)
{
  const FwListedInstruction *instruction = fw_listing_instruction(self->listing, index);

  if (instruction->jump_to != FW_NO_INSTRUCTION)
    on_instruction_chosen(self, instruction->jump_to);
  else if (instruction->callee)
    go_to_function(self, instruction->callee);
}

static void
on_menu(FwCodeView *self, double x, double y)
{
  FwPlace place = place_of_mark(self);
  g_autoptr(GMenu) menu = fw_function_menu_new(&place);
  const FwListedInstruction *instruction =
      fw_listing_instruction(self->listing, self->mark.instruction);

  if (instruction->callee)
    fw_menu_add_place(fw_function_menu_section(menu, FW_MENU_LINKS), _("Go to the Call_ee"),
                      &(FwPlace){.view = "code", .function = instruction->callee});
  if (instruction->text)
    fw_menu_add(fw_function_menu_section(menu, FW_MENU_COPY), _("Copy _Instruction"),
                "session.copy", instruction->text);
  fw_popup_menu(GTK_WIDGET(self->area), G_MENU_MODEL(menu), x, y);
}

/* The source */

static void
update_source_tools(FwCodeView *self)
{
  gboolean has_files = self->listing && self->listing->files->len > 0;
  gboolean shows_source = has_files && gtk_toggle_button_get_active(self->shows_source);

  gtk_widget_set_visible(self->source_tools, has_files);
  gtk_widget_set_visible(GTK_WIDGET(self->source), shows_source);
  fw_label_show(self->caveat, shows_source ? fw_source_pane_get_caveat(self->source) : NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.edit",
                                fw_source_pane_get_local_path(self->source) != NULL);
}

static void
edit(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwCodeView *self = FW_CODE_VIEW(widget);

  fw_open_in_editor(widget, fw_source_pane_get_local_path(self->source), self->mark.line);
}

static void
on_folder_chosen(gpointer view, const char *path, const char *detail)
{
  fw_document_set_source_folder(FW_CODE_VIEW(view)->document, path);
}

static void
choose_folder(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_choose_file(widget, _("Source Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                 on_folder_chosen, NULL);
}

/* The listing */

typedef struct {
  FwSelection *selection; /* a reference */
  const FwSymbol *wanted; /* or NULL */
  gboolean insists;       /* the hottest function must not stand in for that one */

  GArray *choices;
  FwListing *listing; /* or NULL */
} Loading;

static void
free_loading(gpointer input)
{
  Loading *loading = input;

  g_clear_pointer(&loading->listing, fw_listing_unref);
  g_clear_pointer(&loading->choices, g_array_unref);
  fw_selection_unref(loading->selection);
  g_free(loading);
}

static gpointer
make_listing(gpointer input, GCancellable *cancellable, GError **error)
{
  Loading *loading = input;
  const FwSymbol *symbol = loading->wanted;

  loading->choices = fw_code_choices(loading->selection);
  if (!fw_code_choices_have(loading->choices, symbol))
    symbol = loading->insists ? NULL : fw_code_choose_hottest(loading->choices);
  if (symbol)
    loading->listing = fw_listing_new(loading->selection, symbol);
  return loading;
}

static void
show_heading(FwCodeView *self, const FwSymbol *symbol)
{
  g_autofree char *short_name =
      fw_short_name(symbol ? fw_symbol_label(symbol) : _("Choose a Function"));
  g_autofree char *name = fw_printable(short_name);
  g_autofree char *description = self->listing ? fw_listing_describe(self->listing) : g_strdup("");

  gtk_label_set_text(self->name, name);
  gtk_label_set_text(self->description, description);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->description), description);
}

static void
show_nothing(FwCodeView *self, const FwSelection *selection)
{
  g_autofree char *why_empty = fw_selection_why_empty(selection);
  const char *reason = _("No selected sample is in this function, or it belongs to no binary. "
                         "Choose another, or widen the filter.");

  adw_status_page_set_description(self->empty, selection->n_samples == 0 ? why_empty : reason);
  gtk_stack_set_visible_child_name(self->stack, "empty");
}

static void
mark_place(FwCodeView *self, const FwPlace *place)
{
  if (place->function == self->listing->symbol)
    show_mark(self, fw_mark_place(self->listing, place->address, place->file, place->line));
  else
    show_mark(self, fw_mark_place(self->listing, 0, NULL, 0));
}

static void
show_listing(gpointer owner, gpointer result, const GError *error)
{
  FwCodeView *self = owner;
  Loading *loading = result;
  g_autofree char *notes = NULL;

  g_clear_pointer(&self->listing, fw_listing_unref);
  self->listing = g_steal_pointer(&loading->listing);
  fw_function_chooser_offer(self->chooser, loading->choices, loading->selection->cost);
  show_heading(self, self->listing ? self->listing->symbol : loading->wanted);
  update_source_tools(self);
  if (!self->listing) {
    show_nothing(self, loading->selection);
    return;
  }
  notes = fw_listing_list_notes(self->listing);
  fw_label_show(self->notes, notes);
  gtk_stack_set_visible_child_name(self->stack, "code");
  mark_place(self, fw_document_get_place(self->document));
}

static void
load(FwCodeView *self, gboolean insists)
{
  static const FwWork work = {
      .run = make_listing, .done = show_listing, .free_input = free_loading};
  Loading *loading = g_new(Loading, 1);

  *loading = (Loading){
      .selection = fw_selection_ref(fw_document_get_selection(self->document)),
      .wanted = fw_document_get_place(self->document)->function,
      .insists = insists,
  };
  fw_work_start(&self->loading, &work, self, loading);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  load(view, FALSE);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  load(view, place->function && place->is_link);
}

GtkWidget *
fw_code_view_new(FwDocument *document)
{
  FwCodeView *self = g_object_new(FW_TYPE_CODE_VIEW, NULL);

  self->document = document;
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwCodeView *self = FW_CODE_VIEW(object);

  fw_work_cancel(&self->loading);
  g_clear_pointer(&self->listing, fw_listing_unref);
  G_OBJECT_CLASS(fw_code_view_parent_class)->dispose(object);
}

static void
fw_code_view_class_init(FwCodeViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  FW_ACTION("page.search", NULL, search);
  FW_ACTION("code.edit", NULL, edit);
  FW_ACTION("code.choose-folder", NULL, choose_folder);

  g_type_ensure(FW_TYPE_FUNCTION_CHOOSER);
  g_type_ensure(FW_TYPE_LISTING_AREA);
  g_type_ensure(FW_TYPE_SOURCE_PANE);
  FW_TEMPLATE("code/code-view.ui");
  FW_CHILD(FwCodeView, functions);
  FW_CHILD(FwCodeView, name);
  FW_CHILD(FwCodeView, chooser);
  FW_CHILD(FwCodeView, description);
  FW_CHILD(FwCodeView, source_tools);
  FW_CHILD(FwCodeView, shows_source);
  FW_CHILD(FwCodeView, stack);
  FW_CHILD(FwCodeView, empty);
  FW_CHILD(FwCodeView, source);
  FW_CHILD(FwCodeView, area);
  FW_CHILD(FwCodeView, figures);
  FW_CHILD(FwCodeView, frames);
  FW_CHILD(FwCodeView, notes);
  FW_CHILD(FwCodeView, caveat);
  FW_CALLBACK(go_to_function);
  FW_CALLBACK(update_source_tools);
  FW_CALLBACK(on_instruction_chosen);
  FW_CALLBACK(on_instruction_activated);
  FW_CALLBACK(on_line_chosen);
  FW_CALLBACK(on_frame_link);
  FW_CALLBACK(on_menu);
}

static void
fw_code_view_init(FwCodeView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.edit", FALSE);
}
