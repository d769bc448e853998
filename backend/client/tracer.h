/* Traces a target with ptrace, on a thread of its own, because only one thread may do that.
 *
 * It leaves nothing behind in the program: if this process dies, the program simply runs on. One
 * thread calls these functions, and the tracer's thread calls the hooks. */
#pragma once

#include "client/launch.h"

/* How closely a process is traced. */
typedef enum {
  FW_TRACE_NOT,
  FW_TRACE_EVENTS,  /* its signals, threads, forks and execs */
  FW_TRACE_LOADING, /* also its system calls, to see libraries come */
} FwTraceMode;

typedef enum {
  FW_TRACED_PROGRAM,    /* it was executed, and has no libraries yet */
  FW_TRACED_LIBRARY,    /* it has loaded one, which is not relocated yet */
  FW_TRACED_RELOCATION, /* the loader may have filled in the addresses of one */
  FW_TRACED_THREAD,     /* it has started one, which has not run */
  FW_TRACED_SIGNAL,     /* it got one of those by which a thread is held for a moving watch */
} FwTraced;

typedef struct {
  /* The thread that it happened in waits meanwhile. */
  void (*observe)(FwTraced what, guint32 pid, gpointer data);
  FwTraceMode (*choose_mode)(guint32 pid, gpointer data);
  gpointer data;
} FwTraceHooks;

typedef struct FwTracer FwTracer;

/* Lets a held command go until its libraries are loaded, and holds it there. */
FwTracer *fw_tracer_load(FwLaunch *launch, GError **error);

/* Traces all threads of a running process. A signal stops it until fw_tracer_go() is called. */
FwTracer *fw_tracer_attach(guint32 pid, GError **error);

/* Lets the target run. With NULL for @hooks, it is traced no longer. */
void fw_tracer_go(FwTracer *tracer, const FwTraceHooks *hooks);

/* The target runs on. A command that was never let go is killed. */
void fw_tracer_free(FwTracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTracer, fw_tracer_free)
