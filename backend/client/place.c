#include "client/place.h"

#include "client/load.h"
#include "client/watch.h"
#include "events/attr.h"
#include "events/watch.h"
#include "filter/filter.h"

#include <sys/uio.h>

static gboolean
resolve(FwEventSpec *spec, guint32 pid, FwImage **image, GError **error)
{
  g_autoptr(FwFilter) filter = NULL;

  if (pid == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The name %s means something only in one program. Watch it in a command, or "
                     "with -p in a process."),
                   spec->name);
  if ((!*image && !(*image = fw_image_of_process(pid, error))) ||
      !fw_image_resolve(*image, spec, error))
    return FALSE;
  /* Only now is it known whether the name is a function, which has no values. */
  filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error);
  return filter && fw_event_check_fields(spec, fw_filter_fields(filter), error);
}

static gboolean
load(FwRequest *request, FwLaunch *launch, GError **error)
{
  return request->target != FW_TARGET_COMMAND || request->is_loaded ||
         (request->is_loaded = fw_launch_load(launch, error));
}

gboolean
fw_place_allocator(FwRequest *request, FwLaunch *launch, GError **error)
{
  g_autoptr(FwImage) image = NULL;

  return !request->allocator.least_bytes ||
         (load(request, launch, error) &&
          (image = fw_image_of_process(request->is_loaded ? (guint32)launch->pid : request->pid,
                                       error)) &&
          fw_image_find_allocator(image, &request->allocator, error));
}

gboolean
fw_place_watches(FwRequest *request, FwLaunch *launch, GError **error)
{
  g_autoptr(FwImage) image = NULL;

  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];

    if (!fw_event_spec_is_watch(spec))
      continue;
    if (!load(request, launch, error))
      return FALSE;
    if (spec->parts->len == 0 &&
        !resolve(spec, request->is_loaded ? (guint32)launch->pid : request->pid, &image, error))
      return FALSE;
    /* A running process may write before the watch begins, so only a held one has a known start. */
    if (request->is_loaded && fw_watch_is_scalar(&spec->watch))
      spec->has_initial =
          process_vm_readv(
              launch->pid, &(struct iovec){&spec->initial, spec->watch.length}, 1,
              &(struct iovec){GSIZE_TO_POINTER(spec->watch.address), spec->watch.length}, 1,
              0) == (gssize)spec->watch.length;
  }
  return fw_watch_check_registers(request->events, error);
}
