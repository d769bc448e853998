/* A live recording's side in the kernel: perf events, BPF probes and ring buffers.
 *
 * Making it and attaching it need privileges; nothing later does. One thread sets it up. Then one
 * thread may wait and read, while another starts, stops and accounts. */
#pragma once

#include "capture/probe/probe.h"

typedef struct FwCapture FwCapture;

/* It borrows the FwEventSpec in @specs. */
FwCapture *fw_capture_new(GPtrArray *specs, const FwCaptureOptions *options, GError **error);
void fw_capture_free(FwCapture *capture);

/* FwSource, in the order of the specs, without the optional ones that did not open. */
GPtrArray *fw_capture_sources(FwCapture *capture);

/* Follows the names, code and children of @tid, or of FW_EVERY_THREAD. A thread that has ended is
 * no error, here or in the next function. */
gboolean fw_capture_track(FwCapture *capture, int tid, GError **error);
/* Opens each event's counters. Those of watchpoints are left out unless the thread @is_watched. If
 * it fails for lack of a debug register, errno is ENOSPC. */
gboolean fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error);
gboolean fw_capture_sample_cgroup(FwCapture *capture, int folder_fd, GError **error);
/* For the target's process as a whole. @task_fd is the /proc folder of one of its threads. */
gboolean fw_capture_attach_probes(FwCapture *capture, int pid, int task_fd, GError **error);

/* Undoing closes all that was tracked or sampled since that mark was last set. The threads that
 * inherited those counters lose them too. */
void fw_capture_mark(FwCapture *capture, FwMark mark);
void fw_capture_undo(FwCapture *capture, FwMark mark);

/* Says that a thread may have inherited counters and been given its own too. Each of its samples is
 * then still read only once. */
void fw_capture_expect_duplicates(FwCapture *capture);

/* The attributes of the tracking records. */
const struct perf_event_attr *fw_capture_tracking_attr(const FwCapture *capture);

/* Does what takes long before the start. After a failure, the capture can only be freed. */
gboolean fw_capture_prepare(FwCapture *capture, GError **error);
void fw_capture_start_tracking(FwCapture *capture);
/* Returns the time of the start. */
guint64 fw_capture_start(FwCapture *capture);
void fw_capture_stop(FwCapture *capture);

void fw_capture_wait(FwCapture *capture, int timeout_ms);
/* Writes all that happened before the call to @output. */
void fw_capture_read(FwCapture *capture, const FwRecordOutput *output);
/* The last read, after the stop. It also writes what the probes still hold. */
void fw_capture_read_rest(FwCapture *capture, const FwRecordOutput *output);

/* Brings the counts of @event, which is that of @source, up to date. Once the capture @has_stopped
 * and is read to its end, the losses are exact, and @event gets its total count. */
void fw_capture_account(const FwCapture *capture, const FwSource *source, gboolean has_stopped,
                        FwEvent *event);

/* These add sentences for the user to @notes, as allocated text: which events were left out and
 * what the probes do to the program; and after the last read, what was lost besides samples. */
void fw_capture_describe_setup(const FwCapture *capture, GPtrArray *notes);
void fw_capture_describe_losses(const FwCapture *capture, GPtrArray *notes);
