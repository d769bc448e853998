/* A live recording's side in the kernel: events, BPF filters and ring buffers.
 *
 * Making it and attaching it take the privileges; nothing later does. One thread sets it up. Then
 * one thread may wait and read while another starts, stops and accounts. */
#pragma once

#include "capture/perf/source.h"
#include "model/allocator.h"

typedef struct FwCapture FwCapture;

/* It borrows the FwEventSpec in @specs. */
FwCapture *fw_capture_new(GPtrArray *specs, const FwCaptureOptions *options, GError **error);
void fw_capture_free(FwCapture *capture);

/* FwSource, in the order of the specs. */
GPtrArray *fw_capture_sources(FwCapture *capture);

#define FW_EVERY_THREAD (-1)

/* Follows the names, code and children of @tid, or of FW_EVERY_THREAD. A thread that has ended is
 * no error, here or below. */
gboolean fw_capture_track(FwCapture *capture, int tid, GError **error);
/* Watchpoints are left out unless it @is_watched. */
gboolean fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error);
gboolean fw_capture_sample_cgroup(FwCapture *capture, int folder_fd, GError **error);
/* Of one process, with all its threads. @task_fd is the /proc folder of one of them. */
gboolean fw_capture_follow_allocations(FwCapture *capture, const FwAllocator *allocator, int pid,
                                       int task_fd, GError **error);
guint64 fw_capture_lost_allocations(const FwCapture *capture);

/* Closes all that was opened since the last mark, also for the threads that inherited it. */
void fw_capture_mark(FwCapture *capture, FwMark mark);
void fw_capture_undo(FwCapture *capture, FwMark mark);

/* Says that a thread may have inherited counters and been given its own too. Each of its samples is
 * then still read once. */
void fw_capture_expect_doubles(FwCapture *capture);
gboolean fw_capture_had_doubles(const FwCapture *capture);

/* The attributes of the tracking records. */
const struct perf_event_attr *fw_capture_tracking_attr(const FwCapture *capture);
guint64 fw_capture_lost_tracking(const FwCapture *capture);

void fw_capture_start_tracking(FwCapture *capture);
/* Returns the time of the start. */
guint64 fw_capture_start(FwCapture *capture);
void fw_capture_stop(FwCapture *capture);

void fw_capture_wait(FwCapture *capture, int timeout_ms);

/* Gets perf's records in time order. @note is that of a sample that passed BPF, or NULL. */
typedef void (*FwCaptureFunc)(const guint8 *record, const struct fw_note *note, gpointer data);
void fw_capture_read(FwCapture *capture, FwCaptureFunc func, gpointer data);
