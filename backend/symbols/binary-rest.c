/* A build or a test suite runs one large program after another. What was learnt of each, its sites,
 * is small and stays. What it was learnt from is large: the pages of its file, and libdw's tables.
 * Both can be had again, so they go when nothing new has been asked of the binary for a while. */
#include "symbols/binary-parts.h"
#include "symbols/binary.h"

#include <sys/mman.h>

static gsize
size_of(Elf *elf)
{
  gsize size = 0;

  if (elf)
    elf_rawfile(elf, &size);
  return size;
}

gsize
fw_binary_file_bytes(const FwBinary *binary)
{
  return size_of(binary->elf) + size_of(binary->debug_elf);
}

/* The mapping is never written to, so the kernel fills it from the file again. */
static void
drop_pages(Elf *elf)
{
  gsize size = 0;
  char *bytes = elf ? elf_rawfile(elf, &size) : NULL;

  if (bytes)
    madvise(bytes, size, MADV_DONTNEED);
}

void
fw_binary_rest(FwBinary *binary)
{
  /* Variables and types point into libdw's tables. */
  if (binary->lines && !binary->variables) {
    binary->lacks_split_unit |= fw_lines_lack_split_unit(binary->lines);
    g_clear_pointer(&binary->lines, fw_lines_free);
    binary->is_resting = TRUE;
  }
  drop_pages(binary->elf);
  if (!binary->unpacked)
    drop_pages(binary->debug_elf);
}

void
fw_binary_rest_if_idle(FwBinary *binary)
{
  if (!binary->was_used && !binary->is_resting)
    fw_binary_rest(binary);
  binary->was_used = FALSE;
}

gboolean
fw_binary_is_resting(const FwBinary *binary)
{
  return binary->is_resting;
}

FwLines *
fw_binary_lines(FwBinary *binary)
{
  if (binary->is_resting)
    binary->lines = fw_lines_new(binary->lines_elf);
  binary->is_resting = FALSE;
  binary->was_used = TRUE;
  return binary->lines;
}
