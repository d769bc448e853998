#include "export/tables.h"

#include "base/text.h"

#include <json-glib/json-glib.h>
#include <math.h>

/* One long name should not push every other row's later columns off the screen. */
#define MAX_PADDED_WIDTH 48
/* The widths of columns come from the first rows, so that a long table is formatted only once. */
#define MAX_MEASURED_ROWS 10000

#define UNIT_SEPARATOR 0x1f
/* In UTF-8, the C1 controls U+0080 to U+009F are this byte followed by their own number. */
#define C1_FIRST_BYTE 0xc2
#define C1_LAST 0x9f

#define PERCENT_FORMAT "%.4f"
#define REAL_FORMAT "%.15g"
/* Enough digits to give back the very same double. */
#define EXACT_REAL_FORMAT "%.17g"

/* The spaces before a function in a tree, for each level. */
#define TREE_INDENT 2

static guint
row_at(const guint32 *order, guint position)
{
  return order ? order[position] : position;
}

/* CSV and JSON */

void
fw_write_json_string(const char *text, FILE *out)
{
  g_autoptr(JsonNode) node = NULL;
  g_autofree char *quoted = NULL;

  if (!text) {
    fputs("null", out);
    return;
  }
  node = json_node_init_string(json_node_alloc(), text);
  quoted = json_to_string(node, FALSE);
  /* json-glib does not escape U+001F, or the C1 controls, which terminals obey. */
  for (const guchar *p = (const guchar *)quoted; *p; p++) {
    if (*p == UNIT_SEPARATOR) {
      fprintf(out, "\\u%04x", *p);
    } else if (p[0] == C1_FIRST_BYTE && p[1] <= C1_LAST) {
      p++;
      fprintf(out, "\\u%04x", *p);
    } else {
      putc_unlocked(*p, out);
    }
  }
}

static gboolean
is_negative_number(const char *text)
{
  const char *digits = text + 1;

  return text[0] == '-' && *digits != '\0' && strspn(digits, "0123456789.") == strlen(digits);
}

/* Whether a spreadsheet would run @text as a formula. */
static gboolean
is_formula(const char *text)
{
  const char *start = text + strspn(text, " ");

  return *start != '\0' && strchr("=+-@", *start) && !is_negative_number(start);
}

static void
write_csv_string(const char *text, FILE *out)
{
  g_autofree char *printable = fw_printable(text);
  gboolean needs_apostrophe = is_formula(printable);
  /* The quotes tell an empty text from a missing one. */
  gboolean needs_quotes = needs_apostrophe || *printable == '\0' || strpbrk(printable, ",;\"");

  if (!needs_quotes) {
    fputs(printable, out);
    return;
  }
  putc_unlocked('"', out);
  if (needs_apostrophe)
    putc_unlocked('\'', out);
  for (const char *p = printable; *p; p++) {
    if (*p == '"')
      putc_unlocked('"', out);
    putc_unlocked(*p, out);
  }
  putc_unlocked('"', out);
}

static void
write_real(const char *format, double value, FILE *out)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* JSON can spell only finite numbers. */
  if (!isfinite(value))
    value = copysign(G_MAXDOUBLE, value);
  fputs(g_ascii_formatd(text, sizeof text, format, value), out);
}

static void
write_unsigned(guint64 number, FILE *out)
{
  fprintf(out, "%" G_GUINT64_FORMAT, number);
}

static void
write_signed(guint64 number, FILE *out)
{
  fprintf(out, "%" G_GINT64_FORMAT, (gint64)number);
}

static void
write_watched_value(const FwEvent *event, guint64 bits, FILE *out)
{
  if (event->watch.type == FW_VALUE_REAL)
    write_real(EXACT_REAL_FORMAT, fw_value_to_real(FW_VALUE_REAL, bits), out);
  else if (event->watch.type == FW_VALUE_SIGNED)
    write_signed(bits, out);
  else
    write_unsigned(bits, out);
}

static double
percentage(guint64 part, guint64 whole)
{
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* Numbers are spelt alike in CSV and JSON. Costs are in the event's unit. */
static void
write_number(const FwTable *table, FwCellType type, const FwCell *cell, FILE *out)
{
  const FwEvent *event = cell->event ? cell->event : table->selection->event;

  switch (type) {
  case FW_CELL_ID:
    write_signed(cell->number, out);
    break;
  case FW_CELL_COST:
    if (event->scale == 1)
      write_unsigned(cell->number, out);
    else
      write_real(REAL_FORMAT, (double)cell->number * event->scale, out);
    break;
  case FW_CELL_SHARE:
    write_real(PERCENT_FORMAT, percentage(cell->number, cell->whole), out);
    break;
  case FW_CELL_REAL:
    write_real(REAL_FORMAT, cell->real, out);
    break;
  case FW_CELL_CHANGE:
    write_real(REAL_FORMAT, cell->real * event->scale, out);
    break;
  case FW_CELL_POINTS:
    write_real(PERCENT_FORMAT, cell->real, out);
    break;
  case FW_CELL_VALUE:
    write_watched_value(event, cell->number, out);
    break;
  default:
    write_unsigned(cell->number, out);
    break;
  }
}

static void
write_csv_cell(const FwTable *table, FwCellType type, const FwCell *cell, FILE *out)
{
  if (!cell->is_set)
    return;
  if (fw_cell_type_is_text(type)) {
    g_autofree char *text = fw_cell_text(cell);

    write_csv_string(text, out);
  } else if (type == FW_CELL_ADDRESS) {
    fprintf(out, "0x%" G_GINT64_MODIFIER "x", cell->number);
  } else {
    write_number(table, type, cell, out);
  }
}

static void
write_csv(const FwTable *table, const guint32 *order, FILE *out)
{
  const FwColumn *columns = table->kind->columns;
  FwCell cells[FW_MAX_COLUMNS];

  for (guint i = 0; columns[i].key; i++) {
    if (i > 0)
      putc_unlocked(',', out);
    fputs(columns[i].key, out);
  }
  putc_unlocked('\n', out);
  for (guint row = 0; row < table->n_rows && !ferror(out); row++) {
    table->kind->get_row(table, row_at(order, row), cells);
    for (guint i = 0; columns[i].key; i++) {
      if (i > 0)
        putc_unlocked(',', out);
      write_csv_cell(table, columns[i].type, &cells[i], out);
    }
    putc_unlocked('\n', out);
  }
}

static void
write_json_cell(const FwTable *table, FwCellType type, const FwCell *cell, FILE *out)
{
  if (!cell->is_set) {
    fputs("null", out);
  } else if (fw_cell_type_is_text(type)) {
    g_autofree char *text = fw_cell_text(cell);

    fw_write_json_string(text, out);
  } else if (type == FW_CELL_ADDRESS) {
    /* An address is a string, because readers of JSON round numbers to 53 bits. */
    fprintf(out, "\"0x%" G_GINT64_MODIFIER "x\"", cell->number);
  } else {
    write_number(table, type, cell, out);
  }
}

static void
write_json(const FwTable *table, const guint32 *order, FILE *out)
{
  const FwColumn *columns = table->kind->columns;
  FwCell cells[FW_MAX_COLUMNS];

  fputs("[", out);
  for (guint row = 0; row < table->n_rows && !ferror(out); row++) {
    table->kind->get_row(table, row_at(order, row), cells);
    if (row > 0)
      fputs(",", out);
    fputs("\n  {", out);
    for (guint i = 0; columns[i].key; i++) {
      if (i > 0)
        fputs(", ", out);
      fprintf(out, "\"%s\": ", columns[i].key);
      write_json_cell(table, columns[i].type, &cells[i], out);
    }
    fputs("}", out);
  }
  fputs("\n]\n", out);
}

/* Text */

/* The columns that people see. */
typedef struct {
  FwShownColumns shown;
  int widths[FW_MAX_COLUMNS]; /* in characters */
} TextLayout;

/* This and the next return a text for each column of @layout. */
static GStrv
format_heading(const FwTable *table, const TextLayout *layout)
{
  GStrv texts = g_new0(char *, layout->shown.n_columns + 1);

  for (guint i = 0; i < layout->shown.n_columns; i++)
    texts[i] = g_strdup(fw_table_title(table, &table->kind->columns[layout->shown.indexes[i]]));
  return texts;
}

static GStrv
format_row(const FwTable *table, const TextLayout *layout, guint row)
{
  GStrv texts = g_new0(char *, layout->shown.n_columns + 1);
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  for (guint i = 0; i < layout->shown.n_columns; i++) {
    guint index = layout->shown.indexes[i];
    const FwColumn *column = &table->kind->columns[index];

    texts[i] = fw_table_format(table, column, &cells[index]);
    if (table->kind->get_branch && fw_cell_type_is_branch(column->type)) {
      g_autofree char *name = texts[i];
      int indent = TREE_INDENT * (int)table->kind->get_branch(table, row).depth;

      texts[i] = g_strdup_printf("%*s%s", indent, "", name);
    }
  }
  return texts;
}

static void
widen_columns(TextLayout *layout, char *const *texts)
{
  for (guint i = 0; i < layout->shown.n_columns; i++) {
    int length = (int)g_utf8_strlen(texts[i], -1);

    layout->widths[i] = MAX(layout->widths[i], MIN(length, MAX_PADDED_WIDTH));
  }
}

static TextLayout
lay_out_text(const FwTable *table, const guint32 *order, guint n_rows)
{
  TextLayout layout = {.shown = fw_table_shown_columns(table)};
  g_auto(GStrv) heading = format_heading(table, &layout);

  widen_columns(&layout, heading);
  for (guint row = 0; row < MIN(n_rows, MAX_MEASURED_ROWS); row++) {
    g_auto(GStrv) texts = format_row(table, &layout, row_at(order, row));

    widen_columns(&layout, texts);
  }
  return layout;
}

/* Text is aligned to the left, and numbers to the right. A name that is too long for the first
 * column gets a line of its own, so that the numbers stay under their headings. */
static void
write_text_line(const FwTable *table, const TextLayout *layout, char *const *texts, FILE *out)
{
  g_autoptr(GString) line = g_string_new(NULL);

  for (guint i = 0; i < layout->shown.n_columns; i++) {
    FwCellType type = table->kind->columns[layout->shown.indexes[i]].type;
    int length = (int)g_utf8_strlen(texts[i], -1);
    int padding = MAX(layout->widths[i] - length, 0);

    if (i == 0 && fw_cell_type_is_text(type) && length > layout->widths[i])
      g_string_append_printf(line, "%s\n%*s  ", texts[i], layout->widths[i], "");
    else if (fw_cell_type_is_text(type))
      g_string_append_printf(line, "%s%*s  ", texts[i], padding, "");
    else
      g_string_append_printf(line, "%*s%s  ", padding, "", texts[i]);
  }
  fprintf(out, "%s\n", g_strchomp(line->str));
}

static void
write_text(const FwTable *table, const guint32 *order, guint max_rows, FILE *out)
{
  guint n_rows = max_rows ? MIN(table->n_rows, max_rows) : table->n_rows;
  guint n_left_out = table->n_rows - n_rows;
  TextLayout layout = lay_out_text(table, order, n_rows);
  g_auto(GStrv) heading = format_heading(table, &layout);

  write_text_line(table, &layout, heading, out);
  for (guint row = 0; row < n_rows && !ferror(out); row++) {
    g_auto(GStrv) texts = format_row(table, &layout, row_at(order, row));

    write_text_line(table, &layout, texts, out);
  }
  if (n_left_out > 0) {
    fprintf(out, ngettext("… and %u more row", "… and %u more rows", n_left_out), n_left_out);
    fputc('\n', out);
  }
  if (table->note)
    fprintf(out, "\n%s\n", table->note);
}

void
fw_write_table_in_order(const FwTable *table, const guint32 *order, FwFormat format, guint max_rows,
                        FILE *out)
{
  if (format == FW_FORMAT_CSV)
    write_csv(table, order, out);
  else if (format == FW_FORMAT_JSON)
    write_json(table, order, out);
  else
    write_text(table, order, max_rows, out);
}

void
fw_write_table(const FwTable *table, FwFormat format, guint max_rows, FILE *out)
{
  fw_write_table_in_order(table, NULL, format, max_rows, out);
}
