/* A session of over a million samples, each of which follows from its index: whole, as a preview,
 * and in part. */
#include "tests/support/support.h"

#include "analysis/select/match.h"
#include "analysis/select/selection.h"
#include "session/session.h"
#include "session/writer.h"

#define N_SAMPLES 1100003
#define N_FRAMES 7
#define N_TASKS 3
#define DEEPEST 8
#define START_NS 5000000000000ULL
#define STEP_NS 20000

/* Even phases have one event, task and period, and odd ones mix them. */
#define PHASE_SAMPLES 5000

static FwFrame frames[N_FRAMES];
static FwProfile *whole;

typedef struct {
  guint event, task, depth;
  guint64 time, period, ip, weight; /* a weight of 0 is absent */
  FwFrame *frames[DEEPEST];
} Truth;

static Truth
truth_of(guint index)
{
  static const guint64 places[] = {0x55d0c0de1000, 0xffffffff81000000, 0x8000000000000000, 0};
  guint phase = index / PHASE_SAMPLES;
  guint lot = index * 2654435761U >> 8;
  guint variant = phase % 2 == 0 ? phase / 2 : lot;
  Truth truth = {
      .event = variant % 4 == 3,
      .task = variant % N_TASKS,
      .depth = lot % (DEEPEST + 1),
      .time = START_NS + (guint64)index * STEP_NS,
      .period = 1000 + variant % 5,
      .ip = places[variant % G_N_ELEMENTS(places)] + lot % 4096,
      .weight = phase % 50 == 7 ? lot % 300 : 0,
  };

  for (guint depth = 0; depth < truth.depth; depth++)
    truth.frames[truth.depth - 1 - depth] =
        &frames[(lot >> (2 * depth + 3)) % (depth < 3 ? 2 : N_FRAMES)];
  return truth;
}

static void
write_session(void)
{
  static const char *const names[N_FRAMES] = {"a", "b", "c", "d", "e", "f", "g"};
  static FwSymbol symbols[N_FRAMES];
  FwTask tasks[N_TASKS];
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *events[2];

  shell("touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  events[0] = fw_writer_add_event(writer, "one");
  events[1] = fw_writer_add_event(writer, "two");
  for (int i = 0; i < N_FRAMES; i++) {
    symbols[i] = (FwSymbol){.name = names[i], .is_named = TRUE};
    frames[i] = (FwFrame){.symbol = &symbols[i], .address = i};
  }
  for (int i = 0; i < N_TASKS; i++)
    tasks[i] = (FwTask){.pid = 1, .tid = 1 + i, .uid = -1, .gid = -1, .comm = "t"};
  for (guint i = 0; i < N_SAMPLES; i++) {
    Truth truth = truth_of(i);
    FwSample sample = {
        .event = events[truth.event],
        .task = &tasks[truth.task],
        .frames = truth.frames,
        .n_frames = truth.depth,
    };

    fw_values_set(&sample.values, FW_FIELD_TIME, truth.time);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, truth.period);
    fw_values_set(&sample.values, FW_FIELD_IP, truth.ip);
    if (truth.weight != 0)
      fw_values_set(&sample.values, FW_FIELD_WEIGHT, truth.weight);
    fw_writer_sink(writer)->add(fw_writer_sink(writer), &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

/* Each sample must be the one that has its time. */
static void
check_samples(const FwProfile *profile, guint factor)
{
  for (guint32 i = 0; i < profile->n_samples; i++) {
    Truth truth = truth_of((fw_profile_value(profile, i, FW_FIELD_TIME) - START_NS) / STEP_NS);
    guint32 stack = profile->stack[i];

    g_assert_cmpuint(fw_profile_event_index(profile, i), ==, truth.event);
    g_assert_cmpint(fw_profile_task(profile, i)->tid, ==, 1 + truth.task);
    g_assert_cmpuint(fw_profile_cost(profile, i), ==, truth.period * factor);
    g_assert_cmphex(fw_profile_value(profile, i, FW_FIELD_IP), ==, truth.ip);
    g_assert_cmpuint(fw_profile_latency(profile, i), ==, truth.weight);
    g_assert_cmpint(fw_profile_has(profile, i, FW_FIELD_WEIGHT), ==, truth.weight != 0);
    for (guint depth = 0; depth < truth.depth; depth++) {
      g_assert_cmpstr(fw_profile_leaf(profile, stack)->name, ==, truth.frames[depth]->symbol->name);
      g_assert_cmpuint(profile->stacks[stack].parent, <, stack);
      stack = profile->stacks[stack].parent;
    }
    g_assert_cmpuint(stack, ==, 0);
  }
}

static void
test_whole(void)
{
  g_assert_cmpuint(whole->n_samples, ==, N_SAMPLES);
  g_assert_cmpuint(whole->start_ns, ==, START_NS);
  g_assert_cmpuint(whole->end_ns, ==, truth_of(N_SAMPLES - 1).time);
  check_samples(whole, 1);
}

static void
test_sql(void)
{
  g_autoptr(GString) expected = g_string_new(NULL);

  for (guint i = 0; i < N_SAMPLES; i += 997) {
    Truth truth = truth_of(i);

    g_string_append_printf(expected,
                           "%" G_GUINT64_FORMAT "|%" G_GUINT64_FORMAT "|%" G_GINT64_FORMAT "\n",
                           truth.time, truth.period, (gint64)truth.ip);
  }
  g_assert_cmpstr(sql("s",
                      "SELECT time_ns, period, ip FROM samples WHERE (time_ns - %llu) %% %d = 0",
                      START_NS, 997 * STEP_NS),
                  ==, g_strchomp(expected->str));
  /* A column of numbers takes text that is one. */
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE time_ns = '%llu'", START_NS),
                  ==, 1);
}

static gboolean
is_in_time(const Truth *truth)
{
  return truth->time >= START_NS + 1000000000 && truth->time < START_NS + 21500000000;
}

static gboolean
has_other_period(const Truth *truth)
{
  return truth->period != 1002;
}

static gboolean
is_in_kernel(const Truth *truth)
{
  return truth->ip >= 0xffffffff81000800;
}

static gboolean
is_low_or_odd(const Truth *truth)
{
  return truth->ip < 0x800 || (truth->ip & 1);
}

static gboolean
is_light_in_thread(const Truth *truth)
{
  return truth->weight != 0 && truth->weight < 100 && truth->task == 1;
}

static gboolean
is_running_g_in_two(const Truth *truth)
{
  return truth->depth > 0 && truth->frames[0] == &frames[N_FRAMES - 1] && truth->event == 1;
}

static const struct {
  const char *text;
  gboolean (*holds)(const Truth *truth);
} filters[] = {
    {.text = "time >= 1s, time < 21.5s", .holds = is_in_time},
    {.text = "period != 1002", .holds = has_other_period},
    {.text = "ip >= 0xffffffff81000800", .holds = is_in_kernel},
    {.text = "ip < 0x800 || ip & 1", .holds = is_low_or_odd},
    {.text = "weight < 100, tid == 2", .holds = is_light_in_thread},
    {.text = "symbol == \"g\", event == \"two\"", .holds = is_running_g_in_two},
};

/* Whole segments are decided at once, and here each sample is. */
static void
test_selections(void)
{
  for (guint f = 0; f < G_N_ELEMENTS(filters); f++) {
    g_autoptr(FwFilter) filter = fw_filter_parse(filters[f].text, NULL, NULL);

    for (guint event = 0; event < 2; event++) {
      g_autoptr(FwSelection) selection =
          fw_selection_new(whole, filter, whole->events->pdata[event]);
      guint32 n_samples = 0;
      guint64 cost = 0;

      for (guint i = 0; i < N_SAMPLES; i++) {
        Truth truth = truth_of(i);

        if (truth.event != event || !filters[f].holds(&truth))
          continue;
        g_assert_cmpuint(n_samples, <, selection->n_samples);
        g_assert_cmpuint(selection->samples[n_samples++], ==, i);
        cost += truth.period;
      }
      g_assert_cmpuint(selection->n_samples, ==, n_samples);
      g_assert_cmpuint(selection->cost, ==, cost);
    }
  }
}

static void
test_parts(void)
{
  for (guint f = 0; f < G_N_ELEMENTS(filters); f++) {
    g_autoptr(FwFilter) filter = fw_filter_parse(filters[f].text, NULL, NULL);
    FwSessionPart choice = {
        .match = fw_match_any_filter, .filter = filter, .filter_text = filters[f].text};
    g_autoptr(FwProfile) part = fw_session_load_part("s", &choice, NULL, NULL);
    guint32 n_samples = 0;

    for (guint i = 0; i < N_SAMPLES; i++) {
      Truth truth = truth_of(i);

      if (filters[f].holds(&truth))
        g_assert_cmpuint(fw_profile_value(part, n_samples++, FW_FIELD_TIME), ==, truth.time);
    }
    g_assert_cmpuint(n_samples, >, 1000);
    g_assert_cmpuint(part->n_samples, ==, n_samples);
    g_assert_cmpuint(part->start_ns, ==, whole->start_ns);
    g_assert_cmpuint(part->end_ns, ==, whole->end_ns);
    check_samples(part, 1);
  }
}

static void
test_preview(void)
{
  guint one_in;
  g_autoptr(FwProfile) preview = fw_session_load_preview("s", &one_in, NULL);
  g_autoptr(FwSelection) estimate = fw_selection_new(preview, NULL, NULL);
  g_autoptr(FwSelection) all = fw_selection_new(whole, NULL, NULL);

  g_assert_cmpuint(one_in, ==, 34);
  g_assert_cmpuint(preview->n_samples, <=, FW_PREVIEW_SAMPLES);
  g_assert_cmpuint(preview->n_stacks, <, whole->n_stacks);
  g_assert_cmpfloat_with_epsilon((double)estimate->cost / (double)all->cost, 1, 0.03);
  check_samples(preview, one_in);
}

#define WITH_20_MB                                                                                 \
  "unshare -m sh -c 'echo MemAvailable: 20000 kB >meminfo; mount --bind meminfo /proc/meminfo; "   \
  "exec \"$@\"' sh flamewatch-cli "

static void
test_too_large(void)
{
  g_auto(Outcome) part = {0};

  if (skip_unless_root())
    return;
  expect_failure(
      "*1100003 samples of “s” need about * of memory, and 19.5 MiB is available. *filter*",
      WITH_20_MB "report s");
  expect_failure("*1100002 samples of “s” need*", WITH_20_MB "report s --filter 'time > 0s'");
  part = attempt(WITH_20_MB "export s --format folded -o - --filter 'time < 2s'");
  assert_matches(part.err,
                 "*Only the 100000 of 1100003 samples that match “time < 2s” are loaded*");
  g_assert_cmpstr(g_strchomp(part.out), ==,
                  shell("flamewatch-cli export s --format folded -o - --filter 'time < 2s'"));
}

static void
test_damage(void)
{
  g_autoptr(GError) error = NULL;
  guint one_in;

  shell("cp s damaged");
  sql("damaged", "UPDATE stack SET parent_id = id");
  g_assert_null(fw_session_load_preview("damaged", &one_in, &error));
  assert_matches(error->message, "*damaged (table stack*");
  sql("damaged", "DELETE FROM sample_base WHERE id > 5");
  expect_failure("*damaged (table sample_base*", "flamewatch-cli report damaged");
}

static void
clean_up(void)
{
  fw_profile_unref(whole);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  write_session();
  whole = fw_session_load("s", NULL, NULL);
  g_test_add_func("/large/whole", test_whole);
  g_test_add_func("/large/sql", test_sql);
  g_test_add_func("/large/selections", test_selections);
  g_test_add_func("/large/parts", test_parts);
  g_test_add_func("/large/preview", test_preview);
  g_test_add_func("/large/too-large", test_too_large);
  g_test_add_func("/large/damage", test_damage);
  return support_run(clean_up);
}
