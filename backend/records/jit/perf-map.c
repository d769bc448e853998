#include "records/jit/perf-map.h"

#define MAX_LINE_BYTES 65536
#define MAX_FILE_BYTES (1024 * 1024 * 1024L)

/* The numbers are in hex. */
static void
add_line(char *line, FwJitFunctions *functions, FwSites *texts)
{
  char *rest;
  guint64 start = g_ascii_strtoull(line, &rest, 16);
  guint64 size = g_ascii_strtoull(rest, &rest, 16);

  if (!g_ascii_isspace(*rest) || *g_strstrip(rest) == '\0')
    return;
  fw_jit_functions_add(
      functions,
      (FwJitFunction){.start = start, .end = start + size, .name = fw_sites_text(texts, rest)});
}

/* Adds the lines of @text that have an end, and returns how many bytes they took. */
static gsize
add_whole_lines(char *text, gsize length, FwJitFunctions *functions, FwSites *texts)
{
  gsize used = 0;

  for (;;) {
    char *line = text + used;
    char *end = memchr(line, '\n', length - used);

    if (!end)
      return used;
    *end = '\0';
    used = end + 1 - text;
    add_line(line, functions, texts);
  }
}

static void
read_tail(const FwPerfMap *map, char *tail)
{
  off_t length = MIN(map->offset, FW_MAP_TAIL_BYTES);

  if (pread(map->fd, tail, length, map->offset - length) != length)
    memset(tail, 0, FW_MAP_TAIL_BYTES);
}

void
fw_perf_map_read(FwPerfMap *map, FwJitFunctions *functions, FwSites *texts)
{
  char text[MAX_LINE_BYTES];
  char tail[FW_MAP_TAIL_BYTES] = {0};

  read_tail(map, tail);
  if (memcmp(tail, map->tail, sizeof tail) != 0)
    *map = (FwPerfMap){.fd = map->fd};
  while (map->offset < MAX_FILE_BYTES) {
    gssize length = pread(map->fd, text, sizeof text, map->offset);
    gsize used = length > 0 ? add_whole_lines(text, length, functions, texts) : 0;

    /* The last line may be only half written. One that is too long is skipped. */
    if (used == 0 && length < MAX_LINE_BYTES)
      return;
    map->offset += used > 0 ? (off_t)used : length;
    read_tail(map, map->tail);
  }
}
