#include "ui/flame/flame-options.h"

#include "analysis/tables/captions.h"
#include "ui/common/menus.h"
#include "ui/common/settings.h"

#define GROUPING_KEY "flame-grouping"

/* By FwFlameColour. */
static const char *const colour_names[] = {"kind", "binary", "level", NULL};

static void
remember_grouping(GSettings *settings, const char *action, GVariant *state)
{
  g_settings_set_value(settings, GROUPING_KEY, state);
}

static void
set_choice(GActionGroup *actions, const char *action, const char *choice)
{
  g_action_group_change_action_state(actions, action, g_variant_new_string(choice));
}

GActionGroup *
fw_flame_options_new(const FwProfile *profile)
{
  static const GActionEntry entries[] = {
      {.name = "grouping", .parameter_type = "s", .state = "'pool'"},
      {.name = "colour", .parameter_type = "s", .state = "'kind'"},
      {.name = "bottom-up", .state = "false"},
      {.name = "collapse-recursion", .state = "false"},
      {.name = "hide-inlined", .state = "false"},
      {.name = "by-latency", .state = "false"},
  };
  GActionGroup *actions = G_ACTION_GROUP(g_simple_action_group_new());
  GSettings *settings = fw_settings_new("window");
  g_autofree char *grouping = g_settings_get_string(settings, GROUPING_KEY);
  GAction *by_latency;

  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), NULL);
  by_latency = g_action_map_lookup_action(G_ACTION_MAP(actions), "by-latency");
  g_simple_action_set_enabled(G_SIMPLE_ACTION(by_latency),
                              FW_HAS(profile->fields, FW_FIELD_WEIGHT));
  if (fw_profile_is_simulated(profile))
    set_choice(actions, "colour", colour_names[FW_FLAME_BY_LEVEL]);
  set_choice(actions, "grouping", grouping);

  g_object_set_data_full(G_OBJECT(actions), "settings", settings, g_object_unref);
  g_signal_connect_swapped(actions, "action-state-changed::grouping", G_CALLBACK(remember_grouping),
                           settings);
  return actions;
}

static gboolean
get_flag(GActionGroup *actions, const char *action)
{
  g_autoptr(GVariant) state = g_action_group_get_action_state(actions, action);

  return g_variant_get_boolean(state);
}

FwTreeOptions
fw_flame_options_get(GActionGroup *actions)
{
  FwOutlineOptions outline = {
      .grouping = fw_action_get_choice(actions, "grouping", fw_grouping_names),
      .bottom_up = get_flag(actions, "bottom-up"),
      .collapse_recursion = get_flag(actions, "collapse-recursion"),
      .hide_inlined = get_flag(actions, "hide-inlined"),
  };

  return (FwTreeOptions){
      .outline = outline,
      .by_latency = get_flag(actions, "by-latency"),
      .colour = fw_action_get_choice(actions, "colour", colour_names),
  };
}
