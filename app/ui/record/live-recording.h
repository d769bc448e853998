/* A recording that runs on a thread of its own, while the main thread watches its progress. */
#pragma once

#include "client/record.h"

typedef struct FwLiveRecording FwLiveRecording;

typedef struct {
  const char *path; /* of the session, for as long as the recording lives; NULL until it starts */
  FwCounts counts;
  guint64 n_accesses; /* that the simulator has seen */
  guint64 elapsed_ns;
  gboolean is_stopping;
} FwLiveProgress;

/* Takes over @plan. Nothing is recorded until fw_live_recording_run(). */
FwLiveRecording *fw_live_recording_new(FwPlan *plan);
void fw_live_recording_free(FwLiveRecording *recording);

/* Blocks until the recording has ended. */
void fw_live_recording_run(FwLiveRecording *recording);

/* Any thread may call these two meanwhile. */
FwLiveProgress fw_live_recording_get_progress(FwLiveRecording *recording);
void fw_live_recording_stop(FwLiveRecording *recording);

/* After it has ended: the path of the session, or NULL if it never started; and the error, or NULL.
 * A recording that failed on the way has both. */
const char *fw_live_recording_get_session(const FwLiveRecording *recording);
const GError *fw_live_recording_get_error(const FwLiveRecording *recording);
/* A command that did not end when it was asked to, or 0. */
int fw_live_recording_get_running_pid(const FwLiveRecording *recording);
