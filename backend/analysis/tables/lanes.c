#include "analysis/tables/lanes.h"

#include "analysis/tables/task-groups.h"
#include "base/int-map.h"

G_STATIC_ASSERT(FW_MAX_LANES_WITH_SUMS <= G_MAXUINT8);

/* The process of a candidate whose threads are in several. */
#define NO_PROCESS G_MAXUINT32

/* Threads that would share a lane. */
typedef struct {
  guint32 id; /* its index before the candidates are sorted */
  const FwTask *task;
  guint32 n_threads;
  guint32 process; /* an index of the groups by process, or NO_PROCESS */
  guint64 cost, process_cost;
} Candidate;

typedef struct {
  const FwProfile *profile;
  const FwWeight *weights;
  FwTaskGroups threads, names, processes;
  GArray *candidates;
  guint32 *candidate_of_task; /* ids */
} Choice;

/* What the tasks of one candidate have in common. */
static guint64
candidate_key(const Choice *choice, guint32 task)
{
  guint32 process = choice->processes.of_task[task];

  if (choice->threads.n_groups <= FW_MAX_LANES)
    return choice->threads.of_task[task];
  if (choice->processes.groups[process].n_threads == 1)
    process = NO_PROCESS;
  return fw_pair(process, choice->names.of_task[task]);
}

static void
list_candidates(Choice *choice)
{
  GArray *candidates = choice->candidates;
  g_auto(FwIntMap) numbers = {0};      /* from a key to 1 + its candidate's id */
  g_auto(FwIntMap) seen_threads = {0}; /* from a candidate and a thread to its first task there */

  for (guint32 task = 1; task < choice->profile->n_tasks; task++) {
    guint32 process = choice->processes.of_task[task];
    Candidate *candidate;
    guint32 id;

    if (choice->weights[task].samples == 0)
      continue;
    id = fw_int_map_intern(&numbers, candidate_key(choice, task), candidates->len + 1) - 1;
    if (id == candidates->len) {
      Candidate new_one = {.id = id, .process = process};

      g_array_append_val(candidates, new_one);
    }
    choice->candidate_of_task[task] = id;
    candidate = &g_array_index(candidates, Candidate, id);
    candidate->task = &choice->profile->tasks[task];
    candidate->cost += choice->weights[task].cost;
    if (fw_int_map_intern(&seen_threads, fw_pair(id, choice->threads.of_task[task]), task) == task)
      candidate->n_threads++;
    if (candidate->process != process)
      candidate->process = NO_PROCESS;
    candidate->process_cost = candidate->process == NO_PROCESS
                                  ? candidate->cost
                                  : choice->processes.groups[process].weight.cost;
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Candidate *a = left, *b = right;

  return FW_COMPARE(b->cost, a->cost);
}

static int
by_process(gconstpointer left, gconstpointer right, gpointer unused)
{
  const Candidate *a = left, *b = right;

  if (a->process_cost != b->process_cost)
    return FW_COMPARE(b->process_cost, a->process_cost);
  if (a->process != b->process)
    return FW_COMPARE(a->process, b->process);
  return costliest_first(a, b);
}

/* Puts the candidates in the order of their lanes, and returns how many have one of their own. */
static guint
rank_candidates(GArray *candidates)
{
  guint n_own = candidates->len <= FW_MAX_LANES ? candidates->len : FW_MAX_LANES - 1;

  g_array_sort(candidates, costliest_first);
  g_qsort_with_data(candidates->data, (int)n_own, sizeof(Candidate), by_process, NULL);
  return n_own;
}

static void
add_thread_lanes(FwLanes *lanes, const Choice *choice, guint n_own)
{
  const GArray *candidates = choice->candidates;
  g_autofree guint8 *lane_of_candidate = g_new0(guint8, candidates->len + 1);

  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index(candidates, Candidate, i);
    FwLane *lane = &lanes->lanes[MIN(i, n_own)];

    lane_of_candidate[candidate->id] = MIN(i, n_own);
    lane->n_threads += candidate->n_threads;
    lane->sum = lanes->n_lanes;
    if (i < n_own) {
      guint32 name = choice->names.of_task[candidate->task - choice->profile->tasks];

      lane->task = candidate->task;
      lane->has_namesakes = choice->names.groups[name].n_threads > candidate->n_threads;
      lane->spans_processes = candidate->process == NO_PROCESS;
    } else {
      lane->kind = FW_LANE_OTHERS;
    }
  }
  for (guint32 task = 1; task < choice->profile->n_tasks; task++)
    lanes->lane_of_task[task] = lane_of_candidate[choice->candidate_of_task[task]];
}

static void
add_process_lanes(FwLanes *lanes, const Choice *choice, guint n_own)
{
  g_autofree guint8 *lane_of_process = g_new0(guint8, choice->processes.n_groups);

  for (guint i = 1; i < n_own; i++) {
    guint32 process = g_array_index(choice->candidates, Candidate, i).process;

    if (process == NO_PROCESS ||
        process != g_array_index(choice->candidates, Candidate, i - 1).process)
      continue;
    if (lane_of_process[process] == 0) {
      guint index = lanes->n_lanes + 1 + lanes->n_processes++;
      FwLane *lane = &lanes->lanes[index];

      lane->kind = FW_LANE_PROCESS;
      lane->task = choice->processes.groups[process].task;
      lane->n_threads = choice->processes.groups[process].n_threads;
      lane->sum = lanes->n_lanes;
      lane_of_process[process] = index;
    }
    lanes->lanes[i - 1].sum = lane_of_process[process];
    lanes->lanes[i].sum = lane_of_process[process];
  }
  for (guint32 task = 1; task < choice->profile->n_tasks; task++)
    lanes->process_of_task[task] = lane_of_process[choice->processes.of_task[task]];
}

FwLanes
fw_lanes_choose(const FwProfile *profile, const FwWeight *weights)
{
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  g_autofree guint32 *candidate_of_task = g_new0(guint32, profile->n_tasks);
  Choice choice = {
      .profile = profile,
      .weights = weights,
      .threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, weights),
      .names = fw_task_groups_find(profile, FW_GROUP_BY_NAME, weights),
      .processes = fw_task_groups_find(profile, FW_GROUP_BY_PROCESS, weights),
      .candidates = candidates,
      .candidate_of_task = candidate_of_task,
  };
  FwLanes lanes = {
      .lanes = g_new0(FwLane, FW_MAX_LANES_WITH_SUMS),
      .lane_of_task = g_new0(guint8, profile->n_tasks),
      .process_of_task = g_new0(guint8, profile->n_tasks),
  };
  guint n_own;

  list_candidates(&choice);
  n_own = rank_candidates(candidates);
  lanes.n_lanes = MIN(candidates->len, FW_MAX_LANES);
  add_thread_lanes(&lanes, &choice, n_own);
  lanes.lanes[lanes.n_lanes].kind = FW_LANE_ALL;
  lanes.lanes[lanes.n_lanes].n_threads = choice.threads.n_groups;
  if (choice.processes.n_groups > 1)
    add_process_lanes(&lanes, &choice, n_own);

  fw_task_groups_clear(&choice.threads);
  fw_task_groups_clear(&choice.names);
  fw_task_groups_clear(&choice.processes);
  return lanes;
}

void
fw_lanes_clear(FwLanes *lanes)
{
  g_clear_pointer(&lanes->lanes, g_free);
  g_clear_pointer(&lanes->lane_of_task, g_free);
  g_clear_pointer(&lanes->process_of_task, g_free);
}

char *
fw_lane_title(const FwLane *lane)
{
  const char *name;

  if (lane->kind == FW_LANE_ALL)
    return g_strdup(_("All threads"));
  if (lane->kind == FW_LANE_OTHERS)
    return g_strdup_printf(ngettext("%u other thread", "%u other threads", lane->n_threads),
                           lane->n_threads);
  name = lane->task->comm ? lane->task->comm : FW_UNKNOWN;
  if (lane->kind == FW_LANE_PROCESS)
    return g_strdup_printf("%s %" G_GINT64_FORMAT, name, lane->task->pid);
  if (lane->n_threads > 1)
    return g_strdup_printf("%s × %u", name, lane->n_threads);
  return g_strdup_printf("%s %" G_GINT64_FORMAT, name, lane->task->tid);
}

/* NULL if the recording does not have the id. */
static char *
id_clause(const char *term, gint64 id)
{
  return id < 0 ? NULL : g_strdup_printf("%s == %" G_GINT64_FORMAT, term, id);
}

char *
fw_lane_clause(const FwLane *lane)
{
  g_autofree char *name = NULL;

  if (lane->kind == FW_LANE_ALL || lane->kind == FW_LANE_OTHERS)
    return NULL;
  if (lane->kind == FW_LANE_PROCESS)
    return id_clause("pid", lane->task->pid);
  if (lane->n_threads == 1)
    return id_clause("tid", lane->task->tid);
  if (!lane->task->comm)
    return NULL;
  name = fw_filter_clause("comm", FW_OP_EQ, lane->task->comm);
  if (lane->has_namesakes && !lane->spans_processes && lane->task->pid >= 0)
    return g_strdup_printf("pid == %" G_GINT64_FORMAT " && %s", lane->task->pid, name);
  return g_steal_pointer(&name);
}
