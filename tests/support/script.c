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

void
script_memory_session(const char *path, guint count)
{
  static const guint8 levels[] = {FW_LEVEL_L1, FW_LEVEL_LFB, FW_LEVEL_L2,
                                  FW_LEVEL_L3, FW_LEVEL_RAM, FW_LEVEL_NA};
  static const char *const names[] = {"lookup", "scan", "update", "rehash"};
  g_autoptr(GHashTable) frames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  FwTask tasks[] = {
      {100, 100, -1, -1, "server"}, {100, 101, -1, -1, "worker"}, {200, 200, -1, -1, "client"}};
  FwData data[] = {{"table", ".rows", ".key", 0x10000000, 4096, 256 << 20},
                   {"config", ".limit", "", .size = 64},
                   {"[heap]", "", "", .kind = FW_DATA_HEAP},
                   {"[kernel]", "", "", .kind = FW_DATA_KERNEL}};
  const guint64 starts[] = {0x10000000, 0x30000000, 0x40000000, 0xffff888000000000, 0x7000000000},
                sizes[] = {256 << 20, 64, 1 << 20, 4096, 65536};
  FwDso dso = {"synthetic", "/bin/synthetic"};
  g_autoptr(FwWriter) writer =
      g_file_set_contents(path, "", 0, NULL) ? fw_writer_new(path, FALSE, NULL) : NULL;
  FwEvent *events[] = {fw_writer_add_event(writer, "loads"), fw_writer_add_event(writer, "stores")};

  fw_writer_set_meta(writer, FW_META_TARGET, "Synthetic samples");
  for (guint i = 0; i < G_N_ELEMENTS(events); i++)
    events[i]->addr_source = g_strdup("hardware");
  for (guint i = 0; i < count; i++) {
    guint phase = 4ULL * i / count, place = MAX(g_rand_int_range(random, -4, 6), 0),
          is_store = g_rand_int_range(random, 0, 4) == 0;
    guint level = MIN(g_rand_int_range(random, 0, 3) + phase, G_N_ELEMENTS(levels) - 1);
    FwFrame *stack[] = {frame_named(frames, names[(phase + is_store) % 4], &dso),
                        frame_named(frames, "main", &dso)};
    FwSample sample = {events[is_store], &tasks[g_rand_int_range(random, 0, 3)], .frames = stack, 2,
                       place < G_N_ELEMENTS(data) ? &data[place] : NULL};

    fw_values_set(&sample.values, FW_FIELD_TIME, 1000ULL * i + 500);
    if (place < G_N_ELEMENTS(starts))
      fw_values_set(&sample.values, FW_FIELD_ADDR,
                    starts[place] + g_rand_int(random) % sizes[place]);
    fw_values_set(&sample.values, FW_FIELD_DATA_SRC,
                  (is_store ? 4 : 2) | (guint64)levels[level] << 33 |
                      (guint64)(levels[level] == FW_LEVEL_RAM && i % 3 == 0) << 37);
    fw_values_set(&sample.values, FW_FIELD_WEIGHT,
                  is_store ? 0 : g_rand_int_range(random, 4, 9) << level);
    fw_writer_sink(writer)->add(fw_writer_sink(writer), &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}
