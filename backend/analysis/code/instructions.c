#include "analysis/code/instructions.h"

guint
fw_listing_find(const FwListing *listing, guint64 address)
{
  guint low = 0, high = listing->instructions->len;
  const FwListedInstruction *before;

  /* This finds the first instruction that starts after the address. */
  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (fw_listing_instruction(listing, middle)->address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return FW_NO_INSTRUCTION;
  before = fw_listing_instruction(listing, low - 1);
  return address - before->address < before->length ? low - 1 : FW_NO_INSTRUCTION;
}

guint32
fw_listing_line_in(const FwListing *listing, guint index, const char *file)
{
  const FwListedInstruction *instruction = fw_listing_instruction(listing, index);

  for (guint depth = instruction->n_frames; depth-- > 0;)
    if (fw_listing_line(listing, instruction, depth)->file == file)
      return fw_listing_line(listing, instruction, depth)->number;
  return 0;
}

gboolean
fw_listing_is_from(const FwListing *listing, guint index, const char *file, guint32 number)
{
  const FwListedInstruction *instruction = fw_listing_instruction(listing, index);

  for (guint depth = 0; depth < instruction->n_frames; depth++) {
    const FwListedLine *line = fw_listing_line(listing, instruction, depth);

    if (line->file == file && (number == 0 || line->number == number))
      return TRUE;
  }
  return FALSE;
}

guint
fw_listing_hottest_of(const FwListing *listing, const char *file, guint32 line)
{
  guint hottest = FW_NO_INSTRUCTION;

  for (guint i = 0; i < listing->instructions->len; i++) {
    if (!fw_listing_is_from(listing, i, file, line))
      continue;
    if (hottest == FW_NO_INSTRUCTION || fw_listing_instruction(listing, i)->total.cost >
                                            fw_listing_instruction(listing, hottest)->total.cost)
      hottest = i;
  }
  return hottest;
}
