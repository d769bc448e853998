/* Forty threads that wait for work have forty times the wall-clock time of the one that is stuck.
 * Hiding those threads would hide their work too, so this looks for the waits in which they rest.
 *
 * Waits are gathered into *places*: one reason, and one path of functions. A thread rests at a
 * place if it spends more than half its life there, unless it wants a mutex, a disk or a CPU. A
 * place is idle if most of its time is that of resting threads.
 *
 * The clause names each idle place by its reason and by the program's function that waits. Another
 * place may fit that too, such as a mutex within a worker's job. Then a function is added that only
 * one of the two has. So the clause stays short, and hides nothing else. */
#include "analysis/waits/idle.h"

#include "analysis/tables/task-groups.h"
#include "analysis/waits/awaited.h"
#include "base/int-map.h"

/* These keep the clause within the limits of a filter, with room for the user's own clauses. */
#define MAX_TESTS_OF_PLACE 8
#define MAX_PLACES 64
#define MAX_CLAUSE_BYTES (FW_FILTER_MAX_BYTES / 2)

typedef struct {
  guint32 sample; /* one of its waits */
  guint32 stack;  /* without the kernel's frames; if it is 0, the place is one thread's */
  FwWaitReason reason;
  guint64 cost, resting_cost;
  gboolean is_idle;
} Place;

/* The time of one thread at one place. */
typedef struct {
  guint32 place, thread;
  guint64 cost;
} Stay;

typedef struct {
  guint64 start_ns, end_ns;
} Life;

/* A number for each stack. Stacks that have the same functions have the same number. */
static guint32 *
number_paths(const FwProfile *profile)
{
  guint32 *paths = g_new0(guint32, profile->n_stacks);
  g_auto(FwIntMap) first_stacks = {0};

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    guint64 key = fw_pair(paths[profile->stacks[id].parent], fw_profile_leaf(profile, id)->id);

    paths[id] = fw_int_map_intern(&first_stacks, key, id);
  }
  return paths;
}

/* The kernel's way to a sleep varies, and says no more than the reason does. But a thread of the
 * kernel has no other frames. */
static guint32
without_kernel(const FwProfile *profile, guint32 stack)
{
  guint32 user_part = fw_stack_leave_kernel(profile, stack);

  return user_part != 0 ? user_part : stack;
}

static Life *
measure_lives(const FwProfile *profile, const FwTaskGroups *threads)
{
  Life *lives = g_new0(Life, threads->n_groups);

  for (guint32 i = 0; i < threads->n_groups; i++)
    lives[i].start_ns = G_MAXUINT64;
  for (guint32 i = 0; i < profile->n_samples; i++) {
    Life *life = &lives[threads->of_task[fw_profile_task_id(profile, i)]];

    life->start_ns = MIN(life->start_ns, fw_profile_value(profile, i, FW_FIELD_TIME));
    life->end_ns = MAX(life->end_ns, fw_profile_end_time(profile, i));
  }
  return lives;
}

/* The index in @array of the item for @key. A new item is zeroed. */
static guint32
intern_item(GArray *array, FwIntMap *numbers, guint64 key)
{
  guint32 number = fw_int_map_intern(numbers, key, array->len + 1);

  if (number > array->len)
    g_array_set_size(array, number);
  return number - 1;
}

static void
gather_waits(const FwProfile *profile, const FwTaskGroups *threads, GArray *places, GArray *stays)
{
  g_autofree guint32 *paths = number_paths(profile);
  g_auto(FwIntMap) place_numbers = {0};
  g_auto(FwIntMap) stay_numbers = {0};

  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 thread = threads->of_task[fw_profile_task_id(profile, i)];
    FwWaitReason reason = fw_profile_wait_reason(profile, i);
    guint32 stack, place, stay;

    if (fw_profile_event_index(profile, i) != profile->waits->index)
      continue;
    stack = without_kernel(profile, profile->stack[i]);
    place = intern_item(places, &place_numbers,
                        fw_pair(stack ? paths[stack] : profile->n_stacks + thread, reason));
    stay = intern_item(stays, &stay_numbers, fw_pair(place, thread));
    g_array_index(places, Place, place) = (Place){.sample = i, .stack = stack, .reason = reason};
    g_array_index(stays, Stay, stay).place = place;
    g_array_index(stays, Stay, stay).thread = thread;
    g_array_index(stays, Stay, stay).cost += fw_profile_cost(profile, i);
  }
}

static gboolean
is_kept_from_work(const FwProfile *profile, const Place *place)
{
  FwAwaited awaited;

  if (place->reason != FW_WAIT_LOCK)
    return place->reason == FW_WAIT_CPU || place->reason == FW_WAIT_IO;
  awaited = fw_awaited_by(profile, place->stack);
  /* Without an address or a known function, it is the lock of a file. */
  if (awaited == FW_AWAITED_UNKNOWN)
    return !fw_profile_has(profile, place->sample, FW_FIELD_ADDR);
  return awaited == FW_AWAITED_LOCK || awaited == FW_AWAITED_BARRIER;
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Place *a = left, *b = right;

  return FW_COMPARE(b->cost, a->cost);
}

static GArray *
find_places(const FwProfile *profile)
{
  g_auto(FwTaskGroups) threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, NULL);
  g_autofree Life *lives = measure_lives(profile, &threads);
  g_autoptr(GArray) stays = g_array_new(FALSE, TRUE, sizeof(Stay));
  GArray *places = g_array_new(FALSE, TRUE, sizeof(Place));

  gather_waits(profile, &threads, places, stays);
  for (guint i = 0; i < stays->len; i++) {
    const Stay *stay = &g_array_index(stays, Stay, i);
    const Life *life = &lives[stay->thread];
    Place *place = &g_array_index(places, Place, stay->place);

    place->cost += stay->cost;
    if (stay->cost > (life->end_ns - life->start_ns) / 2)
      place->resting_cost += stay->cost;
  }
  for (guint i = 0; i < places->len; i++) {
    Place *place = &g_array_index(places, Place, i);

    place->is_idle = place->resting_cost > place->cost / 2 && !is_kept_from_work(profile, place);
  }
  g_array_sort(places, costliest_first);
  return places;
}

/* A profile interns its strings, so equal names have the same address. */
static gboolean
has_function(const FwProfile *profile, guint32 stack, const char *name)
{
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    if (fw_profile_leaf(profile, at)->name == name)
      return TRUE;
  return FALSE;
}

/* The outermost function of @stack that @other lacks, or NULL. */
static const char *
find_own_function(const FwProfile *profile, guint32 stack, guint32 other)
{
  const char *found = NULL;

  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    if (!has_function(profile, other, fw_profile_leaf(profile, at)->name))
      found = fw_profile_leaf(profile, at)->name;
  return found;
}

/* The comparisons on `stack` that tell a place from the others. */
typedef struct {
  struct {
    const char *function;
    gboolean is_on_stack;
  } tests[MAX_TESTS_OF_PLACE];
  guint n_tests;
} Mark;

static gboolean
fits(const FwProfile *profile, const Mark *mark, guint32 stack)
{
  for (guint i = 0; i < mark->n_tests; i++)
    if (has_function(profile, stack, mark->tests[i].function) != mark->tests[i].is_on_stack)
      return FALSE;
  return TRUE;
}

/* FALSE if a few functions cannot tell @idle from all places that are not. */
static gboolean
find_mark(const FwProfile *profile, const GArray *places, const Place *idle, Mark *mark)
{
  *mark = (Mark){
      .tests = {{.function = fw_waiting_frame(profile, idle->stack)->symbol->name,
                 .is_on_stack = TRUE}},
      .n_tests = 1,
  };
  for (guint i = 0; i < places->len; i++) {
    const Place *other = &g_array_index(places, Place, i);
    gboolean has_other_reason = idle->reason != FW_WAIT_NO_REASON && other->reason != idle->reason;
    const char *ours, *theirs;

    if (other->is_idle || has_other_reason || !fits(profile, mark, other->stack))
      continue;
    ours = find_own_function(profile, idle->stack, other->stack);
    theirs = find_own_function(profile, other->stack, idle->stack);
    if ((!ours && !theirs) || mark->n_tests == MAX_TESTS_OF_PLACE)
      return FALSE;
    mark->tests[mark->n_tests].function = ours ? ours : theirs;
    mark->tests[mark->n_tests].is_on_stack = ours != NULL;
    mark->n_tests++;
  }
  return TRUE;
}

/* A filter for the waits at @idle, or NULL. */
static char *
describe_place(const FwProfile *profile, const GArray *places, const Place *idle)
{
  gint64 tid = fw_profile_task(profile, idle->sample)->tid;
  g_autoptr(GString) text = g_string_new("event == \"" FW_WAITS "\"");
  Mark mark = {0};

  if (idle->reason != FW_WAIT_NO_REASON)
    g_string_printf(text, "wait_reason == %s", fw_wait_reason_word(idle->reason));
  if (idle->stack == 0)
    return g_strdup_printf("%s && tid == %" G_GINT64_FORMAT " && !(stack ~ \"*\")", text->str, tid);
  if (!find_mark(profile, places, idle, &mark))
    return NULL;
  for (guint i = 0; i < mark.n_tests; i++) {
    FwOp op = mark.tests[i].is_on_stack ? FW_OP_EQ : FW_OP_NE;
    g_autofree char *test = fw_filter_clause("stack", op, mark.tests[i].function);

    g_string_append_printf(text, " && %s", test);
  }
  return g_strdup(text->str);
}

static char *
print_negation(const char *text)
{
  g_autofree char *negation = g_strdup_printf("!(%s)", text);
  g_autoptr(FwFilter) filter = fw_filter_parse(negation, NULL, NULL);

  return filter ? fw_filter_print(filter) : NULL;
}

char *
fw_idle_clause(const FwProfile *profile)
{
  g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GString) any = g_string_new(NULL);
  g_autoptr(GArray) places = NULL;

  if (!profile->waits)
    return NULL;
  places = find_places(profile);
  for (guint i = 0; i < places->len && g_hash_table_size(named) < MAX_PLACES; i++) {
    const Place *place = &g_array_index(places, Place, i);
    g_autofree char *text = place->is_idle ? describe_place(profile, places, place) : NULL;

    if (!text || g_hash_table_contains(named, text) || any->len + strlen(text) > MAX_CLAUSE_BYTES)
      continue;
    g_string_append_printf(any, "%s%s", any->len > 0 ? " || " : "", text);
    g_hash_table_add(named, g_steal_pointer(&text));
  }
  return any->len > 0 ? print_negation(any->str) : NULL;
}
