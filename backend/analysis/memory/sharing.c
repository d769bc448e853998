#include "analysis/memory/sharing.h"

#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "analysis/tables/samples.h"
#include "base/int-map.h"

/* Samples are sparse, so two threads' uses this far apart still count as simultaneous. */
#define SLACK_NS 20000000
#define MAX_LISTED 4
/* Beyond this many threads on one line, the later ones are compared only with these. */
#define MAX_COMPARED 256

enum { FALSE_SHARING = 1, TRUE_SHARING = 2 };

typedef struct {
  guint32 first;    /* sample */
  guint32 *samples; /* in the table's own array */
  guint32 n_samples, threads, sharing;
  FwTally tally;
  const char *offsets, *fields, *code;
} Line;

typedef struct {
  guint64 used, written; /* a bit for each byte */
  guint64 from_ns, to_ns;
} User;

static guint64
address_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_ADDR);
}

static gint64
tid_of(const FwProfile *profile, guint32 sample)
{
  return profile->tasks[profile->task[sample]].tid;
}

/* The kernel's memory is the same in every process. */
static gint64
owner_of(const FwProfile *profile, guint32 sample)
{
  return (gint64)address_of(profile, sample) < 0 ? -1 : profile->tasks[profile->task[sample]].pid;
}

/* A locked load is the first half of a write. */
static gboolean
writes(guint64 data_src)
{
  return (data_src & (PERF_MEM_OP_STORE | FW_DATA_SRC_LOCKED)) != 0;
}

static guint64
key_of(const FwProfile *profile, guint32 sample)
{
  return address_of(profile, sample) / FW_LINE_BYTES + ((guint64)owner_of(profile, sample) << 42);
}

static void
judge(const FwProfile *profile, Line *line)
{
  g_autoptr(GArray) users = g_array_new(FALSE, FALSE, sizeof(User));
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < line->n_samples; i++) {
    guint32 sample = line->samples[i],
            number = fw_int_map_intern(&numbers, tid_of(profile, sample), users->len + 1);
    guint64 time = fw_sample_cell(profile, sample, FW_FIELD_TIME).number;
    /* The hardware does not give the size, so only the first byte is sure. */
    guint64 size = fw_sample_cell(profile, sample, FW_FIELD_ACCESS_SIZE).number;
    guint64 bytes = G_MAXUINT64 >> (FW_LINE_BYTES - CLAMP(size, 1, FW_LINE_BYTES))
                                       << address_of(profile, sample) % FW_LINE_BYTES;
    User *user;

    if (number > users->len)
      g_array_append_vals(users, &(User){.from_ns = time}, 1);
    user = &g_array_index(users, User, number - 1);
    *user = (User){user->used | bytes,
                   user->written | (writes(fw_profile_data_src(profile, sample)) ? bytes : 0),
                   MIN(user->from_ns, time), MAX(user->to_ns, time)};
    fw_tally_add(&line->tally, profile, sample);
  }
  line->threads = users->len;
  for (const User *all = (User *)users->data, *a = all; a < all + MIN(users->len, MAX_COMPARED);
       a++)
    for (const User *b = a + 1; b < all + users->len; b++)
      if ((a->written | b->written) && a->from_ns <= b->to_ns + SLACK_NS &&
          b->from_ns <= a->to_ns + SLACK_NS)
        line->sharing |= ((a->written & b->used) || (b->written & a->used) ? TRUE_SHARING : 0) |
                         ((a->written & ~b->used && b->used & ~a->used) ||
                                  (b->written & ~a->used && a->used & ~b->used)
                              ? FALSE_SHARING
                              : 0);
}

/* Lines that may be contended, each with its samples in @room. */
static GArray *
find_candidates(const FwSelection *selection, guint32 *room)
{
  typedef struct {
    guint32 first, count;
    guint8 has_others, is_written, has_hitm;
  } Seen;
  const FwProfile *profile = selection->profile;
  g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(Seen));
  g_autofree guint32 *seen_in = g_new0(guint32, selection->n_samples + 1);
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 source = fw_profile_data_src(profile, sample);
    Seen *line;

    if (!fw_profile_has(profile, sample, FW_FIELD_ADDR))
      continue;
    seen_in[i] = fw_int_map_intern(&numbers, key_of(profile, sample), seen->len + 1);
    if (seen_in[i] > seen->len)
      g_array_append_vals(seen, &(Seen){sample}, 1);
    line = &g_array_index(seen, Seen, seen_in[i] - 1);
    line->count++;
    line->has_others |= tid_of(profile, sample) != tid_of(profile, line->first);
    line->is_written |= writes(source);
    line->has_hitm |= fw_is_hitm(source);
  }
  /* From here on, `count` is 1 + its index in @lines, or 0. */
  for (guint n = 0; n < seen->len; n++) {
    Seen *line = &g_array_index(seen, Seen, n);

    gboolean is_candidate = line->has_hitm || (line->has_others && line->is_written);

    if (is_candidate)
      g_array_append_vals(lines, &(Line){line->first, room}, 1);
    room += is_candidate ? line->count : 0;
    line->count = is_candidate ? lines->len : 0;
  }
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 number = seen_in[i] ? g_array_index(seen, Seen, seen_in[i] - 1).count : 0;
    Line *line = number ? &g_array_index(lines, Line, number - 1) : NULL;

    if (line)
      line->samples[line->n_samples++] = selection->samples[i];
  }
  return lines;
}

/* The samples of a line that have the same offset, thread and source line, or without lines
 * the same instruction. */
typedef struct {
  guint32 sample;
  FwTally tally;
} Use;

static int
compare_uses(gconstpointer left, gconstpointer right, gpointer profile)
{
  const Use *a = left, *b = right;
  guint64 first = address_of(profile, a->sample), second = address_of(profile, b->sample);

  return first != second ? FW_COMPARE(first, second)
                         : FW_COMPARE(b->tally.samples, a->tally.samples);
}

static GArray *
list_uses(const FwProfile *profile, const Line *line)
{
  GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
  g_auto(FwIntMap) numbers = {0};
  g_auto(FwIntMap) places = {0};

  for (guint32 i = 0; i < line->n_samples; i++) {
    guint32 sample = line->samples[i];
    guint32 who =
        profile->task[sample] * FW_LINE_BYTES + address_of(profile, sample) % FW_LINE_BYTES;
    guint32 id = profile->stacks[profile->stack[sample]].frame;
    const FwFrame *frame = &profile->frames[id];
    guint32 place =
        frame->line ? fw_int_map_intern(&places, fw_pair(frame->symbol->id, frame->line), id) : id;
    guint32 number = fw_int_map_intern(&numbers, fw_pair(place, who), uses->len + 1);

    if (number > uses->len)
      g_array_append_vals(uses, &(Use){sample}, 1);
    fw_tally_add(&g_array_index(uses, Use, number - 1).tally, profile, sample);
  }
  g_array_sort_with_data(uses, compare_uses, (gpointer)profile);
  return uses;
}

/* It takes @text, which may be NULL. */
static void
add_distinct(GPtrArray *list, char *text)
{
  if (text && list->len <= MAX_LISTED &&
      !g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
    g_ptr_array_add(list, g_strdup(list->len < MAX_LISTED ? text : "…"));
  g_free(text);
}

static void
describe(FwTable *table, Line *line)
{
  const FwProfile *profile = table->selection->profile;
  g_autoptr(GArray) uses = list_uses(profile, line);
  const char **texts[] = {&line->offsets, &line->fields, &line->code};

  for (guint kind = 0; kind < G_N_ELEMENTS(texts); kind++) {
    g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(MAX_LISTED + 1, g_free, TRUE);

    for (guint i = 0; i < uses->len; i++) {
      guint32 sample = g_array_index(uses, Use, i).sample, stack = profile->stack[sample];

      add_distinct(list,
                   kind == 0
                       ? g_strdup_printf("%u", (guint)(address_of(profile, sample) % FW_LINE_BYTES))
                   : kind == 1 ? fw_profile_data_name(profile, sample)
                               : g_strdup(stack ? fw_profile_leaf(profile, stack)->name : NULL));
    }
    *texts[kind] = list->len ? fw_table_keep(table, g_strjoinv(", ", (char **)list->pdata)) : NULL;
  }
}

static const FwColumn line_columns[] = {
    {"line", N_("Cache Line"), FW_CELL_ADDRESS},
    {"pid", NULL, FW_CELL_ID},
    {"sharing", N_("Sharing"), FW_CELL_TEXT},
    {"threads", N_("Threads"), FW_CELL_COUNT},
    FW_TALLY_COLUMNS,
    {"offsets", N_("Offsets"), FW_CELL_TEXT},
    {"fields", N_("Fields"), FW_CELL_TEXT},
    {"code", N_("Code"), FW_CELL_TEXT},
    {NULL},
};

static guint64
start_of(const FwProfile *profile, const Line *line)
{
  return address_of(profile, line->first) / FW_LINE_BYTES * FW_LINE_BYTES;
}

static void
get_line(const FwTable *table, guint row, FwCell *cells)
{
  static const char *const verdicts[] = {"unknown", "false sharing", "true sharing",
                                         "true and false sharing"};
  const FwProfile *profile = table->selection->profile;
  const Line *line = &g_array_index(table->rows, Line, row);

  *cells++ = FW_NUMBER(start_of(profile, line));
  *cells++ = fw_optional_cell(owner_of(profile, line->first) >= 0, owner_of(profile, line->first));
  *cells++ = fw_text_cell(verdicts[line->sharing]);
  *cells++ = FW_NUMBER(line->threads);
  cells = fw_tally_put(&line->tally, table->selection, cells);
  *cells++ = fw_text_cell(line->offsets);
  *cells++ = fw_text_cell(line->fields);
  *cells = fw_text_cell(line->code);
}

static char *
line_clause(const FwTable *table, guint row)
{
  const Line *line = &g_array_index(table->rows, Line, row);
  guint64 start = start_of(table->selection->profile, line);

  return fw_address_clause(owner_of(table->selection->profile, line->first), start,
                           start + FW_LINE_BYTES - 1);
}

static int
most_contended_first(gconstpointer left, gconstpointer right)
{
  const Line *a = left, *b = right;

  return a->tally.hitm != b->tally.hitm ? FW_COMPARE(b->tally.hitm, a->tally.hitm)
                                        : FW_COMPARE(b->n_samples, a->n_samples);
}

FwTable *
fw_cachelines_table(FwSelection *given)
{
  static const FwTableKind kind = {line_columns, get_line, line_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  guint32 *room = g_new(guint32, selection->n_samples + 1);
  GArray *lines = find_candidates(selection, room);
  FwTable *table;
  guint kept = 0;

  for (guint i = 0; i < lines->len; i++) {
    Line *line = &g_array_index(lines, Line, i);

    judge(selection->profile, line);
    if (line->sharing || line->tally.hitm)
      g_array_index(lines, Line, kept++) = *line;
  }
  g_array_sort(g_array_set_size(lines, kept), most_contended_first);
  table = fw_table_new(&kind, selection, lines);
  table->samples = room;
  for (guint i = 0; i < lines->len; i++)
    describe(table, &g_array_index(lines, Line, i));
  return table;
}

static const FwColumn use_columns[] = {
    {"offset", N_("Offset"), FW_CELL_ID},
    {"access_size", N_("Bytes"), FW_CELL_COUNT, FW_BIT(ACCESS_SIZE)},
    {"data_object", N_("Field"), FW_CELL_TEXT},
    {"comm", N_("Thread"), FW_CELL_TEXT},
    {"tid", N_("TID"), FW_CELL_ID},
    FW_TALLY_COLUMNS,
    {"symbol", N_("Function"), FW_CELL_FUNCTION},
    {"file", N_("File"), FW_CELL_PATH},
    {"line", N_("Line"), FW_CELL_ID},
    {NULL},
};

static void
get_use(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const Use *use = &g_array_index(table->rows, Use, row);
  const FwFrame *frame = &profile->frames[profile->stacks[profile->stack[use->sample]].frame];

  *cells++ = FW_NUMBER(address_of(profile, use->sample) % FW_LINE_BYTES);
  *cells++ = fw_sample_cell(profile, use->sample, FW_FIELD_ACCESS_SIZE);
  *cells++ = fw_data_cell(profile, use->sample);
  *cells++ = fw_text_cell(profile->tasks[profile->task[use->sample]].comm);
  *cells++ = fw_optional_cell(tid_of(profile, use->sample) >= 0, tid_of(profile, use->sample));
  cells = fw_tally_put(&use->tally, table->selection, cells);
  *cells++ = fw_text_cell(frame->symbol ? frame->symbol->name : NULL);
  *cells++ = fw_text_cell(frame->file);
  *cells = fw_optional_cell(frame->file != NULL, frame->line);
}

static char *
use_clause(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = g_array_index(table->rows, Use, row).sample;

  return g_strdup_printf("addr == 0x%" G_GINT64_MODIFIER "x, tid == %" G_GINT64_FORMAT,
                         address_of(profile, sample), tid_of(profile, sample));
}

FwTable *
fw_cacheline_uses_table(const FwTable *lines, guint row)
{
  static const FwTableKind kind = {use_columns, get_use, use_clause};

  return fw_table_new(&kind, lines->selection,
                      list_uses(lines->selection->profile, &g_array_index(lines->rows, Line, row)));
}

char *
fw_cacheline_use_variable(const FwTable *uses, guint row)
{
  guint32 sample = g_array_index(uses->rows, Use, row).sample;
  const FwData *data = fw_profile_data(uses->selection->profile, sample);

  return data && data->kind == FW_DATA_VARIABLE
             ? fw_profile_data_name(uses->selection->profile, sample)
             : NULL;
}
