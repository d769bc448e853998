#include "export/tables.h"

#include "base/text.h"
#include "export/text-table.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define UNIT_SEPARATOR 0x1f
/* In UTF-8, the C1 controls U+0080 to U+009F are this byte followed by their own number. */
#define C1_FIRST_BYTE 0xc2
#define C1_LAST 0x9f

#define PERCENT_FORMAT "%.4f"
#define REAL_FORMAT "%.15g"
/* Enough digits to give back the very same double. */
#define EXACT_REAL_FORMAT "%.17g"

static guint
row_at(const guint32 *order, guint position)
{
  return order ? order[position] : position;
}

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
  const char *basis = fw_table_basis(table);
  FwCell cells[FW_MAX_COLUMNS];

  for (guint i = 0; columns[i].key; i++) {
    if (i > 0)
      putc_unlocked(',', out);
    fputs(columns[i].key, out);
  }
  if (basis)
    fputs(",basis", out);
  putc_unlocked('\n', out);
  for (guint row = 0; row < table->n_rows && !ferror(out); row++) {
    table->kind->get_row(table, row_at(order, row), cells);
    for (guint i = 0; columns[i].key; i++) {
      if (i > 0)
        putc_unlocked(',', out);
      write_csv_cell(table, columns[i].type, &cells[i], out);
    }
    if (basis)
      fprintf(out, ",%s", basis);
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
  const char *basis = fw_table_basis(table);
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
    if (basis)
      fprintf(out, ", \"basis\": \"%s\"", basis);
    fputs("}", out);
  }
  fputs("\n]\n", out);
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
    fw_write_text_table(table, order, max_rows, out);
}

void
fw_write_table(const FwTable *table, FwFormat format, guint max_rows, FILE *out)
{
  fw_write_table_in_order(table, NULL, format, max_rows, out);
}
