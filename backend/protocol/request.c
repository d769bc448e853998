#include "protocol/request.h"

#include "model/perf-abi.h"
#include "protocol/dictionary.h"

#include <math.h>

#define MAX_PARTS 64
#define MAX_VALUE_BYTES 8
/* The kernel copies a stack in whole words. */
#define STACK_ALIGNMENT 8

static const char *const targets[] = {"command", "process", "thread", "cgroup", "machine", NULL};
static const char *const kernel_modes[] = {"auto", "yes", "no", NULL};
static const char *const place_kinds[FW_N_PLACE_KINDS] = {
    [FW_MALLOC] = "malloc",     [FW_CALLOC] = "calloc",
    [FW_REALLOC] = "realloc",   [FW_ALIGNED_ALLOC] = "aligned-alloc",
    [FW_MEMALIGN] = "memalign", [FW_POSIX_MEMALIGN] = "posix-memalign",
    [FW_FREE] = "free",         [FW_REALLOCARRAY] = "reallocarray",
    [FW_NEW] = "new",           [FW_RETURN_FROM_NEW] = "return-from-new",
    [FW_MMAP] = "mmap",         [FW_MREMAP] = "mremap",
    [FW_MUNMAP] = "munmap",
};

/* A row of a table: a key, its type, and the member that holds its value. */
#define EVENT(name, kind, member)                                                                  \
  {                                                                                                \
    .key = (name), .type = FW_ENTRY_##kind, .offset = offsetof(FwEventSpec, member)                \
  }
#define REQUEST(name, kind, member)                                                                \
  {                                                                                                \
    .key = (name), .type = FW_ENTRY_##kind, .offset = offsetof(FwRequest, member)                  \
  }
#define CHOICE(name, owner, member, names)                                                         \
  {                                                                                                \
    .key = (name), .type = FW_ENTRY_CHOICE, .offset = offsetof(owner, member), .choices = (names)  \
  }

static const FwEntry event_entries[] = {
    EVENT("name", TEXT, name),
    EVENT("unit", TEXT, unit),
    EVENT("scale", DOUBLE, scale),
    EVENT("tracepoint", TEXT, tracepoint),
    CHOICE("kernel", FwEventSpec, kernel, kernel_modes),
    EVENT("exclude-user", BOOLEAN, exclude_user),
    EVENT("precise", UINT32, precise),
    EVENT("needs-precision", BOOLEAN, needs_precision),
    EVENT("memory", BOOLEAN, has_memory),
    EVENT("decoded", BOOLEAN, is_decoded),
    EVENT("waits", BOOLEAN, is_waits),
    EVENT("heap", BOOLEAN, is_heap),
    EVENT("machine-wide", BOOLEAN, machine_wide),
    EVENT("or-cpu-clock", BOOLEAN, or_cpu_clock),
    EVENT("or-decoded", BOOLEAN, or_decoded),
    EVENT("optional", BOOLEAN, is_optional),
    EVENT("only-accesses", BOOLEAN, only_accesses),
    EVENT("frequency", UINT32, frequency),
    EVENT("period", UINT64, period),
    EVENT("filter", TEXT, filter),
    CHOICE("watch-access", FwEventSpec, watch.access, fw_access_names),
    EVENT("watch-address", UINT64, watch.address),
    EVENT("watch-length", UINT64, watch.length),
    EVENT("watch-object", TEXT, watch.object),
    EVENT("watch-caveat", TEXT, watch.caveat),
    EVENT("watch-steered", BOOLEAN, is_steered),
    CHOICE("value-type", FwEventSpec, watch.type, fw_value_type_names),
    EVENT("value-bytes", UINT32, watch.value_bytes),
    EVENT("value-labels", TEXT, watch.labels),
    EVENT("has-initial", BOOLEAN, has_initial),
    EVENT("initial", UINT64, initial),
    {.key = "parts", .type = FW_ENTRY_OTHER},
    {0},
};

static const FwEntry request_entries[] = {
    CHOICE("target", FwRequest, target, targets),
    REQUEST("loaded", BOOLEAN, is_loaded),
    REQUEST("pidfd", FD, pidfd),
    REQUEST("pid", UINT32, pid),
    REQUEST("start-time", UINT64, start_time),
    REQUEST("cgroup", TEXT, cgroup),
    REQUEST("cpus", TEXT, cpus),
    CHOICE("call-graph", FwRequest, call_graph, fw_call_graph_names),
    REQUEST("stack-bytes", UINT32, stack_bytes),
    REQUEST("duration-ns", UINT64, duration_ns),
    REQUEST("no-code", BOOLEAN, omits_code),
    REQUEST("description", TEXT, description),
    REQUEST("session", FD, session_fd),
    REQUEST("program", FD, program_fd),
    REQUEST("steering", FD, steering_fd),
    REQUEST("note", TEXT, note),
    REQUEST("locale", TEXT, locale),
    REQUEST("allocation-bytes", UINT64, allocator.least_bytes),
    REQUEST("heap-memory", FD, heap_memory_fd),
    REQUEST("allocator", FD, allocator.fd),
    REQUEST("malloc", UINT64, allocator.offsets[FW_MALLOC]),
    REQUEST("calloc", UINT64, allocator.offsets[FW_CALLOC]),
    REQUEST("realloc", UINT64, allocator.offsets[FW_REALLOC]),
    REQUEST("aligned-alloc", UINT64, allocator.offsets[FW_ALIGNED_ALLOC]),
    REQUEST("memalign", UINT64, allocator.offsets[FW_MEMALIGN]),
    REQUEST("posix-memalign", UINT64, allocator.offsets[FW_POSIX_MEMALIGN]),
    REQUEST("free", UINT64, allocator.offsets[FW_FREE]),
    REQUEST("allocator-1", FD, allocator.other_fds[0]),
    REQUEST("allocator-2", FD, allocator.other_fds[1]),
    {.key = "allocator-places", .type = FW_ENTRY_OTHER},
    {.key = "arguments", .type = FW_ENTRY_OTHER},
    {.key = "fields", .type = FW_ENTRY_OTHER},
    {.key = "events", .type = FW_ENTRY_OTHER},
    {0},
};

FwRequest *
fw_request_new(void)
{
  FwRequest *request = g_new0(FwRequest, 1);

  request->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_spec_free);
  request->pidfd = -1;
  request->session_fd = -1;
  request->program_fd = -1;
  request->heap_memory_fd = -1;
  request->steering_fd = -1;
  request->allocator.fd = -1;
  for (guint i = 0; i < FW_ALLOCATOR_OTHER_FILES; i++)
    request->allocator.other_fds[i] = -1;
  return request;
}

void
fw_request_free(FwRequest *request)
{
  g_ptr_array_unref(request->events);
  fw_close(&request->pidfd);
  fw_close(&request->session_fd);
  fw_close(&request->program_fd);
  fw_close(&request->heap_memory_fd);
  fw_close(&request->steering_fd);
  fw_close(&request->allocator.fd);
  for (guint i = 0; i < FW_ALLOCATOR_OTHER_FILES; i++)
    fw_close(&request->allocator.other_fds[i]);
  g_free(request->note);
  g_free(request->locale);
  g_free(request->cgroup);
  g_free(request->cpus);
  g_free(request->description);
  g_free(request);
}

FwEventSpec *
fw_request_find_heap(const FwRequest *request)
{
  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];

    if (spec->is_heap)
      return spec;
  }
  return NULL;
}

gboolean
fw_request_sees_freed_blocks(const FwRequest *request)
{
  for (guint i = 0; request->allocator.least_bytes == 1 && i < request->events->len; i++)
    if (fw_watch_has_values(&((const FwEventSpec *)request->events->pdata[i])->watch))
      return TRUE;
  return FALSE;
}

static GVariant *
write_event(const FwEventSpec *spec)
{
  GVariantBuilder dictionary = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
  GVariantBuilder parts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(utttts)"));

  fw_dictionary_write(&dictionary, event_entries, spec, NULL);
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);

    g_variant_builder_add(&parts, "(utttts)", part->type, part->config, part->config1,
                          part->config2, part->leader_config, part->cpus ? part->cpus : "");
  }
  g_variant_builder_add(&dictionary, "{sv}", "parts", g_variant_builder_end(&parts));
  return g_variant_builder_end(&dictionary);
}

static GVariant *
write_places(const FwAllocator *allocator)
{
  GVariantBuilder places = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sut)"));

  for (guint i = 0; i < allocator->n_places; i++) {
    const FwAllocatorPlace *place = &allocator->places[i];

    g_variant_builder_add(&places, "(sut)", place_kinds[place->kind], place->file, place->offset);
  }
  return g_variant_builder_end(&places);
}

GVariant *
fw_request_write(const FwRequest *request, GUnixFDList *fds)
{
  GVariantBuilder dictionary = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
  GVariantBuilder events = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
  GVariantBuilder fields = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_STRING_ARRAY);

  fw_dictionary_write(&dictionary, request_entries, request, fds);
  for (guint i = 0; i < request->events->len; i++)
    g_variant_builder_add_value(&events, write_event(request->events->pdata[i]));
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if (FW_HAS(request->fields, term->field))
      g_variant_builder_add(&fields, "s", term->name);
  if (!request->predates_arguments)
    g_variant_builder_add(&dictionary, "{sv}", "arguments",
                          g_variant_new_boolean(!request->omits_arguments));
  /* A helper that does not know of arguments does not know of these either. */
  if (request->allocator.n_places > 0 && !request->predates_arguments)
    g_variant_builder_add(&dictionary, "{sv}", "allocator-places",
                          write_places(&request->allocator));
  g_variant_builder_add(&dictionary, "{sv}", "events", g_variant_builder_end(&events));
  g_variant_builder_add(&dictionary, "{sv}", "fields", g_variant_builder_end(&fields));
  return g_variant_builder_end(&dictionary);
}

static guint
count_parts_of_type(const FwEventSpec *spec, guint32 type)
{
  guint count = 0;

  for (guint i = 0; i < spec->parts->len; i++)
    if (g_array_index(spec->parts, FwEventPart, i).type == type)
      count++;
  return count;
}

/* A tracepoint has only parts of that type, and no other event has any. The permission check looks
 * at the name alone, and relies on this. */
static gboolean
is_consistent_tracepoint(const FwEventSpec *spec)
{
  guint n_tracepoints = count_parts_of_type(spec, PERF_TYPE_TRACEPOINT);

  if (!spec->tracepoint)
    return n_tracepoints == 0;
  return n_tracepoints == spec->parts->len && fw_is_tracepoint_name(spec->tracepoint);
}

/* A watchpoint's parts are debug registers that cover its range in order, and no other event has
 * any. Only the copies of a function lie apart. */
static gboolean
is_consistent_watch(const FwEventSpec *spec)
{
  guint n_breakpoints = count_parts_of_type(spec, PERF_TYPE_BREAKPOINT);
  const FwWatch *watch = &spec->watch;
  guint64 covered = 0;

  if (!watch->access)
    return n_breakpoints == 0 && !watch->object && !spec->is_steered;
  if (n_breakpoints != spec->parts->len || n_breakpoints > FW_DEBUG_REGISTERS)
    return FALSE;
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);
    /* In perf_event_attr, these two share their places with bp_addr and bp_len. */
    guint64 address = part->config1;
    guint64 length = part->config2;
    gboolean may_lie_apart = i > 0 && watch->access == FW_ACCESS_EXECUTE;

    if ((address != watch->address + covered && !may_lie_apart) || length == 0 ||
        length > G_MAXUINT32)
      return FALSE;
    covered += length;
  }
  /* The range must not be empty, or wrap around the end of the address space. */
  if (watch->address + covered <= watch->address)
    return FALSE;
  if (watch->value_bytes > MAX_VALUE_BYTES)
    return FALSE;
  if (watch->access == FW_ACCESS_EXECUTE)
    return TRUE;
  if (covered != watch->length)
    return FALSE;
  return watch->value_bytes == 0 || watch->length % watch->value_bytes == 0;
}

/* Waits and the heap are nothing else as well. Their one part is the software event that counts
 * nothing. */
static gboolean
is_consistent_waits_or_heap(const FwEventSpec *spec)
{
  const FwEventPart *part;

  if (!spec->is_waits && !spec->is_heap)
    return TRUE;
  if (spec->has_memory || spec->is_decoded || spec->machine_wide || spec->only_accesses ||
      spec->or_cpu_clock || spec->or_decoded || spec->precise || spec->parts->len != 1)
    return FALSE;
  part = &g_array_index(spec->parts, FwEventPart, 0);
  if (part->type != PERF_TYPE_SOFTWARE || part->config != PERF_COUNT_SW_DUMMY)
    return FALSE;
  if (spec->is_waits)
    return !spec->is_heap && spec->period == FW_WAIT_ALWAYS_KEPT_NS;
  return spec->period != 0 && spec->period <= FW_HEAP_MAX_MEAN_BYTES;
}

/* An event has either a frequency or a period. */
static gboolean
has_valid_rate(const FwEventSpec *spec)
{
  if (spec->frequency != 0)
    return spec->period == 0;
  return spec->period != 0 && spec->period <= G_MAXINT64;
}

static gboolean
is_valid_event(const FwEventSpec *spec)
{
  if (!is_consistent_tracepoint(spec) || !is_consistent_watch(spec) ||
      !is_consistent_waits_or_heap(spec))
    return FALSE;
  if (spec->is_decoded && (spec->watch.access || spec->has_memory || spec->tracepoint))
    return FALSE;
  /* A substitute would not be what the checks above have seen. */
  if (spec->or_decoded && (spec->watch.access || spec->tracepoint))
    return FALSE;
  if (!spec->name || spec->name[0] == '\0')
    return FALSE;
  if (spec->parts->len == 0 || spec->parts->len > MAX_PARTS)
    return FALSE;
  if (!isfinite(spec->scale) || spec->scale <= 0)
    return FALSE;
  if (spec->precise > FW_PRECISE_HIGHEST)
    return FALSE;
  return has_valid_rate(spec);
}

static void
read_parts(FwEventSpec *spec, GVariant *dictionary)
{
  g_autoptr(GVariantIter) parts = NULL;
  FwEventPart part;

  if (!g_variant_lookup(dictionary, "parts", "a(utttts)", &parts))
    return;
  while (g_variant_iter_next(parts, "(utttts)", &part.type, &part.config, &part.config1,
                             &part.config2, &part.leader_config, &part.cpus)) {
    if (part.cpus[0] == '\0')
      g_clear_pointer(&part.cpus, g_free);
    g_array_append_val(spec->parts, part);
  }
}

static gboolean
read_event(FwRequest *request, GVariant *dictionary, GError **error)
{
  FwEventSpec *spec = fw_event_spec_new(NULL);

  g_ptr_array_add(request->events, spec);
  if (!fw_dictionary_read(dictionary, event_entries, spec, NULL, error))
    return FALSE;
  read_parts(spec, dictionary);
  if (!is_valid_event(spec))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("Event %u of the request is not valid. It needs a name, its parts, and a "
                     "frequency or a period."),
                   request->events->len);
  if (!spec->is_heap)
    return TRUE;
  if (request->allocator.mean_bytes != 0)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A recording has one event of the heap. Join their filters with ||."));
  request->allocator.mean_bytes = spec->period;
  return TRUE;
}

static gboolean
read_events(FwRequest *request, GVariant *dictionary, GError **error)
{
  g_autoptr(GVariant) events =
      g_variant_lookup_value(dictionary, "events", G_VARIANT_TYPE("aa{sv}"));
  gsize n_events = events ? g_variant_n_children(events) : 0;

  if (n_events == 0 || n_events > FW_REQUEST_MAX_EVENTS)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A recording has from 1 to %d events. Record the others separately."),
                   FW_REQUEST_MAX_EVENTS);
  for (gsize i = 0; i < n_events; i++) {
    g_autoptr(GVariant) event = g_variant_get_child_value(events, i);

    if (!read_event(request, event, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_fields(FwRequest *request, GVariant *dictionary, GError **error)
{
  g_autoptr(GVariant) list = g_variant_lookup_value(dictionary, "fields", NULL);
  g_autofree const char **names = NULL;

  if (!list)
    return TRUE;
  if (!g_variant_is_of_type(list, G_VARIANT_TYPE_STRING_ARRAY))
    return fw_dictionary_refuse("fields", error);
  names = g_variant_get_strv(list, NULL);
  for (guint i = 0; names[i]; i++) {
    const FwTerm *term = fw_term_find(names[i], NULL);

    if (!term)
      return fw_fail(
          error, FW_ERROR_INVALID,
          _("The helper does not know the field “%s”. Update it to the client’s version."),
          names[i]);
    request->fields |= 1ULL << term->field;
  }
  return TRUE;
}

/* Arguments can hold secrets, so a client that does not know of them gets none. */
static gboolean
read_arguments(FwRequest *request, GVariant *dictionary, GError **error)
{
  g_autoptr(GVariant) wish = g_variant_lookup_value(dictionary, "arguments", NULL);

  if (wish && !g_variant_is_of_type(wish, G_VARIANT_TYPE_BOOLEAN))
    return fw_dictionary_refuse("arguments", error);
  request->predates_arguments = !wish;
  request->omits_arguments = !wish || !g_variant_get_boolean(wish);
  return TRUE;
}

static gboolean
read_place(const FwAllocator *allocator, GVariant *row, FwAllocatorPlace *place)
{
  const char *kind;

  g_variant_get(row, "(&sut)", &kind, &place->file, &place->offset);
  if (fw_allocator_file(allocator, place->file) < 0)
    return FALSE;
  for (place->kind = 0; place->kind < FW_N_PLACE_KINDS; place->kind++)
    if (strcmp(kind, place_kinds[place->kind]) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
read_places(FwAllocator *allocator, GVariant *dictionary, GError **error)
{
  g_autoptr(GVariant) list = g_variant_lookup_value(dictionary, "allocator-places", NULL);

  if (!list)
    return TRUE;
  if (!g_variant_is_of_type(list, G_VARIANT_TYPE("a(sut)")) ||
      g_variant_n_children(list) > FW_MAX_ALLOCATOR_PLACES)
    return fw_dictionary_refuse("allocator-places", error);
  allocator->n_places = g_variant_n_children(list);
  for (guint i = 0; i < allocator->n_places; i++) {
    g_autoptr(GVariant) row = g_variant_get_child_value(list, i);

    if (!read_place(allocator, row, &allocator->places[i]))
      return fw_dictionary_refuse("allocator-places", error);
  }
  return TRUE;
}

/* The C library would take some other names for paths, and open them as root. */
static gboolean
is_plain_locale_name(const char *name)
{
  return g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_.@-]{0,40}\\z", name, G_REGEX_RAW, 0);
}

/* Whether the request names a task, a control group or neither, as its kind of target needs. */
static gboolean
names_its_target(const FwRequest *request)
{
  gboolean names_task = request->pidfd >= 0 || request->pid != 0;
  gboolean names_cgroup = request->cgroup != NULL;

  if (fw_request_has_task(request))
    return names_task && !names_cgroup;
  if (request->target == FW_TARGET_CGROUP)
    return names_cgroup && !names_task;
  return !names_task && !names_cgroup;
}

static guint
count_waits(const FwRequest *request)
{
  guint count = 0;

  for (guint i = 0; i < request->events->len; i++)
    if (((const FwEventSpec *)request->events->pdata[i])->is_waits)
      count++;
  return count;
}

static gboolean
has_steered_watch(const FwRequest *request)
{
  for (guint i = 0; i < request->events->len; i++)
    if (((const FwEventSpec *)request->events->pdata[i])->is_steered)
      return TRUE;
  return FALSE;
}

static gboolean
check_request(const FwRequest *request, GError **error)
{
  if (request->session_fd < 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The request has no session. Pass the descriptor of an empty file."));
  if (!names_its_target(request))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The request does not name one target of the kind “%s”. Pass a pidfd, a "
                     "pid with its start time, or a cgroup, as that kind needs."),
                   targets[request->target]);
  if (fw_request_is_preloaded(request) &&
      (request->target != FW_TARGET_COMMAND || !fw_allocator_is_followed(&request->allocator)))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("Shared memory is for following the allocations of a command. Ask for those, "
                     "or leave it out."));
  if (fw_allocator_is_followed(&request->allocator) && !fw_request_is_preloaded(request) &&
      (request->allocator.fd < 0 || !fw_request_has_task(request)))
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("Allocations are followed in one process. Pass its allocator's file, and that target."));
  if (has_steered_watch(request) && (request->steering_fd < 0 || !fw_request_has_task(request)))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A watchpoint is steered in one process. Pass a socket, and that target."));
  if (count_waits(request) > 1)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A recording has one event of waits. Join their filters with ||."));
  if (request->stack_bytes > FW_MAX_STACK_BYTES || request->stack_bytes % STACK_ALIGNMENT != 0)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A stack snapshot is a multiple of 8 bytes, up to %d. Ask for such a size."),
                   FW_MAX_STACK_BYTES);
  return TRUE;
}

FwRequest *
fw_request_read(GVariant *dictionary, GUnixFDList *fds, GError **error)
{
  g_autoptr(FwRequest) request = fw_request_new();

  if (g_variant_get_size(dictionary) > FW_REQUEST_MAX_BYTES)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("A request can be %lu bytes long. Use fewer events or shorter filters."),
                        FW_REQUEST_MAX_BYTES);
  if (!fw_dictionary_read(dictionary, request_entries, request, fds, error))
    return NULL;
  if (!read_events(request, dictionary, error) || !read_fields(request, dictionary, error))
    return NULL;
  if (!read_arguments(request, dictionary, error))
    return NULL;
  if (!read_places(&request->allocator, dictionary, error))
    return NULL;
  if (request->locale && !is_plain_locale_name(request->locale))
    g_clear_pointer(&request->locale, g_free);
  if (!check_request(request, error))
    return NULL;
  return g_steal_pointer(&request);
}
