#include "events/watch.h"

#include "model/perf-abi.h"

#define REGISTER_BYTES 8

static gboolean
read_number(const char *text, guint64 *number)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  gboolean is_hex = g_ascii_strncasecmp(trimmed, "0x", 2) == 0;

  return g_ascii_string_to_unsigned(trimmed + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                    number, NULL);
}

static gboolean
has_address_mask(void)
{
  g_autofree char *cpuinfo = fw_read_line("/proc/cpuinfo");

  return cpuinfo && strstr(cpuinfo, " bpext");
}

gboolean
fw_watch_split(FwEventSpec *spec, gboolean has_mask, GError **error)
{
  FwWatch *watch = &spec->watch;
  g_autofree char *range = fw_watch_describe(watch);

  g_array_set_size(spec->parts, 0);
  if (watch->address + watch->length <= watch->address)
    return fw_fail(error, FW_ERROR_EVENT, _("%s runs past the last address. Watch fewer bytes."),
                   spec->name);
#ifdef __x86_64__
  if (watch->access == FW_ACCESS_READ)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("x86 cannot watch only reads. Watch %s with the access rw, and add the filter "
                     "“mem_op == load”."),
                   watch->object ? watch->object : spec->name);
#endif
  for (guint64 at = watch->address, left = watch->length, size; left > 0;
       at += size, left -= size) {
    FwEventPart *part;

    size = 1ULL << MIN(at ? __builtin_ctzll(at) : 63, 63 - __builtin_clzll(left));
    size = watch->access == FW_ACCESS_EXECUTE ? left : has_mask ? size : MIN(size, REGISTER_BYTES);
    if (spec->parts->len == FW_DEBUG_REGISTERS)
      return fw_fail(
          error, FW_ERROR_LIMIT,
          has_mask
              ? _("%s (%s) needs more than the CPU’s %d debug registers. Each covers an aligned "
                  "power of two. Watch one field or element, or add a length, as in NAME/8.")
              : _("%s (%s) needs more than the CPU’s %d debug registers. Each covers up to 8 "
                  "aligned bytes. Watch one field or element, or add a length, as in NAME/8."),
          spec->name, range, FW_DEBUG_REGISTERS);
    part = fw_event_spec_add_part(spec, PERF_TYPE_BREAKPOINT, 0);
    part->config1 = at;
    part->config2 = watch->access == FW_ACCESS_EXECUTE ? sizeof(long) : size;
  }
  return TRUE;
}

gboolean
fw_watch_place(FwEventSpec *spec, guint64 address, guint64 size, GError **error)
{
  FwWatch *watch = &spec->watch;

  watch->length = watch->access == FW_ACCESS_EXECUTE ? 1 : watch->length ? watch->length : size;
  watch->address = spec->watch_is_masked && watch->access != FW_ACCESS_EXECUTE
                       ? address & ~(watch->length - 1)
                       : address;
  if (watch->length == 0)
    return fw_fail(error, FW_ERROR_EVENT, _("The size of %s is not known. Add it, as in %s/4."),
                   spec->name, spec->name);
  /* Bytes that are not the object's own, or not whole elements of it, are only bytes. */
  if (!watch->value_bytes || watch->address != address || watch->length > size ||
      watch->length % watch->value_bytes != 0) {
    watch->type = FW_VALUE_HEX;
    watch->value_bytes = watch->length <= REGISTER_BYTES &&
                                 (!watch->object || watch->length != size || !spec->watch_has_type)
                             ? watch->length
                             : 0;
    g_clear_pointer(&watch->labels, g_free);
  }
  if (watch->address != address)
    g_clear_pointer(&watch->object, g_free);
  return fw_watch_split(spec, has_address_mask(), error);
}

/* Cuts ":ACCESS" from the end of @text, if that is what follows its last colon. */
static FwAccessKind
cut_access(char *text)
{
  char *colon = strrchr(text, ':');
  g_autofree char *word =
      colon && colon > text && colon[-1] != ':' ? g_strstrip(g_ascii_strdown(colon + 1, -1)) : NULL;

  for (FwAccessKind access = FW_ACCESS_READ; word && fw_access_names[access]; access++) {
    if (strcmp(word, fw_access_names[access]) == 0 ||
        (access == FW_ACCESS_BOTH && strcmp(word, "wr") == 0)) {
      *colon = '\0';
      return access;
    }
  }
  return 0;
}

static gboolean
cut_length(FwEventSpec *spec, char *text, GError **error)
{
  char *slash = strrchr(text, '/');
  guint64 number;

  if (!slash || strchr(slash, ':'))
    return TRUE;
  if (!read_number(slash + 1, &number) || number == 0 || number == G_MAXUINT64)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("“%s” is not a length. Write a number of bytes, such as /4, or a mask, such as /0xf."),
        slash + 1);
  spec->watch_is_masked = strpbrk(slash, "xX") && number >= 3 && (number & (number + 1)) == 0;
  spec->watch.length = number + spec->watch_is_masked;
  *slash = '\0';
  return TRUE;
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
place_at(FwEventSpec *spec, const char *text, FwAccessKind usual, GError **error)
{
  guint64 address;

  spec->watch.access = spec->watch.access ? spec->watch.access : usual;
  if (!read_number(text, &address))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is not a watchpoint. Write mem:ADDRESS[/LENGTH][:r|w|rw|x], as in "
                     "mem:0x1000/8:w, or watch a name with --watch."),
                   spec->name);
  /* perf's default length. */
  return fw_watch_place(spec, address, 4, error);
}

FwEventSpec *
fw_watch_parse_address(const char *text, GError **error)
{
  g_autoptr(FwEventSpec) spec = new_watch(text);
  g_autofree char *rest = g_strdup(spec->name + strlen("mem:"));
  char *colon = strrchr(rest, ':');

  if (colon && colon[1] && colon[1 + strspn(colon + 1, "uk")] == '\0') {
    spec->kernel = strchr(colon, 'k') ? FW_KERNEL_YES : FW_KERNEL_NO;
    spec->exclude_user = !strchr(colon, 'u');
    *colon = '\0';
  }
  spec->watch.access = cut_access(rest);
  return cut_length(spec, rest, error) && place_at(spec, rest, FW_ACCESS_BOTH, error)
             ? g_steal_pointer(&spec)
             : NULL;
}

FwEventSpec *
fw_watch_parse_name(const char *text, GError **error)
{
  g_autoptr(FwEventSpec) spec = new_watch(text);
  g_autofree char *name = g_strdup(spec->name);

  if (!*name || !g_utf8_validate(name, -1, NULL))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("A watchpoint needs a name, such as counter, config.limit or table[3]."));
  if (g_ascii_strncasecmp(name, "mem:", 4) == 0 && g_ascii_isdigit(name[4]))
    return fw_watch_parse_address(name, error);
  /* In "libm.so:x" and "main.c:w", the letter is a variable. */
  if (!g_regex_match_simple("\\A[^:]*\\.(so[.0-9]*|c|cc|cpp):[rwx]\\z", name, 0, 0))
    spec->watch.access = cut_access(name);
  if (!cut_length(spec, name, error) || (g_ascii_isdigit(*name) && !strchr(name, ':') &&
                                         !place_at(spec, name, FW_ACCESS_WRITE, error)))
    return NULL;
  spec->watch.object = spec->parts->len ? NULL : g_strdup(g_strstrip(name));
  return g_steal_pointer(&spec);
}

gboolean
fw_watch_check_registers(const GPtrArray *specs, GError **error)
{
  g_autoptr(GString) uses = g_string_new(NULL);
  guint total = 0;

  for (guint i = 0; i < specs->len; i++) {
    const FwEventSpec *spec = specs->pdata[i];

    if (!spec->watch.access)
      continue;
    g_string_append_printf(uses, "%s%s: %u", total ? ", " : "", spec->name, spec->parts->len);
    total += spec->parts->len;
  }
  return total <= FW_DEBUG_REGISTERS ||
         fw_fail(error, FW_ERROR_LIMIT,
                 _("These watchpoints need %u debug registers (%s), and the CPU has %d. Leave one "
                   "out, or watch fewer bytes."),
                 total, uses->str, FW_DEBUG_REGISTERS);
}
