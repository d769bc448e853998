#include "ui/waits/wait-details.h"

#include "analysis/waits/awaited.h"
#include "analysis/waits/wait-tables.h"
#include "analysis/waits/wait-text.h"
#include "ui/common/function-menu.h"
#include "ui/common/table-view.h"

struct _FwWaitDetails {
  AdwBin parent;

  /* Template */
  GtkLabel *headline, *waiter_title, *waker_title;
  GtkWidget *in_time, *waiter_code, *waker_code;
  FwTableView *waiter, *waker;
};

G_DEFINE_FINAL_TYPE(FwWaitDetails, fw_wait_details, ADW_TYPE_BIN)

/* A waker was running, so its code has the clock's samples and not the waits. */
static FwPlace
place_of_frame(FwWaitDetails *self, FwTableView *stack, guint row)
{
  const FwTable *table = fw_table_view_get_table(stack);
  const FwProfile *profile = table->selection->profile;
  const FwFrame *frame = fw_frame_of_row(table, row);

  return (FwPlace){
      .event = stack == self->waker ? profile->clock : profile->waits,
      .filter = stack == self->waker ? "" : NULL,
      .function = frame->symbol,
      .file = frame->file,
      .line = frame->line,
  };
}

static gboolean
on_frame_activated(FwWaitDetails *self, guint row, FwTableView *stack)
{
  FwPlace place = place_of_frame(self, stack, row);

  place.view = "code";
  fw_go_to(self, &place);
  return TRUE;
}

static GMenu *
on_frame_menu(FwWaitDetails *self, guint row, FwTableView *stack)
{
  FwPlace place = place_of_frame(self, stack, row);
  GMenu *menu = fw_function_menu_new(&place);

  /* The usual filters are about the waiter's stack. */
  if (stack == self->waker) {
    GMenu *filters = fw_function_menu_section(menu, FW_MENU_FILTERS);
    g_autofree char *clause =
        fw_filter_clause("waker_stack", FW_OP_EQ, fw_symbol_label(place.function));

    g_menu_remove_all(filters);
    fw_menu_add(filters, _("Only Waits That This _Function Ends"), "session.narrow", clause);
  }
  return menu;
}

/* The button is in sight only while its action exists. */
static void
link_button(GtkWidget *button, const FwPlace *place)
{
  g_autofree char *action = g_strconcat(FW_PLACE_ACTIONS ".", place->view, NULL);

  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(button), fw_place_to_variant(place));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
}

static void
on_frame_selected(FwWaitDetails *self, guint row, FwTableView *stack)
{
  FwPlace place = place_of_frame(self, stack, row);

  place.view = "code";
  link_button(stack == self->waker ? self->waker_code : self->waiter_code, &place);
}

/* The innermost frames are the kernel's and the C library's, so the program's own is selected. */
static void
show_stack(FwTableView *view, FwSelection *waits, guint32 stack)
{
  g_autoptr(FwTable) table = fw_frames_table(waits, stack);
  const FwFrame *own = fw_waiting_frame(waits->profile, stack);

  fw_table_view_set_table(view, table, 0);
  gtk_widget_set_visible(GTK_WIDGET(view), stack != 0);
  for (guint row = 0; row < table->n_rows; row++) {
    if (fw_frame_of_row(table, row) == own) {
      fw_table_view_select(view, row);
      fw_table_view_reveal(view, FALSE);
      return;
    }
  }
}

/* The kernel's frames say what a disk or a socket was doing, but are the same for every lock. */
static guint32
telling_part(const FwProfile *profile, guint32 sample, guint32 stack)
{
  guint32 user_part = fw_stack_leave_kernel(profile, stack);

  if (fw_profile_wait_reason(profile, sample) != FW_WAIT_LOCK || user_part == 0)
    return stack;
  return user_part;
}

void
fw_wait_details_show(FwWaitDetails *self, FwSelection *waits, guint32 sample, gboolean is_example)
{
  const FwProfile *profile = waits->profile;
  guint32 waker_stack = fw_profile_waker_stack(profile, sample);
  g_autofree char *sentence = fw_wait_headline(profile, sample);
  g_autofree char *example = g_strdup_printf(_("For example, %s"), sentence);
  g_autofree char *time = fw_wait_describe_time(profile, sample);
  g_autofree char *waker = fw_wait_describe_waker(profile, sample);

  gtk_label_set_text(self->headline, is_example ? example : sentence);
  gtk_label_set_text(self->waiter_title, time);
  gtk_label_set_text(self->waker_title, waker);
  link_button(self->in_time, &(FwPlace){.view = "chart",
                                        .filter = "",
                                        .event = profile->waits,
                                        .sample = FW_PLACE_SAMPLE(sample)});
  show_stack(self->waiter, waits, telling_part(profile, sample, profile->stack[sample]));
  show_stack(self->waker, waits, telling_part(profile, sample, waker_stack));
  gtk_widget_set_child_visible(self->waiter_code, profile->stack[sample] != 0);
  gtk_widget_set_child_visible(self->waker_code, waker_stack != 0);
}

static void
fw_wait_details_class_init(FwWaitDetailsClass *klass)
{
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("waits/wait-details.ui");
  FW_CHILD(FwWaitDetails, headline);
  FW_CHILD(FwWaitDetails, waiter_title);
  FW_CHILD(FwWaitDetails, waker_title);
  FW_CHILD(FwWaitDetails, in_time);
  FW_CHILD(FwWaitDetails, waiter_code);
  FW_CHILD(FwWaitDetails, waker_code);
  FW_CHILD(FwWaitDetails, waiter);
  FW_CHILD(FwWaitDetails, waker);
  FW_CALLBACK(on_frame_activated);
  FW_CALLBACK(on_frame_menu);
  FW_CALLBACK(on_frame_selected);
}

static void
fw_wait_details_init(FwWaitDetails *self)
{
  GtkWidget *links[3];

  gtk_widget_init_template(GTK_WIDGET(self));
  links[0] = self->in_time;
  links[1] = self->waiter_code;
  links[2] = self->waker_code;
  for (guint i = 0; i < G_N_ELEMENTS(links); i++)
    g_object_bind_property(links[i], "sensitive", links[i], "visible", G_BINDING_SYNC_CREATE);
}
