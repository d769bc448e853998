#include "protocol/request.h"

#include "model/perf-abi.h"
#include "protocol/dictionary.h"

#include <math.h>

#define MAX_PARTS 64

static const char *const targets[] = {"command", "process", "thread", "cgroup", "machine", NULL};
static const char *const kernel_modes[] = {"auto", "yes", "no", NULL};

#define EVENT(key, type, member, ...)                                                              \
  {                                                                                                \
    key, FW_ENTRY_##type, offsetof(FwEventSpec, member), __VA_ARGS__                               \
  }
#define REQUEST(key, type, member, ...)                                                            \
  {                                                                                                \
    key, FW_ENTRY_##type, offsetof(FwRequest, member), __VA_ARGS__                                 \
  }

static const FwEntry event_entries[] = {
    EVENT("name", TEXT, name),
    EVENT("unit", TEXT, unit),
    EVENT("scale", DOUBLE, scale),
    EVENT("tracepoint", TEXT, tracepoint),
    EVENT("kernel", CHOICE, kernel, kernel_modes),
    EVENT("exclude-user", BOOLEAN, exclude_user),
    EVENT("precise", UINT32, precise),
    EVENT("memory", BOOLEAN, has_memory),
    EVENT("decoded", BOOLEAN, is_decoded),
    EVENT("machine-wide", BOOLEAN, machine_wide),
    EVENT("or-cpu-clock", BOOLEAN, or_cpu_clock),
    EVENT("frequency", UINT32, frequency),
    EVENT("period", UINT64, period),
    EVENT("filter", TEXT, filter),
    EVENT("watch-access", CHOICE, watch.access, fw_access_names),
    EVENT("watch-address", UINT64, watch.address),
    EVENT("watch-length", UINT64, watch.length),
    EVENT("watch-object", TEXT, watch.object),
    EVENT("value-type", CHOICE, watch.type, fw_value_type_names),
    EVENT("value-bytes", UINT32, watch.value_bytes),
    EVENT("value-labels", TEXT, watch.labels),
    EVENT("has-initial", BOOLEAN, has_initial),
    EVENT("initial", UINT64, initial),
    {"parts", FW_ENTRY_OTHER},
    {NULL},
};

static const FwEntry request_entries[] = {
    REQUEST("target", CHOICE, target, targets),
    REQUEST("loaded", BOOLEAN, is_loaded),
    REQUEST("pidfd", FD, pidfd),
    REQUEST("pid", UINT32, pid),
    REQUEST("start-time", UINT64, start_time),
    REQUEST("cgroup", TEXT, cgroup),
    REQUEST("cpus", TEXT, cpus),
    REQUEST("call-graph", CHOICE, call_graph, fw_call_graph_names),
    REQUEST("stack-bytes", UINT32, stack_bytes),
    REQUEST("duration-ns", UINT64, duration_ns),
    REQUEST("description", TEXT, description),
    REQUEST("session", FD, session_fd),
    REQUEST("program", FD, program_fd),
    REQUEST("note", TEXT, note),
    REQUEST("locale", TEXT, locale),
    REQUEST("allocation-bytes", UINT64, allocator.least_bytes),
    REQUEST("allocator", FD, allocator.fd),
    REQUEST("malloc", UINT64, allocator.offsets[FW_MALLOC]),
    REQUEST("calloc", UINT64, allocator.offsets[FW_CALLOC]),
    REQUEST("realloc", UINT64, allocator.offsets[FW_REALLOC]),
    REQUEST("aligned-alloc", UINT64, allocator.offsets[FW_ALIGNED_ALLOC]),
    REQUEST("memalign", UINT64, allocator.offsets[FW_MEMALIGN]),
    REQUEST("posix-memalign", UINT64, allocator.offsets[FW_POSIX_MEMALIGN]),
    REQUEST("free", UINT64, allocator.offsets[FW_FREE]),
    {"fields", FW_ENTRY_OTHER},
    {"events", FW_ENTRY_OTHER},
    {NULL},
};

FwRequest *
fw_request_new(void)
{
  FwRequest *request = g_new0(FwRequest, 1);

  request->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_spec_free);
  request->pidfd = request->session_fd = request->program_fd = request->allocator.fd = -1;
  return request;
}

void
fw_request_free(FwRequest *request)
{
  g_ptr_array_unref(request->events);
  fw_close(&request->pidfd);
  fw_close(&request->session_fd);
  fw_close(&request->program_fd);
  fw_close(&request->allocator.fd);
  g_free(request->note);
  g_free(request->locale);
  g_free(request->cgroup);
  g_free(request->cpus);
  g_free(request->description);
  g_free(request);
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
  g_variant_builder_add(&dictionary, "{sv}", "events", g_variant_builder_end(&events));
  g_variant_builder_add(&dictionary, "{sv}", "fields", g_variant_builder_end(&fields));
  return g_variant_builder_end(&dictionary);
}

/* A watchpoint's parts are debug registers that cover its range in order, and no other event has
 * any. */
static gboolean
is_consistent_watch(const FwEventSpec *spec)
{
  const FwWatch *watch = &spec->watch;
  guint64 covered = 0;

  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);

    if ((part->type == PERF_TYPE_BREAKPOINT) != (watch->access != 0) ||
        (watch->access && (part->config1 != watch->address + covered || part->config2 == 0 ||
                           part->config2 > G_MAXUINT32)))
      return FALSE;
    covered += part->config2;
  }
  if (!watch->access)
    return !watch->object;
  return spec->parts->len <= FW_DEBUG_REGISTERS && watch->address + covered > watch->address &&
         watch->value_bytes <= 8 &&
         (watch->access == FW_ACCESS_EXECUTE ||
          (covered == watch->length && watch->length % MAX(watch->value_bytes, 1) == 0));
}

static gboolean
is_consistent(const FwEventSpec *spec)
{
  for (guint i = 0; i < spec->parts->len; i++)
    if ((g_array_index(spec->parts, FwEventPart, i).type == PERF_TYPE_TRACEPOINT) !=
        (spec->tracepoint != NULL))
      return FALSE;
  return is_consistent_watch(spec) &&
         !(spec->is_decoded && (spec->watch.access || spec->has_memory || spec->tracepoint)) &&
         spec->name && *spec->name && spec->parts->len > 0 && spec->parts->len <= MAX_PARTS &&
         isfinite(spec->scale) && spec->scale > 0 && spec->precise <= FW_PRECISE_HIGHEST &&
         !spec->frequency != !spec->period && spec->period <= G_MAXINT64 &&
         (!spec->tracepoint || fw_is_tracepoint_name(spec->tracepoint));
}

static gboolean
read_event(FwRequest *request, GVariant *dictionary, GError **error)
{
  FwEventSpec *spec = fw_event_spec_new(NULL);
  g_autoptr(GVariantIter) parts = NULL;
  FwEventPart part;

  g_ptr_array_add(request->events, spec);
  if (!fw_dictionary_read(dictionary, event_entries, spec, NULL, error))
    return FALSE;
  g_variant_lookup(dictionary, "parts", "a(utttts)", &parts);
  while (parts && g_variant_iter_next(parts, "(utttts)", &part.type, &part.config, &part.config1,
                                      &part.config2, &part.leader_config, &part.cpus)) {
    if (!*part.cpus)
      g_clear_pointer(&part.cpus, g_free);
    g_array_append_val(spec->parts, part);
  }
  return is_consistent(spec) || fw_fail(error, FW_ERROR_INVALID,
                                        _("Event %u of the request is not valid. It needs a name, "
                                          "its parts, and a frequency or a period."),
                                        request->events->len);
}

static gboolean
read_lists(FwRequest *request, GVariant *dictionary, GError **error)
{
  g_autoptr(GVariant) events =
      g_variant_lookup_value(dictionary, "events", G_VARIANT_TYPE("aa{sv}"));
  gsize n_events = events ? g_variant_n_children(events) : 0;
  g_autofree const char **fields = NULL;

  if (n_events == 0 || n_events > FW_REQUEST_MAX_EVENTS)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A recording has from 1 to %d events. Record the others separately."),
                   FW_REQUEST_MAX_EVENTS);
  for (gsize i = 0; i < n_events; i++) {
    g_autoptr(GVariant) event = g_variant_get_child_value(events, i);

    if (!read_event(request, event, error))
      return FALSE;
  }
  if (!g_variant_lookup(dictionary, "fields", "^a&s", &fields) &&
      g_variant_lookup(dictionary, "fields", "*", NULL))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” in the request has the wrong type or value. See the description of the "
                     "helper’s interface."),
                   "fields");
  for (guint i = 0; fields && fields[i]; i++) {
    const FwTerm *term = fw_term_find(fields[i], NULL);

    if (!term)
      return fw_fail(
          error, FW_ERROR_INVALID,
          _("The helper does not know the field “%s”. Update it to the client’s version."),
          fields[i]);
    request->fields |= 1ULL << term->field;
  }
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
  if (!fw_dictionary_read(dictionary, request_entries, request, fds, error) ||
      !read_lists(request, dictionary, error))
    return NULL;
  /* The C library takes any other name for a path. */
  if (request->locale &&
      !g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_.@-]{0,40}\\z", request->locale, G_REGEX_RAW, 0))
    g_clear_pointer(&request->locale, g_free);
  if (request->session_fd < 0)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("The request has no session. Pass the descriptor of an empty file."));
  if (fw_request_has_task(request) != (request->pidfd >= 0 || request->pid != 0) ||
      (request->target == FW_TARGET_CGROUP) != (request->cgroup != NULL))
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("The request does not name one target of the kind “%s”. Pass a pidfd, a "
                          "pid with its start time, or a cgroup, as that kind needs."),
                        targets[request->target]);
  if (request->allocator.least_bytes &&
      (request->allocator.fd < 0 || !fw_request_has_task(request)))
    return fw_fail_null(
        error, FW_ERROR_INVALID,
        _("Allocations are followed in one process. Pass its allocator's file, and that target."));
  if (request->stack_bytes > FW_MAX_STACK_BYTES || request->stack_bytes % 8 != 0)
    return fw_fail_null(
        error, FW_ERROR_LIMIT,
        _("A stack snapshot is a multiple of 8 bytes, up to %d. Ask for such a size."),
        FW_MAX_STACK_BYTES);
  return g_steal_pointer(&request);
}
