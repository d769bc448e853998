/* An option is spelt the same in every language, so it can be replaced after translation. */
#include "ui/common/dialog-words.h"

#include "analysis/findings/finding.h"

#define QUOTED "“[^”]*”|„[^“]*“|" FW_NAME_MARK "[^" FW_NAME_MARK "]*" FW_NAME_MARK
#define OPTION "(?<![\\w-])--[a-z-]+(=\\w+| NAME)?"

/* The labels are those of the dialog, mnemonics included, and so share its translations. */
static const struct {
  const char *option;
  const char *control;
  const char *choice; /* or NULL */
} controls[] = {
    {.option = "--mem", .control = N_("_Data Addresses")},
    {.option = "--mem=hardware",
     .control = N_("_Data Addresses"),
     .choice = N_("From the hardware")},
    {.option = "--mem=decoded", .control = N_("_Data Addresses"), .choice = N_("Decoded")},
    {.option = "--mem=simulated", .control = N_("_Data Addresses"), .choice = N_("Simulated")},
    {.option = "--allocations", .control = N_("Name Heap Blocks")},
    {.option = "--allocations=16", .control = N_("Name Heap Blocks"), .choice = "16"},
    {.option = "--waits", .control = N_("Waits")},
    {.option = "--heap", .control = N_("Heap")},
    {.option = "--heap=1", .control = N_("Heap"), .choice = N_("Every block")},
    {.option = "--watch", .control = N_("Watchpoints")},
    {.option = "--watch NAME", .control = N_("Watchpoints")},
    {.option = "--kernel", .control = N_("Kernel")},
    {.option = "--unprivileged", .control = N_("Without Privileges")},
};

static void
append_control(GString *result, const char *control, const char *choice)
{
  g_autoptr(GString) label = g_string_new(_(control));

  g_string_replace(label, "_", "", 0);
  if (choice)
    g_string_append_printf(label, ": %s", _(choice));
  /* Translators: the name of a control, within a sentence. */
  g_string_append_printf(result, _("“%s”"), label->str);
}

static gboolean
replace_option(const GMatchInfo *match, GString *result, gpointer unused)
{
  g_autofree char *text = g_match_info_fetch(match, 0);

  for (guint i = 0; i < G_N_ELEMENTS(controls); i++) {
    if (strcmp(text, controls[i].option) == 0) {
      append_control(result, controls[i].control, controls[i].choice);
      return FALSE;
    }
  }
  g_string_append(result, text);
  return FALSE;
}

char *
fw_in_dialog_words(const char *message)
{
  g_autoptr(GRegex) regex = g_regex_new(QUOTED "|" OPTION, 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid(message, -1);

  return g_regex_replace_eval(regex, valid, -1, 0, 0, replace_option, NULL, NULL);
}
