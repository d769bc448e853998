#include "ui/common/function-menu.h"

#include "base/text.h"
#include "filter/filter.h"
#include "ui/common/ui.h"

static const struct {
  const char *view;
  const char *label;
} links[] = {
    {.view = "code", .label = N_("Show _Code")},
    {.view = "callers", .label = N_("Show C_allers")},
    {.view = "tree", .label = N_("Show in Call _Tree")},
    {.view = "flame", .label = N_("Show in Flame _Graph")},
};

static void
add_links(GMenu *section, const FwPlace *from)
{
  for (guint i = 0; i < G_N_ELEMENTS(links); i++) {
    FwPlace to = *from;

    to.view = links[i].view;
    if (g_strcmp0(to.view, from->view) != 0)
      fw_menu_add_place(section, _(links[i].label), &to);
  }
}

static void
add_filters(GMenu *section, const char *name)
{
  g_autofree char *on_stack = fw_filter_clause("stack", FW_OP_EQ, name);
  g_autofree char *innermost = fw_filter_clause("symbol", FW_OP_EQ, name);
  g_autofree char *not_on_stack = g_strdup_printf("!(%s)", on_stack);

  fw_menu_add(section, _("Only Stacks With This _Function"), "session.narrow", on_stack);
  fw_menu_add(section, _("Only Its Own _Samples"), "session.narrow", innermost);
  fw_menu_add(section, _("_Without This Function"), "session.narrow", not_on_stack);
}

static void
add_transforms(GMenu *section, const FwSymbol *function)
{
  g_autofree char *printable = NULL;
  g_autoptr(GString) binary = NULL;
  g_autofree char *label = NULL;

  if (!fw_symbol_is_truncation(function))
    fw_menu_add(section, _("_Merge Into Its Callers"), "transform.merge",
                fw_symbol_label(function));
  if (!function->dso)
    return;
  printable = fw_printable(function->dso->name);
  binary = g_string_new(printable);
  /* A single underscore would be a mnemonic. */
  g_string_replace(binary, "_", "__", 0);
  label = g_strdup_printf(_("Co_llapse %s"), binary->str);
  fw_menu_add(section, label, "transform.collapse", function->dso->name);
  if (function->dso->kind == FW_CODE_RUNTIME || function->dso->kind == FW_CODE_JIT)
    fw_menu_add(section, _("_Hide the Interpreter"), "transform.hide-interpreter", "");
}

GMenu *
fw_function_menu_new(const FwPlace *place)
{
  GMenu *menu = g_menu_new();
  g_autofree char *name = g_utf8_make_valid(place->function->name, -1);

  for (int i = FW_MENU_LINKS; i <= FW_MENU_COPY; i++) {
    g_autoptr(GMenu) section = g_menu_new();

    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  }
  add_links(fw_function_menu_section(menu, FW_MENU_LINKS), place);
  add_filters(fw_function_menu_section(menu, FW_MENU_FILTERS), fw_symbol_label(place->function));
  add_transforms(fw_function_menu_section(menu, FW_MENU_TRANSFORMS), place->function);
  fw_menu_add(fw_function_menu_section(menu, FW_MENU_COPY), _("Copy _Name"), "session.copy", name);
  return menu;
}

GMenu *
fw_function_menu_section(GMenu *menu, FwMenuSection section)
{
  g_autoptr(GMenuModel) model =
      g_menu_model_get_item_link(G_MENU_MODEL(menu), (int)section, G_MENU_LINK_SECTION);

  return G_MENU(model);
}
