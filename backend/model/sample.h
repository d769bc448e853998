/* A sample and the things that it points to, and the sink that samples flow into.
 *
 * Whoever produces samples owns the binaries, frames, tasks and data behind them, and keeps them
 * alive and unchanged until the sink is finished. Only their `id` belongs to the session: 0 until
 * the row is stored. All text is valid UTF-8, and untrusted. */
#pragma once

#include "model/data.h"
#include "model/event.h"

/* The outermost frame of a stack that was cut short. */
#define FW_TRUNCATED "[truncated]"
/* Stands between a precise event's leaf and frames that may not have called it. */
#define FW_UNCERTAIN "[uncertain caller]"
#define FW_UNKNOWN "[unknown]"

/* Sessions store the numbers of both. */
typedef enum {
  FW_CODE_UNKNOWN, /* a loaded profile has none of these */
  FW_CODE_PROGRAM,
  FW_CODE_LIBRARY,
  FW_CODE_KERNEL,
  FW_CODE_JIT,
  FW_CODE_RUNTIME, /* a language's interpreter or virtual machine */
  FW_N_CODE_KINDS
} FwCodeKind;

typedef enum {
  FW_RUNTIME_NONE,
  FW_RUNTIME_PYTHON,
  FW_RUNTIME_JAVA,
  FW_RUNTIME_NODE,
  FW_RUNTIME_DOTNET,
  FW_N_RUNTIMES
} FwRuntime;

typedef struct {
  const char *name; /* the last part of the path */
  const char *path;
  const char *build_id; /* hex, or NULL */
  gboolean is_kernel;
  guint32 id;
  gboolean was_read; /* if not, the addresses of its frames are offsets in its file */
  FwCodeKind kind;
  FwRuntime runtime;
} FwDso;

typedef struct {
  const char *name;
  FwDso *dso;        /* NULL for the marks above, and for addresses in no mapping */
  gboolean is_named; /* FALSE when the name only says where the code is */
  guint32 id;
  /* The name with its parameters, and a static function's with its source file, as in
   * "parse(int) [lexer.cc]". NULL if that would say no more than the name. */
  const char *signature;
  gboolean has_namesake; /* in its profile, so that people need the signature */
} FwSymbol;

static inline const char *
fw_symbol_signature(const FwSymbol *symbol)
{
  return symbol->signature ? symbol->signature : symbol->name;
}

/* What people see, and what a filter for only this function compares with. */
static inline const char *
fw_symbol_label(const FwSymbol *symbol)
{
  return symbol->has_namesake ? fw_symbol_signature(symbol) : symbol->name;
}

typedef struct {
  FwSymbol *symbol;
  guint64 address;  /* as the binary numbers it; for a caller, inside the call instruction */
  const char *file; /* or NULL */
  guint32 line;
  guint32 id;
  gboolean is_inlined; /* its code is a part of the next frame, which made no call */
} FwFrame;

/* A thread, for as long as nothing here changes. Numbers are -1 and text is NULL when unknown. */
typedef struct {
  gint64 pid, tid, uid, gid;
  const char *comm;
  const char *cgroup;
  guint32 id;
} FwTask;

typedef struct {
  FwEvent *event;
  FwTask *task;
  FwValues values;
  FwFrame **frames; /* the leaf first */
  guint n_frames;
  guint64 stack_key; /* samples with the same key have the same frames, unless it is 0 */
  FwData *data;      /* what lies at its address, or NULL */

  /* The stack of the thread that ended a wait, the leaf first. */
  FwFrame **waker_frames;
  guint n_waker_frames;
  /* For a watchpoint's hit in a freed block, the stack that freed it. */
  FwFrame **free_frames;
  guint n_free_frames;
} FwSample;

/* Called on one thread, in time order. A wait comes when it ends, and so after later samples. */
typedef struct FwSink FwSink;
struct FwSink {
  /* Optional. Sees each sample before its stack and its data are named; FALSE drops it. */
  gboolean (*wants)(FwSink *sink, const FwSample *sample);
  void (*add)(FwSink *sink, const FwSample *sample);

  /* A sink has both of these or neither. The first takes the place of @add for a sample of the
   * heap, and returns a number for it, or 0 if it was dropped. The second says when it was freed.
   */
  guint32 (*add_block)(FwSink *sink, const FwSample *sample);
  void (*free_block)(FwSink *sink, guint32 number, guint64 time);
};

/* One of FW_FIELD_PID, _TID, _UID and _GID. */
static inline gint64
fw_task_number(const FwTask *task, FwField field)
{
  switch (field) {
  case FW_FIELD_PID:
    return task->pid;
  case FW_FIELD_TID:
    return task->tid;
  case FW_FIELD_UID:
    return task->uid;
  default:
    return task->gid;
  }
}

static inline gboolean
fw_symbol_is_truncation(const FwSymbol *symbol)
{
  return !symbol->dso && strcmp(symbol->name, FW_TRUNCATED) == 0;
}

static inline gboolean
fw_symbol_is_uncertainty(const FwSymbol *symbol)
{
  return !symbol->dso && strcmp(symbol->name, FW_UNCERTAIN) == 0;
}

/* Whether it says something about its stack, and stands for no code. */
static inline gboolean
fw_symbol_is_mark(const FwSymbol *symbol)
{
  return fw_symbol_is_truncation(symbol) || fw_symbol_is_uncertainty(symbol);
}

/* Whether it is a system library's code that was compiled into its user. */
static inline gboolean
fw_frame_is_from_header(const FwFrame *frame)
{
  return frame->file &&
         (g_str_has_prefix(frame->file, "/usr/include/") ||
          g_str_has_prefix(frame->file, "/usr/lib/") || g_str_has_prefix(frame->file, "/rustc/"));
}
