#include "model/fields.h"

/* The words for the values of some terms. Those of a data source have the kernel's numbers. */

static const FwNamedValue operations[] = {
    {.name = "load", .value = 0x02},     {.name = "store", .value = 0x04},
    {.name = "pfetch", .value = 0x08},   {.name = "exec", .value = 0x10},
    {.name = "na", .value = FW_FLAG_NA}, {0},
};

static const FwNamedValue levels[] = {
    {.name = "l1", .value = FW_LEVEL_L1},
    {.name = "l2", .value = FW_LEVEL_L2},
    {.name = "l3", .value = FW_LEVEL_L3},
    {.name = "l4", .value = FW_LEVEL_L4},
    {.name = "l2_mhb", .value = FW_LEVEL_L2_MHB},
    {.name = "msc", .value = FW_LEVEL_MSC},
    {.name = "l0", .value = FW_LEVEL_L0},
    {.name = "uncached", .value = FW_LEVEL_UNCACHED},
    {.name = "unc", .value = FW_LEVEL_UNCACHED, .is_alias = TRUE},
    {.name = "cxl", .value = FW_LEVEL_CXL},
    {.name = "io", .value = FW_LEVEL_IO},
    {.name = "any_cache", .value = FW_LEVEL_ANY_CACHE},
    {.name = "lfb", .value = FW_LEVEL_LFB},
    {.name = "ram", .value = FW_LEVEL_RAM},
    {.name = "pmem", .value = FW_LEVEL_PMEM},
    {.name = "na", .value = FW_LEVEL_NA},
    {0},
};

static const FwNamedValue snoops[] = {
    {.name = "hitm", .value = 0x10},     {.name = "hit", .value = 0x04},
    {.name = "miss", .value = 0x08},     {.name = "none", .value = 0x02},
    {.name = "fwd", .value = 0x20},      {.name = "peer", .value = 0x40},
    {.name = "na", .value = FW_FLAG_NA}, {0},
};

static const FwNamedValue remotes[] = {
    {.name = "remote", .value = FW_REMOTE_YES},
    {.name = "na", .value = FW_REMOTE_NA},
    {0},
};
static const FwNamedValue locks[] = {
    {.name = "locked", .value = FW_LOCK_YES},
    {.name = "na", .value = FW_LOCK_NA},
    {0},
};

static const FwNamedValue tlbs[] = {
    {.name = "l1_hit", .value = 0x0a},
    {.name = "l1_miss", .value = 0x0c},
    {.name = "l2_hit", .value = 0x12},
    {.name = "l2_miss", .value = 0x14},
    {.name = "any_hit", .value = 0x02},
    {.name = "any_miss", .value = 0x04},
    {.name = "walk", .value = 0x20},
    {.name = "fault", .value = 0x40},
    {.name = "os", .value = 0x40, .is_alias = TRUE},
    {.name = "na", .value = FW_FLAG_NA},
    {0},
};

static const FwNamedValue blocks[] = {
    {.name = "by_data", .value = 2},
    {.name = "by_addr", .value = 4},
    {.name = "na", .value = FW_FLAG_NA},
    {0},
};

static const FwNamedValue hops[] = {
    {.name = "hops0", .value = 1}, {.name = "hops1", .value = 2}, {.name = "hops2", .value = 3},
    {.name = "hops3", .value = 4}, {.name = "na", .value = 0},    {0},
};

static const FwNamedValue truths[] = {
    {.name = "true", .value = 1},
    {.name = "false", .value = 0},
    {0},
};

static const FwNamedValue value_sources[] = {
    {.name = "instruction", .value = FW_SOURCE_INSTRUCTION},
    {.name = "memory", .value = FW_SOURCE_MEMORY},
    {.name = "uncertain", .value = FW_SOURCE_UNCERTAIN},
    {0},
};

static const FwNamedValue wait_reasons[] = {
    {.name = "lock", .value = FW_WAIT_LOCK},   {.name = "io", .value = FW_WAIT_IO},
    {.name = "poll", .value = FW_WAIT_POLL},   {.name = "sleep", .value = FW_WAIT_SLEEP},
    {.name = "child", .value = FW_WAIT_CHILD}, {.name = "cpu", .value = FW_WAIT_CPU},
    {.name = "other", .value = FW_WAIT_OTHER}, {0},
};

static const FwNamedValue wait_cuts[] = {
    {.name = "both", .value = FW_WAIT_BEGAN_BEFORE | FW_WAIT_UNFINISHED},
    {.name = "began_before", .value = FW_WAIT_BEGAN_BEFORE},
    {.name = "unfinished", .value = FW_WAIT_UNFINISHED},
    {0},
};

#define TERM(unused, id, its_traits, ...)                                                          \
  {.field = FW_FIELD_##id, .traits = (its_traits), __VA_ARGS__},
#define TEXT_TERM(unused, id, its_traits, accessor, ...) TERM(unused, id, its_traits, __VA_ARGS__)

// clang-format off
static const FwTerm terms[] = {
    FW_FIELD_TABLE(TERM, TERM, TEXT_TERM, TERM, 0)
    {0},
};
// clang-format on

const FwTerm *
fw_terms(void)
{
  return terms;
}

/* The name or alias of @term that @word is, or NULL. */
static const char *
find_spelling(const FwTerm *term, const char *word)
{
  if (g_ascii_strcasecmp(word, term->name) == 0)
    return term->name;
  for (const char *const *alias = term->aliases; *alias; alias++)
    if (g_ascii_strcasecmp(word, *alias) == 0)
      return *alias;
  return NULL;
}

const FwTerm *
fw_term_find(const char *word, const char **spelling)
{
  for (const FwTerm *term = terms; term->name; term++) {
    const char *found = find_spelling(term, word);

    if (!found)
      continue;
    if (spelling)
      *spelling = found;
    return term;
  }
  return NULL;
}

const FwTerm *
fw_term_for_field(FwField field)
{
  for (const FwTerm *term = terms; term->name; term++)
    if (term->field == field)
      return term;
  return NULL;
}

const FwNamedValue *
fw_term_find_value(const FwTerm *term, const char *word)
{
  for (const FwNamedValue *value = term->values; value && value->name; value++)
    if (g_ascii_strcasecmp(word, value->name) == 0)
      return value;
  return NULL;
}

gboolean
fw_term_is_truth(const FwTerm *term)
{
  return term->values == truths;
}

const char *
fw_term_word(const FwTerm *term, guint64 number)
{
  for (const FwNamedValue *value = term->values; value->name; value++) {
    guint64 compared = term->kind == FW_KIND_FLAGS ? number & value->value : number;

    if (compared == value->value)
      return value->name;
  }
  return NULL;
}

const char *
fw_data_src_word(guint64 data_src, FwField field)
{
  return fw_term_word(fw_term_for_field(field), fw_data_src_part(data_src, field));
}

const char *
fw_wait_reason_word(FwWaitReason reason)
{
  return fw_term_word(fw_term_for_field(FW_FIELD_WAIT_REASON), reason);
}
