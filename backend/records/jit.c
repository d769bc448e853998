#include "records/jit.h"

#include "records/space.h"

/* How often, by the samples' time, the file is read on; and looked for while there is none. */
#define READ_NS 10000000
#define SEARCH_NS 100000000
#define MAX_LINE_BYTES 65536
#define MAX_FILE_BYTES (1024 * 1024 * 1024L)

struct FwJit {
  FwFileSource *file_source;
  guint32 pid;
  int fd;
  off_t offset;
  guint64 next_look;
  FwSpace space; /* its blocks are the functions */
  FwSites sites;
};

FwJit *
fw_jit_new(FwFileSource *file_source, guint32 pid)
{
  FwJit *jit = g_memdup2(&(FwJit){file_source, pid, -1}, sizeof *jit);
  g_autofree char *path = g_strdup_printf(FW_JIT_MAP_FORMAT, pid);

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

/* "START SIZE NAME", in hex. A later line takes the place of those that it overlaps. */
static void
add_line(FwJit *jit, char *line)
{
  guint64 start = g_ascii_strtoull(line, &line, 16), size = g_ascii_strtoull(line, &line, 16);

  if (*line == ' ' && *g_strstrip(line))
    fw_space_allocate(&jit->space,
                      (FwRange){start, start + size, fw_sites_text(&jit->sites, line)});
}

static void
read_on(FwJit *jit)
{
  char text[MAX_LINE_BYTES + 1];

  for (gssize length; jit->offset < MAX_FILE_BYTES &&
                      (length = pread(jit->fd, text, MAX_LINE_BYTES, jit->offset)) > 0;) {
    char *line = text;

    for (char *end; (end = memchr(line, '\n', text + length - line)); line = end + 1) {
      *end = '\0';
      add_line(jit, line);
    }
    /* The last line may be half written. */
    if (line == text && length < MAX_LINE_BYTES)
      return;
    jit->offset += line > text ? line - text : length;
  }
}

FwSite *
fw_jit_site(FwJit *jit, guint64 address, guint64 time)
{
  const FwRange *function = fw_space_block(&jit->space, address);
  FwSite *site;

  if (time >= jit->next_look || (!function && jit->fd >= 0)) {
    jit->fd = jit->fd >= 0 ? jit->fd : jit->file_source->open_jit_map(jit->file_source, jit->pid);
    jit->next_look = time + (jit->fd >= 0 ? READ_NS : SEARCH_NS);
    if (jit->fd >= 0)
      read_on(jit);
    function = fw_space_block(&jit->space, address);
  }
  if (!function)
    return NULL;
  /* There are no lines, so one site serves all of a function. Its name is interned. */
  site = fw_sites_get(&jit->sites, GPOINTER_TO_SIZE(function->name));
  return site ? site
              : fw_sites_add(&jit->sites, GPOINTER_TO_SIZE(function->name), function->start,
                             function->name, TRUE);
}
