/* A watchpoint whose bytes are in the first program is set once, and the program is then left
 * alone. Any other is steered: the request only reserves debug registers for it. */
#include "client/place.h"

#include "client/allocator.h"
#include "events/attr.h"
#include "events/watch.h"
#include "filter/filter.h"
#include "system/processes.h"

#include <sys/uio.h>

/* Where a reserved register points until it is aimed. */
#define RESERVED_ADDRESS 0x10000
#define RESERVED_BYTES 8

/* Loads the libraries of a target that is a command, unless that was done before. */
static gboolean
ensure_loaded(FwPlacing *placing, GError **error)
{
  FwRequest *request = placing->request;

  if (request->target != FW_TARGET_COMMAND || request->is_loaded)
    return TRUE;
  placing->tracer = fw_tracer_load(placing->launch, error);
  request->is_loaded = placing->tracer != NULL;
  return request->is_loaded;
}

/* After ensure_loaded(). Returns 0 for a control group or the whole machine. */
static guint32
target_pid(const FwPlacing *placing)
{
  fw_autofd int task_fd = -1;

  if (placing->request->is_loaded)
    return placing->launch->pid;
  if (placing->request->target != FW_TARGET_THREAD)
    return placing->request->pid;
  task_fd = fw_task_open(placing->request->pid);
  return fw_task_process(task_fd);
}

gboolean
fw_place_allocator(FwPlacing *placing, GError **error)
{
  FwAllocator *allocator = &placing->request->allocator;
  g_autoptr(FwImage) image = NULL;

  if (!fw_allocator_is_followed(allocator))
    return TRUE;
  if (!ensure_loaded(placing, error))
    return FALSE;
  image = fw_image_of_process(target_pid(placing), error);
  return image && fw_image_find_allocator(image, allocator, error);
}

/* One watchpoint */

/* A slip is refused at once, and not after the program has run in vain. */
static gboolean
may_come_later(const FwPlacing *placing, FwImage *image, FwMiss miss)
{
  const FwModule *program = fw_image_program(image);

  if (miss == FW_MISS_LIBRARY)
    return TRUE;
  if (!placing->request->is_loaded)
    return FALSE;
  return fw_image_is_wrapper(image) || (miss == FW_MISS_UNKNOWN && program->objects &&
                                        fw_objects_may_load_more(program->objects));
}

/* Only once a name is resolved is it known whether it is a function, which has no values. */
static gboolean
check_filter(const FwEventSpec *spec, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error);

  return filter && fw_event_check_fields(spec, fw_filter_fields(filter), error);
}

/* Sets `is_steered`, and leaves @spec without parts if its name is still to come. */
static gboolean
resolve_name(const FwPlacing *placing, FwImage *image, FwEventSpec *spec, guint most_registers,
             GError **error)
{
  FwResolution resolution = {.most_registers = most_registers};
  g_autoptr(GError) cause = NULL;

  if (!fw_image_resolve(image, spec, &resolution, &cause)) {
    spec->is_steered = may_come_later(placing, image, resolution.miss);
    g_array_set_size(spec->parts, 0);
    if (!spec->is_steered)
      g_propagate_error(error, g_steal_pointer(&cause));
    return spec->is_steered;
  }
  if (spec->watch.n_pointers > 0 && !placing->has_bpf)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("%s goes through a pointer, which is followed with BPF. Record without --unprivileged."),
        spec->name);
  spec->is_steered =
      spec->watch.n_pointers > 0 ||
      (placing->request->is_loaded && resolution.library && fw_image_is_wrapper(image));
  /* A slip can happen to be a name in the C library. */
  if (resolution.library && !spec->is_steered && !strchr(spec->name, ':'))
    fw_caveat_add(&placing->request->note,
                  g_strdup_printf(_("%s was found in %s."), spec->name, resolution.library));
  return check_filter(spec, error);
}

static void
read_initial_value(FwEventSpec *spec, int pid)
{
  gsize length = spec->watch.length;
  struct iovec local = {.iov_base = &spec->initial, .iov_len = length};
  struct iovec remote = {.iov_base = GSIZE_TO_POINTER(spec->watch.address), .iov_len = length};

  spec->has_initial = process_vm_readv(pid, &local, 1, &remote, 1, 0) == (gssize)length;
}

static char *
describe_steered(const FwEventSpec *spec, FwImage *image)
{
  guint n_pointers = spec->watch.n_pointers;

  if (spec->parts->len == 0)
    return g_strdup_printf(
        _("%s is not in %s, and is armed once a program or a library with that name is loaded. "
          "Until then the command is traced, and its system calls are slow."),
        spec->name, fw_image_program(image)->name);
  if (n_pointers == 0)
    return g_strdup_printf(_("%s is watched in %s, until that starts a program with this name."),
                           spec->name, fw_image_program(image)->name);
  return g_strdup_printf(ngettext("%s needs %u debug registers, of which %u is for its pointer. "
                                  "The program is traced, so that the watch can follow it.",
                                  "%s needs %u debug registers, of which %u are for its pointers. "
                                  "The program is traced, so that the watch can follow them.",
                                  n_pointers),
                         spec->name, fw_watch_count_registers(spec), n_pointers);
}

static void
reserve_registers(FwEventSpec *spec, guint count)
{
  char *object = g_steal_pointer(&spec->watch.object);

  fw_watch_clear(&spec->watch);
  spec->watch = (FwWatch){.access = FW_ACCESS_WRITE,
                          .address = RESERVED_ADDRESS,
                          .length = (guint64)count * RESERVED_BYTES,
                          .object = object};
  fw_watch_split(spec, FALSE, NULL);
}

/* All watchpoints */

static guint
count_registers(const GPtrArray *events)
{
  guint count = 0;

  for (guint i = 0; i < events->len; i++)
    if (fw_event_spec_is_watch(events->pdata[i]))
      count += fw_watch_count_registers(events->pdata[i]);
  return count;
}

/* The spare registers are shared among them, for what a later program or an odd address may need.
 */
static gboolean
steer(FwPlacing *placing, FwImage *image, GPtrArray *watches, GError **error)
{
  FwRequest *request = placing->request;
  guint n_spare = FW_DEBUG_REGISTERS - count_registers(request->events);
  guint number = 0;

  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];
    FwSteeredWatch *watch;
    guint share;

    if (!spec->is_steered)
      continue;
    watch = watches->pdata[number];
    share = n_spare / (watches->len - number++);
    n_spare -= share;
    watch->n_registers = fw_watch_count_registers(spec) + share;
    fw_caveat_add(&request->note, describe_steered(spec, image));
    reserve_registers(spec, watch->n_registers);
  }
  placing->steering = fw_steering_new(g_ptr_array_ref(watches), &request->steering_fd, error);
  return placing->steering != NULL;
}

/* *@image is made for the first name, and kept for the others. */
static gboolean
place_name(FwPlacing *placing, FwEventSpec *spec, FwImage **image, GPtrArray *steered,
           GError **error)
{
  g_autoptr(FwEventSpec) wanted = fw_watch_copy_unplaced(spec);
  guint n_taken = count_registers(placing->request->events) - 1;

  if (target_pid(placing) == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The name %s means something only in one program. Watch it in a command, or "
                     "with -p in a process."),
                   spec->name);
  if (!*image)
    *image = fw_image_of_process(target_pid(placing), error);
  if (!*image || !resolve_name(placing, *image, spec,
                               FW_DEBUG_REGISTERS - MIN(n_taken, FW_DEBUG_REGISTERS), error))
    return FALSE;
  if (spec->is_steered)
    g_ptr_array_add(steered, fw_steered_watch_new(g_steal_pointer(&wanted), 0));
  return TRUE;
}

gboolean
fw_place_watches(FwPlacing *placing, GError **error)
{
  g_autoptr(GPtrArray) steered =
      g_ptr_array_new_with_free_func((GDestroyNotify)fw_steered_watch_free);
  FwRequest *request = placing->request;
  g_autoptr(FwImage) image = NULL;

  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];

    if (!fw_event_spec_is_watch(spec))
      continue;
    if (!ensure_loaded(placing, error))
      return FALSE;
    if (spec->parts->len == 0 && !place_name(placing, spec, &image, steered, error))
      return FALSE;
    /* A running process may write before the watch begins, so only a held one has a known start. */
    if (request->is_loaded && !spec->is_steered && fw_watch_is_scalar(&spec->watch))
      read_initial_value(spec, placing->launch->pid);
  }
  if (!fw_watch_check_registers(request->events, error))
    return FALSE;
  return steered->len == 0 || steer(placing, image, steered, error);
}

gboolean
fw_placing_start(FwPlacing *placing, GError **error)
{
  fw_close(&placing->request->steering_fd);
  /* Not earlier, because the process would stand still at a signal while a password is typed. */
  if (placing->steering && !placing->tracer)
    placing->tracer = fw_tracer_attach(target_pid(placing), error);
  if (!placing->tracer)
    return !placing->steering;
  if (placing->steering)
    fw_steering_start(placing->steering, placing->tracer, target_pid(placing),
                      placing->request->is_loaded);
  else
    fw_tracer_go(placing->tracer, NULL);
  return TRUE;
}

void
fw_placing_clear(FwPlacing *placing)
{
  g_clear_pointer(&placing->tracer, fw_tracer_free);
  g_clear_pointer(&placing->steering, fw_steering_free);
}
