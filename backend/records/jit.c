#include "records/jit.h"

#include "records/space.h"

/* These are in the samples' time: how often new lines are read, and how often the file is looked
 * for while there is none. */
#define READ_INTERVAL_NS 10000000
#define SEARCH_INTERVAL_NS 100000000

#define MAX_LINE_BYTES 65536
#define MAX_FILE_BYTES (1024 * 1024 * 1024L)

struct FwJit {
  FwFileSource *file_source;
  guint32 pid;
  int fd;       /* -1 until the file is found */
  off_t offset; /* of the first line that has not been read */
  guint64 next_update_time;
  FwSpace space; /* its blocks are the functions */
  FwSites sites;
};

FwJit *
fw_jit_new(FwFileSource *file_source, guint32 pid)
{
  g_autofree char *path = g_strdup_printf(FW_JIT_MAP_FORMAT, pid);
  FwJit *jit = g_new(FwJit, 1);

  *jit = (FwJit){.file_source = file_source, .pid = pid, .fd = -1};
  fw_sites_init(&jit->sites, path, NULL, FALSE);
  return jit;
}

void
fw_jit_retire(FwJit *jit)
{
  fw_close(&jit->fd);
  fw_space_clear(&jit->space);
}

void
fw_jit_free(FwJit *jit)
{
  fw_jit_retire(jit);
  fw_sites_clear(&jit->sites);
  g_free(jit);
}

/* A line is "START SIZE NAME", with numbers in hex. It replaces earlier lines that it overlaps. */
static void
add_line(FwJit *jit, char *line)
{
  char *rest;
  guint64 start = g_ascii_strtoull(line, &rest, 16);
  guint64 size = g_ascii_strtoull(rest, &rest, 16);
  FwRange function = {.start = start, .end = start + size};

  if (*rest != ' ')
    return;
  g_strstrip(rest);
  if (*rest == '\0')
    return;
  function.name = fw_sites_text(&jit->sites, rest);
  fw_space_add_function(&jit->space, function);
}

/* Adds the lines of @text that have an end, and returns how many bytes they took. */
static gsize
add_whole_lines(FwJit *jit, char *text, gsize length)
{
  gsize used = 0;

  for (;;) {
    char *line = text + used;
    char *end = memchr(line, '\n', length - used);

    if (!end)
      return used;
    *end = '\0';
    used = end + 1 - text;
    add_line(jit, line);
  }
}

static void
read_new_lines(FwJit *jit)
{
  char text[MAX_LINE_BYTES];

  while (jit->offset < MAX_FILE_BYTES) {
    gssize length = pread(jit->fd, text, sizeof text, jit->offset);
    gsize used;

    if (length <= 0)
      return;
    used = add_whole_lines(jit, text, length);
    if (used > 0)
      jit->offset += (off_t)used;
    else if (length == MAX_LINE_BYTES)
      jit->offset += length; /* the line is too long, so this much of it is skipped */
    else
      return; /* the last line is only half written */
  }
}

static void
update(FwJit *jit, guint64 time)
{
  if (jit->fd < 0)
    jit->fd = jit->file_source->open_jit_map(jit->file_source, jit->pid);
  if (jit->fd < 0) {
    jit->next_update_time = time + SEARCH_INTERVAL_NS;
    return;
  }
  jit->next_update_time = time + READ_INTERVAL_NS;
  read_new_lines(jit);
}

FwSite *
fw_jit_site(FwJit *jit, guint64 address, guint64 time)
{
  const FwRange *function = fw_space_function(&jit->space, address);
  FwSite *site;
  guint64 key;

  /* Even a known address is checked now and then, because a JIT reuses its memory. */
  if (time >= jit->next_update_time || (!function && jit->fd >= 0)) {
    update(jit, time);
    function = fw_space_function(&jit->space, address);
  }
  if (!function)
    return NULL;

  /* The file has no source lines, so one site serves a whole function. Names are interned, so the
   * pointer to one can be the key. */
  key = GPOINTER_TO_SIZE(function->name);
  site = fw_sites_get(&jit->sites, key);
  if (!site)
    site = fw_sites_add(&jit->sites, key, function->start, function->name, TRUE);
  return site;
}
