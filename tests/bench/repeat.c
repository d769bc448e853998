/* bench-repeat SESSION COPY TIMES: writes a session in which the samples of another follow each
 * other that many times. Only their times differ. */
#include "session/session.h"
#include "session/writer.h"

#include <stdlib.h>

static void
add_round(FwSink *sink, const FwProfile *profile, FwEvent *event, guint64 shift_ns)
{
  static FwFrame *frames[FW_MAX_DEPTH];

  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwSample sample = {
        .event = event,
        .task = fw_profile_task(profile, i),
        .values = fw_profile_values(profile, i),
        .frames = frames,
    };

    sample.values.slot[FW_FIELD_TIME] += shift_ns;
    for (guint32 stack = profile->stack[i]; stack != 0; stack = profile->stacks[stack].parent)
      frames[sample.n_frames++] = &profile->frames[profile->stacks[stack].frame];
    sink->add(sink, &sample);
  }
}

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = fw_session_load(argv[1], NULL, NULL);
  g_autoptr(FwWriter) writer = NULL;
  guint64 n_rounds = g_ascii_strtoull(argv[3], NULL, 10);
  FwEvent *event;

  g_file_set_contents(argv[2], "", 0, NULL);
  writer = fw_writer_new(argv[2], FALSE, NULL);
  event = fw_writer_copy_event(writer, profile->events->pdata[0]);
  fw_forget_row_ids(profile);
  for (guint64 round = 0; round < n_rounds; round++)
    add_round(fw_writer_sink(writer), profile, event,
              round * (profile->end_ns - profile->start_ns));
  return fw_writer_finish(writer, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
