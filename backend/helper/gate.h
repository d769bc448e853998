/* Who is calling, and what that user may record or see. Every call passes through here. Main
 * thread, unless a function says otherwise. */
#pragma once

#include "protocol/grant.h"

typedef struct {
  /* A private helper serves one caller, whose grant was settled when it was started. */
  FwCaller *private_caller;
  FwGrant private_grant;
} FwGate;

FwCaller *fw_gate_identify(const FwGate *gate, GDBusMethodInvocation *call, GError **error);

/* Whose command lines the sender of @call may be told: everyone's, only @caller's, or nobody's. It
 * never prompts, but it blocks, so it is for a worker thread. */
FwGrant fw_gate_check_listing(const FwGate *gate, GDBusMethodInvocation *call,
                              const FwCaller *caller);

/* Finds the grant for @request, and may prompt the user for it. @request and @caller must stay
 * alive until @callback is called. */
void fw_gate_authorise(const FwGate *gate, const char *sender, const FwCaller *caller,
                       const FwRequest *request, GCancellable *cancellable,
                       GAsyncReadyCallback callback, gpointer data);
gboolean fw_gate_authorise_finish(GAsyncResult *result, FwGrant *grant, GError **error);
