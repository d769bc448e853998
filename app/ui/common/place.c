#include "ui/common/place.h"

FwPlace *
fw_place_copy(const FwPlace *place)
{
  FwPlace *copy = g_memdup2(place, sizeof *place);

  copy->view = g_strdup(place->view);
  copy->filter = g_strdup(place->filter);
  copy->path = g_strdup(place->path);
  copy->file = g_strdup(place->file);
  copy->object = g_strdup(place->object);
  return copy;
}

void
fw_place_free(FwPlace *copy)
{
  g_free((char *)copy->view);
  g_free((char *)copy->filter);
  g_free((char *)copy->path);
  g_free((char *)copy->file);
  g_free((char *)copy->object);
  g_free(copy);
}

/* Texts travel as bytes, because names from a profiled program need not be UTF-8. */
static void
put_text(GVariantDict *dict, const char *key, const char *text)
{
  if (text)
    g_variant_dict_insert(dict, key, "^ay", text);
}

static const char *
get_text(GVariant *variant, const char *key)
{
  const char *text = NULL;

  g_variant_lookup(variant, key, "^&ay", &text);
  return text;
}

GVariant *
fw_place_to_variant(const FwPlace *place)
{
  GVariantDict dict;

  g_variant_dict_init(&dict, NULL);
  put_text(&dict, "view", place->view);
  put_text(&dict, "filter", place->filter);
  put_text(&dict, "path", place->path);
  put_text(&dict, "file", place->file);
  put_text(&dict, "object", place->object);
  g_variant_dict_insert(&dict, "line", "u", place->line);
  g_variant_dict_insert(&dict, "address", "t", place->address);
  g_variant_dict_insert(&dict, "sample", "u", place->sample);
  g_variant_dict_insert(&dict, "at-waker", "b", place->at_waker);
  if (place->event && place->event->is_wall_clock)
    g_variant_dict_insert(&dict, "wall-clock", "b", TRUE);
  else if (place->event)
    g_variant_dict_insert(&dict, "event", "u", (guint32)place->event->index);
  if (place->function) {
    put_text(&dict, "function", place->function->name);
    g_variant_dict_insert(&dict, "function-id", "u", place->function->id);
  }
  return g_variant_dict_end(&dict);
}

/* The id tells namesakes apart, such as the static functions of two binaries. */
static const FwSymbol *
find_function(const FwProfile *profile, const char *name, guint32 id)
{
  if (id > 0 && id < profile->n_symbols && g_strcmp0(profile->symbols[id].name, name) == 0)
    return &profile->symbols[id];
  for (guint32 i = 1; i < profile->n_symbols; i++) {
    if (g_strcmp0(profile->symbols[i].name, name) == 0)
      return &profile->symbols[i];
  }
  return NULL;
}

FwPlace *
fw_place_from_variant(GVariant *variant, const FwProfile *profile)
{
  FwPlace place = {
      .view = get_text(variant, "view"),
      .filter = get_text(variant, "filter"),
      .path = get_text(variant, "path"),
      .file = get_text(variant, "file"),
      .object = get_text(variant, "object"),
  };
  guint32 id;

  g_variant_lookup(variant, "line", "u", &place.line);
  g_variant_lookup(variant, "address", "t", &place.address);
  g_variant_lookup(variant, "sample", "u", &place.sample);
  g_variant_lookup(variant, "at-waker", "b", &place.at_waker);
  if (g_variant_lookup(variant, "event", "u", &id) && id < profile->events->len)
    place.event = profile->events->pdata[id];
  if (g_variant_lookup(variant, "wall-clock", "b", NULL))
    place.event = profile->wall_clock;
  if (g_variant_lookup(variant, "function-id", "u", &id))
    place.function = find_function(profile, get_text(variant, "function"), id);
  return fw_place_copy(&place);
}

static char *
action_of(const FwPlace *place)
{
  return g_strconcat(FW_PLACE_ACTIONS ".", place->view ? place->view : FW_PLACE_SAME_VIEW, NULL);
}

void
fw_go_to(gpointer widget, const FwPlace *place)
{
  g_autofree char *action = action_of(place);
  g_autoptr(GVariant) target = g_variant_ref_sink(fw_place_to_variant(place));

  gtk_widget_activate_action_variant(widget, action, target);
}

void
fw_menu_add_place(GMenu *menu, const char *label, const FwPlace *place)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_autofree char *action = action_of(place);

  g_menu_item_set_action_and_target_value(item, action, fw_place_to_variant(place));
  g_menu_item_set_attribute(item, "hidden-when", "s", "action-missing");
  g_menu_append_item(menu, item);
}
