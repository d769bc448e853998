/* What every widget needs: the toolkit, short forms for binding a template, and the small helpers
 * of this folder.
 *
 * All of the window's code runs on the main thread, except the `run` function of an FwWork. */
#pragma once

#include "base/base.h"
#include "ui/common/menus.h"
#include "ui/common/widgets.h"
#include "ui/common/work.h"

#include <adwaita.h>

#define FW_RESOURCES "/org/flamewatch/Flamewatch/"

/* These are for a class_init function whose parameter is called `klass`. FW_TEMPLATE must come
 * before FW_CHILD and FW_CALLBACK. */
#define FW_TEMPLATE(path)                                                                          \
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), FW_RESOURCES path)
#define FW_CHILD(Type, name)                                                                       \
  gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), Type, name)
#define FW_CALLBACK(name) gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), name)
#define FW_ACTION(name, type, func)                                                                \
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), name, type, func)
#define FW_KEY(key, modifiers, action)                                                             \
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), key, modifiers, action, NULL)
