/* Terms are separated by commas, and each is NAME or NAME=VALUE. They are applied from left to
 * right, so a later one overrides an earlier one. A term is one of these:
 *
 *   name, period, freq   settings of the event as a whole
 *   config, config1, …   a whole word of perf_event_attr
 *   a format term        some bits of such a word, as a file in the PMU's "format" folder says
 *   an alias             a file in the PMU's "events" folder, which holds a list of terms itself
 *   a generic or raw event
 *
 * An alias cannot use another alias, so the recursion is one level deep. */
#include "events/terms.h"

#include "base/text.h"
#include "events/number.h"
#include "model/generic-events.h"
#include "model/perf-abi.h"

/* The bits of an Intel config that hold the event and its umask. */
#define EVENT_AND_UMASK 0xffff

typedef struct {
  FwEventSpec *spec;
  const FwPmu *pmu; /* NULL when only the general terms are allowed */
  FwEventPart part;
  char *missing; /* a term that an alias left to the user, as "TERM=?", and that is not yet set */
} Terms;

static gboolean apply_list(Terms *terms, const char *list, gboolean in_alias, GError **error);

static gboolean
read_number(const char *term, const char *text, guint64 *value, GError **error)
{
  if (fw_event_read_number(text, value))
    return TRUE;
  return fw_fail(error, FW_ERROR_EVENT,
                 _("The term “%s” needs a number, such as 30 or 0x1e, not “%s”."), term, text);
}

static gboolean
apply_alias(Terms *terms, const char *alias, GError **error)
{
  const char *folder = terms->pmu->folder;
  g_autofree char *definition = fw_read_line("%s/events/%s", folder, alias);
  g_autofree char *scale = fw_read_line("%s/events/%s.scale", folder, alias);
  g_autofree char *unit = fw_read_line("%s/events/%s.unit", folder, alias);

  if (scale && g_ascii_strtod(scale, NULL) > 0)
    terms->spec->scale = g_ascii_strtod(scale, NULL);
  if (unit && *unit) {
    g_free(terms->spec->unit);
    terms->spec->unit = g_utf8_make_valid(unit, -1);
  }
  /* These exist only as precise events. */
  if (strcmp(alias, "mem-loads") == 0 || strcmp(alias, "mem-stores") == 0) {
    terms->spec->needs_precision = TRUE;
    if (!terms->spec->precise)
      terms->spec->precise = FW_PRECISE_HIGHEST;
  }
  return apply_list(terms, definition ? definition : "", TRUE, error);
}

/* A generic event on one kind of core, as in `cpu_core/cycles/`. FALSE if @name is none. */
static gboolean
apply_generic(Terms *terms, const char *name)
{
  const FwGenericEvent *event = fw_generic_event_find(name);
  guint64 config;

  if (!terms->pmu->is_core)
    return FALSE;
  if (event && event->type == PERF_TYPE_HARDWARE) {
    terms->part.type = PERF_TYPE_HARDWARE;
    config = event->config;
  } else if (!event && fw_cache_event_parse(name, &config)) {
    terms->part.type = PERF_TYPE_HW_CACHE;
  } else {
    return FALSE;
  }
  /* Where there are several kinds of core, the config must name the PMU. */
  if (terms->pmu->is_hybrid)
    config |= (guint64)terms->pmu->type << PERF_PMU_TYPE_SHIFT;
  terms->part.config = config;
  return TRUE;
}

static gboolean
fail_unknown(const Terms *terms, const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = NULL;
  g_autofree char *formats = NULL;
  const char *nearest;

  if (!terms->pmu)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This event has no term “%s”. It takes name, period and freq."), name);
  names = fw_pmu_list(terms->pmu, "format");
  formats = g_strjoinv(", ", (char **)names->pdata);
  g_ptr_array_extend_and_steal(names, fw_pmu_list(terms->pmu, "events"));
  nearest = fw_nearest_word(name, (const char *const *)names->pdata);
  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT, _("%s has no term or event “%s”. Did you mean “%s”?"),
                   terms->pmu->name, name, nearest);
  return fw_fail(error, FW_ERROR_EVENT, _("%s has no term or event “%s”. Its terms are: %s."),
                 terms->pmu->name, name, *formats ? formats : "config");
}

static gboolean
check_rate(const char *name, guint64 value, guint64 most, GError **error)
{
  if (value == 0 || value > most)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The term “%s” is out of range. Give it a positive number."), name);
  return TRUE;
}

static gboolean
apply_number(Terms *terms, const char *name, guint64 value, GError **error)
{
  g_autofree char *format = NULL;
  guint64 *word;

  if (strcmp(name, "period") == 0) {
    if (!check_rate(name, value, G_MAXINT64, error))
      return FALSE;
    terms->spec->period = value;
    terms->spec->frequency = 0;
    return TRUE;
  }
  if (strcmp(name, "freq") == 0) {
    if (!check_rate(name, value, G_MAXINT32, error))
      return FALSE;
    terms->spec->period = 0;
    terms->spec->frequency = value;
    return TRUE;
  }
  if (!terms->pmu)
    return fail_unknown(terms, name, error);
  word = fw_find_config_word(&terms->part, name);
  if (word) {
    *word = value;
    return TRUE;
  }
  format = fw_pmu_find(terms->pmu, "format", name);
  if (!format)
    return fail_unknown(terms, name, error);
  return fw_pmu_set_term(terms->pmu, format, value, &terms->part, error);
}

/* @text may be in quotes. */
static void
rename_event(FwEventSpec *spec, const char *text)
{
  g_free(spec->name);
  spec->name = g_shell_unquote(text, NULL);
  if (!spec->name)
    spec->name = g_strdup(text);
}

/* @text is what follows the equals sign, or NULL if there is none. */
static gboolean
apply_term(Terms *terms, const char *name, const char *text, gboolean in_alias, GError **error)
{
  /* A term without a value is a flag. */
  guint64 value = 1;

  if (strcmp(name, "name") == 0 && text && *text) {
    rename_event(terms->spec, text);
    return TRUE;
  }
  if (in_alias && g_strcmp0(text, "?") == 0) {
    g_free(terms->missing);
    terms->missing = g_strdup(name);
    return TRUE;
  }
  if (g_strcmp0(name, terms->missing) == 0)
    g_clear_pointer(&terms->missing, g_free);
  if (!text && terms->pmu && !in_alias) {
    g_autofree char *alias = fw_pmu_find(terms->pmu, "events", name);

    if (alias)
      return apply_alias(terms, alias, error);
    if (apply_generic(terms, name))
      return TRUE;
    if (fw_raw_event_parse(name, &terms->part.config))
      return TRUE;
  }
  if (text && !read_number(name, text, &value, error))
    return FALSE;
  return apply_number(terms, name, value, error);
}

static gboolean
apply_list(Terms *terms, const char *list, gboolean in_alias, GError **error)
{
  g_auto(GStrv) items = g_strsplit(list, ",", -1);

  for (guint i = 0; items[i]; i++) {
    g_auto(GStrv) sides = g_strsplit(g_strstrip(items[i]), "=", 2);
    g_autofree char *name = NULL;
    const char *text;

    /* The item is empty. */
    if (!sides[0])
      continue;
    name = g_ascii_strdown(g_strstrip(sides[0]), -1);
    text = sides[1] ? g_strstrip(sides[1]) : NULL;
    if (!apply_term(terms, name, text, in_alias, error))
      return FALSE;
  }
  return TRUE;
}

/* The config that the sysfs event @alias stands for, or 0. */
static guint64
config_of(const FwPmu *pmu, const char *alias)
{
  g_autoptr(FwEventSpec) scratch = fw_event_spec_new(alias);
  Terms terms = {.spec = scratch, .pmu = pmu};

  apply_alias(&terms, alias, NULL);
  g_free(terms.missing);
  return terms.part.config;
}

/* On a CPU that has "mem-loads-aux", loads give no data source unless that leads their group. */
guint64
fw_terms_leader_config(const FwPmu *pmu, const FwEventPart *part)
{
  if ((part->config & EVENT_AND_UMASK) != config_of(pmu, "mem-loads"))
    return 0;
  return config_of(pmu, "mem-loads-aux");
}

/* IBS cannot leave out the kernel by itself. Where it has the term "swfilt", the kernel does that
 * in software. Elsewhere, the recorder has to. */
static void
set_up_ibs(FwEventSpec *spec, const FwPmu *pmu, FwEventPart *part)
{
  spec->has_memory = strcmp(pmu->name, "ibs_op") == 0;
  fw_pmu_set_term(pmu, "swfilt", 1, part, NULL);
}

/* Most other PMUs outside the cores refuse an event that excludes the kernel. */
static gboolean
always_counts_kernel(const FwPmu *pmu)
{
  return !pmu->is_core && !fw_pmu_is_ibs(pmu) && pmu->type != PERF_TYPE_SOFTWARE;
}

gboolean
fw_terms_add_part(FwEventSpec *spec, const FwPmu *pmu, const char *list, GError **error)
{
  Terms terms = {.spec = spec, .pmu = pmu, .part = {.type = pmu->type}};
  gboolean applied = apply_list(&terms, list, FALSE, error);
  g_autofree char *missing = terms.missing;

  if (!applied)
    return FALSE;
  if (missing)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This event needs a value for “%s”. Add %s=NUMBER between the slashes."),
                   missing, missing);
  if (fw_pmu_is_ibs(pmu))
    set_up_ibs(spec, pmu, &terms.part);
  if (always_counts_kernel(pmu) && spec->kernel == FW_KERNEL_AUTO)
    spec->kernel = FW_KERNEL_YES;
  if (pmu->machine_wide)
    spec->machine_wide = TRUE;
  terms.part.cpus = g_strdup(pmu->cpus);
  g_array_append_val(spec->parts, terms.part);
  return TRUE;
}

gboolean
fw_terms_apply(FwEventSpec *spec, const char *list, GError **error)
{
  Terms terms = {.spec = spec};

  return apply_list(&terms, list, FALSE, error);
}
