/* Finds where a request's watchpoints and its allocator are in its target, and keeps the
 * watchpoints there. One thread. */
#pragma once

#include "client/steering.h"
#include "protocol/request.h"

typedef struct {
  FwRequest *request;
  FwLaunch *launch; /* NULL if there is no command */
  gboolean has_bpf;

  FwTracer *tracer;     /* NULL unless the target had to be traced */
  FwSteering *steering; /* NULL unless a watchpoint is steered */
} FwPlacing;

/* If there is something to find and the target is a command, these first let it load its libraries.
 */
gboolean fw_place_watches(FwPlacing *placing, GError **error);
gboolean fw_place_allocator(FwPlacing *placing, GError **error);

/* Call it once the recorder runs. It lets go of a target that is traced. */
gboolean fw_placing_start(FwPlacing *placing, GError **error);

/* Call it before the launch is freed. */
void fw_placing_clear(FwPlacing *placing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwPlacing, fw_placing_clear)
