/* What every widget needs. All of the window's code runs on the main thread, except the functions
 * that are handed to fw_work_start(). */
#pragma once

#include "base/base.h"

#include <adwaita.h>

#define FW_RESOURCES "/org/flamewatch/Flamewatch/"

/* For a class_init whose class is `klass`, after FW_TEMPLATE. */
#define FW_TEMPLATE(path)                                                                          \
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), FW_RESOURCES path)
#define FW_CHILD(Type, name)                                                                       \
  gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), Type, name)
#define FW_CALLBACK(name) gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), name)
#define FW_ACTION(name, type, func)                                                                \
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), name, type, func)
#define FW_KEY(key, modifiers, action)                                                             \
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), key, modifiers, action, NULL)

typedef struct {
  gpointer (*run)(gpointer input, GCancellable *cancellable,
                  GError **error);                                    /* on another thread */
  void (*done)(gpointer owner, gpointer result, const GError *error); /* it takes the result */
  GDestroyNotify free_input, free_result;
} FwWork;

/* Cancels the work that @slot holds, and starts this in its place. `done` is not called for work
 * that was cancelled, so an owner cancels its slots when it is disposed. */
void fw_work_start(GCancellable **slot, const FwWork *work, gpointer owner, gpointer input);
void fw_work_cancel(GCancellable **slot);

/* How much has been started and is not yet done. */
guint fw_work_count(void);

void fw_box_clear(GtkBox *box);

/* Shows @text, or hides the label for NULL. */
void fw_label_show(GtkLabel *label, const char *text);

/* Shows the lines of @text side by side. */
void fw_label_set_line(GtkLabel *label, const char *text);

void fw_set_css_class(gpointer widget, const char *name, gboolean is_set);

/* Pops up @menu at a point of @parent. */
void fw_popup_menu(GtkWidget *parent, GMenuModel *menu, double x, double y);

/* An item that activates @action with any text. */
void fw_menu_add(GMenu *menu, const char *label, const char *action, const char *target);

/* Offers what @func returns, an array of text that is freed here, as the user types. */
typedef GPtrArray *(*FwSuggestFunc)(const char *typed, gpointer data);
void fw_entry_suggest(GtkEntry *entry, FwSuggestFunc func, gpointer data);
