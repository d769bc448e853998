/* The Code page, worked with a real pointer and real keys. The cases share one window. */
#include "render/flame.h"
#include "render/listing.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/code/listing-area.h"
#include "ui/flame/flame-area.h"
#include "ui/functions/functions-view.h"

#include <gtksourceview/gtksource.h>

#define WORKLOAD SOURCE_ROOT "/tests/workloads/hashing.c"

static FwWindow *window;

static FwDocument *
document(void)
{
  return fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
}

static const FwPlace *
place(void)
{
  return fw_document_get_place(document());
}

static gboolean
is_at(const char *function)
{
  return place()->function && strcmp(place()->function->name, function) == 0;
}

static guint32
line_with(const char *text)
{
  return shell_number("grep -nF '%s' " WORKLOAD " | cut -d: -f1", text);
}

/* The first instruction of @function whose text in objdump's listing has @text. */
static guint64
address_of(const char *function, const char *text)
{
  return shell_number("echo $((0x$(objdump --no-show-raw-insn --disassemble=%s hashing | "
                      "awk -F: '/%s/ { print $1; exit }' | tr -d ' ')))",
                      function, text);
}

static guint
row_of(const char *function, const char *text)
{
  return shell_number("objdump --no-show-raw-insn --disassemble=%s hashing | "
                      "awk '$1 ~ /^[0-9a-f]+:$/ { if (/%s/) { print n + 0; exit } n++ }'",
                      function, text);
}

/* Each function of the workload fits in the window, so its rows are never scrolled. */
static void
click_instruction(const char *function, const char *text, guint n_times)
{
  guint row = row_of(function, text);

  drive_settle(window);
  input_point(drive_find(window, FW_TYPE_LISTING_AREA), 150,
              FW_LISTING_HEADING + (row + 0.5) * FW_LISTING_ROW);
  shell("xdotool click --repeat %u --delay 20 1", n_times);
}

static void
click_line(guint32 line)
{
  GtkTextView *view = drive_find(window, GTK_SOURCE_TYPE_VIEW);
  GdkRectangle start;
  GtkTextIter iter;
  int x, y;

  drive_settle(window);
  gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(view), &iter, (int)line - 1);
  gtk_text_view_get_iter_location(view, &iter, &start);
  gtk_text_view_buffer_to_window_coords(view, GTK_TEXT_WINDOW_WIDGET, start.x,
                                        start.y + start.height / 2, &x, &y);
  input_point(view, x + 50, y);
  shell("xdotool click --delay 0 1");
}

/* 0 if no source is in sight, or if no line of it is marked. */
static guint32
marked_line(void)
{
  GtkTextView *view = drive_find(window, GTK_SOURCE_TYPE_VIEW);
  GtkTextBuffer *buffer;
  GtkTextIter iter;
  GtkTextTag *tag;

  if (!view)
    return 0;
  buffer = gtk_text_view_get_buffer(view);
  tag = gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), "marked");
  gtk_text_buffer_get_start_iter(buffer, &iter);
  return gtk_text_iter_forward_to_tag_toggle(&iter, tag) ? gtk_text_iter_get_line(&iter) + 1 : 0;
}

static void
choose_function(const char *typed, const char *name)
{
  drive_settle(window);
  input_press("ctrl+f");
  await_that(drive_find(window, GTK_TYPE_SEARCH_ENTRY));
  drive_settle(window);
  input_press(typed);
  input_press("Return");
  await_that(!drive_find(window, GTK_TYPE_SEARCH_ENTRY));
  g_assert_true(is_at(name));
  drive_settle(window);
}

static void
test_marks(void)
{
  guint32 product = line_with("2654435761U");
  guint32 store = line_with("buckets[seed");

  choose_function("h u r", "churn");
  click_instruction("churn", "imul", 1);
  await_that(marked_line() == product);
  g_assert_cmphex(place()->address, ==, address_of("churn", "imul"));
  drive_assert_says(window, "*churn (hashing.c:*) › mix (hashing.c:*)\nSkid: *");

  click_line(store);
  await_that(marked_line() == store);
  g_assert_cmpint(shell_number("addr2line -e hashing %" G_GINT64_MODIFIER "x | "
                               "sed 's/.*://; s/ .*//'",
                               place()->address),
                  ==, store);

  /* The line above has the inlined call, so its instructions are those of mix(). */
  input_press("Up");
  await_that(marked_line() == store - 1);
  g_assert_cmphex(place()->address, !=, 0);
}

static void
test_jumps_and_calls(void)
{
  guint64 jump = address_of("churn", "jne");

  choose_function("c h u", "churn");
  click_instruction("churn", "jne", 1);
  await_that(place()->address == jump);
  input_press("Return");
  await_that(place()->address != jump);
  shell("objdump --disassemble=churn hashing | grep 'jne  *%" G_GINT64_MODIFIER "x '",
        place()->address);

  choose_function("m a i n", "main");
  click_instruction("main", "call.*churn", 2);
  await_that(is_at("churn"));

  /* A text view has its own use for these keys. */
  await_that(marked_line() != 0 && marked_line() < line_with("main(void)"));
  gtk_widget_grab_focus(drive_find(window, GTK_SOURCE_TYPE_VIEW));
  input_press("alt+Left");
  await_that(is_at("main") && marked_line() > line_with("main(void)"));
  g_assert_cmpuint(marked_line(), ==, line_with("= churn(seed)"));
}

/* main() is at the end of the file, which a small window does not show at first. */
static void
test_scrolls_to_mark(void)
{
  GtkTextView *view;
  GtkAdjustment *scroll;

  choose_function("m i x", "mix");
  input_resize(window, 800, 600);
  choose_function("m a i n", "main");
  view = drive_find(window, GTK_SOURCE_TYPE_VIEW);
  scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view));
  await_that(gtk_adjustment_get_value(scroll) + gtk_adjustment_get_page_size(scroll) >
             gtk_adjustment_get_upper(scroll) - 1);
  g_assert_cmpfloat(gtk_adjustment_get_value(scroll), >, 0);
}

static void
test_editor(void)
{
  choose_function("c h u", "churn");
  click_instruction("churn", "imul", 1);
  await_that(marked_line() == line_with("2654435761U"));
  input_click_on(window, "Open in Editor");
  await_that(g_file_test("edited", G_FILE_TEST_EXISTS));
  g_assert_cmpstr(shell("cat edited"), ==, shell("echo +%u $PWD/src/hashing.c", marked_line()));
}

static void
test_changed_and_moved(void)
{
  shell("mv src moved && mkdir src && sed '1i /* new */' moved/hashing.c >src/hashing.c");
  choose_function("m a i n", "main");
  drive_assert_says(window, "*No Source to Show*hashing.c” has changed since the recording*");
  g_assert_null(drive_find(window, GTK_SOURCE_TYPE_VIEW));

  fw_document_set_source_folder(document(), shell("realpath moved"));
  await_that(marked_line() != 0);
  g_assert_cmpuint(marked_line(), ==, line_with("= churn(seed)"));
  shell("rm -r src && mv moved src");
}

static void
test_filters(void)
{
  const FwSymbol *churn;

  choose_function("c h u", "churn");
  churn = place()->function;
  g_assert_true(fw_document_set_filter(document(), "time > 1000s", FALSE, NULL));
  drive_assert_says(window, "*No Code to Show*");
  fw_go_to(drive_find(window, ADW_TYPE_STATUS_PAGE),
           &(FwPlace){.filter = "",
                      .function = churn,
                      .file = shell("realpath src/hashing.c"),
                      .line = line_with("i < 1000000")});
  await_that(marked_line() != 0);
  g_assert_cmpuint(marked_line(), ==, line_with("i < 1000000"));
}

static void
show_code_from_menu(const char *function)
{
  input_click_on(window, "Show Code");
  await_that(strcmp(place()->view, "code") == 0 && is_at(function) &&
             drive_find(window, FW_TYPE_LISTING_AREA));
}

static void
go_back_to(GType page)
{
  input_press("alt+Left");
  await_that(drive_find(window, page));
  drive_settle(window);
}

static void
test_links_and_back(void)
{
  GtkWidget *graph;

  input_press("alt+3");
  await_that(drive_find(window, FW_TYPE_FUNCTIONS_VIEW));
  drive_settle(window);
  input_click(input_find(window, "mix"), GDK_BUTTON_SECONDARY);
  show_code_from_menu("mix");
  go_back_to(FW_TYPE_FUNCTIONS_VIEW);
  g_assert_true(is_at("mix"));

  /* Above the root are the thread and then the outermost function. */
  input_press("alt+2");
  await_that((graph = drive_find(window, FW_TYPE_FLAME_AREA)));
  drive_settle(window);
  input_point(graph, gtk_widget_get_width(graph) / 2.0,
              gtk_widget_get_height(graph) - 2.5 * FW_FLAME_ROW);
  shell("xdotool click --delay 0 3");
  show_code_from_menu("_start");
  go_back_to(FW_TYPE_FLAME_AREA);

  /* The keyboard is on the box that the menu was for. */
  input_press("shift+F10");
  show_code_from_menu("_start");
}

/* A script that notes its arguments becomes the editor of C files. */
static void
install_editor(void)
{
  shell("printf '#!/bin/sh\\necho \"$@\" >%%s/new && mv %%s/new %%s/edited\\n' $PWD $PWD $PWD "
        ">gedit");
  shell("chmod +x gedit && mkdir -p $HOME/.local/share/applications $HOME/.config");
  shell("printf '[Desktop Entry]\\nType=Application\\nName=Editor\\nExec=%%s/gedit %%%%U\\n' $PWD "
        ">$HOME/.local/share/applications/editor.desktop");
  shell(
      "printf '[Default Applications]\\ntext/x-csrc=editor.desktop\\ntext/plain=editor.desktop\\n' "
      ">$HOME/.config/mimeapps.list");
}

static void
close_window(void)
{
  gtk_window_destroy(GTK_WINDOW(window));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  install_editor();
  shell("mkdir src && cp " WORKLOAD " src && cc -O2 -g -o hashing src/hashing.c");
  shell("perf record -q -e cpu-clock:u --call-graph dwarf,2048 -o perf.data ./hashing");
  shell("flamewatch-cli import perf.data -o hashing.flamewatch");
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-double-click-time",
               5000, NULL);
  window = drive_new_window();
  fw_window_open(window, "hashing.flamewatch");
  input_resize(window, 1200, 780);
  input_click_on(window, "Code");

  g_test_add_func("/code-page/marks", test_marks);
  g_test_add_func("/code-page/jumps-and-calls", test_jumps_and_calls);
  g_test_add_func("/code-page/editor", test_editor);
  g_test_add_func("/code-page/changed-and-moved", test_changed_and_moved);
  g_test_add_func("/code-page/filters", test_filters);
  g_test_add_func("/code-page/scrolls-to-mark", test_scrolls_to_mark);
  g_test_add_func("/code-page/links-and-back", test_links_and_back);
  return support_run(close_window);
}
