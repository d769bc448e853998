#include "capture/probe/uprobes.h"

gboolean
fw_capture_has_uprobes(const FwCaptureOptions *options)
{
  const FwAllocator *allocator = &options->allocator;

  return options->per_task && fw_allocator_is_followed(allocator) && allocator->fd >= 0;
}

static void
mark_place(struct fw_uprobe_config *config, guint64 offset)
{
  config->places[offset % FW_UPROBE_SPAN / 8] |= 1U << (offset % 8);
}

struct fw_uprobe_config
fw_uprobe_config_for(const FwCaptureOptions *options)
{
  const FwAllocator *allocator = &options->allocator;
  struct fw_uprobe_config config = {.has_uprobes = fw_capture_has_uprobes(options)};

  for (guint i = 0; i < FW_N_ALLOCATOR_FUNCTIONS; i++)
    if (allocator->offsets[i] != 0)
      mark_place(&config, allocator->offsets[i]);
  for (guint i = 0; i < allocator->n_places; i++)
    mark_place(&config, allocator->places[i].offset);
  return config;
}
