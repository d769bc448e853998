/* A filter is taken apart into its *conditions*: the parts that commas and && join. A condition is
 * a *choice* about a field if it names the values that the field may have, as `tid == 5` and
 * `tid == 5 || tid == 6` do. Only choices give way to a pick. Bounds, exclusions and whatever else
 * the user has typed stay, and so do conditions on the stack, of which many can hold at once. */
#include "filter/pick.h"

#define STACK_FIELDS (FW_BIT(STACK) | FW_BIT(PATH))

static gboolean
is_conjunction(const FwFilter *filter)
{
  return filter->kind == FW_FILTER_CLAUSES || filter->kind == FW_FILTER_ALL;
}

static gboolean
names_values(const FwFilter *comparison)
{
  /* The strip shows all of the time, so even a bound could rule out what is picked there. */
  if (comparison->term->field == FW_FIELD_TIME)
    return comparison->op != FW_OP_NE;
  if (comparison->term->field == FW_FIELD_HELD_UNTIL)
    return comparison->op == FW_OP_GT;
  return comparison->op == FW_OP_EQ || comparison->op == FW_OP_IN || comparison->op == FW_OP_GLOB;
}

/* Whether every sample that passes @filter has passed a choice about one of @fields. */
static gboolean
chooses(const FwFilter *filter, FwFields fields)
{
  guint n_choices = 0;

  if (filter->kind == FW_FILTER_NOT)
    return FALSE;
  if (filter->kind == FW_FILTER_COMPARISON)
    return FW_HAS(fields & ~STACK_FIELDS, filter->term->field) && names_values(filter);
  for (guint i = 0; i < filter->children->len; i++)
    if (chooses(filter->children->pdata[i], fields))
      n_choices++;
  return is_conjunction(filter) ? n_choices > 0 : n_choices == filter->children->len;
}

/* The fields whose earlier choices give way to @pick. */
static FwFields
find_subject(const FwFilter *pick)
{
  FwFields subject = 0;

  for (const FwTerm *term = fw_terms(); term->name; term++)
    if (chooses(pick, 1ULL << term->field))
      subject |= 1ULL << term->field;
  /* Threads, names and processes are one subject, unless a process only says whose address it is.
   */
  if (chooses(pick, FW_THREAD_FIELDS) && (fw_filter_fields(pick) & ~FW_THREAD_FIELDS) == 0)
    subject |= FW_THREAD_FIELDS;
  /* A moment of the heap is `time <= T && held_until > T`, and must not be left in half. */
  if (subject & FW_BIT(TIME))
    subject |= FW_BIT(HELD_UNTIL);
  if (subject & (FW_BIT(DATA_FIELD) | FW_BIT(DATA_OFFSET)))
    subject |= FW_BIT(DATA_FIELD) | FW_BIT(DATA_OFFSET);
  return subject;
}

/* The index of the child of @group that reads like @filter, or -1. */
static int
find_child(const FwFilter *group, const FwFilter *filter)
{
  g_autofree char *wanted = fw_filter_print(filter);

  for (guint i = 0; i < group->children->len; i++) {
    g_autofree char *text = fw_filter_print(group->children->pdata[i]);

    if (strcmp(text, wanted) == 0)
      return (int)i;
  }
  return -1;
}

/* Adds @filter to @group unless it is there. If both join their parts alike, it adds the parts. */
static void
add_parts(FwFilter *group, const FwFilter *filter)
{
  if (filter->kind == group->kind || (is_conjunction(group) && is_conjunction(filter))) {
    for (guint i = 0; i < filter->children->len; i++)
      add_parts(group, filter->children->pdata[i]);
  } else if (find_child(group, filter) < 0) {
    g_ptr_array_add(group->children, fw_filter_ref(filter));
  }
}

static FwFilter *
list_conditions(const FwFilter *filter)
{
  FwFilter *conditions = fw_filter_new(FW_FILTER_ALL);

  add_parts(conditions, filter);
  return conditions;
}

/* A group of one is that one. */
static const FwFilter *
unwrap(const FwFilter *group)
{
  return group->children->len == 1 ? group->children->pdata[0] : group;
}

/* What is left of @filter without its choices about @fields. NULL if that lets everything pass. */
static FwFilter *
remove_choices(const FwFilter *filter, FwFields fields)
{
  g_autoptr(FwFilter) rest = NULL;

  if (!chooses(filter, fields))
    return fw_filter_ref(filter);
  if (filter->kind == FW_FILTER_COMPARISON)
    return NULL;
  rest = fw_filter_new(filter->kind);
  for (guint i = 0; i < filter->children->len; i++) {
    g_autoptr(FwFilter) child = remove_choices(filter->children->pdata[i], fields);

    if (child)
      add_parts(rest, child);
    else if (filter->kind == FW_FILTER_ANY)
      return NULL;
  }
  return rest->children->len > 0 ? fw_filter_ref(unwrap(rest)) : NULL;
}

FwFilter *
fw_filter_without_choices(const FwFilter *filter, FwFields fields)
{
  FwFilter *rest;

  if (!chooses(filter, fields))
    return NULL;
  rest = remove_choices(filter, fields);
  return rest ? rest : fw_filter_new(FW_FILTER_CLAUSES);
}

/* The clauses of @filter that stay. Those that have no choice about @subject stay as they are. */
static FwFilter *
keep_clauses(const FwFilter *filter, FwFields subject)
{
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(filter);
  FwFilter *kept = fw_filter_new(FW_FILTER_CLAUSES);

  for (guint i = 0; i < clauses->len; i++) {
    FwFilter *rest = remove_choices(clauses->pdata[i], subject);

    if (rest)
      g_ptr_array_add(kept->children, rest);
  }
  return kept;
}

/* Adds "@earlier or @picked" to @result. The conditions that both have become clauses of their own,
 * as the object does for two of its fields. It takes those out of both. */
static void
add_either(FwFilter *result, FwFilter *earlier, FwFilter *picked)
{
  g_autoptr(FwFilter) common = fw_filter_new(FW_FILTER_ALL);
  g_autoptr(FwFilter) alternatives = fw_filter_new(FW_FILTER_ANY);
  guint index = 0;
  int repeated;

  while (index < picked->children->len) {
    repeated = find_child(earlier, picked->children->pdata[index]);
    if (repeated < 0) {
      index++;
      continue;
    }
    g_ptr_array_remove_index(earlier->children, repeated);
    g_ptr_array_add(common->children, g_ptr_array_steal_index(picked->children, index));
  }
  /* The only earlier pick has been picked again. */
  if (earlier->children->len == 0 && picked->children->len == 0)
    return;
  add_parts(result, common);
  /* One of the two holds all of the other. */
  if (earlier->children->len == 0 || picked->children->len == 0)
    return;

  add_parts(alternatives, unwrap(earlier));
  repeated = find_child(alternatives, unwrap(picked));
  if (repeated >= 0)
    g_ptr_array_remove_index(alternatives->children, repeated);
  else
    add_parts(alternatives, unwrap(picked));
  add_parts(result, unwrap(alternatives));
}

char *
fw_filter_pick(const FwFilter *filter, const FwFilter *pick, FwPickMode mode)
{
  FwFields subject = find_subject(pick);
  g_autoptr(FwFilter) result = keep_clauses(filter, subject);
  g_autoptr(FwFilter) conditions = list_conditions(filter);
  g_autoptr(FwFilter) picked = list_conditions(pick);
  g_autoptr(FwFilter) earlier = fw_filter_new(FW_FILTER_ALL);

  for (guint i = 0; i < conditions->children->len; i++)
    if (chooses(conditions->children->pdata[i], subject))
      add_parts(earlier, conditions->children->pdata[i]);
  if (mode == FW_PICK_ALSO && earlier->children->len > 0)
    add_either(result, earlier, picked);
  else
    add_parts(result, picked);
  return fw_filter_print(result);
}

static guint64
count_ns(const FwLiteral *literal)
{
  return (guint64)CLAMP(literal->number, 0, G_MAXINT64);
}

gboolean
fw_filter_time_span(const FwFilter *filter, guint64 *from_ns, guint64 *to_ns)
{
  gboolean is_confined = FALSE;

  if (filter->kind == FW_FILTER_NOT)
    return FALSE;
  if (filter->kind == FW_FILTER_COMPARISON) {
    *from_ns = count_ns(&filter->value);
    *to_ns = count_ns(&filter->upper);
    /* A bare number is a reading of the perf clock, but 0 is as good as any time. */
    return filter->term->field == FW_FIELD_TIME && filter->op == FW_OP_IN &&
           (filter->value.is_duration || *from_ns == 0) && filter->upper.is_duration;
  }
  for (guint i = 0; i < filter->children->len; i++) {
    guint64 from, end;

    if (!fw_filter_time_span(filter->children->pdata[i], &from, &end)) {
      if (!is_conjunction(filter))
        return FALSE;
    } else if (!is_confined) {
      is_confined = TRUE;
      *from_ns = from;
      *to_ns = end;
    } else if (is_conjunction(filter)) {
      *from_ns = MAX(*from_ns, from);
      *to_ns = MIN(*to_ns, end);
    } else {
      *from_ns = MIN(*from_ns, from);
      *to_ns = MAX(*to_ns, end);
    }
  }
  return is_confined;
}
