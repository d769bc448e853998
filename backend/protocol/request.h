/* What a client asks to have recorded, and its form on D-Bus. A request that was read is within
 * every limit here. Any thread. */
#pragma once

#include "model/allocator.h"
#include "model/event.h"

#include <gio/gunixfdlist.h>

#define FW_REQUEST_MAX_BYTES (128 * 1024UL)
#define FW_REQUEST_MAX_EVENTS 32
#define FW_MAX_STACK_BYTES 65528

typedef enum {
  FW_TARGET_COMMAND, /* a process that is held, recorded from its next exec on */
  FW_TARGET_PROCESS,
  FW_TARGET_THREAD,
  FW_TARGET_CGROUP,
  FW_TARGET_MACHINE,
} FwTargetKind;

typedef struct {
  GPtrArray *events; /* FwEventSpec */
  FwTargetKind target;
  gboolean is_loaded; /* a command that is held after its exec, and recorded from now on */
  int pidfd;          /* or -1, and then the next two name the process or thread */
  guint32 pid;
  guint64 start_time; /* as in /proc/PID/stat */
  char *cgroup;
  char *cpus; /* or NULL for all */
  FwCallGraph call_graph;
  guint32 stack_bytes;         /* or 0 for the default */
  guint64 duration_ns;         /* or 0 for no limit */
  FwFields fields;             /* to record although no filter asks for them */
  char *description;           /* of the target, for people */
  char *note;                  /* of the client, for the session to keep; or NULL */
  char *locale;                /* for messages, such as "de_DE.UTF-8"; or NULL */
  gboolean omits_code;         /* the session is to hold no machine code */
  gboolean omits_arguments;    /* nor the arguments of any program */
  gboolean predates_arguments; /* the client said nothing of them, so its description is whole */
  FwAllocator allocator;       /* its mean is not sent, but taken from the heap's event */
  int session_fd;              /* an empty file */
  int program_fd;     /* a command's file, in case it is gone before its names are read; or -1 */
  int heap_memory_fd; /* that a library in the command writes its allocations to; or -1 */
  int steering_fd;    /* the socket for the aims of steered watchpoints, or -1 */
} FwRequest;

FwRequest *fw_request_new(void);
void fw_request_free(FwRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwRequest, fw_request_free)

/* The event of the heap, or NULL. */
FwEventSpec *fw_request_find_heap(const FwRequest *request);

/* A floating a{sv}, whose handles are added to @fds. */
GVariant *fw_request_write(const FwRequest *request, GUnixFDList *fds);
/* Reads and checks a request from an untrusted @dictionary. @fds may be NULL. */
FwRequest *fw_request_read(GVariant *dictionary, GUnixFDList *fds, GError **error);

/* Whether it has a watchpoint on data, and follows every block. Its hits in freed blocks are then
 * marked. */
gboolean fw_request_sees_freed_blocks(const FwRequest *request);

/* Whether allocations are followed by a library in the command, and not by probes. */
static inline gboolean
fw_request_is_preloaded(const FwRequest *request)
{
  return request->heap_memory_fd >= 0;
}

/* Whether the target is one process or thread. */
static inline gboolean
fw_request_has_task(const FwRequest *request)
{
  return request->target == FW_TARGET_COMMAND || request->target == FW_TARGET_PROCESS ||
         request->target == FW_TARGET_THREAD;
}
