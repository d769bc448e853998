#include "export/summary.h"

#include "analysis/allocations/sites-table.h"
#include "analysis/calls/functions.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "export/tables.h"

/* How many functions and data objects the text lists by default. */
#define HOTTEST_ROWS 10
/* And how many allocation sites, which take more room. */
#define LARGEST_SITES 5

/* One fact on each line, with the texts lined up after the longest title. */
static void
write_facts(const GArray *facts, FILE *out)
{
  glong width = 0;

  for (guint i = 0; i < facts->len; i++)
    width = MAX(width, g_utf8_strlen(g_array_index(facts, FwFact, i).title, -1));
  for (guint i = 0; i < facts->len; i++) {
    const FwFact *fact = &g_array_index(facts, FwFact, i);
    int padding = (int)(width - g_utf8_strlen(fact->title, -1));

    fprintf(out, "%s:%*s %s\n", fact->title, padding, "", fact->text);
  }
}

static void
write_hottest(FwSelection *selection, guint max_rows, FILE *out)
{
  g_autoptr(FwTable) functions = fw_functions_table(selection);
  g_autofree char *heading =
      selection->n_samples ? fw_selection_describe(selection) : fw_selection_why_empty(selection);

  fprintf(out, "%s\n", heading);
  if (functions->n_rows > 0)
    fw_write_table(functions, FW_FORMAT_TEXT, max_rows, out);
  if (fw_profile_has_addresses(selection->profile)) {
    g_autoptr(FwTable) objects = fw_objects_table(selection);

    fputc('\n', out);
    fw_write_table(objects, FW_FORMAT_TEXT, max_rows, out);
  }
}

static void
write_largest_sites(FwSelection *selection, guint max_rows, FILE *out)
{
  g_autoptr(FwTable) sites = fw_allocations_table(selection, FW_MEASURE_PEAK);

  if (sites->n_rows == 0)
    return;
  fputc('\n', out);
  fw_write_table(sites, FW_FORMAT_TEXT, max_rows, out);
}

static void
write_remarks(const char *prefix, const GPtrArray *remarks, FILE *out)
{
  for (guint i = 0; i < remarks->len; i++)
    fprintf(out, "%s %s\n", prefix, (const char *)remarks->pdata[i]);
}

static void
write_text(const FwSummary *summary, FwSelection *selection, guint max_rows, FILE *out)
{
  write_facts(summary->facts, out);
  fputc('\n', out);
  fw_write_table(summary->events, FW_FORMAT_TEXT, 0, out);
  fputc('\n', out);
  if (summary->wall_time && summary->wall_time->n_rows > 0) {
    fw_write_table(summary->wall_time, FW_FORMAT_TEXT, 0, out);
    fputc('\n', out);
  }
  write_hottest(selection, max_rows ? max_rows : HOTTEST_ROWS, out);
  if (summary->heap)
    write_largest_sites(selection, max_rows ? max_rows : LARGEST_SITES, out);
  if (summary->warnings->len > 0 || summary->notes->len > 0)
    fputc('\n', out);
  write_remarks(_("Warning:"), summary->warnings, out);
  write_remarks(_("Note:"), summary->notes, out);
}

/* Starts a member of the JSON object, other than the first. */
static void
write_key(const char *key, FILE *out)
{
  fprintf(out, ",\n\"%s\": ", key);
}

static void
write_string_member(const char *key, const char *text, FILE *out)
{
  write_key(key, out);
  fw_write_json_string(text, out);
}

static void
write_count_member(const char *key, guint64 count, FILE *out)
{
  write_key(key, out);
  fprintf(out, "%" G_GUINT64_FORMAT, count);
}

/* The session keeps all its metadata as text, also numbers. */
static void
write_meta_number_member(const FwProfile *profile, const char *key, FILE *out)
{
  const char *text = fw_profile_meta(profile, key);

  write_key(key, out);
  if (text)
    fprintf(out, "%d", (int)g_ascii_strtoll(text, NULL, 10));
  else
    fputs("null", out);
}

static void
write_list_member(const char *key, const GPtrArray *strings, FILE *out)
{
  write_key(key, out);
  fputc('[', out);
  for (guint i = 0; i < strings->len; i++) {
    if (i > 0)
      fputs(", ", out);
    fw_write_json_string(strings->pdata[i], out);
  }
  fputc(']', out);
}

/* The members NAME_bytes, NAME_margin and NAME_count. */
static void
write_block_sum(const char *name, const FwBlockSum *sum, FILE *out)
{
  fprintf(out,
          ", \"%s_bytes\": %" G_GUINT64_FORMAT ", \"%s_margin\": %" G_GUINT64_FORMAT
          ", \"%s_count\": %" G_GUINT64_FORMAT,
          name, sum->bytes, name, fw_block_sum_margin(sum), name, sum->blocks);
}

static void
write_heap_member(const FwHeapTotals *heap, const FwProfile *profile, FILE *out)
{
  write_key("heap", out);
  fprintf(out, "{\"basis\": \"%s\", \"samples\": %" G_GUINT64_FORMAT ", \"sites\": %u",
          fw_profile_heap_basis(profile), heap->sums.allocated.samples, heap->n_sites);
  write_block_sum("allocated", &heap->sums.allocated, out);
  write_block_sum("temporary", &heap->sums.temporary, out);
  write_block_sum("peak", &heap->sums.at_peak, out);
  write_block_sum("end", &heap->sums.at_end, out);
  fprintf(out, ", \"peak_time_ns\": %" G_GUINT64_FORMAT ", \"peak_resident_bytes\": ",
          heap->peak.time_ns);
  if (heap->resident_bytes > 0)
    fprintf(out, "%" G_GUINT64_FORMAT "}", heap->resident_bytes);
  else
    fputs("null}", out);
}

static void
write_own_share(const FwOwnShare *share, FILE *out)
{
  double fraction = (double)share->own.cost / (double)share->all.cost;
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  write_count_member("own_work_samples", share->own.samples, out);
  write_key("own_work_share", out);
  fputs(g_ascii_formatd(text, sizeof text, "%.6f", fraction), out);
}

static void
write_json(const FwSummary *summary, const FwSelection *selection, FILE *out)
{
  static const char *const meta_keys[] = {FW_META_TARGET, FW_META_STATE, FW_META_SOURCE,
                                          FW_META_DATE,   FW_META_HOST,  FW_META_KERNEL,
                                          FW_META_ARCH,   FW_META_CPU,   FW_META_GRANT};
  const FwProfile *profile = selection->profile;

  fputs("{\n\"event\": ", out);
  fw_write_json_string(selection->event->name, out);
  write_string_member("filter", *selection->filter ? selection->filter : NULL, out);
  for (guint i = 0; i < G_N_ELEMENTS(meta_keys); i++)
    write_string_member(meta_keys[i], fw_profile_meta(profile, meta_keys[i]), out);
  write_meta_number_member(profile, FW_META_EXIT_STATUS, out);
  write_meta_number_member(profile, FW_META_EXIT_SIGNAL, out);
  write_count_member("duration_ns", profile->end_ns - profile->start_ns, out);
  write_count_member("samples", selection->n_samples, out);
  write_count_member("stacks", summary->stacks, out);
  write_count_member("complete_stacks", summary->complete_stacks, out);
  write_count_member("frames", summary->frames, out);
  write_count_member("named_frames", summary->named_frames, out);
  if (summary->own_share.was_measured)
    write_own_share(&summary->own_share, out);
  write_list_member("warnings", summary->warnings, out);
  write_list_member("notes", summary->notes, out);
  write_key("events", out);
  fw_write_table(summary->events, FW_FORMAT_JSON, 0, out);
  write_key("simulated", out);
  fputs(fw_profile_is_simulated(profile) ? "true" : "false", out);
  write_string_member(FW_META_CACHES, fw_profile_meta(profile, FW_META_CACHES), out);
  if (summary->wall_time) {
    write_key("wall_time", out);
    fw_write_table(summary->wall_time, FW_FORMAT_JSON, 0, out);
  }
  if (summary->heap)
    write_heap_member(summary->heap, profile, out);
  fputs("\n}\n", out);
}

void
fw_write_summary(const FwSummary *summary, FwSelection *selection, FwFormat format, guint max_rows,
                 FILE *out)
{
  if (format == FW_FORMAT_JSON)
    write_json(summary, selection, out);
  else
    write_text(summary, selection, max_rows, out);
}
