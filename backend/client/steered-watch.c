#include "client/steered-watch.h"

#include "events/attr.h"
#include "events/watch.h"
#include "filter/filter.h"

/* Nothing is mapped below this, so a smaller pointer is as good as null. */
#define LEAST_ADDRESS 4096
/* With the labels, it must fit the text of an aim. */
#define MAX_CAVEAT_BYTES 2048

FwSteeredWatch *
fw_steered_watch_new(FwEventSpec *wanted, guint n_registers)
{
  FwSteeredWatch *watch = g_new(FwSteeredWatch, 1);

  *watch = (FwSteeredWatch){
      .wanted = wanted, .n_registers = n_registers, .memory_fd = -1, .aim.state = FW_SPAN_ABSENT};
  return watch;
}

void
fw_steered_watch_free(FwSteeredWatch *watch)
{
  fw_event_spec_free(watch->wanted);
  g_clear_pointer(&watch->placed, fw_event_spec_free);
  fw_close(&watch->memory_fd);
  g_free(watch->caveat);
  g_free(watch->failure);
  g_free(watch);
}

gboolean
fw_image_is_wrapper(FwImage *image)
{
  static const char *const wrappers[] = {
      "sh",      "ash",    "bash",    "dash", "ksh",     "zsh",     "busybox", "env",     "setarch",
      "nice",    "nohup",  "ionice",  "chrt", "taskset", "numactl", "prlimit", "setpriv", "setsid",
      "unshare", "stdbuf", "timeout", "time", "flock",   "xargs",   "make",    NULL,
  };

  return g_strv_contains(wrappers, fw_image_program(image)->name);
}

gboolean
fw_steered_watch_is_placed(FwSteeredWatch *watch)
{
  char byte;

  if (watch->memory_fd >= 0 && pread(watch->memory_fd, &byte, 1, 0) == 0)
    fw_close(&watch->memory_fd);
  return watch->memory_fd >= 0;
}

gboolean
fw_steered_watch_is_seeking(FwSteeredWatch *watch)
{
  return watch->is_provisional || !fw_steered_watch_is_placed(watch);
}

gboolean
fw_steered_watch_moves_in(const FwSteeredWatch *watch, guint32 pid)
{
  return watch->memory_fd >= 0 && watch->pid == pid && watch->placed->watch.n_pointers > 0;
}

void
fw_steered_watch_add_caveat(FwSteeredWatch *watch, char *sentence)
{
  g_autofree char *owned = sentence;
  const char *earlier = watch->caveat ? watch->caveat : "";

  if (!owned || strstr(earlier, owned) || strlen(earlier) + strlen(owned) > MAX_CAVEAT_BYTES)
    return;
  fw_caveat_add(&watch->caveat, g_steal_pointer(&owned));
  watch->has_news = TRUE;
}

/* The session has one type for each watchpoint. */
static gboolean
check_fit(const FwSteeredWatch *watch, const FwEventSpec *spec, GError **error)
{
  const FwWatch *first = watch->placed ? &watch->placed->watch : &spec->watch;
  g_autoptr(FwFilter) filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error);

  if (fw_watch_count_registers(spec) > watch->n_registers)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("It needs %u debug registers there, and has %u. Leave out another watchpoint, "
                     "or watch fewer bytes."),
                   fw_watch_count_registers(spec), watch->n_registers);
  if (first->access != spec->watch.access || first->type != spec->watch.type ||
      first->value_bytes != spec->watch.value_bytes)
    return fw_fail(error, FW_ERROR_EVENT, _("It has another type there than before."));
  return filter && fw_event_check_fields(spec, fw_filter_fields(filter), error);
}

/* It takes @sentence, which is NULL if the watch has been armed in @pid after all. */
static void
set_failure(FwSteeredWatch *watch, guint32 pid, char *sentence)
{
  if (watch->failure_pid != pid)
    fw_steered_watch_add_caveat(watch, g_steal_pointer(&watch->failure));
  watch->has_news |= g_strcmp0(watch->failure, sentence) != 0;
  g_free(watch->failure);
  watch->failure = sentence;
  watch->failure_pid = pid;
}

static void
pass_over(FwSteeredWatch *watch, const char *program)
{
  fw_steered_watch_add_caveat(
      watch, g_strdup_printf(_("It is in one process at a time, so a later %s was not watched."),
                             program));
}

gboolean
fw_steered_watch_offer(FwSteeredWatch *watch, FwImage *image, guint32 pid)
{
  g_autoptr(FwEventSpec) spec = fw_watch_copy_unplaced(watch->wanted);
  FwResolution resolution = {.most_registers = watch->n_registers};
  const char *program = fw_image_program(image)->name;
  g_autoptr(GError) error = NULL;
  gboolean is_provisional;

  if (!fw_image_resolve(image, spec, &resolution, &error) || !check_fit(watch, spec, &error)) {
    if (fw_image_is_wrapper(image))
      return FALSE;
    if (resolution.miss == FW_MISS_FOR_GOOD)
      set_failure(watch, pid,
                  g_strdup_printf(_("It was not armed in %s: %s"), program, error->message));
    else if (watch->is_in_library && !fw_steered_watch_is_seeking(watch))
      pass_over(watch, program); /* which may load that library too */
    return FALSE;
  }
  /* The loader comes first, and has private copies of some of the C library's names. */
  if (resolution.library && fw_image_n_modules(image) == FW_FIRST_LIBRARY + 1 &&
      g_str_has_prefix(resolution.library, "ld-linux"))
    return FALSE;
  if (resolution.is_unfinished) {
    set_failure(watch, pid,
                g_strdup_printf(_("It was not armed in %s: %s"), program, spec->watch.caveat));
    return FALSE;
  }
  set_failure(watch, pid, NULL);
  is_provisional = resolution.library && fw_image_is_wrapper(image);
  if (is_provisional && fw_steered_watch_is_placed(watch) && watch->pid == pid)
    return FALSE;
  if (!fw_steered_watch_is_seeking(watch) ||
      (is_provisional && fw_steered_watch_is_placed(watch))) {
    pass_over(watch, program);
    return FALSE;
  }
  if (fw_steered_watch_is_placed(watch))
    fw_steered_watch_add_caveat(
        watch, g_strdup_printf(_("It left the wrapper when that started %s."), program));
  fw_steered_watch_add_caveat(watch, g_strdup(spec->watch.caveat));
  g_clear_pointer(&watch->placed, fw_event_spec_free);
  fw_close(&watch->memory_fd);
  watch->placed = g_steal_pointer(&spec);
  watch->chain = resolution.chain;
  watch->pid = pid;
  watch->memory_fd = fw_image_open_memory(image);
  watch->is_provisional = is_provisional;
  watch->is_in_library = resolution.library != NULL;
  watch->has_news = TRUE;
  return TRUE;
}

static gboolean
read_number(const FwSteeredWatch *watch, guint64 address, guint bytes, guint64 *number)
{
  *number = 0;
  return fw_is_user_range(address, bytes) &&
         pread(watch->memory_fd, number, bytes, (off_t)address) == bytes;
}

/* Fills in the pointers of @aim. Returns the address of the watched bytes, or else 0 and sets the
 * state. */
static guint64
follow_chain(const FwSteeredWatch *watch, FwAim *aim)
{
  const FwChain *chain = &watch->chain;
  guint64 address = chain->start;

  aim->state = FW_SPAN_NULL;
  aim->pointer_bytes = chain->pointer_bytes;
  for (guint i = 0; i < watch->placed->watch.n_pointers; i++) {
    guint64 value;

    if (!read_number(watch, address, chain->pointer_bytes, &value))
      return 0;
    if (address % chain->pointer_bytes != 0) {
      aim->state = FW_SPAN_UNWATCHED;
      return 0;
    }
    aim->pointers[aim->n_pointers++] = (FwAimPointer){.address = address, .value = value};
    address = value + chain->offsets[i];
    if (value < LEAST_ADDRESS || !fw_is_user_range(address, watch->placed->watch.length))
      return 0;
  }
  return address;
}

/* Bytes at an odd address may need more registers than there are. */
static FwSpanState
aim_registers(const FwSteeredWatch *watch, guint64 address, FwAim *aim)
{
  FwEventSpec *spec = watch->placed;

  spec->watch.address = address;
  if (spec->watch.n_pointers > 0 && !fw_watch_split(spec, FALSE, NULL))
    return FW_SPAN_UNWATCHED;
  if (fw_watch_count_registers(spec) > watch->n_registers)
    return FW_SPAN_UNWATCHED;
  aim->address = address;
  for (; aim->n_registers < spec->parts->len; aim->n_registers++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, aim->n_registers);

    aim->registers[aim->n_registers] =
        (FwAimRegister){.address = part->config1, .length = part->config2};
  }
  return FW_SPAN_WATCHED;
}

static gboolean
was_unloaded(const FwSteeredWatch *watch)
{
  const FwWatch *placed = &watch->placed->watch;
  guint64 first = placed->n_pointers > 0 ? watch->chain.start : placed->address;
  char byte;

  return pread(watch->memory_fd, &byte, 1, (off_t)first) < 0;
}

FwAim
fw_steered_watch_look(FwSteeredWatch *watch, gboolean is_held)
{
  FwAim aim = {.state = FW_SPAN_ABSENT};
  const FwWatch *placed = watch->placed ? &watch->placed->watch : NULL;
  guint64 address;

  /* The forks of a program that has ended still have its variables, but have other pointers. */
  if (!placed || !fw_steered_watch_is_placed(watch))
    return placed && placed->n_pointers == 0 ? watch->aim : aim;
  if (was_unloaded(watch)) {
    fw_steered_watch_add_caveat(watch,
                                g_strdup(_("It ended early, when its library was unloaded.")));
    fw_close(&watch->memory_fd);
    return (FwAim){.state = FW_SPAN_UNWATCHED};
  }
  aim = (FwAim){
      .pid = watch->pid,
      .read_ns = fw_now_ns(),
      .shape = {.access = placed->access,
                .type = placed->type,
                .value_bytes = placed->value_bytes,
                .n_pointers = placed->n_pointers,
                .length = placed->length},
  };
  address = placed->n_pointers > 0 ? follow_chain(watch, &aim) : placed->address;
  if (address != 0)
    aim.state = aim_registers(watch, address, &aim);
  if (is_held && aim.state == FW_SPAN_WATCHED && fw_watch_is_scalar(placed))
    aim.has_initial = read_number(watch, address, placed->length, &aim.initial);
  return aim;
}
