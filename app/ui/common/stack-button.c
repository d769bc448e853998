#include "ui/common/stack-button.h"

#include "ui/common/function-menu.h"

typedef struct {
  const FwProfile *profile;
  const FwEvent *event;
  const char *filter;
  guint32 stack;
} Target;

GMenu *
fw_stack_menu_new(const FwProfile *profile, const FwEvent *event, const char *filter, guint32 stack)
{
  const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];
  g_autoptr(GString) path = g_string_new(NULL);
  FwPlace place = {
      .filter = filter,
      .event = event,
      .function = frame->symbol,
      .path = fw_profile_write_path(profile, stack, path),
      .file = frame->file,
      .line = frame->line,
      .address = frame->address,
  };

  return fw_function_menu_new(&place);
}

/* A stack has many buttons, so a menu is made only when it is opened. */
static void
make_menu(GtkMenuButton *button, gpointer data)
{
  const Target *target = data;
  g_autoptr(GMenu) menu =
      fw_stack_menu_new(target->profile, target->event, target->filter, target->stack);

  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void
fw_menu_button_set_stack(GtkMenuButton *button, const FwProfile *profile, const FwEvent *event,
                         const char *filter, guint32 stack)
{
  Target *target = g_new(Target, 1);

  *target = (Target){.profile = profile, .event = event, .filter = filter, .stack = stack};
  gtk_menu_button_set_create_popup_func(button, make_menu, target, g_free);
  gtk_widget_set_sensitive(GTK_WIDGET(button), stack != 0);
}
