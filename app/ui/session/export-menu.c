#include "ui/session/export-menu.h"

#include "views/registry.h"

/* Takes the place of a view's name for the formats that hold stacks, which need no view. */
#define STACKS "stacks"

static void
add_item(GMenu *menu, const char *label, const char *view, const char *format)
{
  g_autofree char *target = g_strconcat(view, ".", format, NULL);

  fw_menu_add(menu, label, "session.export", target);
}

GMenuModel *
fw_export_menu_new(const FwSelection *selection)
{
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) top = g_menu_new();
  g_autoptr(GMenu) csv = g_menu_new();
  g_autoptr(GMenu) json = g_menu_new();

  add_item(top, _("We_b Page to Share…"), "flame", "html");
  for (const FwView *view = fw_views(); view->name; view++) {
    if (!fw_view_is_available(view, selection))
      continue;
    if (fw_view_has_picture(view)) {
      add_item(top, _(view->svg_label), view->name, "svg");
      add_item(top, _(view->png_label), view->name, "png");
    }
    if (fw_view_has_table(view)) {
      add_item(csv, _(view->title), view->name, "csv");
      add_item(json, _(view->title), view->name, "json");
    }
  }
  add_item(top, _("_Folded Stacks…"), STACKS, "folded");
  add_item(top, _("p_prof Profile…"), STACKS, "pprof");
  g_menu_append_section(menu, NULL, G_MENU_MODEL(top));
  g_menu_append_submenu(menu, _("Table as _CSV"), G_MENU_MODEL(csv));
  g_menu_append_submenu(menu, _("Table as _JSON"), G_MENU_MODEL(json));
  return G_MENU_MODEL(menu);
}

FwExport
fw_export_from_target(const char *target)
{
  g_auto(GStrv) parts = g_strsplit(target, ".", 2);
  FwExport export = {.view = fw_view_find(parts[0])};

  fw_format_find(parts[1], &export.format);
  return export;
}
