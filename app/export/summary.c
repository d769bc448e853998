#include "analysis/summary/summary.h"

#include "analysis/calls/functions.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "base/text.h"
#include "export/formats.h"

#define HOTTEST 10

static void
write_text(const FwSummary *summary, FwSelection *selection, FILE *out)
{
  g_autoptr(FwTable) functions = fw_functions_table(selection);
  g_autofree char *heading =
      selection->n_samples ? fw_selection_describe(selection) : fw_selection_why_empty(selection);
  glong width = 0;

  for (guint i = 0; i < summary->facts->len; i++)
    width = MAX(width, g_utf8_strlen(g_array_index(summary->facts, FwFact, i).title, -1));
  for (guint i = 0; i < summary->facts->len; i++) {
    const FwFact *fact = &g_array_index(summary->facts, FwFact, i);

    fprintf(out, "%s:%*s %s\n", fact->title, (int)(width - g_utf8_strlen(fact->title, -1)), "",
            fact->text);
  }
  fputc('\n', out);
  fw_write_table(summary->events, FW_FORMAT_TEXT, 0, out);
  fprintf(out, "\n%s\n", heading);
  if (functions->n_rows)
    fw_write_table(functions, FW_FORMAT_TEXT, HOTTEST, out);
  if (fw_profile_has_addresses(selection->profile)) {
    g_autoptr(FwTable) objects = fw_objects_table(selection);

    fputc('\n', out);
    fw_write_table(objects, FW_FORMAT_TEXT, HOTTEST, out);
  }
  fputs(summary->warnings->len + summary->notes->len ? "\n" : "", out);
  for (guint i = 0; i < summary->warnings->len; i++)
    fprintf(out, "%s %s\n", _("Warning:"), (char *)summary->warnings->pdata[i]);
  for (guint i = 0; i < summary->notes->len; i++)
    fprintf(out, "%s %s\n", _("Note:"), (char *)summary->notes->pdata[i]);
}

static void
write_strings(const char *key, const GPtrArray *strings, FILE *out)
{
  fprintf(out, ",\n\"%s\": [", key);
  for (guint i = 0; i < strings->len; i++) {
    fputs(i ? ", " : "", out);
    fw_write_json_string(strings->pdata[i], out);
  }
  fputc(']', out);
}

static void
write_json(const FwSummary *summary, const FwSelection *selection, FILE *out)
{
  static const char *const keys[] = {FW_META_TARGET, FW_META_STATE, FW_META_SOURCE,
                                     FW_META_DATE,   FW_META_HOST,  FW_META_KERNEL,
                                     FW_META_ARCH,   FW_META_CPU,   FW_META_GRANT};
  static const char *const number_keys[] = {FW_META_EXIT_STATUS, FW_META_EXIT_SIGNAL};
  const FwProfile *profile = selection->profile;
  const struct {
    const char *key;
    guint64 value;
  } numbers[] = {
      {"duration_ns", profile->end_ns - profile->start_ns},
      {"samples", selection->n_samples},
      {"stacks", summary->stacks},
      {"complete_stacks", summary->complete_stacks},
      {"frames", summary->frames},
      {"named_frames", summary->named_frames},
  };

  fputs("{\n\"event\": ", out);
  fw_write_json_string(selection->event->name, out);
  fputs(",\n\"filter\": ", out);
  fw_write_json_string(*selection->filter ? selection->filter : NULL, out);
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
    fprintf(out, ",\n\"%s\": ", keys[i]);
    fw_write_json_string(fw_profile_meta(profile, keys[i]), out);
  }
  for (guint i = 0; i < G_N_ELEMENTS(number_keys); i++) {
    const char *text = fw_profile_meta(profile, number_keys[i]);

    fprintf(out, text ? ",\n\"%s\": %d" : ",\n\"%s\": null", number_keys[i],
            text ? (int)g_ascii_strtoll(text, NULL, 10) : 0);
  }
  for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
    fprintf(out, ",\n\"%s\": %" G_GUINT64_FORMAT, numbers[i].key, numbers[i].value);
  write_strings("warnings", summary->warnings, out);
  write_strings("notes", summary->notes, out);
  fputs(",\n\"events\": ", out);
  fw_write_table(summary->events, FW_FORMAT_JSON, 0, out);
  fputs("}\n", out);
}

void
fw_write_summary(FwSelection *selection, FwFormat format, FILE *out)
{
  g_autoptr(FwSummary) summary = fw_summary_new(selection);

  if (format == FW_FORMAT_JSON)
    write_json(summary, selection, out);
  else
    write_text(summary, selection, out);
}
