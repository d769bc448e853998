/* Stacks that perf.data carries outside a sample's own call chain. No machine here writes them, so
 * the files are made up. Each frame is in a file of its own, whose name tells it apart. */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "import/perf/stream.h"
#include "records/layout.h"

#define ID 1
#define PERIOD 1000
#define PID 10
#define OTHER_TID 11
#define KERNEL_IP 0xffffffff81000000
enum { LEAF = 0x1800, MIDDLE = 0x2800, ROOT = 0x3800, OTHER = 0x4800 };

static guint64
thread_word(guint32 tid)
{
  return PID | (guint64)tid << 32;
}

static GByteArray *
start_file(guint64 sample_type, guint64 branch_sample_type)
{
  struct {
    struct perf_event_attr attr;
    guint64 id;
  } event = {.attr = {.size = sizeof event.attr,
                      .sample_period = PERIOD,
                      .sample_id_all = 1,
                      .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                     PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | sample_type,
                      .branch_sample_type = branch_sample_type},
             .id = ID};
  GByteArray *data = forge_header();

  forge_record(data, FW_PERF_ATTR, 0, &event, sizeof event);
  forge_map(data, PID, 0, 0x1000, 0, "/leaf");
  forge_map(data, PID, 0, 0x2000, 0, "/middle");
  forge_map(data, PID, 0, 0x3000, 0, "/root");
  forge_map(data, PID, 0, 0x4000, 0, "/other");
  return data;
}

/* A row for each sample: its time, and its user frames from the running one outwards. */
static const char *
import_stacks(const GByteArray *data)
{
  forge_save(data, "p.data");
  shell("flamewatch-cli import --force -o s p.data");
  return sql("s", "SELECT time_ns, (SELECT group_concat(dso, ' ') FROM (SELECT dso FROM "
                  "stack_frames f WHERE f.stack_id = s.stack_id AND dso NOT LIKE '[%%' ORDER BY "
                  "depth)) FROM samples s ORDER BY 1");
}

static void
add_waiting_sample(GByteArray *data, guint32 tid, guint64 time, guint64 cookie)
{
  guint64 body[] = {ID,
                    KERNEL_IP,
                    thread_word(tid),
                    time,
                    PERIOD,
                    4,
                    PERF_CONTEXT_KERNEL,
                    KERNEL_IP,
                    FW_CONTEXT_DEFERRED,
                    cookie};

  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, body, sizeof body);
}

static void
add_user_frames(GByteArray *data, guint32 tid, guint64 time, guint64 cookie, guint64 leaf)
{
  guint64 body[] = {cookie, 3, leaf, MIDDLE, ROOT, thread_word(tid), time, ID};

  forge_record(data, FW_RECORD_DEFERRED_CHAIN, PERF_RECORD_MISC_USER, body, sizeof body);
}

static void
test_deferred(void)
{
  g_autoptr(GByteArray) data = start_file(PERF_SAMPLE_CALLCHAIN, 0);

  /* Two threads are in the kernel at once, and their cookies happen to be equal. */
  add_waiting_sample(data, PID, 10, 7);
  add_waiting_sample(data, OTHER_TID, 11, 7);
  add_waiting_sample(data, PID, 12, 7);
  add_user_frames(data, OTHER_TID, 13, 7, OTHER);
  add_user_frames(data, PID, 14, 7, LEAF);
  /* The frames of this system call were lost, and it does not get those of the next. */
  add_waiting_sample(data, PID, 20, 8);
  add_waiting_sample(data, PID, 21, 9);
  add_user_frames(data, PID, 22, 9, OTHER);
  /* The recording ends first. */
  add_waiting_sample(data, PID, 30, 10);

  g_assert_cmpstr(import_stacks(data), ==,
                  "10|leaf middle root\n11|other middle root\n12|leaf middle root\n"
                  "20|NULL\n21|other middle root\n30|NULL");
  g_assert_cmpstr(sql("s", "SELECT time_ns FROM samples JOIN stack_frames f USING (stack_id) WHERE "
                           "time_ns IN (20, 30) AND f.symbol = '[truncated]' ORDER BY 1"),
                  ==, "20\n30");
}

static void
test_last_branches(void)
{
  g_autoptr(GByteArray) data = start_file(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK,
                                          PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK);
  struct {
    guint64 fixed[5];
    guint64 n_frames, frames[2];
    guint64 n_calls;
    struct {
      guint64 source, target, flags;
    } calls[2];
  } sample = {
      .fixed = {ID, LEAF, thread_word(PID), 10, PERIOD},
      .n_frames = 2,
      .frames = {PERF_CONTEXT_USER, LEAF},
      .n_calls = 2,
      .calls = {{.source = MIDDLE, .target = LEAF - 8}, {.source = ROOT, .target = MIDDLE - 8}},
  };

  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &sample, sizeof sample);
  g_assert_cmpstr(import_stacks(data), ==, "10|leaf middle root");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/chains/deferred", test_deferred);
  g_test_add_func("/chains/last-branches", test_last_branches);
  return support_run(NULL);
}
