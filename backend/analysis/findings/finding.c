#include "analysis/findings/finding.h"

void
fw_finding_clear(FwFinding *finding)
{
  g_free(finding->subject);
  g_free(finding->sentence);
  g_free(finding->evidence);
  g_free(finding->measure);
  g_free(finding->filter);
}

static const struct {
  const char *name, *title, *explanation;
} bases[] = {
    [FW_BASIS_MEASURED] = {.name = NC_("table cell", "measured")},
    [FW_BASIS_DECODED] =
        {
            .name = NC_("table cell", "decoded"),
            .title = N_("Decoded"),
            .explanation = N_("The addresses were worked out from timer samples. The CPU did not "
                              "report them."),
        },
    [FW_BASIS_SIMULATED] =
        {
            .name = NC_("table cell", "simulated"),
            .title = N_("Simulated"),
            .explanation = N_("The figure is from a model of the caches. It counts accesses, and "
                              "not time."),
        },
    [FW_BASIS_ESTIMATED] =
        {
            .name = NC_("table cell", "estimated"),
            .title = N_("Estimated"),
            .explanation = N_("Only some of the events were recorded, and their numbers are "
                              "scaled up."),
        },
};

FwBasis
fw_basis_of_addresses(const FwEvent *event)
{
  if (fw_event_is_simulated(event))
    return FW_BASIS_SIMULATED;
  return g_strcmp0(event->addr_source, "decoded") == 0 ? FW_BASIS_DECODED : FW_BASIS_MEASURED;
}

const char *
fw_basis_name(FwBasis basis)
{
  return bases[basis].name;
}

const char *
fw_basis_title(FwBasis basis)
{
  return bases[basis].title ? _(bases[basis].title) : NULL;
}

const char *
fw_basis_explain(FwBasis basis)
{
  return bases[basis].explanation ? _(bases[basis].explanation) : NULL;
}

char *
fw_prose_to_text(const char *prose)
{
  g_auto(GStrv) parts = g_strsplit(prose, FW_NAME_MARK, -1);
  GString *text = g_string_new(NULL);

  /* Words and names take turns. */
  for (guint i = 0; parts[i]; i++) {
    if (i % 2 == 0)
      g_string_append(text, parts[i]);
    else
      /* Translators: the quotation marks around the name of a function or a variable. */
      g_string_append_printf(text, _("“%s”"), parts[i]);
  }
  return g_string_free(text, FALSE);
}

static void
append_option(GString *options, const char *name, const char *value)
{
  static const char harmless[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.:/";
  gboolean is_one_word = *value != '\0' && value[strspn(value, harmless)] == '\0';
  g_autofree char *word = is_one_word ? g_strdup(value) : g_shell_quote(value);

  g_string_append_printf(options, "%s--%s %s", options->len > 0 ? " " : "", name, word);
}

char *
fw_finding_options(const FwFinding *finding)
{
  GString *options = g_string_new(NULL);

  append_option(options, "view", finding->view);
  if (!finding->spans_events)
    append_option(options, "event", finding->event->name);
  /* The other views take an object only as a filter. */
  if (strcmp(finding->view, "layout") == 0)
    append_option(options, "object", finding->object);
  if (*finding->filter)
    append_option(options, "filter", finding->filter);
  return g_string_free(options, FALSE);
}
