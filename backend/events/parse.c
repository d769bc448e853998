#include "events/parse.h"

#include "base/text.h"
#include "events/catalog.h"
#include "events/terms.h"
#include "events/vendor.h"
#include "events/watch.h"
#include "model/generic-events.h"
#include "model/perf-abi.h"

static gboolean
is_watchpoint(const char *text)
{
  return g_ascii_strncasecmp(text + strspn(text, " \t"), "mem:", 4) == 0;
}

GStrv
fw_event_split(const char *list)
{
  GPtrArray *events = g_ptr_array_new_null_terminated(4, NULL, TRUE);
  gboolean in_terms = FALSE;

  for (const char *start = list, *p = list;; p++) {
    in_terms ^= *p == '/' && !is_watchpoint(start);
    if (*p == '\0' || (*p == ',' && !in_terms)) {
      g_ptr_array_add(events, g_strstrip(g_strndup(start, p - start)));
      start = p + 1;
    }
    if (*p == '\0')
      return (GStrv)g_ptr_array_free(events, FALSE);
  }
}

gboolean
fw_pmus_have_core(const GPtrArray *pmus)
{
  for (guint i = 0; i < pmus->len; i++)
    if (((FwPmu *)pmus->pdata[i])->is_core)
      return TRUE;
  return FALSE;
}

static gboolean
apply_modifiers(FwEventSpec *spec, const char *modifiers, GError **error)
{
  gboolean user = strpbrk(modifiers, "uU") != NULL, kernel = strpbrk(modifiers, "kK") != NULL;
  gsize known = strspn(modifiers, "uUkKpP");

  if (modifiers[known])
    return fw_fail(error, FW_ERROR_EVENT, _("“%s” is not a modifier. Use u, k, p, pp, ppp or P."),
                   modifiers + known);
  for (const char *p = modifiers; *p; p++)
    spec->precise += *p == 'p';
  if (spec->precise > 3)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The highest precision is ppp. Use P for the highest that this CPU has."));
  if (strchr(modifiers, 'P'))
    spec->precise = FW_PRECISE_HIGHEST;
  spec->kernel = kernel ? FW_KERNEL_YES : user ? FW_KERNEL_NO : FW_KERNEL_AUTO;
  spec->exclude_user = kernel && !user;
  return TRUE;
}

/* One part for each kind of core, or one in all where they are alike. */
static void
add_core_parts(FwEventSpec *spec, const GPtrArray *pmus, guint32 type, guint64 config)
{
  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];
    FwEventPart *part;

    if (!pmu->is_core || !pmu->cpus || !*pmu->cpus)
      continue;
    part = type == PERF_TYPE_RAW
               ? fw_event_spec_add_part(spec, pmu->type, config)
               : fw_event_spec_add_part(spec, type,
                                        config | (guint64)pmu->type << PERF_PMU_TYPE_SHIFT);
    part->cpus = g_strdup(pmu->cpus);
  }
  if (spec->parts->len < 2) {
    g_array_set_size(spec->parts, 0);
    fw_event_spec_add_part(spec, type, config);
  }
}

static gboolean
add_generic(FwEventSpec *spec, const char *name, const GPtrArray *pmus)
{
  const FwGenericEvent *event = fw_generic_event_find(name);
  guint64 config;

  if (event && event->type == PERF_TYPE_SOFTWARE)
    fw_event_spec_add_part(spec, event->type, event->config);
  else if (event)
    add_core_parts(spec, pmus, event->type, event->config);
  else if (fw_cache_event_parse(name, &config))
    add_core_parts(spec, pmus, PERF_TYPE_HW_CACHE, config);
  else if (fw_raw_event_parse(name, &config))
    add_core_parts(spec, pmus, PERF_TYPE_RAW, config);
  return spec->parts->len > 0;
}

/* `cpu` also means both kinds of core, and `uncore_imc` every numbered one. */
static gboolean
is_called(const FwPmu *pmu, const char *name)
{
  gsize length = strlen(name);
  const char *rest;

  if (g_ascii_strcasecmp(name, "cpu") == 0)
    return pmu->is_core;
  if (g_ascii_strncasecmp(name, pmu->name, length) != 0)
    return FALSE;
  rest = pmu->name + length;
  return !*rest || (*rest == '_' && g_ascii_isdigit(rest[1]));
}

static gboolean
fail_unknown(const char *name, const GPtrArray *pmus, GError **error)
{
  g_autoptr(GPtrArray) catalog = fw_event_catalog(pmus, FW_CATALOG_ABSENT);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(catalog->len, NULL, TRUE);
  const char *nearest;

  for (guint i = 0; i < catalog->len; i++)
    g_ptr_array_add(names, ((FwCatalogEntry *)catalog->pdata[i])->name);
  nearest = fw_nearest_word(name, (const char *const *)names->pdata);
  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT, _("There is no event “%s”. Did you mean “%s”?"), name,
                   nearest);
  return fw_fail(error, FW_ERROR_EVENT,
                 _("This machine has no event “%s”. “flamewatch-cli events” lists what it has."),
                 name);
}

/* Adds a part on each PMU that @name is an event of. @terms may follow. */
static gboolean
add_aliases(FwEventSpec *spec, const char *name, const char *terms, const GPtrArray *pmus,
            GError **error)
{
  g_autofree char *list = g_strconcat(name, ",", terms, NULL);

  for (guint i = 0; i < pmus->len; i++) {
    g_autofree char *alias = fw_pmu_find(pmus->pdata[i], "events", name);

    if (alias && !fw_terms_add_part(spec, pmus->pdata[i], list, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_named(FwEventSpec *spec, const char *name, const char *terms, const GPtrArray *pmus,
          GError **error)
{
  FwEventPart part;

  if (add_generic(spec, name, pmus))
    return fw_terms_apply(spec, terms, error);
  if (!add_aliases(spec, name, terms, pmus, error))
    return FALSE;
  if (spec->parts->len > 0)
    return TRUE;
  if (fw_vendor_encode(name, &part)) {
    g_array_append_val(spec->parts, part);
  } else if (fw_is_tracepoint_name(name)) {
    spec->tracepoint = g_strdup(name);
    fw_event_spec_add_part(spec, PERF_TYPE_TRACEPOINT, 0);
  } else {
    return fail_unknown(name, pmus, error);
  }
  return fw_terms_apply(spec, terms, error);
}

static gboolean
add_with_terms(FwEventSpec *spec, const char *name, const char *terms, const GPtrArray *pmus,
               GError **error)
{
  g_autoptr(GError) first_error = NULL;

  /* One kind of core may have an event that the other lacks. */
  for (guint i = 0; i < pmus->len; i++)
    if (is_called(pmus->pdata[i], name))
      fw_terms_add_part(spec, pmus->pdata[i], terms, first_error ? NULL : &first_error);
  if (spec->parts->len > 0)
    return TRUE;
  if (first_error) {
    g_propagate_error(error, g_steal_pointer(&first_error));
    return FALSE;
  }
  if (g_ascii_strncasecmp(name, "cpu", 3) == 0 && !fw_generic_event_find(name) &&
      !fw_pmus_have_core(pmus))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This machine shows no CPU counters, as is usual in a virtual machine. Use "
                     "cpu-clock for time, or page-faults for data addresses."));
  return add_named(spec, name, terms, pmus, error);
}

/* Sets what follows from the kind of event. */
static gboolean
finish(FwEventSpec *spec, GError **error)
{
  const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, 0);
  g_autofree char *generic_name = fw_event_name_for(part->type, part->config);
  const FwGenericEvent *generic = fw_generic_event_find(generic_name);

  if (part->type == PERF_TYPE_SOFTWARE || part->type == PERF_TYPE_TRACEPOINT)
    spec->precise = 0;
  spec->has_memory |= spec->precise > 0;
  if (fw_perf_is_clock(part->type, part->config) && !spec->unit)
    spec->unit = g_strdup("ns");
  if (generic && generic->only_in_kernel && spec->kernel == FW_KERNEL_NO)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s happens only in the kernel. Leave out the modifier u."), generic->name);
  if ((spec->tracepoint || (generic && generic->only_in_kernel)) && spec->kernel == FW_KERNEL_AUTO)
    spec->kernel = FW_KERNEL_YES;
  return TRUE;
}

/* Cuts the modifiers from the end of @name. Other words after a colon are a part of the name. */
static const char *
cut_modifiers(char *name)
{
  char *colon = strrchr(name, ':');
  guint64 config;
  gboolean plain;

  if (!colon)
    return "";
  *colon = '\0';
  plain = fw_generic_event_find(g_strstrip(name)) || fw_cache_event_parse(name, &config) ||
          fw_raw_event_parse(name, &config);
  if (plain || colon[1 + strspn(colon + 1, "ukpP")] == '\0')
    return g_strstrip(colon + 1);
  *colon = ':';
  return "";
}

FwEventSpec *
fw_event_parse(const char *text, const GPtrArray *pmus, GError **error)
{
  g_autoptr(FwEventSpec) spec = NULL;
  g_auto(GStrv) pieces = NULL;
  gboolean parsed;

  if (strlen(text) > FW_EVENT_MAX_BYTES || !g_utf8_validate(text, -1, NULL))
    return fw_fail_null(
        error, FW_ERROR_EVENT,
        _("An event is UTF-8 text of at most %d bytes. “flamewatch-cli events” lists some."),
        FW_EVENT_MAX_BYTES);
  if (is_watchpoint(text))
    return fw_watch_parse_address(text, error);
  spec = fw_event_spec_new(text);
  pieces = g_strsplit(g_strstrip(spec->name), "/", 3);
  if (!pieces[0] || !*pieces[0])
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("An event has no name. “flamewatch-cli events” lists the names."));
  if (strpbrk(pieces[0], "{}"))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("Groups of events cannot be recorded. Leave out the braces to sample "
                          "each event on its own."));
  if (pieces[1] && !pieces[2])
    return fw_fail_null(error, FW_ERROR_EVENT, _("“%s” has no closing slash. Write %s/."),
                        spec->name, spec->name);
  if (pieces[1])
    parsed = apply_modifiers(spec, pieces[2] + (pieces[2][0] == ':'), error) &&
             add_with_terms(spec, g_strstrip(pieces[0]), pieces[1], pmus, error);
  else
    parsed = apply_modifiers(spec, cut_modifiers(pieces[0]), error) &&
             add_named(spec, pieces[0], "", pmus, error);
  return parsed && finish(spec, error) ? g_steal_pointer(&spec) : NULL;
}

FwEventSpec *
fw_event_default(const GPtrArray *pmus)
{
  gboolean has_core = fw_pmus_have_core(pmus);
  FwEventSpec *spec = fw_event_parse(has_core ? "cycles" : "cpu-clock", pmus, NULL);

  spec->or_cpu_clock = has_core;
  return spec;
}

void
fw_event_default_rate(FwEventSpec *spec, guint32 frequency, guint64 period)
{
  if (spec->frequency || spec->period)
    return;
  if (!period && !frequency) {
    period = spec->tracepoint ? 1 : spec->usual_period;
    frequency = spec->usual_frequency;
  }
  spec->period = period;
  spec->frequency = spec->period ? 0 : frequency ? frequency : FW_DEFAULT_FREQUENCY;
}
