#include "events/terms.h"

#include "base/text.h"
#include "model/generic-events.h"
#include "model/perf-abi.h"

typedef struct {
  FwEventSpec *spec;
  const FwPmu *pmu; /* NULL when only the general terms are allowed */
  FwEventPart part;
  char *missing; /* a term that an alias leaves to the user */
} Terms;

static gboolean apply_list(Terms *terms, const char *list, gboolean in_alias, GError **error);

static gboolean
read_number(const char *term, const char *text, guint64 *value, GError **error)
{
  gboolean hex = g_ascii_strncasecmp(text, "0x", 2) == 0;

  if (g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT64, value, NULL))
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
  if (!terms->spec->precise &&
      (strcmp(alias, "mem-loads") == 0 || strcmp(alias, "mem-stores") == 0))
    terms->spec->precise = FW_PRECISE_HIGHEST;
  return apply_list(terms, definition ? definition : "", TRUE, error);
}

/* `cpu_core/cycles/`: a generic event, on one kind of core. */
static gboolean
apply_generic(Terms *terms, const char *name)
{
  guint64 pmu = terms->pmu->cpus ? (guint64)terms->pmu->type << PERF_PMU_TYPE_SHIFT : 0;
  const FwGenericEvent *event = fw_generic_event_find(name);
  guint64 config = event ? event->config : 0;

  if (!terms->pmu->is_core ||
      (event ? event->type != PERF_TYPE_HARDWARE : !fw_cache_event_parse(name, &config)))
    return FALSE;
  terms->part.type = event ? PERF_TYPE_HARDWARE : PERF_TYPE_HW_CACHE;
  terms->part.config = config | pmu;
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
apply_number(Terms *terms, const char *name, guint64 value, GError **error)
{
  gboolean is_period = strcmp(name, "period") == 0;
  g_autofree char *format = NULL;

  if (is_period || strcmp(name, "freq") == 0) {
    if (value == 0 || value > (is_period ? G_MAXINT64 : G_MAXINT32))
      return fw_fail(error, FW_ERROR_EVENT,
                     _("The term “%s” is out of range. Give it a positive number."), name);
    terms->spec->period = is_period ? value : 0;
    terms->spec->frequency = is_period ? 0 : value;
    return TRUE;
  }
  if (!terms->pmu)
    return fail_unknown(terms, name, error);
  if (strcmp(name, "config") == 0)
    terms->part.config = value;
  else if (strcmp(name, "config1") == 0)
    terms->part.config1 = value;
  else if (strcmp(name, "config2") == 0)
    terms->part.config2 = value;
  else if ((format = fw_pmu_find(terms->pmu, "format", name)))
    return fw_pmu_set_term(terms->pmu, format, value, &terms->part, error);
  else
    return fail_unknown(terms, name, error);
  return TRUE;
}

static gboolean
apply_term(Terms *terms, const char *name, const char *text, gboolean in_alias, GError **error)
{
  g_autofree char *alias = NULL;
  guint64 value = 1;

  if (text && strcmp(name, "name") == 0 && *text) {
    g_free(terms->spec->name);
    terms->spec->name = g_shell_unquote(text, NULL) ?: g_strdup(text);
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
    if ((alias = fw_pmu_find(terms->pmu, "events", name)))
      return apply_alias(terms, alias, error);
    if (apply_generic(terms, name) || fw_raw_event_parse(name, &terms->part.config))
      return TRUE;
  }
  return (!text || read_number(name, text, &value, error)) &&
         apply_number(terms, name, value, error);
}

static gboolean
apply_list(Terms *terms, const char *list, gboolean in_alias, GError **error)
{
  g_auto(GStrv) items = g_strsplit(list, ",", -1);

  for (guint i = 0; items[i]; i++) {
    g_auto(GStrv) sides = g_strsplit(items[i], "=", 2);
    g_autofree char *name = sides[0] ? g_ascii_strdown(g_strstrip(sides[0]), -1) : NULL;

    if (name && (*name || sides[1]) &&
        !apply_term(terms, name, sides[1] ? g_strstrip(sides[1]) : NULL, in_alias, error))
      return FALSE;
  }
  return TRUE;
}

/* The config that the sysfs event @alias stands for, or 0. */
static guint64
config_of(const FwPmu *pmu, const char *alias)
{
  g_autoptr(FwEventSpec) scratch = fw_event_spec_new(alias);
  Terms terms = {scratch, pmu};

  apply_alias(&terms, alias, NULL);
  g_free(terms.missing);
  return terms.part.config;
}

gboolean
fw_terms_add_part(FwEventSpec *spec, const FwPmu *pmu, const char *list, GError **error)
{
  Terms terms = {spec, pmu, {.type = pmu->type}};
  gboolean applied = apply_list(&terms, list, FALSE, error);
  g_autofree char *missing = terms.missing;

  if (!applied)
    return FALSE;
  if (missing)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This event needs a value for “%s”. Add %s=NUMBER between the slashes."),
                   missing, missing);
  /* Where this event exists, loads give no data source unless it leads their group. */
  if (pmu->is_core && terms.part.type == pmu->type &&
      (terms.part.config & 0xffff) == config_of(pmu, "mem-loads"))
    terms.part.leader_config = config_of(pmu, "mem-loads-aux");

  /* IBS refuses to tell user space from the kernel, unless it may do so in software. */
  if (g_str_has_prefix(pmu->name, "ibs_")) {
    spec->has_memory = strcmp(pmu->name, "ibs_op") == 0;
    if (!fw_pmu_set_term(pmu, "swfilt", 1, &terms.part, NULL) && spec->kernel == FW_KERNEL_AUTO)
      spec->kernel = FW_KERNEL_YES;
  } else if (!pmu->is_core && pmu->type != PERF_TYPE_SOFTWARE && spec->kernel == FW_KERNEL_AUTO) {
    spec->kernel = FW_KERNEL_YES;
  }
  spec->machine_wide |= pmu->machine_wide;
  terms.part.cpus = g_strdup(pmu->cpus);
  g_array_append_val(spec->parts, terms.part);
  return TRUE;
}

gboolean
fw_terms_apply(FwEventSpec *spec, const char *list, GError **error)
{
  Terms terms = {spec};

  return apply_list(&terms, list, FALSE, error);
}
