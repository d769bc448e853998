/* Which polkit action a request needs. The helper asks this to choose the action, and the recorder
 * asks again before it opens anything. Any thread. */
#pragma once

#include "protocol/caller.h"
#include "protocol/request.h"

typedef enum {
  FW_GRANT_NONE, /* only what the kernel allows the caller by itself */
  FW_GRANT_OWN,  /* user space of the processes that the caller could trace */
  FW_GRANT_ALL,
} FwGrant;

/* The folder in /proc of the process or thread that @request names; -1 if it is gone. */
int fw_request_open_task(const FwRequest *request, GError **error);

/* Fails with the parser's error if a filter of @request does not parse. The limits on the size of a
 * request and of a filter bound the work. */
gboolean fw_request_check_filters(const FwRequest *request, GError **error);

/* What in @request exceeds FW_GRANT_OWN, as a phrase; NULL if nothing does. @task_fd is from
 * fw_request_open_task(), if the request has a task. */
const char *fw_request_exceeds_own(const FwRequest *request, const FwCaller *caller, int task_fd);

/* The same for what would still exceed it after fw_request_narrow_to_own(). */
const char *fw_request_needs_all(const FwRequest *request, const FwCaller *caller, int task_fd);

/* Puts decoded addresses in the place of each event that exceeds FW_GRANT_OWN and allows that. */
void fw_request_narrow_to_own(FwRequest *request);
