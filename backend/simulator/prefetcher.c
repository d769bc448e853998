#include "simulator/prefetcher.h"

/* In lines. Hardware follows an instruction's stride up to 2 KiB. */
#define LONGEST_STRIDE 32
#define LONGEST_STREAM_STEP 2

static Bool
is_within(Word value, Word limit)
{
  return value >= -limit && value <= limit;
}

static Bool
continues(FwMissHistory *history, UWord line, Word longest_step)
{
  Word step = (Word)(line - history->line);
  Word previous = history->step;

  history->line = line;
  history->step = step;
  if (!is_within(step, longest_step))
    return False;
  /* A stride that is no multiple of a line gives steps that differ by one. */
  return step * previous > 0 && is_within(step - previous, 1);
}

Bool
fw_prefetcher_observe(FwPrefetcher *prefetcher, Addr ip, UWord line)
{
  UWord page = line >> (FW_PAGE_SHIFT - FW_LINE_SHIFT);
  FwMissHistory *of_instruction = &prefetcher->by_instruction[(ip ^ ip >> 8) % FW_STRIDE_ENTRIES];
  /* Large arrays are often aligned alike, so the high bits must keep their pages apart. */
  FwMissHistory *of_page =
      &prefetcher->by_page[(page * 0x9e3779b97f4a7c15ULL >> 32) % FW_STREAM_ENTRIES];
  Bool is_stride = continues(of_instruction, line, LONGEST_STRIDE);
  Bool is_stream = continues(of_page, line, LONGEST_STREAM_STEP);

  return is_stride || is_stream;
}
