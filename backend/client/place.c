#include "client/place.h"

#include "client/allocator.h"
#include "client/load.h"
#include "client/watch.h"
#include "events/attr.h"
#include "events/watch.h"
#include "filter/filter.h"

#include <sys/uio.h>

/* Loads the libraries of a target that is a command, unless that was done before. */
static gboolean
ensure_loaded(FwRequest *request, FwLaunch *launch, GError **error)
{
  if (request->target != FW_TARGET_COMMAND || request->is_loaded)
    return TRUE;
  request->is_loaded = fw_launch_load(launch, error);
  return request->is_loaded;
}

/* After ensure_loaded(). Returns 0 for a control group or the whole machine. */
static guint32
target_pid(const FwRequest *request, const FwLaunch *launch)
{
  if (request->is_loaded)
    return launch->pid;
  return request->pid;
}

gboolean
fw_place_allocator(FwRequest *request, FwLaunch *launch, GError **error)
{
  g_autoptr(FwImage) image = NULL;

  if (!fw_allocator_is_followed(&request->allocator))
    return TRUE;
  if (!ensure_loaded(request, launch, error))
    return FALSE;
  image = fw_image_of_process(target_pid(request, launch), error);
  if (!image)
    return FALSE;
  return fw_image_find_allocator(image, &request->allocator, error);
}

/* *@image is made for the first name, and kept for the others. */
static gboolean
resolve_name(FwEventSpec *spec, guint32 pid, FwImage **image, GError **error)
{
  g_autoptr(FwFilter) filter = NULL;

  if (pid == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The name %s means something only in one program. Watch it in a command, or "
                     "with -p in a process."),
                   spec->name);
  if (!*image)
    *image = fw_image_of_process(pid, error);
  if (!*image || !fw_image_resolve(*image, spec, error))
    return FALSE;
  /* Only now is it known whether the name is a function, which has no values to filter by. */
  filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error);
  if (!filter)
    return FALSE;
  return fw_event_check_fields(spec, fw_filter_fields(filter), error);
}

static void
read_initial_value(FwEventSpec *spec, int pid)
{
  gsize length = spec->watch.length;
  struct iovec local = {.iov_base = &spec->initial, .iov_len = length};
  struct iovec remote = {.iov_base = GSIZE_TO_POINTER(spec->watch.address), .iov_len = length};

  spec->has_initial = process_vm_readv(pid, &local, 1, &remote, 1, 0) == (gssize)length;
}

gboolean
fw_place_watches(FwRequest *request, FwLaunch *launch, GError **error)
{
  g_autoptr(FwImage) image = NULL;

  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];
    gboolean has_address = spec->parts->len > 0;

    if (!fw_event_spec_is_watch(spec))
      continue;
    if (!ensure_loaded(request, launch, error))
      return FALSE;
    if (!has_address && !resolve_name(spec, target_pid(request, launch), &image, error))
      return FALSE;
    /* A running process may write before the watch begins, so only a held one has a known start. */
    if (request->is_loaded && fw_watch_is_scalar(&spec->watch))
      read_initial_value(spec, launch->pid);
  }
  return fw_watch_check_registers(request->events, error);
}
