#include "symbols/same-build.h"

#include "symbols/binary.h"

/* perf keeps at most 20 bytes of a build id. */
#define RECORDED_DIGITS 40

gboolean
fw_build_ids_agree(const char *recorded, const char *actual)
{
  const char *padding;
  gsize length;

  if (!actual || !*actual)
    return FALSE;
  length = MIN(strlen(actual), RECORDED_DIGITS);
  if (strncmp(recorded, actual, length) != 0)
    return FALSE;

  /* Old versions of perf pad a shorter id with zeros. */
  padding = recorded + length;
  return strspn(padding, "0") == strlen(padding);
}

int
fw_keep_if_same_build(int fd, const char *recorded)
{
  g_autofree char *actual = fw_read_build_id(fd);

  if (!fw_build_ids_agree(recorded, actual))
    fw_close(&fd);
  return fd;
}
