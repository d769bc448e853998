#include "ui/shortcuts.h"

#include "ui/session/pages.h"

#define WINDOW_WIDTH 600
#define WINDOW_HEIGHT 540

/* A row without keys starts a group. The keys are spelt as for a GtkShortcutLabel. */
typedef struct {
  const char *title;
  const char *keys;
} Shortcut;

static const Shortcut general[] = {
    {.title = N_("Sessions")},
    {N_("Record"), "<Control>r"},
    {N_("Record again"), "<Control><Shift>r"},
    {N_("Compare with the last run"), "<Control>d"},
    {N_("List the runs"), "<Control>h"},
    {N_("Open"), "<Control>o"},
    {N_("Save"), "<Control>s"},
    {N_("Export"), "<Control>e"},
    {N_("Close the session"), "<Control>w"},
    {N_("Open the main menu"), "F10"},
    {N_("Close the window"), "<Control>q"},

    {.title = N_("Filter")},
    {N_("Add a clause"), "<Control>l"},
    {N_("Remove the last clause"), "BackSpace"},
    {N_("Open or close the builder"), "<Control>b"},
    {N_("Undo and redo in the builder"), "<Control>z <Control><Shift>z"},

    /* The pages are added to this group. */
    {.title = N_("Views")},
    {N_("Go back and forward"), "<Alt>Left <Alt>Right"},
    {N_("Search"), "<Control>f"},
    {0},
};

static const Shortcut within_views[] = {
    {.title = N_("Time Strip")},
    {N_("Move"), "Left Right Up Down"},
    {N_("Mark a longer time"), "<Shift>Left <Shift>Right"},
    {N_("Filter by the time, or by the lane"), "Return space"},
    {N_("Add the lane to the filter"), "<Control>space"},
    {N_("Fold or unfold a process"), "<Control>Left <Control>Right"},
    {N_("Make the strip lower or taller"), "<Control>Up <Control>Down"},
    {N_("Zoom in, out, and show all"), "plus minus Home"},

    {.title = N_("Flame Graph")},
    {N_("Move"), "Left Right Up Down"},
    {N_("Zoom in"), "Return"},
    {N_("Zoom out one step, or all the way"), "BackSpace Escape"},
    {N_("Open the menu of the box"), "<Shift>F10"},
    {N_("Next and previous match"), "<Control>g <Control><Shift>g"},

    {.title = N_("Tables")},
    {N_("Next and previous match"), "<Control>g <Control><Shift>g"},
    {N_("Open the menu of the row"), "<Shift>F10"},

    {.title = N_("Call Tree")},
    {N_("Close and open a branch"), "Left Right"},
    {N_("Expand the hottest path"), "h"},
    {N_("Expand all below"), "asterisk"},

    {.title = N_("Code")},
    {N_("Previous and next instruction"), "Up Down"},
    {N_("Follow the jump or the call"), "Return"},

    {.title = N_("Timeline")},
    {N_("Previous and next wait or thread"), "Left Right Up Down"},
    {N_("Follow the waker"), "w"},
    {N_("Zoom to the selection"), "z"},
    {N_("Open or close the lane"), "space"},
    {N_("Zoom in, out, and show all"), "plus minus Home"},
    {N_("Pan"), "<Shift>Left <Shift>Right"},

    {.title = N_("Heatmap")},
    {N_("Move"), "Left Right Up Down"},
    {N_("Filter by the cell"), "Return"},
    {N_("Zoom in, out, and show all"), "plus minus Home"},

    {.title = N_("Layout")},
    {N_("Previous and next field"), "Up Down"},
    {N_("Filter by the field"), "Return"},

    {.title = N_("Watchpoints")},
    {N_("Previous and next hit"), "Left Right"},
    {N_("Zoom in, out, and show all"), "plus minus Home"},
    {N_("Pan"), "<Shift>Left <Shift>Right"},

    {.title = N_("Heap")},
    {N_("Move"), "Left Right"},
    {N_("Choose the moment, the peak, or none"), "Return p Escape"},
    {N_("Open the menu of the moment"), "<Shift>F10"},
    {N_("Zoom in, out, and show all"), "plus minus Home"},
    {N_("Pan"), "<Shift>Left <Shift>Right"},
    {0},
};

static void
add_row(AdwPreferencesGroup *group, const char *title, const char *keys)
{
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, NULL);
  GtkWidget *label = gtk_shortcut_label_new(keys);

  gtk_widget_set_valign(label, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix(row, label);
  adw_preferences_group_add(group, GTK_WIDGET(row));
}

/* Returns the last group. */
static AdwPreferencesGroup *
add_groups(AdwPreferencesPage *list, const Shortcut *shortcuts)
{
  AdwPreferencesGroup *group = NULL;

  for (const Shortcut *shortcut = shortcuts; shortcut->title; shortcut++) {
    if (shortcut->keys) {
      add_row(group, _(shortcut->title), shortcut->keys);
    } else {
      group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(shortcut->title), NULL);
      adw_preferences_page_add(list, group);
    }
  }
  return group;
}

void
fw_show_shortcuts(GtkWindow *parent)
{
  AdwPreferencesPage *list = g_object_new(ADW_TYPE_PREFERENCES_PAGE, NULL);
  AdwPreferencesGroup *views = add_groups(list, general);
  AdwPreferencesWindow *window =
      g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "title", _("Keyboard Shortcuts"), "transient-for",
                   parent, "destroy-with-parent", TRUE, "default-width", WINDOW_WIDTH,
                   "default-height", WINDOW_HEIGHT, NULL);

  for (const FwPage *page = fw_pages(); page->name; page++)
    add_row(views, _(page->title), fw_page_get_shortcut(page));
  add_groups(list, within_views);
  adw_preferences_window_add(window, list);
  gtk_window_present(GTK_WINDOW(window));
}
