/* Attaches a capture to a request's target. This is the last step that has privileges. */
#pragma once

#include "capture/capture.h"
#include "protocol/grant.h"

typedef struct {
  FwCapture *capture;
  int task_fd;       /* the target's folder in /proc, or -1 */
  GArray *processes; /* guint32: those that ran before the recording; NULL for all */
  guint n_skipped;   /* children that the caller may not trace */
} FwAttachment;

/* It refuses whatever exceeds @grant before it opens anything. */
FwAttachment *fw_attach(FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error);
void fw_attachment_free(FwAttachment *attachment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwAttachment, fw_attachment_free)
