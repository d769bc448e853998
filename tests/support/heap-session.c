#include "tests/support/heap-session.h"

#define CLIENT 200

static const ScriptBlocks blocks[] = {
    {.stack = "server|main|load_config", .size = 65536, .start = 1},
    {.stack = "server|main|serve|remember", .size = 4096, .count = 900, .start = 50, .step = 1},
    {.stack = "server|main|serve|build_index",
     .size = 131072,
     .count = 100,
     .start = 400,
     .step = 1,
     .freed = 599.5},
    {.stack = "worker|run|handle|parse",
     .size = 256,
     .count = 4500,
     .start = 50.05,
     .step = 0.2,
     .lifetime = 0.01},
    {.stack = "client|main|fetch",
     .pid = CLIENT,
     .size = 32768,
     .count = 10,
     .start = 100,
     .step = 10},
    {.stack = "client|main|decode",
     .pid = CLIENT,
     .size = 1000,
     .count = 50,
     .start = 200,
     .step = 2,
     .lifetime = 20},
    {0},
};

const ScriptHeap heap_script = {
    .blocks = blocks, .length = 1000, .ending_pid = CLIENT, .ending_at = 800};

void
heap_session(const char *path, guint64 mean_bytes)
{
  ScriptHeap heap = heap_script;

  heap.mean_bytes = mean_bytes;
  script_heap_session(path, &heap);
}
