/* All but the flame graph is plain markup. Each part that could grow with the session has a limit,
 * and together those keep the file under 5 MB. What does not fit is listed at the end.
 *
 * Names are escaped wherever they go in. As a second guard, the page's policy lets the browser run
 * only our own script, which it knows by its hash, and fetch nothing. */
#include "export/html-page.h"

#include "analysis/calls/change-text.h"
#include "base/text.h"
#include "export/html-graph.h"
#include "export/picture-view.h"
#include "views/registry.h"

#define MAX_LINES 30 /* of warnings, notes or findings */
#define MAX_ROWS 1000
#define MAX_TABLE_BYTES 600000
#define MAX_PICTURE_BYTES 1600000 /* of all together, in Base64 */
#define PICTURE_WIDTH 1200
#define SHA256_BYTES 32

static const char script[] = {
#include "export/page.js.inc"
};

static const char style[] = {
#include "export/page.css.inc"
};

static void
add_head(FwPageText *page, const char *title)
{
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *hash = NULL;
  guint8 digest[SHA256_BYTES];
  gsize length = sizeof digest;

  g_checksum_update(checksum, (const guchar *)script, -1);
  g_checksum_get_digest(checksum, digest, &length);
  hash = g_base64_encode(digest, length);
  fw_page_add(page,
              "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
              "img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
              /* Translators: the code of your language, such as “de”. */
              C_("language of the page", "en"), hash);
  fw_page_add_text(page, "<title>", title, " – Flamewatch</title>\n");
  g_string_append_printf(page->html, "<style>\n%s</style>\n</head>\n<body>\n", style);
}

static void
begin_section(FwPageText *page, const char *id, const char *title)
{
  fw_page_add(page, "<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
}

static void
end_section(FwPageText *page)
{
  fw_page_add(page, "</section>\n");
}

static void
add_paragraphs(FwPageText *page, const char *open, const GPtrArray *lines)
{
  for (guint i = 0; i < MIN(lines->len, MAX_LINES); i++)
    fw_page_add_text(page, open, lines->pdata[i], "</p>\n");
  if (lines->len > MAX_LINES)
    fw_page_omit(page, _("Remarks and warnings that are left out: %u."), lines->len - MAX_LINES);
}

static gboolean
has_line(GPtrArray *lines, const char *line)
{
  return g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL);
}

/* The captions of a flame graph's picture, with the overall change and the warnings set apart. */
static void
add_header(FwPageText *page, FwSelection *selection, const char *title, const char *verdict,
           const FwSummary *summary)
{
  g_autoptr(GPtrArray) captions = fw_make_captions(fw_view_find("flame"), selection);
  g_autoptr(GPtrArray) headlines =
      selection->baseline ? fw_comparison_headlines(selection) : g_ptr_array_new();
  g_autoptr(GPtrArray) plain = g_ptr_array_new();

  for (guint i = 0; i < captions->len; i++) {
    char *line = captions->pdata[i];

    if (strcmp(line, title) != 0 && !has_line(headlines, line) &&
        !has_line(summary->warnings, line))
      g_ptr_array_add(plain, line);
  }
  fw_page_add_text(page, "<header>\n<h1>", title, "</h1>\n");
  if (verdict)
    fw_page_add_text(page, "<p class=\"overall\">", verdict, "</p>\n");
  add_paragraphs(page, "<p class=\"overall\">", headlines);
  add_paragraphs(page, "<p>", plain);
  add_paragraphs(page, "<p class=\"warning\">", summary->warnings);
  if (selection->baseline) {
    g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection->baseline);
    g_autofree char *open = g_markup_printf_escaped("<p class=\"warning\">%s ", _("Baseline:"));

    add_paragraphs(page, open, warnings);
  }
  fw_page_add(page, "</header>\n");
}

static void
add_prose(FwPageText *page, const char *prose)
{
  g_auto(GStrv) parts = g_strsplit(prose, FW_NAME_MARK, -1);

  for (guint i = 0; parts[i]; i++) {
    gboolean is_name = i % 2 == 1;

    fw_page_add_text(page, is_name ? "<code>" : "", parts[i], is_name ? "</code>" : "");
  }
}

static void
add_finding(FwPageText *page, const FwFinding *finding)
{
  const char *basis = fw_basis_title(finding->basis);

  fw_page_add(page, "<article>\n<h3>%s", finding->title);
  if (basis)
    fw_page_add(page, " <small title=\"%s\">%s</small>", fw_basis_explain(finding->basis), basis);
  fw_page_add(page, "</h3>\n<p>");
  add_prose(page, finding->sentence);
  fw_page_add(page, "</p>\n<p class=\"faint\">");
  add_prose(page, finding->evidence);
  fw_page_add(page, " %s</p>\n</article>\n", finding->advice);
}

static void
add_remarks(FwPageText *page, const FwFindings *findings, FwOutcome outcome)
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < findings->remarks->len; i++) {
    const FwRemark *remark = &g_array_index(findings->remarks, FwRemark, i);
    g_autofree char *text = NULL;

    if (remark->outcome != outcome)
      continue;
    if (!has_any)
      fw_page_add(page, "<details><summary>%s</summary><dl>\n", fw_outcome_title(outcome));
    has_any = TRUE;
    text = fw_prose_to_text(remark->text);
    fw_page_add(page, "<dt>%s</dt>", remark->check);
    fw_page_add_text(page, "<dd>", text, "</dd>\n");
  }
  if (has_any)
    fw_page_add(page, "</dl></details>\n");
}

static void
add_findings(FwPageText *page, FwSelection *selection, const FwViewOptions *options)
{
  g_autoptr(FwFindings) findings = fw_findings_new(selection, options->only_this_event, NULL, NULL);
  guint n_findings = findings->list->len;

  begin_section(page, "findings", _("Findings"));
  if (n_findings == 0)
    fw_page_add(page, "<p>%s</p>\n", fw_findings_why_none(findings));
  for (guint i = 0; i < MIN(n_findings, MAX_LINES); i++)
    add_finding(page, fw_findings_get(findings, i));
  if (n_findings > MAX_LINES)
    fw_page_omit(page, _("Findings that are left out: %u."), n_findings - MAX_LINES);
  add_remarks(page, findings, FW_OUTCOME_CLEAR);
  add_remarks(page, findings, FW_OUTCOME_UNKNOWN);
  end_section(page);
}

static gboolean
is_change(const FwColumn *column)
{
  return column->type == FW_CELL_CHANGE || column->type == FW_CELL_POINTS;
}

static const char *
class_of_heading(const FwColumn *column)
{
  if (column->type == FW_CELL_FUNCTION)
    return "function";
  return fw_cell_type_is_text(column->type) ? "" : "figure";
}

static const char *
class_of_cell(const FwColumn *column, const FwCell *cell)
{
  if (cell->is_noise || !cell->is_set)
    return "faint";
  if (column->type == FW_CELL_FUNCTION)
    return "function";
  if (is_change(column))
    return cell->real > 0 ? "more" : "less";
  return "";
}

/* The script sorts figures by their `data-value`. */
static void
add_cell(FwPageText *page, const FwTable *table, const FwColumn *column, const FwCell *cell)
{
  g_autofree char *text = fw_table_format(table, column, cell);
  gboolean is_real = is_change(column) || column->type == FW_CELL_REAL;
  char value[G_ASCII_DTOSTR_BUF_SIZE];

  fw_page_add(page, "<td class=\"%s\"", class_of_cell(column, cell));
  if (!fw_cell_type_is_text(column->type)) {
    g_ascii_formatd(value, sizeof value, "%.9g", is_real ? cell->real : (double)cell->number);
    fw_page_add(page, " data-value=\"%s\"", value);
  }
  fw_page_add_text(page, ">", text, "</td>");
}

static void
add_table(FwPageText *page, FwSelection *selection, const FwViewOptions *options)
{
  const FwView *view = fw_view_find(selection->baseline ? "changes" : "functions");
  g_autoptr(FwTable) table = fw_view_make_table(view, selection, options, NULL);
  FwShownColumns shown = fw_table_shown_columns(table);
  gsize start = page->html->len;
  guint row;

  begin_section(page, "functions", _(view->title));
  fw_page_add(page, "<div class=\"scroller\"><table>\n<thead><tr>");
  for (guint i = 0; i < shown.n_columns; i++) {
    const FwColumn *column = &table->kind->columns[shown.indexes[i]];

    fw_page_add(page, "<th class=\"%s\"><button type=\"button\">%s</button></th>",
                class_of_heading(column), fw_table_title(table, column));
  }
  fw_page_add(page, "</tr></thead>\n<tbody>\n");
  for (row = 0; row < MIN(table->n_rows, MAX_ROWS) && page->html->len - start < MAX_TABLE_BYTES;
       row++) {
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    fw_page_add(page, "<tr>");
    for (guint i = 0; i < shown.n_columns; i++)
      add_cell(page, table, &table->kind->columns[shown.indexes[i]], &cells[shown.indexes[i]]);
    fw_page_add(page, "</tr>\n");
  }
  fw_page_add(page, "</tbody>\n</table></div>\n");
  end_section(page);
  if (row < table->n_rows) {
    g_autofree char *kept = fw_format_count(row);
    g_autofree char *all = fw_format_count(table->n_rows);

    fw_page_omit(page, _("The table has only the first %s of %s functions."), kept, all);
  }
}

/* In Base64. NULL if the view cannot be drawn. */
static char *
draw(const FwView *view, FwSelection *selection, const FwViewOptions *options, gboolean is_dark)
{
  FwPictureFile file = {.format = FW_FORMAT_PNG, .width = PICTURE_WIDTH, .is_dark = is_dark};
  g_autofree char *png = NULL;
  size_t length;
  FILE *out = open_memstream(&png, &length);
  gboolean is_drawn = fw_write_picture_view(view, selection, options, &file, out, NULL);

  fclose(out);
  return is_drawn ? g_base64_encode((const guchar *)png, length) : NULL;
}

/* It takes the bytes that it needs from @room. The dark picture is the first to go. */
static void
add_picture(FwPageText *page, const FwView *view, FwSelection *given, const FwViewOptions *options,
            gsize *room)
{
  g_autoptr(FwSelection) selection = fw_view_select(view, given, options, NULL);
  g_autofree char *light = NULL;
  g_autofree char *dark = NULL;

  if (!selection || selection->n_samples == 0)
    return;
  light = draw(view, selection, options, FALSE);
  if (!light)
    return;
  if (strlen(light) > *room) {
    fw_page_omit(page, _("The picture “%s” is too large. “export --view %s” draws it."),
                 _(view->title), view->name);
    return;
  }
  *room -= strlen(light);
  dark = draw(view, selection, options, TRUE);

  begin_section(page, view->name, _(view->title));
  fw_page_add(page, "<div class=\"scroller\"><picture>\n");
  if (strlen(dark) <= *room) {
    *room -= strlen(dark);
    fw_page_add(
        page,
        "<source media=\"(prefers-color-scheme: dark)\" srcset=\"data:image/png;base64,%s\">\n",
        dark);
  }
  fw_page_add(page, "<img alt=\"%s\" src=\"data:image/png;base64,%s\">\n</picture></div>\n",
              _(view->title), light);
  end_section(page);
}

static void
add_pictures(FwPageText *page, FwSelection *selection, const FwViewOptions *options)
{
  static const char *const names[] = {"heatmap", "timeline", "heap", "chart"};
  gsize room = MAX_PICTURE_BYTES;

  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    add_picture(page, fw_view_find(names[i]), selection, options, &room);
}

static void
add_facts(FwPageText *page, const FwSummary *summary)
{
  begin_section(page, "facts", _("Recording"));
  fw_page_add(page, "<dl>\n");
  for (guint i = 0; i < summary->facts->len; i++) {
    const FwFact *fact = &g_array_index(summary->facts, FwFact, i);

    fw_page_add(page, "<dt>%s</dt>", fact->title);
    fw_page_add_text(page, "<dd>", fact->text, "</dd>\n");
  }
  fw_page_add(page, "</dl>\n");
  add_paragraphs(page, "<p class=\"faint\">", summary->notes);
  end_section(page);
}

static void
add_omissions(FwPageText *page, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;

  if (selection->baseline)
    fw_page_omit(page, _("Only the flame graph and the table compare. The rest is about one run of "
                         "the new version."));
  if (profile->events->len > 1)
    fw_page_omit(page, _("The flame graph and the table are of the event %s alone."),
                 selection->event->name);
  if (!profile->is_summed)
    fw_page_omit(page, _("Single samples, source code and machine code are only in the session."));
  if (page->omissions->len == 0)
    return;
  begin_section(page, "omissions", _("Left Out"));
  fw_page_add(page, "<ul>\n");
  for (guint i = 0; i < page->omissions->len; i++)
    fw_page_add_text(page, "<li>", page->omissions->pdata[i], "</li>\n");
  fw_page_add(page, "</ul>\n");
  end_section(page);
}

static const char *
title_of(const FwProfile *profile)
{
  const char *target = fw_profile_meta(profile, FW_META_TARGET);
  const char *imported = fw_profile_meta(profile, FW_META_IMPORTED);

  if (target)
    return target;
  return imported ? imported : _("Profile");
}

void
fw_write_html(FwSelection *selection, const FwViewOptions *options, const char *verdict, FILE *out)
{
  g_autoptr(GString) html = g_string_new(NULL);
  g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(FwSummary) summary = fw_summary_new(selection);
  const char *title = title_of(selection->profile);
  FwPageText page = {.html = html, .omissions = omissions};

  add_head(&page, title);
  add_header(&page, selection, title, verdict, summary);
  /* A comparison is opened for its changes. */
  if (!selection->baseline)
    add_findings(&page, selection, options);
  begin_section(&page, "flame", _("Flame Graph"));
  fw_page_add_graph(&page, selection, options->tree);
  end_section(&page);
  add_table(&page, selection, options);
  if (selection->baseline)
    add_findings(&page, selection, options);
  add_pictures(&page, selection, options);
  add_facts(&page, summary);
  add_omissions(&page, selection);
  fw_page_add(&page, "<footer>Flamewatch %s</footer>\n", FW_VERSION);
  g_string_append_printf(html, "<script>%s</script>\n</body>\n</html>\n", script);
  fwrite(html->str, 1, html->len, out);
}
