#include "tests/support/script.h"

#include "model/profile.h"
#include "session/writer.h"

#include <stdlib.h>

#define MILLISECOND 1000000

static FwFrame *
frame_named(GHashTable *frames, const char *name, FwDso *dso)
{
  struct {
    FwFrame frame;
    FwSymbol symbol;
  } *both = g_hash_table_lookup(frames, name);

  if (!both) {
    char *kept = g_strdup(name);

    both = g_malloc(sizeof *both);
    both->symbol = (FwSymbol){kept, strcmp(name, FW_TRUNCATED) != 0 ? dso : NULL, TRUE};
    both->frame = (FwFrame){&both->symbol, 0x1000 + g_hash_table_size(frames), "/src/prog.c",
                            10 + g_hash_table_size(frames)};
    g_hash_table_insert(frames, kept, both);
  }
  return &both->frame;
}

void
script_session(const char *path, const char *const *lines)
{
  g_autoptr(GHashTable) frames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(FwWriter) writer =
      g_file_set_contents(path, "", 0, NULL) ? fw_writer_new(path, FALSE, NULL) : NULL;
  FwFrame *stack[64];
  FwSample sample = {fw_writer_add_event(writer, "cpu-clock"), .frames = stack};
  FwDso dso = {"prog", "/bin/prog"};
  guint64 time = 0;

  sample.event->unit = g_strdup("ns");
  sample.event->period = MILLISECOND;
  fw_values_set(&sample.values, FW_FIELD_PERIOD, MILLISECOND);
  for (; *lines; lines++) {
    char *rest;
    gulong count = strtoul(*lines, &rest, 10);
    g_auto(GStrv) names = g_strsplit(rest + 1, "|", -1);

    if (!(sample.task = g_hash_table_lookup(tasks, names[0]))) {
      sample.task =
          g_memdup2(&(FwTask){100, 100 + g_hash_table_size(tasks), -1, -1, g_strdup(names[0])},
                    sizeof(FwTask));
      g_hash_table_insert(tasks, (gpointer)sample.task->comm, sample.task);
    }
    sample.n_frames = g_strv_length(names) - 1;
    for (guint i = 0; i < sample.n_frames; i++)
      stack[i] = frame_named(frames, names[sample.n_frames - i], &dso);
    for (; count > 0; count--, time += MILLISECOND) {
      fw_values_set(&sample.values, FW_FIELD_TIME, time);
      fw_writer_sink(writer)->add(fw_writer_sink(writer), &sample);
    }
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}
