/* A debug register watches a block of memory whose size is a power of two, and whose address is a
 * multiple of that size. A watched range is cut into such blocks from its start, each as large as
 * its alignment and the rest of the range allow, which gives the fewest blocks that cover exactly
 * the range. Each block is a part of the event, and takes one of the CPU's few registers. */
#include "events/watch.h"

#include "events/number.h"
#include "isa/isa.h"
#include "model/perf-abi.h"

/* The most that a register covers, unless the CPU has address masks. */
#define REGISTER_BYTES 8
#define LARGEST_BLOCK (1ULL << 63)

/* For an address without a length. It is perf's default too. */
#define DEFAULT_BYTES 4

/* 0x1 is taken for a length, so the smallest mask is 0x3. */
#define SMALLEST_MASK 3

#define ADDRESS_PREFIX "mem:"

static gboolean
read_number(const char *text, guint64 *number)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));

  return fw_event_read_number(trimmed, number);
}

/* AMD's breakpoint extension lets one register cover a block of any size. */
static gboolean
has_address_mask(void)
{
  g_autofree char *cpuinfo = fw_read_line("/proc/cpuinfo");

  return cpuinfo && strstr(cpuinfo, " bpext");
}

/* The largest block that starts at @address, and has at most @most bytes. @most is not 0. */
static guint64
largest_block_at(guint64 address, guint64 most)
{
  guint64 size = LARGEST_BLOCK;

  while (size > most || address % size != 0)
    size /= 2;
  return size;
}

/* The kernel's bp_addr and bp_len share their places with config1 and config2. */
void
fw_watch_add_register(FwEventSpec *spec, guint64 address, guint64 length)
{
  FwEventPart *part = fw_event_spec_add_part(spec, PERF_TYPE_BREAKPOINT, 0);

  part->config1 = address;
  part->config2 = length;
}

static gboolean
fail_too_large(const FwEventSpec *spec, gboolean has_mask, GError **error)
{
  g_autofree char *range = fw_watch_describe(&spec->watch);

  if (has_mask)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("%s (%s) needs more than the CPU’s %d debug registers. Each covers an aligned "
                     "power of two. Watch one field or element, or add a length, as in NAME/8."),
                   spec->name, range, FW_DEBUG_REGISTERS);
  return fw_fail(error, FW_ERROR_LIMIT,
                 _("%s (%s) needs more than the CPU’s %d debug registers. Each covers up to 8 "
                   "aligned bytes. Watch one field or element, or add a length, as in NAME/8."),
                 spec->name, range, FW_DEBUG_REGISTERS);
}

gboolean
fw_watch_split(FwEventSpec *spec, gboolean has_mask, GError **error)
{
  const FwWatch *watch = &spec->watch;
  guint64 address = watch->address;
  guint64 end = watch->address + watch->length;
  guint64 register_bytes = has_mask ? LARGEST_BLOCK : REGISTER_BYTES;

  g_array_set_size(spec->parts, 0);
  if (end <= address)
    return fw_fail(error, FW_ERROR_EVENT, _("%s runs past the last address. Watch fewer bytes."),
                   spec->name);
  if (watch->access == FW_ACCESS_READ && !fw_isa_host()->can_watch_only_reads)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("x86 cannot watch only reads. Watch %s with the access rw, and add the filter "
                     "“mem_op == load”."),
                   watch->object ? watch->object : spec->name);
  /* The kernel wants this length for a breakpoint on an instruction. */
  if (watch->access == FW_ACCESS_EXECUTE) {
    fw_watch_add_register(spec, address, sizeof(long));
    return TRUE;
  }
  while (address < end) {
    guint64 size = largest_block_at(address, MIN(end - address, register_bytes));

    if (spec->parts->len == FW_DEBUG_REGISTERS)
      return fail_too_large(spec, has_mask, error);
    fw_watch_add_register(spec, address, size);
    address += size;
  }
  return TRUE;
}

/* Whether the watched range is the object at @address, or a whole number of its first elements. */
static gboolean
covers_whole_values(const FwWatch *watch, guint64 address, guint64 size)
{
  return watch->value_bytes != 0 && watch->address == address && watch->length <= size &&
         watch->length % watch->value_bytes == 0;
}

/* The object's type does not describe the watched bytes, so they are shown in hexadecimal. A few
 * bytes count as one number, unless they are exactly an object that is known not to be one, such as
 * a small struct. */
static void
treat_as_raw_bytes(FwEventSpec *spec, guint64 object_size)
{
  FwWatch *watch = &spec->watch;
  gboolean is_whole_typed_object =
      watch->object && spec->watch_has_type && watch->length == object_size;

  watch->type = FW_VALUE_HEX;
  if (watch->length <= REGISTER_BYTES && !is_whole_typed_object)
    watch->value_bytes = watch->length;
  else
    watch->value_bytes = 0;
  g_clear_pointer(&watch->labels, g_free);
}

gboolean
fw_watch_place(FwEventSpec *spec, guint64 address, guint64 size, GError **error)
{
  FwWatch *watch = &spec->watch;

  watch->address = address;
  if (watch->access == FW_ACCESS_EXECUTE)
    watch->length = 1;
  else if (watch->length == 0)
    watch->length = size;
  else if (spec->watch_is_masked)
    watch->address = address - address % watch->length;
  if (watch->length == 0)
    return fw_fail(error, FW_ERROR_EVENT, _("The size of %s is not known. Add it, as in %s/4."),
                   spec->name, spec->name);
  if (!covers_whole_values(watch, address, size))
    treat_as_raw_bytes(spec, size);
  /* A mask has moved the start to before the object, whose name would then mislead. */
  if (watch->address != address)
    g_clear_pointer(&watch->object, g_free);
  return fw_watch_split(spec, has_address_mask(), error);
}

/* 0 if @word is none. */
static FwAccessKind
find_access(const char *word)
{
  if (g_ascii_strcasecmp(word, "wr") == 0)
    return FW_ACCESS_BOTH;
  for (FwAccessKind access = FW_ACCESS_READ; fw_access_names[access]; access++) {
    if (g_ascii_strcasecmp(word, fw_access_names[access]) == 0)
      return access;
  }
  return 0;
}

/* Cuts ":ACCESS" from the end of @text and returns it, or returns 0 if there is none. */
static FwAccessKind
cut_access(char *text)
{
  char *colon = strrchr(text, ':');
  g_autofree char *word = NULL;
  FwAccessKind access;

  /* A double colon is part of a C++ name, as in "Point::x". */
  if (!colon || colon == text || colon[-1] == ':')
    return 0;
  word = g_strstrip(g_strdup(colon + 1));
  access = find_access(word);
  if (access)
    *colon = '\0';
  return access;
}

/* A mask is written in hexadecimal, and is one less than a power of two. */
static gboolean
is_mask(const char *text, guint64 number)
{
  return strpbrk(text, "xX") && number >= SMALLEST_MASK && (number & (number + 1)) == 0;
}

/* Cuts "/LENGTH" or "/MASK" from the end of @text, if it is there. */
static gboolean
cut_length(FwEventSpec *spec, char *text, GError **error)
{
  char *slash = strrchr(text, '/');
  guint64 number;

  /* A slash before a colon is part of a file's name, as in "src/main.c:counter". */
  if (!slash || strchr(slash, ':') || g_regex_match_simple("operator ?/", text, 0, 0))
    return TRUE;
  if (!read_number(slash + 1, &number) || number == 0 || number == G_MAXUINT64)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("“%s” is not a length. Write a number of bytes, such as /4, or a mask, such as /0xf."),
        slash + 1);
  spec->watch_is_masked = is_mask(slash + 1, number);
  spec->watch.length = spec->watch_is_masked ? number + 1 : number;
  *slash = '\0';
  return TRUE;
}

/* Cuts perf's modifiers ":u", ":k" or ":uk" from the end of @text, if they are there. */
static void
cut_modifiers(FwEventSpec *spec, char *text)
{
  char *colon = strrchr(text, ':');
  const char *modifiers;

  if (!colon)
    return;
  modifiers = colon + 1;
  if (*modifiers == '\0' || strspn(modifiers, "uk") != strlen(modifiers))
    return;
  spec->kernel = strchr(modifiers, 'k') ? FW_KERNEL_YES : FW_KERNEL_NO;
  spec->exclude_user = !strchr(modifiers, 'u');
  *colon = '\0';
}

static FwEventSpec *
new_watch(const char *name)
{
  FwEventSpec *spec = fw_event_spec_new(name);

  g_strstrip(spec->name);
  spec->period = 1;
  return spec;
}

static gboolean
place_at(FwEventSpec *spec, const char *text, FwAccessKind default_access, GError **error)
{
  guint64 address;

  if (!spec->watch.access)
    spec->watch.access = default_access;
  if (!read_number(text, &address))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is not a watchpoint. Write mem:ADDRESS[/LENGTH][:r|w|rw|x], as in "
                     "mem:0x1000/8:w, or watch a name with --watch."),
                   spec->name);
  return fw_watch_place(spec, address, spec->watch_is_cast ? G_MAXUINT64 : DEFAULT_BYTES, error);
}

FwEventSpec *
fw_watch_parse_address(const char *text, GError **error)
{
  g_autoptr(FwEventSpec) spec = new_watch(text);
  g_autofree char *rest = g_strdup(spec->name + strlen(ADDRESS_PREFIX));

  cut_modifiers(spec, rest);
  spec->watch.access = cut_access(rest);
  if (!cut_length(spec, rest, error))
    return NULL;
  if (!place_at(spec, rest, FW_ACCESS_BOTH, error))
    return NULL;
  return g_steal_pointer(&spec);
}

/* Without the digit, "mem:" could be the name of a file before that of a variable. */
static gboolean
is_in_perf_spelling(const char *text)
{
  gsize length = strlen(ADDRESS_PREFIX);

  return g_ascii_strncasecmp(text, ADDRESS_PREFIX, length) == 0 && g_ascii_isdigit(text[length]);
}

/* In "libm.so:x" and "main.c:w", the letter is a variable and not an access. */
static gboolean
is_file_and_one_letter(const char *text)
{
  return g_regex_match_simple("\\A[^:]*\\.(so[.0-9]*|c|cc|cpp):[rwx]\\z", text, 0, 0);
}

static gboolean
take_type(FwEventSpec *spec, const char *name, GError **error)
{
  static const struct {
    const char *pattern;
    guint32 bytes;
  } sizes[] = {
      {.pattern = "char$|^_?bool$|(?<!\\d)8(_t)?$", .bytes = 1},
      {.pattern = "short|16(_t)?$", .bytes = 2},
      {.pattern = "long|^double$|64(_t)?$|^s?size_t$|intptr_t$|\\*$", .bytes = 8},
      {.pattern = "^((un)?signed|((un)?signed )?int|float)$|32(_t)?$", .bytes = 4},
  };
  FwWatch *watch = &spec->watch;

  for (guint i = 0; i < G_N_ELEMENTS(sizes) && watch->value_bytes == 0; i++)
    if (g_regex_match_simple(sizes[i].pattern, name, G_REGEX_CASELESS, 0))
      watch->value_bytes = sizes[i].bytes;
  if (watch->value_bytes == 0 || strstr(name, "long double"))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is not a type for a watchpoint. Give one of C’s numbers, as in "
                     "*(int *)0x1000, *(uint64_t *)0x1000 or *(double *)0x1000."),
                   name);
  if (g_str_has_suffix(name, "*"))
    watch->type = FW_VALUE_HEX;
  else if (g_regex_match_simple("^(float|double|f\\d)", name, G_REGEX_CASELESS, 0))
    watch->type = FW_VALUE_REAL;
  else if (g_regex_match_simple("^(u|size_t|_?bool)|unsigned", name, G_REGEX_CASELESS, 0))
    watch->type = FW_VALUE_UNSIGNED;
  else
    watch->type = FW_VALUE_SIGNED;
  if (watch->length == 0)
    watch->length = watch->value_bytes;
  spec->watch_is_cast = TRUE;
  return TRUE;
}

/* Takes the type out of "*(TYPE *)ADDRESS", "*(TYPE *)&NAME", "*(TYPE *)POINTER" or "(TYPE)NAME",
 * and leaves in *@text what is watched. */
static gboolean
cut_cast(FwEventSpec *spec, char **text, GError **error)
{
  g_autoptr(GRegex) cast = g_regex_new("^(?:\\* *\\( *(?:volatile +|const +)*([\\w *]+?) *\\* "
                                       "*\\)|\\( *([\\w *]+?) *\\)) *([&*\\w].*)$",
                                       0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_auto(GStrv) parts = NULL;
  gboolean follows_pointer;

  if (!g_regex_match(cast, *text, 0, &match))
    return TRUE;
  parts = g_match_info_fetch_all(match);
  follows_pointer = *parts[1] && *parts[3] != '&' && !g_ascii_isdigit(*parts[3]);
  g_free(*text);
  *text = g_strconcat(follows_pointer ? "*" : "", parts[3], NULL);
  return take_type(spec, *parts[1] ? parts[1] : parts[2], error);
}

/* A whole line of nm starts with an address and a letter. */
static char *
skip_nm_columns(const char *text)
{
  if (g_regex_match_simple("^[[:xdigit:]]{8,16} [A-Za-z] ", text, 0, 0))
    return g_strdup(strchr(text, ' ') + strlen(" T "));
  return g_strdup(text);
}

FwEventSpec *
fw_watch_parse_name(const char *text, GError **error)
{
  g_autoptr(FwEventSpec) spec = new_watch(text);
  g_autofree char *name = NULL;
  gboolean is_address;

  if (!*spec->name || !g_utf8_validate(spec->name, -1, NULL))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("A watchpoint needs a name, such as counter, config.limit or table[3]."));
  name = skip_nm_columns(spec->name);
  if (is_in_perf_spelling(name))
    return fw_watch_parse_address(name, error);
  if (!is_file_and_one_letter(name))
    spec->watch.access = cut_access(name);
  if (!cut_length(spec, name, error) || !cut_cast(spec, &name, error))
    return NULL;
  /* A file's name may start with a digit too, but then a colon follows it. */
  is_address = g_ascii_isdigit(*name) && !strchr(name, ':');
  if (!is_address)
    spec->watch.object = g_strdup(g_strstrip(name));
  else if (!place_at(spec, name, FW_ACCESS_WRITE, error))
    return NULL;
  return g_steal_pointer(&spec);
}

guint
fw_watch_count_registers(const FwEventSpec *spec)
{
  return MAX(spec->parts->len, 1) + spec->watch.n_pointers;
}

FwEventSpec *
fw_watch_copy_unplaced(const FwEventSpec *spec)
{
  FwEventSpec *copy = new_watch(spec->name);

  fw_watch_copy(&copy->watch, &spec->watch);
  copy->watch_is_masked = spec->watch_is_masked;
  copy->watch_is_cast = spec->watch_is_cast;
  copy->filter = g_strdup(spec->filter);
  return copy;
}

gboolean
fw_watch_check_registers(const GPtrArray *specs, GError **error)
{
  g_autoptr(GString) uses = g_string_new(NULL);
  guint total = 0;

  for (guint i = 0; i < specs->len; i++) {
    const FwEventSpec *spec = specs->pdata[i];

    if (!fw_event_spec_is_watch(spec))
      continue;
    g_string_append_printf(uses, "%s%s: %u", total ? ", " : "", spec->name,
                           fw_watch_count_registers(spec));
    total += fw_watch_count_registers(spec);
  }
  if (total <= FW_DEBUG_REGISTERS)
    return TRUE;
  return fw_fail(error, FW_ERROR_LIMIT,
                 _("These watchpoints need %u debug registers (%s), and the CPU has %d. Leave one "
                   "out, or watch fewer bytes."),
                 total, uses->str, FW_DEBUG_REGISTERS);
}
