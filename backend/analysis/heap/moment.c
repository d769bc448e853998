#include "analysis/heap/moment.h"

/* The parts that commas and && join, however they are grouped. */
static void
list_conditions(const FwFilter *filter, GPtrArray *conditions)
{
  if (filter->kind != FW_FILTER_CLAUSES && filter->kind != FW_FILTER_ALL) {
    g_ptr_array_add(conditions, (gpointer)filter);
    return;
  }
  for (guint i = 0; i < filter->children->len; i++)
    list_conditions(filter->children->pdata[i], conditions);
}

static gboolean
compares(const FwFilter *filter, FwField field, FwOp op)
{
  return filter->kind == FW_FILTER_COMPARISON && filter->term->field == field && filter->op == op;
}

static guint64
time_of(const FwFilter *comparison, const FwProfile *profile)
{
  FwWide time = comparison->value.number + (comparison->value.is_duration ? profile->start_ns : 0);

  return (guint64)CLAMP(time, 0, G_MAXINT64);
}

/* Whether @conditions have both halves of a moment. If so, it adds them to @found. */
static gboolean
find_time(const GPtrArray *conditions, const FwProfile *profile, GPtrArray *found, guint64 *time_ns)
{
  for (guint i = 0; i < conditions->len; i++) {
    FwFilter *until = conditions->pdata[i];

    if (!compares(until, FW_FIELD_HELD_UNTIL, FW_OP_GT))
      continue;
    *time_ns = time_of(until, profile);
    for (guint k = 0; k < conditions->len; k++) {
      FwFilter *since = conditions->pdata[k];

      if (compares(since, FW_FIELD_TIME, FW_OP_LE) && time_of(since, profile) == *time_ns) {
        g_ptr_array_add(found, since);
        g_ptr_array_add(found, until);
        return TRUE;
      }
    }
  }
  return FALSE;
}

/* NULL if nothing is left. */
static FwFilter *
leave_out(const FwFilter *filter, GPtrArray *unwanted)
{
  g_autoptr(FwFilter) rest = NULL;

  if (g_ptr_array_find(unwanted, filter, NULL))
    return NULL;
  if (filter->kind != FW_FILTER_CLAUSES && filter->kind != FW_FILTER_ALL)
    return fw_filter_ref(filter);
  rest = fw_filter_new(filter->kind);
  for (guint i = 0; i < filter->children->len; i++) {
    FwFilter *child = leave_out(filter->children->pdata[i], unwanted);

    if (child)
      g_ptr_array_add(rest->children, child);
  }
  if (rest->children->len == 0)
    return NULL;
  return fw_filter_ref(rest->children->len == 1 ? rest->children->pdata[0] : rest);
}

FwFilter *
fw_filter_take_moment(const FwFilter *filter, const FwProfile *profile, FwMoment *moment)
{
  g_autoptr(GPtrArray) conditions = g_ptr_array_new();
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  guint64 time_ns;
  FwFilter *rest;

  *moment = (FwMoment){.kind = FW_MOMENT_NONE};
  list_conditions(filter, conditions);
  for (guint i = 0; i < conditions->len; i++) {
    FwFilter *condition = conditions->pdata[i];

    if (compares(condition, FW_FIELD_LIVE, FW_OP_EQ) && condition->value.number == TRUE) {
      g_ptr_array_add(found, condition);
      moment->kind = FW_MOMENT_END;
    }
  }
  if (find_time(conditions, profile, found, &time_ns))
    *moment = (FwMoment){.kind = FW_MOMENT_TIME, .time_ns = time_ns};
  rest = leave_out(filter, found);
  return rest ? rest : fw_filter_new(FW_FILTER_CLAUSES);
}

char *
fw_filter_with_moment(const FwFilter *filter, const FwProfile *profile, FwMoment moment)
{
  FwMoment earlier;
  g_autoptr(FwFilter) rest = fw_filter_take_moment(filter, profile, &earlier);
  g_autofree char *text = fw_filter_print(rest);
  g_autofree char *clause = NULL;

  if (moment.kind == FW_MOMENT_TIME)
    clause = fw_held_at_clause(profile, moment.time_ns);
  else if (moment.kind == FW_MOMENT_END)
    clause = g_strdup(FW_LIVE_CLAUSE);
  return fw_filter_join(text, clause);
}
