/* The format is that of Linux's tools/perf/Documentation/jitdump-specification.txt. A record that
 * is not all there yet is left for the next reading. */
#include "records/jit/jitdump.h"

#include "base/cursor.h"
#include "symbols/unwind/cfi.h"

#define MAGIC 0x4a695444
#define HAS_CPU_TIMES 1
#define MAX_RECORD_BYTES (16 * 1024 * 1024)
#define MAX_TRACED_BYTES (256 * 1024)
/* V8 gives its lines the addresses that they have after the header of perf's ELF files. */
#define V8_LINE_SHIFT 64

typedef struct {
  guint32 magic, version, size, machine, padding, pid;
  guint64 time, flags;
} FileHeader;

enum { CODE_LOAD, CODE_MOVE, DEBUG_INFO, CODE_CLOSE, UNWINDING_INFO };

typedef struct {
  guint32 kind, size;
  guint64 time;
} RecordHeader;

static gboolean
read_header(FwJitdump *dump)
{
  FileHeader header;

  if (pread(dump->fd, &header, sizeof header, 0) != sizeof header || header.magic != MAGIC ||
      header.size < sizeof header)
    return FALSE;
  dump->offset = header.size;
  dump->has_times = !(header.flags & HAS_CPU_TIMES);
  dump->isa = fw_isa_for_elf(header.machine);
  return TRUE;
}

static const char *
take_text(FwCursor *body, FwSites *texts)
{
  g_autofree char *text = fw_cursor_text(body);

  fw_cursor_take(body, strlen(text) + 1, 1);
  return fw_sites_text(texts, text);
}

static gboolean
is_from_v8(const char *name)
{
  return g_str_has_prefix(name, "JS:") || g_str_has_prefix(name, "LazyCompile:") ||
         g_str_has_prefix(name, "Function:") || g_str_has_prefix(name, "Script:");
}

/* Some versions of V8 write garbage for a line's file. A function's name ends with its place, as in
 * "JS:*parse /srv/app.js:10:4". */
static void
mend_v8_lines(FwJitFunction *function, FwSites *texts)
{
  const char *place = strchr(function->name, ' ');
  g_autofree char *path = g_strdup(place ? place + 1 : "");
  const char *own_file;

  for (guint i = 0; i < 2 && strrchr(path, ':'); i++)
    *strrchr(path, ':') = '\0';
  own_file = *path ? fw_sites_text(texts, path) : NULL;
  for (guint i = 0; i < function->lines->len; i++) {
    FwJitLine *line = &g_array_index(function->lines, FwJitLine, i);

    line->address -= V8_LINE_SHIFT;
    if (!strstr(line->file, "js") && !g_str_has_prefix(line->file, "node:"))
      line->file = own_file;
  }
}

/* @end is where the record ends in the file. */
static void
load_code(FwJitdump *dump, FwCursor body, guint64 end, FwJitFunctions *functions, FwSites *texts)
{
  FwJitFunction function = dump->ahead;
  guint64 size;

  dump->ahead = (FwJitFunction){0};
  fw_cursor_take(&body, 2, sizeof(guint64)); /* the thread, and the address once more */
  function.start = fw_cursor_u64(&body);
  size = fw_cursor_u64(&body);
  fw_cursor_take(&body, 1, sizeof(guint64)); /* its number */
  function.name = take_text(&body, texts);
  function.end = body.overrun || !*function.name ? 0 : function.start + size;
  if (fw_cursor_left(&body) >= size)
    function.code_offset = end - fw_cursor_left(&body);
  if (function.lines && is_from_v8(function.name))
    mend_v8_lines(&function, texts);
  fw_jit_functions_add(functions, function);
}

static void
move_code(FwCursor body, FwJitFunctions *functions)
{
  guint64 from, to;

  fw_cursor_take(&body, 2, sizeof(guint64));
  from = fw_cursor_u64(&body);
  to = fw_cursor_u64(&body);
  if (!body.overrun)
    fw_jit_functions_move(functions, from, to);
}

static void
take_lines(FwJitdump *dump, FwCursor body, FwSites *texts)
{
  const char *file = NULL;
  guint64 n_lines;

  fw_cursor_take(&body, 1, sizeof(guint64)); /* the function's address */
  n_lines = fw_cursor_u64(&body);
  g_clear_pointer(&dump->ahead.lines, g_array_unref);
  dump->ahead.lines = g_array_new(FALSE, FALSE, sizeof(FwJitLine));
  for (guint64 i = 0; i < n_lines && !body.overrun; i++) {
    FwJitLine line = {.address = fw_cursor_u64(&body)};
    gboolean repeats_file;

    line.line = fw_cursor_u32(&body);
    fw_cursor_take(&body, 1, sizeof(guint32)); /* the column */
    repeats_file = fw_cursor_left(&body) > 0 && *body.at == 0xff;
    line.file = take_text(&body, texts);
    file = line.file = repeats_file ? file : line.file;
    if (!body.overrun && line.file && line.line <= G_MAXINT32)
      g_array_append_val(dump->ahead.lines, line);
  }
}

/* The rules are followed by their index. */
static void
take_rules(FwJitdump *dump, FwCursor body)
{
  guint64 size = fw_cursor_u64(&body);
  guint64 index_size = fw_cursor_u64(&body);

  fw_cursor_take(&body, 1, sizeof(guint64)); /* how much of it is mapped */
  g_clear_pointer(&dump->ahead.eh_frame, g_bytes_unref);
  if (size <= fw_cursor_left(&body) && index_size < size)
    dump->ahead.eh_frame = g_bytes_new(body.at, size - index_size);
}

void
fw_jitdump_read(FwJitdump *dump, guint64 time, FwJitFunctions *functions, FwSites *texts)
{
  RecordHeader header;

  if (dump->offset == 0 && !read_header(dump))
    return;
  while (pread(dump->fd, &header, sizeof header, (off_t)dump->offset) == sizeof header) {
    g_autofree guint8 *record = NULL;
    FwCursor body;

    if (header.size < sizeof header || header.size > MAX_RECORD_BYTES ||
        (dump->has_times && header.time > time))
      return;
    record = g_malloc(header.size);
    if (pread(dump->fd, record, header.size, (off_t)dump->offset) != header.size)
      return;
    body = (FwCursor){.at = record + sizeof header, .end = record + header.size};
    dump->offset += header.size;
    if (header.kind == CODE_LOAD)
      load_code(dump, body, dump->offset, functions, texts);
    else if (header.kind == CODE_MOVE)
      move_code(body, functions);
    else if (header.kind == DEBUG_INFO)
      take_lines(dump, body, texts);
    else if (header.kind == UNWINDING_INFO)
      take_rules(dump, body);
  }
}

static FwRule *
infer_rule(const FwIsa *isa, const guint8 *code, guint32 length, guint32 offset)
{
  FwFrameMap *map = fw_frame_map_new(isa, code, length);
  FwFrameShape shape;
  gboolean is_sure = fw_frame_map_find(map, offset, &shape);

  fw_frame_map_free(map);
  return is_sure ? fw_rule_new_for_shape(isa, &shape) : NULL;
}

void
fw_jitdump_describe(const FwJitdump *dump, const FwJitFunction *function, FwSite *site)
{
  guint64 offset = site->frame.address - function->start, length = function->end - function->start;
  g_autofree guint8 *code = NULL;

  for (guint i = 0; function->lines && i < function->lines->len; i++) {
    const FwJitLine *line = &g_array_index(function->lines, FwJitLine, i);

    if (line->address > site->frame.address)
      break;
    site->frame.file = line->line > 0 ? line->file : NULL;
    site->frame.line = line->line;
  }
  if (!dump->isa)
    return;
  if (function->eh_frame)
    site->rule = fw_cfi_rule_after_code(dump->isa, function->eh_frame, length, offset);
  if (site->rule || length > MAX_TRACED_BYTES || !dump->isa->read_stack_effect)
    return;
  code = g_malloc(length);
  if (pread(dump->fd, code, length, (off_t)function->code_offset) == (gssize)length)
    site->rule = infer_rule(dump->isa, code, length, offset);
}

void
fw_jitdump_close(FwJitdump *dump)
{
  fw_close(&dump->fd);
  fw_jit_function_clear(&dump->ahead);
  *dump = (FwJitdump){.fd = -1};
}
