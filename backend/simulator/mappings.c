#include "simulator/mappings.h"

#include "simulator/channel.h"

static void
send_mapping(const FwMappingMessage *mapping, const HChar *name)
{
  fw_channel_send(FW_MESSAGE_MAPPING, mapping, sizeof *mapping, name, VG_(strlen)(name));
}

/* Valgrind reserves the room below the first thread's stack, and lets only that one grow down. */
static Bool
is_first_stack(const NSegment *segment)
{
  const NSegment *below = VG_(am_find_nsegment)(segment->start - 1);

  return below && below->kind == SkResvn && below->smode == SmUpper;
}

/* Reports the part of @segment from @start to @end. */
static void
report_segment(const NSegment *segment, Addr start, Addr end)
{
  const HChar *file = segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
  FwMappingMessage mapping = {
      .start = start,
      .end = end,
      .is_code = segment->hasX,
      .is_guard = !segment->hasR && !segment->hasW && !segment->hasX,
  };

  if (file) {
    mapping.offset = segment->offset + (start - segment->start);
    mapping.device = segment->dev;
    mapping.inode = segment->ino;
    send_mapping(&mapping, file);
  } else {
    send_mapping(&mapping, is_first_stack(segment) ? "[stack]" : "");
  }
}

static void
report_range(Addr start, SizeT length)
{
  Addr end = VG_PGROUNDUP(start + length);

  start = VG_PGROUNDDN(start);
  while (start < end) {
    const NSegment *segment = VG_(am_find_nsegment)(start);
    Addr next;

    if (!segment)
      return;
    next = FW_MIN(segment->end + 1, end);
    if (segment->kind == SkFileC || segment->kind == SkAnonC || segment->kind == SkShmC)
      report_segment(segment, start, next);
    start = next;
  }
}

static void
on_map(Addr start, SizeT length, Bool can_read, Bool can_write, Bool can_run, ULong debug_info)
{
  report_range(start, length);
}

static void
on_protect(Addr start, SizeT length, Bool can_read, Bool can_write, Bool can_run)
{
  report_range(start, length);
}

static void
on_move(Addr from, Addr to, SizeT length)
{
  report_range(to, length);
}

static void
on_heap_growth(Addr start, SizeT length, ThreadId thread)
{
  FwMappingMessage mapping = {.start = start, .end = start + length};

  send_mapping(&mapping, "[heap]");
}

void
fw_mappings_follow(void)
{
  VG_(track_new_mem_startup)(on_map);
  VG_(track_new_mem_mmap)(on_map);
  VG_(track_change_mem_mprotect)(on_protect);
  VG_(track_copy_mem_remap)(on_move);
  VG_(track_new_mem_brk)(on_heap_growth);
}
