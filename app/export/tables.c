#include "base/text.h"
#include "export/formats.h"

#include <json-glib/json-glib.h>
#include <math.h>

/* One long name should not push every other row's later columns off the screen. */
#define MAX_PADDED_WIDTH 48

void
fw_write_json_string(const char *text, FILE *out)
{
  g_autoptr(JsonNode) node = text ? json_node_init_string(json_node_alloc(), text)
                                  : json_node_init_null(json_node_alloc());
  g_autofree char *quoted = json_to_string(node, FALSE);

  /* json-glib leaves U+001F as it is, and the controls above ASCII, which terminals obey. */
  for (const guchar *p = (const guchar *)quoted; *p; p++) {
    if (*p == 0x1f || (p[0] == 0xc2 && p[1] < 0xa0))
      fprintf(out, "\\u%04x", *p == 0x1f ? *p : *++p);
    else
      putc_unlocked(*p, out);
  }
}

static void
write_csv_string(const char *text, FILE *out)
{
  g_autofree char *printable = fw_printable(text);
  const char *first = printable + strspn(printable, " ");
  /* A spreadsheet would run these as a formula. A negative number is only a number. */
  gboolean is_formula =
      *first && strchr("=+-@", *first) &&
      !(*first == '-' && first[1] && first[1 + strspn(first + 1, "0123456789.")] == '\0');
  gboolean needs_quotes = is_formula || !*printable || strpbrk(printable, ",;\"") != NULL;

  fputs(needs_quotes ? "\"" : "", out);
  fputs(is_formula ? "'" : "", out);
  for (const char *p = printable; *p; p++)
    fwrite_unlocked(*p == '"' ? "\"\"" : p, 1, *p == '"' ? 2 : 1, out);
  fputs(needs_quotes ? "\"" : "", out);
}

static void
write_real(const char *format, double value, FILE *out)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  fputs(g_ascii_formatd(text, sizeof text, format,
                        isfinite(value) ? value : copysign(G_MAXDOUBLE, value)),
        out);
}

static void
write_value(const FwTable *table, const FwColumn *column, const FwCell *cell, gboolean is_json,
            FILE *out)
{
  const FwEvent *event = cell->event ? cell->event : table->selection->event;
  g_autofree char *text = NULL;

  if (!cell->is_set)
    fputs(is_json ? "null" : "", out);
  else if (fw_cell_type_is_text(column->type))
    (is_json ? fw_write_json_string : write_csv_string)(text = fw_cell_text(cell), out);
  else if (column->type == FW_CELL_ADDRESS) /* as text, because JSON's readers round at 53 bits */
    fprintf(out, is_json ? "\"0x%" G_GINT64_MODIFIER "x\"" : "0x%" G_GINT64_MODIFIER "x",
            cell->number);
  else if (column->type == FW_CELL_VALUE && event->watch.type == FW_VALUE_REAL)
    write_real("%.17g", fw_value_to_real(FW_VALUE_REAL, cell->number), out);
  else if (column->type == FW_CELL_CHANGE || column->type == FW_CELL_POINTS)
    write_real(column->type == FW_CELL_POINTS ? "%.4f" : "%.15g",
               cell->real * (column->type == FW_CELL_POINTS ? 1 : event->scale), out);
  else if (column->type == FW_CELL_SHARE)
    write_real("%.4f", cell->whole ? 100.0 * (double)cell->number / (double)cell->whole : 0, out);
  else if (column->type == FW_CELL_REAL || (column->type == FW_CELL_COST && event->scale != 1))
    write_real("%.15g",
               column->type == FW_CELL_REAL ? cell->real : (double)cell->number * event->scale,
               out);
  else if (column->type == FW_CELL_ID ||
           (column->type == FW_CELL_VALUE && event->watch.type == FW_VALUE_SIGNED))
    fprintf(out, "%" G_GINT64_FORMAT, (gint64)cell->number);
  else
    fprintf(out, "%" G_GUINT64_FORMAT, cell->number);
}

static void
write_for_programs(const FwTable *table, gboolean is_json, FILE *out)
{
  const FwColumn *columns = table->kind->columns;
  FwCell cells[FW_MAX_COLUMNS];

  for (guint i = 0; columns[i].key && !is_json; i++)
    fprintf(out, "%s%s", columns[i].key, columns[i + 1].key ? "," : "\n");
  fputs(is_json ? "[" : "", out);
  for (guint row = 0; row < table->n_rows && !ferror(out); row++) {
    table->kind->get_row(table, row, cells);
    fputs(!is_json ? "" : row ? ",\n  {" : "\n  {", out);
    for (guint i = 0; columns[i].key; i++) {
      if (is_json)
        fprintf(out, "\"%s\": ", columns[i].key);
      write_value(table, &columns[i], &cells[i], is_json, out);
      fputs(columns[i + 1].key ? (is_json ? ", " : ",") : (is_json ? "}" : "\n"), out);
    }
  }
  fputs(is_json ? "\n]\n" : "", out);
}

/* Row -1 is the heading. Without @out it only widens @widths. */
static void
write_line(const FwTable *table, gint64 row, int *widths, FILE *out)
{
  const FwColumn *columns = table->kind->columns;
  g_autoptr(GString) line = g_string_new(NULL);
  FwCell cells[FW_MAX_COLUMNS];

  if (row >= 0)
    table->kind->get_row(table, row, cells);
  for (guint i = 0; columns[i].key; i++) {
    g_autofree char *text = !fw_table_shows(table, &columns[i]) ? NULL
                            : row < 0                           ? g_strdup(_(columns[i].title))
                                      : fw_table_format(table, &columns[i], &cells[i]);
    int length = text ? (int)g_utf8_strlen(text, -1) : 0, padding = MAX(widths[i] - length, 0);

    if (text && !out)
      widths[i] = MAX(widths[i], MIN(length, MAX_PADDED_WIDTH));
    else if (text && fw_cell_type_is_text(columns[i].type))
      g_string_append_printf(line, "%s%*s  ", text, padding, "");
    else if (text)
      g_string_append_printf(line, "%*s%s  ", padding, "", text);
  }
  if (out)
    fprintf(out, "%s\n", g_strchomp(line->str));
}

void
fw_write_table(const FwTable *table, FwFormat format, guint max_rows, FILE *out)
{
  guint n_rows = max_rows ? MIN(table->n_rows, max_rows) : table->n_rows;
  int widths[FW_MAX_COLUMNS] = {0};

  if (format != FW_FORMAT_TEXT) {
    write_for_programs(table, format == FW_FORMAT_JSON, out);
    return;
  }
  for (gint64 row = -1; row < MIN(n_rows, 10000); row++)
    write_line(table, row, widths, NULL);
  for (gint64 row = -1; row < n_rows && !ferror(out); row++)
    write_line(table, row, widths, out);
  if (n_rows < table->n_rows) {
    fprintf(out, ngettext("… and %u more row", "… and %u more rows", table->n_rows - n_rows),
            table->n_rows - n_rows);
    fputc('\n', out);
  }
}
