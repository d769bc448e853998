/* A runtime may write a name long after its code has run: from a buffer, or only when it exits. So
 * an address without a name gets a site of its own, which remembers when it was first met. At the
 * end the files are read again from their start, and each such site is named as of that time. */
#include "records/jit.h"

#include "records/jit/jitdump.h"
#include "records/jit/perf-map.h"

/* These are in the samples' time: how often new lines are read, and how often the files are looked
 * for while there are none. */
#define READ_INTERVAL_NS 10000000
#define SEARCH_INTERVAL_NS 100000000

/* Such a function can do no more than align the stack and call another. */
#define MAX_STUB_BYTES 32

typedef struct {
  FwSite site;
  guint64 time;
} Nameless;

struct FwJit {
  FwFileSource *file_source;
  guint32 pid;
  FwJit *parent;
  char *dump_path; /* or NULL */
  FwPerfMap map;
  FwJitdump dump;
  guint64 next_update_time;

  FwJitFunctions functions;
  FwSites sites;
  GPtrArray *nameless;       /* in time order */
  FwIntMap nameless_numbers; /* from an address to 1 + its index there */
};

FwJit *
fw_jit_new(FwFileSource *file_source, guint32 pid, FwJit *parent)
{
  g_autofree char *path = g_strdup_printf(FW_JIT_MAP_FORMAT, pid);
  FwJit *jit = g_new(FwJit, 1);

  *jit = (FwJit){
      .file_source = file_source,
      .pid = pid,
      .parent = parent,
      .map.fd = -1,
      .dump.fd = -1,
      .nameless = g_ptr_array_new_with_free_func(g_free),
  };
  fw_jit_functions_init(&jit->functions);
  fw_sites_init(&jit->sites, path, NULL, FALSE);
  jit->sites.dso.kind = FW_CODE_JIT;
  return jit;
}

/* A file that was found stays open if names may still be needed from it. */
void
fw_jit_retire(FwJit *jit)
{
  g_tree_remove_all(jit->functions.by_end);
  if (jit->nameless->len > 0)
    return;
  fw_close(&jit->map.fd);
  fw_jitdump_close(&jit->dump);
}

void
fw_jit_free(FwJit *jit)
{
  fw_close(&jit->map.fd);
  fw_jitdump_close(&jit->dump);
  fw_jit_functions_clear(&jit->functions);
  fw_sites_clear(&jit->sites);
  fw_int_map_clear(&jit->nameless_numbers);
  g_ptr_array_unref(jit->nameless);
  g_free(jit->dump_path);
  g_free(jit);
}

gboolean
fw_path_is_jitdump(const char *path)
{
  return g_str_has_suffix(path, ".dump") && strstr(path, "/jit-");
}

static void
open_files(FwJit *jit)
{
  FwFileSource *source = jit->file_source;

  if (jit->dump.fd < 0 && jit->dump_path)
    jit->dump.fd = source->open_path(source, jit->pid, jit->dump_path);
  if (jit->map.fd < 0 && jit->dump.fd < 0)
    jit->map.fd = source->open_jit_map(source, jit->pid);
}

/* A jitdump file has all that a map has. */
static void
read_files(FwJit *jit, guint64 time)
{
  if (jit->dump.fd >= 0)
    fw_jitdump_read(&jit->dump, time, &jit->functions, &jit->sites);
  else if (jit->map.fd >= 0)
    fw_perf_map_read(&jit->map, &jit->functions, &jit->sites);
}

static const FwJitFunction *
find_function(FwJit *jit, guint64 address, guint64 time)
{
  const FwJitFunction *function = fw_jit_functions_find(&jit->functions, address);
  gboolean has_file = jit->map.fd >= 0 || jit->dump.fd >= 0;

  /* Even a known address is checked now and then, because a JIT reuses its memory. */
  if (time < jit->next_update_time && (function || !has_file))
    return function;
  if (time >= jit->next_update_time)
    open_files(jit);
  read_files(jit, time);
  has_file = jit->map.fd >= 0 || jit->dump.fd >= 0;
  jit->next_update_time = time + (has_file ? READ_INTERVAL_NS : SEARCH_INTERVAL_NS);
  return fw_jit_functions_find(&jit->functions, address);
}

/* A map has no source lines, so there one site serves a whole function. */
static FwSite *
ensure_site(FwJit *jit, const FwJitFunction *function, guint64 address)
{
  guint64 offset = function->code_offset ? address - function->start : 0;
  guint64 key = fw_pair(function->number, offset);
  FwSite *site = fw_sites_get(&jit->sites, key);
  gboolean is_stub = function->end - function->start <= MAX_STUB_BYTES;

  if (site)
    return site;
  site = fw_sites_add(&jit->sites, key, function->start + offset,
                      (FwSymbolName){.name = function->name, .is_named = TRUE});
  if (function->code_offset)
    fw_jitdump_describe(&jit->dump, function, site);
  site->step = is_stub && !site->rule ? FW_STEP_AS_STUB : FW_STEP_AS_JIT;
  return site;
}

static FwSite *
ensure_nameless_site(FwJit *jit, FwBinary *memory, guint64 address, guint64 time)
{
  guint32 number = fw_int_map_intern(&jit->nameless_numbers, address, jit->nameless->len + 1);

  if (number > jit->nameless->len) {
    Nameless nameless = {
        .site = {.frame = {.symbol = fw_binary_site(memory, 0)->frame.symbol, .address = address},
                 .step = FW_STEP_AS_JIT},
        .time = time,
    };

    g_ptr_array_add(jit->nameless, g_memdup2(&nameless, sizeof nameless));
  }
  return &((Nameless *)jit->nameless->pdata[number - 1])->site;
}

FwSite *
fw_jit_site(FwJit *jit, const char *dump, FwBinary *memory, guint64 address, guint64 time)
{
  const FwJitFunction *function;

  if (dump && !jit->dump_path) {
    jit->dump_path = g_strdup(dump);
    jit->next_update_time = 0;
  }
  function = find_function(jit, address, time);
  if (function)
    return ensure_site(jit, function, address);
  for (FwJit *ancestor = jit->parent; ancestor; ancestor = ancestor->parent) {
    function = fw_jit_functions_find(&ancestor->functions, address);
    if (function)
      return ensure_site(ancestor, function, address);
  }
  return ensure_nameless_site(jit, memory, address, time);
}

static void
start_again(FwJit *jit)
{
  int newest = jit->file_source->open_jit_map(jit->file_source, jit->pid);

  if (newest >= 0) {
    fw_close(&jit->map.fd);
    jit->map.fd = newest;
  }
  jit->map = (FwPerfMap){.fd = jit->map.fd};
  jit->dump.offset = 0;
  g_tree_remove_all(jit->functions.by_end);
  open_files(jit);
}

static gboolean
name_site(FwJit *jit, FwSite *site)
{
  const FwJitFunction *function = fw_jit_functions_find(&jit->functions, site->frame.address);
  guint32 id = site->frame.id;

  if (!function)
    return FALSE;
  site->frame = ensure_site(jit, function, site->frame.address)->frame;
  site->frame.id = id;
  return TRUE;
}

void
fw_jit_name_late(FwJit *jit, GPtrArray *renamed)
{
  g_autoptr(GPtrArray) left = g_ptr_array_new();

  if (jit->nameless->len == 0)
    return;
  start_again(jit);
  for (guint i = 0; i < jit->nameless->len; i++) {
    Nameless *nameless = jit->nameless->pdata[i];

    if (i == 0 || jit->dump.fd >= 0)
      read_files(jit, nameless->time);
    if (name_site(jit, &nameless->site))
      g_ptr_array_add(renamed, &nameless->site.frame);
    else
      g_ptr_array_add(left, &nameless->site);
  }
  /* The file's times may be those of another clock. */
  read_files(jit, G_MAXUINT64);
  for (guint i = 0; i < left->len; i++)
    if (name_site(jit, left->pdata[i]))
      g_ptr_array_add(renamed, &((FwSite *)left->pdata[i])->frame);
}
