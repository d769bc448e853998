/* A line is a stack from its root, with semicolons between the names, and then white space and a
 * count. Names may have spaces, so the count is the line's last word.
 *
 * A session holds whole numbers and a scale for them, but counts may have fractions. So the text is
 * read twice. The first pass checks every line and finds the most decimal places that any count
 * needs. The second writes the counts in units of that last place. */
#include "import/folded/folded.h"

#include "base/text.h"
#include "model/profile.h"

#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_DECIMAL_PLACES 9
#define MAX_COUNT_BYTES 64
#define LEAST_LINES_FOR_PERIOD 5
#define LEAST_PERIOD 10000
#define MAX_QUOTED_BYTES 40
/* The sum of all counts, in units of their last place, stays below this. */
#define MAX_SCALED_TOTAL 4e18L

typedef struct {
  const char *start, *end;
} Span;

typedef struct {
  Span rest;      /* what is still to be read */
  guint64 number; /* of the last line, from 1 */
} Lines;

/* A long double holds every whole number of 64 bits. */
typedef struct {
  Span stack, count_text;
  long double count;
} Line;

static Span
trim(Span span)
{
  while (span.start < span.end && g_ascii_isspace(*span.start))
    span.start++;
  while (span.start < span.end && g_ascii_isspace(span.end[-1]))
    span.end--;
  return span;
}

static gboolean
starts_with(Span span, const char *prefix)
{
  return (gsize)(span.end - span.start) >= strlen(prefix) &&
         memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static Lines
lines_of(const GString *text)
{
  return (Lines){.rest = {.start = text->str, .end = text->str + text->len}};
}

static gboolean
is_comment(Span line)
{
  return *line.start == '#' && (line.end - line.start == 1 || g_ascii_isspace(line.start[1]));
}

/* A line ends in LF, CRLF or CR. */
static Span
take_line(Span *rest)
{
  Span line = {.start = rest->start, .end = rest->start};

  while (line.end < rest->end && *line.end != '\n' && *line.end != '\r')
    line.end++;
  rest->start = line.end;
  if (starts_with(*rest, "\r"))
    rest->start++;
  if (starts_with(*rest, "\n"))
    rest->start++;
  return line;
}

/* Finds the next line that is neither blank nor a comment. */
static gboolean
next_line(Lines *lines, Span *line)
{
  while (lines->rest.start < lines->rest.end) {
    *line = take_line(&lines->rest);
    lines->number++;
    /* Files that were joined have a mark in the middle too. */
    if (starts_with(*line, BYTE_ORDER_MARK))
      line->start += strlen(BYTE_ORDER_MARK);
    *line = trim(*line);
    if (line->start < line->end && !is_comment(*line))
      return TRUE;
  }
  return FALSE;
}

static gboolean
parse_count(Span span, long double *count)
{
  char text[MAX_COUNT_BYTES + 1] = "";
  gsize length = span.end - span.start;
  guint64 whole;
  char *end;

  if (length > MAX_COUNT_BYTES)
    return FALSE;
  memcpy(text, span.start, length);
  if (strspn(text, "0123456789.eE+-") != length)
    return FALSE;
  if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &whole, NULL)) {
    *count = whole;
    return TRUE;
  }
  *count = g_ascii_strtod(text, &end);
  return *end == '\0' && isfinite(*count) && *count >= 0;
}

/* FALSE if its last word is not a count. */
static gboolean
split_line(Span text, Line *line)
{
  const char *last_word = text.end;

  while (last_word > text.start && !g_ascii_isspace(last_word[-1]))
    last_word--;
  line->stack = trim((Span){.start = text.start, .end = last_word});
  line->count_text = (Span){.start = last_word, .end = text.end};
  return parse_count(line->count_text, &line->count);
}

gboolean
fw_folded_is_recognised(const GString *start)
{
  Lines lines = lines_of(start);
  Span text;
  Line line;

  if (memchr(start->str, '\0', start->len))
    return FALSE;
  /* One of the first two lines has to look right. */
  for (guint i = 0; i < 2 && next_line(&lines, &text); i++) {
    if (split_line(text, &line) || memchr(text.start, ';', text.end - text.start))
      return TRUE;
  }
  return FALSE;
}

static gboolean
fail_at(const char *name, guint64 number, const Line *line, GError **error)
{
  gssize length = MIN(line->count_text.end - line->count_text.start, MAX_QUOTED_BYTES);
  g_autofree char *word = g_utf8_make_valid(line->count_text.end - length, length);
  g_autofree char *printable = fw_printable(word);

  return fw_fail(error, FW_ERROR_FORMAT,
                 _("Line %llu of “%s” ends with “%s”, which is not a count. A folded stack is "
                   "names with semicolons between them, a space, and a number such as 12 or 0.5. "
                   "Correct or remove that line."),
                 (unsigned long long)number, name, printable);
}

static guint
count_decimal_places(long double count)
{
  const long double tolerance = 1e-14L; /* a double is exact to about this part of itself */
  guint places = 0;

  while (places < MAX_DECIMAL_PLACES && fabsl(count - roundl(count)) > tolerance * count) {
    count *= 10;
    places++;
  }
  return places;
}

static guint64
greatest_common_divisor(guint64 a, guint64 b)
{
  return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static gboolean
has_second_count(const Line *line)
{
  Line rest;

  return line->stack.start < line->stack.end && split_line(line->stack, &rest) &&
         rest.stack.start < rest.stack.end;
}

typedef struct {
  guint64 units;  /* the power of ten that makes the counts whole */
  guint64 period; /* what one sample seems to count, or 0 */
  gboolean has_two_counts;
} Survey;

/* The first pass. Whole counts are usually samples, and fractions cannot be. But if many counts
 * have a large common factor, they are samples times a period, such as nanoseconds. */
static gboolean
check_lines(const GString *text, const char *name, Survey *survey, GError **error)
{
  Lines lines = lines_of(text);
  long double total = 0;
  guint64 divisor = 0, n_two_counts = 0, n_lines = 0;
  guint places = 0;
  Span span;
  Line line;

  while (next_line(&lines, &span)) {
    if (!split_line(span, &line))
      return fail_at(name, lines.number, &line, error);
    places = MAX(places, count_decimal_places(line.count));
    total += line.count;
    divisor = greatest_common_divisor((guint64)MIN(line.count, MAX_SCALED_TOTAL), divisor);
    n_two_counts += has_second_count(&line);
    n_lines++;
  }
  *survey = (Survey){.units = 1, .has_two_counts = n_lines > 1 && n_two_counts == n_lines};
  for (guint i = 0; i < places && total * survey->units * 10 < MAX_SCALED_TOTAL; i++)
    survey->units *= 10;
  if (places == 0)
    survey->period = n_lines >= LEAST_LINES_FOR_PERIOD && divisor >= LEAST_PERIOD ? divisor : 1;
  return TRUE;
}

typedef struct {
  FwSums *sums;
  GHashTable *frames; /* by their interned names */
} Reader;

/* The format has no binaries, but tools mark some kinds of code with an ending. */
static FwDso *
dso_of(FwSums *sums, const char *name)
{
  static const char *const jit_endings[] = {"_[j]", "_[i]", "_[0]", "_[1]"};
  FwDso dso = {.path = "[unknown binary]", .kind = FW_CODE_PROGRAM};

  if (g_str_has_suffix(name, "_[k]"))
    dso = (FwDso){.path = "[kernel]", .kind = FW_CODE_KERNEL, .is_kernel = TRUE};
  for (guint i = 0; i < G_N_ELEMENTS(jit_endings); i++)
    if (g_str_has_suffix(name, jit_endings[i]))
      dso = (FwDso){.path = "[jit]", .kind = FW_CODE_JIT};
  dso.path = fw_sums_text(sums, dso.path, -1);
  return fw_sums_dso(sums, dso);
}

static FwFrame *
frame_of(Reader *reader, Span span)
{
  const char *name = fw_sums_text(reader->sums, span.start, span.end - span.start);
  FwFrame *frame = g_hash_table_lookup(reader->frames, name);

  if (!frame) {
    FwSymbol *symbol = fw_sums_function(reader->sums, name, dso_of(reader->sums, name));

    frame = fw_sums_frame(reader->sums, (FwFrame){.symbol = symbol});
    g_hash_table_insert(reader->frames, (gpointer)name, frame);
  }
  return frame;
}

/* From the leaf. Empty names, as after a last semicolon, are no frames. */
static void
list_frames(Reader *reader, Span stack, GPtrArray *frames)
{
  g_ptr_array_set_size(frames, 0);
  while (stack.start < stack.end && frames->len <= FW_MAX_DEPTH) {
    const char *semicolon = memrchr(stack.start, ';', stack.end - stack.start);
    Span name = trim((Span){.start = semicolon ? semicolon + 1 : stack.start, .end = stack.end});

    if (name.start < name.end)
      g_ptr_array_add(frames, frame_of(reader, name));
    stack.end = semicolon ? semicolon : stack.start;
  }
}

gboolean
fw_folded_read(const GString *text, const char *name, FwSums *sums, FwImportResult *result,
               GError **error)
{
  g_autoptr(GHashTable) frames_by_name = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  Reader reader = {.sums = sums, .frames = frames_by_name};
  FwTask *task = fw_sums_task(sums, (FwTask){.pid = -1, .tid = -1, .uid = -1, .gid = -1});
  FwEvent *event = fw_writer_add_event(fw_sums_writer(sums), "folded");
  Lines lines = lines_of(text);
  Survey survey;
  Span span;
  Line line;

  if (!check_lines(text, name, &survey, error))
    return FALSE;
  event->unit = g_strdup("counts");
  event->scale = 1 / (double)survey.units;
  event->period = survey.period;
  if (survey.has_two_counts)
    g_ptr_array_add(
        result->notes,
        g_strdup(_("Every line ends in two numbers, as in a difference of two profiles. "
                   "Only the last was taken as the count. Import the two profiles, "
                   "and compare them here.")));

  while (next_line(&lines, &span) && split_line(span, &line)) {
    double fraction = (double)(span.end - text->str) / (double)text->len;
    guint64 sum = (guint64)MIN(roundl(line.count * survey.units), (long double)G_MAXUINT64);

    list_frames(&reader, line.stack, frames);
    if (!fw_sums_add(sums, event, task, frames, sum, error) ||
        !fw_sums_report(sums, fraction, error))
      return FALSE;
  }
  return fw_sums_finish(sums, "folded", result, error);
}
