#include "capture/preload/preload.h"

#include "capture/preload/messages.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* The program keeps the counts of losses, and this keeps sums of them from overflowing. */
#define MAX_LOSSES (1ULL << 48)

typedef struct {
  FwProbe probe;
  const FwPreloading *options;
  gsize shared_bytes;
  guint32 pid;

  /* From `prepare` on. */
  FwShared *shared;
  FwLaneReader *reader;
  FwMembers *members;
  FwTranslator *translator;
  guint64 n_refused; /* messages */
  guint64 stop_ns;   /* the main thread sets it */
} Preload;

static gboolean
preload_is_wanted(const FwProbeSetup *setup)
{
  return setup->options->preloading.is_used;
}

/* Returns its size, or 0. Reading a mapping faults if its file has shrunk or has run out of huge
 * pages. Only a memfd has seals, so asking for them first keeps root off any other file system. */
static gsize
check_memory(int fd)
{
  int seals = fcntl(fd, F_GET_SEALS);
  struct statfs system;
  struct stat file;

  if (seals < 0 || !(seals & F_SEAL_SHRINK))
    return 0;
  if (fstatfs(fd, &system) != 0 || system.f_type != TMPFS_MAGIC || fstat(fd, &file) != 0)
    return 0;
  return fw_shared_lane_bytes(file.st_size) != 0 ? file.st_size : 0;
}

static FwProbe *
preload_load(const FwProbeSetup *setup, GError **error)
{
  gsize bytes = check_memory(setup->options->preloading.memory_fd);
  Preload *preload;

  if (bytes == 0)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("“heap-memory” in the request is no sealed memfd of a known size. Update "
                          "the helper and the client to one version."));
  preload = g_new0(Preload, 1);
  preload->options = &setup->options->preloading;
  preload->shared_bytes = bytes;
  preload->stop_ns = G_MAXUINT64;
  return &preload->probe;
}

static void
preload_free(FwProbe *probe)
{
  Preload *preload = (Preload *)probe;

  g_clear_pointer(&preload->translator, fw_translator_free);
  g_clear_pointer(&preload->members, fw_members_free);
  g_clear_pointer(&preload->reader, fw_lane_reader_free);
  if (preload->shared)
    munmap(preload->shared, preload->shared_bytes);
  g_free(preload);
}

static gboolean
preload_attach(FwProbe *probe, int pid, int task_fd, GError **error)
{
  ((Preload *)probe)->pid = pid;
  return TRUE;
}

/* This is the first use of the memory, and comes after the recorder has given up its privileges. */
static gboolean
preload_prepare(FwProbe *probe, GError **error)
{
  Preload *preload = (Preload *)probe;
  const FwPreloading *options = preload->options;
  FwShared *shared =
      mmap(NULL, preload->shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, options->memory_fd, 0);

  if (shared == MAP_FAILED)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The memory for following allocations cannot be mapped: %s. Raise the limit "
                     "on memory, or record without the heap."),
                   g_strerror(errno));
  preload->shared = shared;
  if (shared->magic != FW_SHARED_MAGIC)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The helper does not know this client’s “heap-memory”. Update them to one "
                     "version."));
  preload->reader =
      fw_lane_reader_new(shared, fw_shared_lane_bytes(preload->shared_bytes), fw_now_ns());
  preload->members = fw_members_new(preload->pid);
  preload->translator =
      fw_translator_new(preload->members, options->mean_bytes, options->least_bytes);
  shared->mean_bytes = options->mean_bytes;
  shared->least_bytes = options->least_bytes;
  shared->with_free_stacks = options->with_free_stacks;
  __atomic_store_n(&shared->is_open, TRUE, __ATOMIC_RELEASE);
  return TRUE;
}

static void
preload_stop(FwProbe *probe)
{
  Preload *preload = (Preload *)probe;

  __atomic_store_n(&preload->stop_ns, fw_now_ns(), __ATOMIC_RELAXED);
  __atomic_store_n(&preload->shared->is_open, FALSE, __ATOMIC_RELAXED);
}

static void
preload_begin_read(FwProbe *probe)
{
  fw_lane_reader_refresh(((Preload *)probe)->reader);
}

static void
preload_read_until(FwProbe *probe, guint64 time, const guint8 *next, const FwRecordOutput *output)
{
  Preload *preload = (Preload *)probe;
  guint64 limit = MIN(time, __atomic_load_n(&preload->stop_ns, __ATOMIC_RELAXED));
  const FwMessage *message;

  while ((message = fw_lane_reader_next(preload->reader, limit)))
    if (!fw_translator_feed(preload->translator, message, output))
      preload->n_refused++;
  if (next)
    fw_members_observe(preload->members, next);
}

static unsigned long long
count_losses(const Preload *preload, FwLoss loss)
{
  return MIN(__atomic_load_n(&preload->shared->lost[loss], __ATOMIC_RELAXED), MAX_LOSSES);
}

/* A sample whose release was lost is as wrong as one that is missing. Counting it here makes every
 * view of the heap say that it is incomplete. */
static void
preload_account(const FwProbe *probe, const FwSource *source, gboolean has_stopped, FwEvent *event)
{
  const Preload *preload = (const Preload *)probe;

  if (source->spec->is_heap)
    event->counts.lost =
        count_losses(preload, FW_LOST_SAMPLES) + count_losses(preload, FW_LOST_RELEASES);
}

static char *
preload_describe(const FwProbe *probe)
{
  return g_strdup_printf(_("To follow the allocator, %s was preloaded into the command and its "
                           "children, with the variables LD_PRELOAD, ASAN_OPTIONS and %s."),
                         FW_PRELOAD_LIBRARY, FW_PRELOAD_VARIABLE);
}

static void
describe_overflow(const Preload *preload, GPtrArray *sentences)
{
  unsigned long long samples = count_losses(preload, FW_LOST_SAMPLES);
  unsigned long long names = count_losses(preload, FW_LOST_NAMES);
  unsigned long long releases = count_losses(preload, FW_LOST_RELEASES);

  if (samples + names + releases == 0)
    return;
  g_ptr_array_add(sentences,
                  g_strdup(_("The program allocated faster than the recorder could follow.")));
  if (samples > 0)
    g_ptr_array_add(sentences,
                    g_strdup_printf(_("Samples of the heap that were lost, so that its sums are "
                                      "too low: %llu."),
                                    samples));
  if (names > 0)
    g_ptr_array_add(sentences, g_strdup_printf(_("Blocks that got no name: %llu."), names));
  if (releases > 0)
    g_ptr_array_add(sentences,
                    g_strdup_printf(_("Frees that were lost, so that their blocks seem to be still "
                                      "live and are no leaks: %llu."),
                                    releases));
  g_ptr_array_add(sentences, g_strdup(_("Follow fewer blocks, with a larger size.")));
}

static char *
preload_describe_losses(const FwProbe *probe)
{
  const Preload *preload = (const Preload *)probe;
  g_autoptr(GPtrArray) sentences = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  unsigned long long n_ignored = preload->n_refused + fw_lane_reader_count_damage(preload->reader);
  char *unfollowed = fw_members_describe_unfollowed(preload->members, preload->stop_ns);

  describe_overflow(preload, sentences);
  if (n_ignored > 0)
    g_ptr_array_add(
        sentences, g_strdup_printf(_("Messages about the heap that were ignored, because they were "
                                     "damaged or came from another pid or time namespace: %llu. "
                                     "So blocks may be missing, or seem to be still live."),
                                   n_ignored));
  if (unfollowed)
    g_ptr_array_add(sentences, unfollowed);
  return sentences->len > 0 ? g_strjoinv(" ", (char **)sentences->pdata) : NULL;
}

const FwProbeOps fw_preload_ops = {
    .is_wanted = preload_is_wanted,
    .load = preload_load,
    .free = preload_free,
    .attach = preload_attach,
    .prepare = preload_prepare,
    .stop = preload_stop,
    .begin_read = preload_begin_read,
    .read_until = preload_read_until,
    .account = preload_account,
    .describe = preload_describe,
    .describe_losses = preload_describe_losses,
};
