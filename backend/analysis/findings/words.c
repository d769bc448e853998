#include "analysis/findings/words.h"

#include "analysis/memory/memory.h"
#include "base/text.h"

#define MAX_NAME_CHARACTERS 72
#define MAX_LISTED_NAMES 3

char *
fw_prose_name(const char *name)
{
  g_autofree char *printable = fw_printable(name);
  gboolean is_long = g_utf8_strlen(printable, -1) > MAX_NAME_CHARACTERS;

  if (is_long)
    *g_utf8_offset_to_pointer(printable, MAX_NAME_CHARACTERS - 1) = '\0';
  return g_strconcat(FW_NAME_MARK, printable, is_long ? "…" : "", FW_NAME_MARK, NULL);
}

/* A function's own name is at the end, so a long one loses its beginning. */
char *
fw_prose_function(const FwSymbol *symbol)
{
  g_autofree char *name = fw_short_name(fw_symbol_label(symbol));
  glong excess = g_utf8_strlen(name, -1) - MAX_NAME_CHARACTERS;
  g_autofree char *end = NULL;

  if (excess <= 0)
    return fw_prose_name(name);
  end = g_strconcat("…", g_utf8_offset_to_pointer(name, excess + 1), NULL);
  return fw_prose_name(end);
}

char *
fw_prose_names(const GPtrArray *names)
{
  GString *list = g_string_new(NULL);

  for (guint i = 0; i < MIN(names->len, MAX_LISTED_NAMES); i++) {
    g_autofree char *name = fw_prose_name(names->pdata[i]);

    g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", name);
  }
  if (names->len > MAX_LISTED_NAMES)
    g_string_append(list, ", …");
  return g_string_free(list, FALSE);
}

gboolean
fw_is_narrowed(const FwSelection *selection)
{
  return *selection->filter || selection->event->filter;
}

char *
fw_measure_of_accesses(const FwSelection *selection)
{
  return g_strdup(fw_is_narrowed(selection) ? _("of the selected accesses") : _("of the accesses"));
}

char *
fw_measure_of(const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  gboolean is_narrowed = fw_is_narrowed(selection);
  g_autofree char *name = fw_printable(event->name);

  if (fw_event_is_simulated(event))
    return fw_measure_of_accesses(selection);
  if (fw_event_is_heap(event))
    return g_strdup(is_narrowed ? _("of the selected bytes allocated")
                                : _("of the bytes allocated"));
  if (selection->n_samples > selection->matches[event->index])
    return g_strdup(is_narrowed ? _("of the selected memory events") : _("of the memory events"));
  if (g_strcmp0(event->unit, "counts") == 0)
    return g_strdup(is_narrowed ? _("of the selected counts") : _("of the counts"));
  if (g_str_has_prefix(name, "cpu-clock") || g_str_has_prefix(name, "task-clock") ||
      strcmp(name, "cpu") == 0)
    return g_strdup(is_narrowed ? _("of the selected CPU time") : _("of the CPU time"));
  /* Translators: %s is an event, as in “35% of all page-faults”. */
  return g_strdup_printf(is_narrowed ? _("of the selected %s") : _("of all %s"), name);
}

char *
fw_describe_share(const FwSelection *selection, guint64 cost)
{
  g_autofree char *share = fw_format_share(cost, selection->cost);
  g_autofree char *measure = fw_measure_of(selection);

  return g_strjoin(" ", share, measure, NULL);
}

char *
fw_describe_evidence(const FwSelection *selection, guint64 n_samples)
{
  g_autofree char *some = fw_format_count(n_samples);
  g_autofree char *all = fw_format_count(selection->n_samples);

  if (selection->profile->is_summed)
    return g_strdup_printf(_("Rests on the sums of %s of %s imported stacks."), some, all);
  if (*selection->filter)
    return g_strdup_printf(_("Rests on %s of the %s samples that match the filter."), some, all);
  if (selection->event->filter)
    return g_strdup_printf(_("Rests on %s of the %s samples that the recording’s filter kept."),
                           some, all);
  return g_strdup_printf(_("Rests on %s of %s samples."), some, all);
}

void
fw_prose_append(char **text, const char *format, ...)
{
  g_autofree char *before = *text;
  g_autofree char *sentence = NULL;
  va_list args;

  va_start(args, format);
  sentence = g_strdup_vprintf(format, args);
  va_end(args);
  *text = before ? g_strjoin(" ", before, sentence, NULL) : g_steal_pointer(&sentence);
}

char *
fw_prose_code(const FwFrame *frame)
{
  g_autofree char *function = fw_prose_function(frame->symbol);
  g_autofree char *file = frame->file ? fw_printable(fw_file_name(frame->file)) : NULL;

  if (!file)
    return g_steal_pointer(&function);
  return g_strdup_printf("%s (%s:%u)", function, file, frame->line);
}
