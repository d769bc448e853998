/* The real ring buffers, filled with this thread's own page faults. */
#include "tests/support/support.h"

#include "capture/perf/rings.h"
#include "events/attr.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define RING_BYTES (512 * 1024UL)
/* A sample has about 50 bytes. */
#define FAULTS_FOR_HALF_A_RING 5000UL

static void
cause_faults(gsize count)
{
  gsize page = getpagesize();
  char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  for (gsize i = 0; i < count; i++) {
    *(volatile char *)memory = 1;
    madvise(memory, page, MADV_DONTNEED);
  }
  munmap(memory, page);
}

static int
event_of(guint64 id, gpointer data)
{
  return 0;
}

static void
advance(guint64 time, const guint8 *perf_record, gpointer data)
{
}

/* The faults stand for what a program does while the reader is held up at its first record. */
static void
read_record(const guint8 *record, int event, const struct fw_ring_header *note, gpointer data)
{
  gsize *faults_meanwhile = data;

  cause_faults(*faults_meanwhile);
  *faults_meanwhile = 0;
}

/* Whether the ring is found full, by the read of the faults from before or by the next one. */
static gboolean
is_found_full(gsize faults_before, gsize faults_meanwhile)
{
  static const FwRingsReader reader = {
      .event_of = event_of, .advance = advance, .perf_record = read_record};
  struct perf_event_attr attr = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(guint));
  guint cpu = sched_getcpu();
  fw_autofd int counter = -1;
  gboolean was_full = FALSE;
  cpu_set_t only_this_cpu;
  FwRings *rings;

  CPU_ZERO(&only_this_cpu);
  CPU_SET(cpu, &only_this_cpu);
  g_assert_no_errno(sched_setaffinity(0, sizeof only_this_cpu, &only_this_cpu));
  g_array_append_val(cpus, cpu);
  rings = fw_rings_new(cpus, RING_BYTES, 1, FALSE, NULL);
  g_assert_nonnull(rings);
  attr.sample_period = 1;
  counter = fw_perf_open(&attr, FW_THIS_THREAD, (int)cpu, FW_NO_GROUP, 0);
  g_assert_no_errno(
      ioctl(counter, PERF_EVENT_IOC_SET_OUTPUT, fw_rings_fd(rings, 0, FW_RING_FOR_SAMPLES)));
  g_assert_no_errno(ioctl(counter, PERF_EVENT_IOC_ENABLE, 0));

  cause_faults(faults_before);
  for (guint i = 0; i < 2; i++)
    was_full |= fw_rings_read(rings, fw_now_ns(), &reader, &faults_meanwhile);
  fw_rings_free(rings);
  return was_full;
}

static void
test_overflow_is_noticed(void)
{
  if (skip_unless_root())
    return;
  g_assert_false(is_found_full(FAULTS_FOR_HALF_A_RING, 0));
  g_assert_true(is_found_full(4 * FAULTS_FOR_HALF_A_RING, 0));
  /* The ring has room both when the first read begins and when the second does. */
  g_assert_true(is_found_full(FAULTS_FOR_HALF_A_RING, 4 * FAULTS_FOR_HALF_A_RING));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/rings/overflow-is-noticed", test_overflow_is_noticed);
  return support_run(NULL);
}
