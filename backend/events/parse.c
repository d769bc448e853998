/* An event is written in one of three ways:
 *
 *   NAME[:MODIFIERS]         cycles:u
 *   NAME/TERMS/[MODIFIERS]   cpu/mem-loads,ldlat=30/pp    page-faults/period=1/
 *   mem:ADDRESS…             a watchpoint, which watch.c reads
 *
 * Before a slash, NAME is first tried as a PMU. Otherwise it is an event, and is looked for among
 * the generic events, the aliases in sysfs, the vendor's names and the tracepoints, in that order.
 * One event may be found on several PMUs, and then has a part for each. */
#include "events/parse.h"

#include "base/text.h"
#include "events/catalog.h"
#include "events/generic.h"
#include "events/terms.h"
#include "events/vendor.h"
#include "events/watch.h"
#include "model/generic-events.h"
#include "model/perf-abi.h"

/* As in "ppp". */
#define MAX_PRECISION 3

static gboolean
has_prefix_in_any_case(const char *text, const char *prefix)
{
  return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static gboolean
is_watchpoint(const char *text)
{
  return has_prefix_in_any_case(text + strspn(text, " \t"), "mem:");
}

/* The length of the first event in @list. A comma between slashes separates terms and not events,
 * but a watchpoint's only slash comes before its length. */
static gsize
first_event_length(const char *list)
{
  gboolean in_terms = FALSE;
  gsize length;

  if (is_watchpoint(list))
    return strcspn(list, ",");
  for (length = 0; list[length] != '\0'; length++) {
    if (list[length] == '/')
      in_terms = !in_terms;
    else if (list[length] == ',' && !in_terms)
      break;
  }
  return length;
}

GStrv
fw_event_split(const char *list)
{
  GPtrArray *events = g_ptr_array_new_null_terminated(1, NULL, TRUE);

  for (;;) {
    gsize length = first_event_length(list);

    g_ptr_array_add(events, g_strstrip(g_strndup(list, length)));
    if (list[length] == '\0')
      return (GStrv)g_ptr_array_free(events, FALSE);
    list += length + 1;
  }
}

static gboolean
apply_modifiers(FwEventSpec *spec, const char *modifiers, GError **error)
{
  gboolean user = strpbrk(modifiers, "uU") != NULL;
  gboolean kernel = strpbrk(modifiers, "kK") != NULL;
  const char *unknown = modifiers + strspn(modifiers, "uUkKpP");

  if (*unknown)
    return fw_fail(error, FW_ERROR_EVENT, _("“%s” is not a modifier. Use u, k, p, pp, ppp or P."),
                   unknown);
  for (const char *p = modifiers; *p; p++) {
    if (*p == 'p')
      spec->precise++;
  }
  if (spec->precise > MAX_PRECISION)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The highest precision is ppp. Use P for the highest that this CPU has."));
  if (strchr(modifiers, 'P'))
    spec->precise = FW_PRECISE_HIGHEST;
  if (kernel)
    spec->kernel = FW_KERNEL_YES;
  else if (user)
    spec->kernel = FW_KERNEL_NO;
  else
    spec->kernel = FW_KERNEL_AUTO;
  spec->exclude_user = kernel && !user;
  return TRUE;
}

/* Whether @name means @pmu. "cpu" means the PMU of every kind of core, and a name such as
 * "uncore_imc" also means "uncore_imc_0", "uncore_imc_1" and so on. */
static gboolean
is_called(const FwPmu *pmu, const char *name)
{
  const char *suffix;

  if (g_ascii_strcasecmp(name, "cpu") == 0)
    return pmu->is_core;
  if (!has_prefix_in_any_case(pmu->name, name))
    return FALSE;
  suffix = pmu->name + strlen(name);
  return *suffix == '\0' || (suffix[0] == '_' && g_ascii_isdigit(suffix[1]));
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

/* @name is that of an event. */
static gboolean
add_named(FwEventSpec *spec, const char *name, const char *terms, const GPtrArray *pmus,
          GError **error)
{
  if (fw_add_generic_parts(spec, name, pmus))
    return fw_terms_apply(spec, terms, error);
  if (!add_aliases(spec, name, terms, pmus, error))
    return FALSE;
  if (spec->parts->len > 0)
    return TRUE;
  if (fw_add_vendor_parts(spec, name, pmus))
    return fw_terms_apply(spec, terms, error);
  if (!fw_is_tracepoint_name(name))
    return fail_unknown(name, pmus, error);
  spec->tracepoint = g_strdup(name);
  fw_event_spec_add_part(spec, PERF_TYPE_TRACEPOINT, 0);
  return fw_terms_apply(spec, terms, error);
}

/* For NAME/TERMS/, where @name is that of a PMU or of an event. */
static gboolean
add_with_terms(FwEventSpec *spec, const char *name, const char *terms, const GPtrArray *pmus,
               GError **error)
{
  g_autoptr(GError) first_error = NULL;

  /* One kind of core may have an event that the other lacks, so it is an error only if all fail. */
  for (guint i = 0; i < pmus->len; i++)
    if (is_called(pmus->pdata[i], name))
      fw_terms_add_part(spec, pmus->pdata[i], terms, first_error ? NULL : &first_error);
  if (spec->parts->len > 0)
    return TRUE;
  if (first_error) {
    g_propagate_error(error, g_steal_pointer(&first_error));
    return FALSE;
  }
  if (has_prefix_in_any_case(name, "cpu") && !fw_generic_event_find(name) &&
      !fw_pmus_have_core(pmus))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This machine shows no CPU counters, as is usual in a virtual machine. Use "
                     "cpu-clock for time, or page-faults for data addresses."));
  return add_named(spec, name, terms, pmus, error);
}

/* This goes by the encoding, so it is the same for every spelling of an event. */
static void
add_leaders(FwEventSpec *spec, const GPtrArray *pmus)
{
  for (guint i = 0; i < spec->parts->len; i++) {
    FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);
    const FwPmu *pmu = fw_pmus_find_core(pmus, part->type);

    if (pmu)
      part->leader_config = fw_terms_leader_config(pmu, part);
  }
}

/* Sets what follows from the kind of event. */
static gboolean
finish(FwEventSpec *spec, GError **error)
{
  const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, 0);
  g_autofree char *generic_name = fw_event_name_for(part->type, part->config);
  const FwGenericEvent *generic = fw_generic_event_find(generic_name);
  gboolean only_in_kernel = generic && generic->only_in_kernel;

  /* Only the hardware has degrees of precision. */
  if (part->type == PERF_TYPE_SOFTWARE || part->type == PERF_TYPE_TRACEPOINT)
    spec->precise = 0;
  if (spec->precise > 0)
    spec->has_memory = TRUE;
  if (fw_perf_is_clock(part->type, part->config) && !spec->unit)
    spec->unit = g_strdup("ns");
  if (only_in_kernel && spec->kernel == FW_KERNEL_NO)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s happens only in the kernel. Leave out the modifier u."), generic->name);
  if ((only_in_kernel || spec->tracepoint) && spec->kernel == FW_KERNEL_AUTO)
    spec->kernel = FW_KERNEL_YES;
  return TRUE;
}

/* Cuts ":MODIFIERS" from the end of @name, and returns them. Tracepoints and vendors' events have
 * colons in their names. So what follows the last colon counts as modifiers only if it has no other
 * letters, or if the event is a generic one. */
static const char *
cut_modifiers(char *name)
{
  char *colon = strrchr(name, ':');
  char *suffix;

  if (!colon)
    return "";
  suffix = colon + 1;
  *colon = '\0';
  if (fw_is_generic_event_name(g_strstrip(name)) || strspn(suffix, "ukpP") == strlen(suffix))
    return g_strstrip(suffix);
  *colon = ':';
  return "";
}

/* NAME[:MODIFIERS]. It changes @text. */
static gboolean
parse_without_terms(FwEventSpec *spec, char *text, const GPtrArray *pmus, GError **error)
{
  const char *modifiers = cut_modifiers(text);

  if (!apply_modifiers(spec, modifiers, error))
    return FALSE;
  return add_named(spec, text, "", pmus, error);
}

/* NAME/TERMS/[MODIFIERS]. @modifiers is NULL if there was no second slash. */
static gboolean
parse_with_terms(FwEventSpec *spec, const char *name, const char *terms, const char *modifiers,
                 const GPtrArray *pmus, GError **error)
{
  if (!modifiers)
    return fw_fail(error, FW_ERROR_EVENT, _("“%s” has no closing slash. Write %s/."), spec->name,
                   spec->name);
  if (*modifiers == ':')
    modifiers++;
  if (!apply_modifiers(spec, modifiers, error))
    return FALSE;
  return add_with_terms(spec, name, terms, pmus, error);
}

FwEventSpec *
fw_event_parse(const char *text, const GPtrArray *pmus, GError **error)
{
  g_autoptr(FwEventSpec) spec = NULL;
  g_auto(GStrv) pieces = NULL;
  char *name;
  gboolean parsed;

  if (strlen(text) > FW_EVENT_MAX_BYTES || !g_utf8_validate(text, -1, NULL))
    return fw_fail_null(
        error, FW_ERROR_EVENT,
        _("An event is UTF-8 text of at most %d bytes. “flamewatch-cli events” lists some."),
        FW_EVENT_MAX_BYTES);
  if (is_watchpoint(text))
    return fw_watch_parse_address(text, error);

  spec = fw_event_spec_new(text);
  g_strstrip(spec->name);
  /* The name, the terms and the modifiers. */
  pieces = g_strsplit(spec->name, "/", 3);
  name = pieces[0];
  if (!name || !*name)
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("An event has no name. “flamewatch-cli events” lists the names."));
  if (strpbrk(name, "{}"))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("Groups of events cannot be recorded. Leave out the braces to sample "
                          "each event on its own."));
  if (pieces[1])
    parsed = parse_with_terms(spec, g_strstrip(name), pieces[1], pieces[2], pmus, error);
  else
    parsed = parse_without_terms(spec, name, pmus, error);
  if (!parsed || !finish(spec, error))
    return NULL;
  add_leaders(spec, pmus);
  return g_steal_pointer(&spec);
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
  if (period)
    spec->period = period;
  else if (frequency)
    spec->frequency = frequency;
  else
    spec->frequency = FW_DEFAULT_FREQUENCY;
}
