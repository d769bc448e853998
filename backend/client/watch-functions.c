/* The symbol of an indirect function, such as strlen(), is a resolver that chooses the real one for
 * this CPU. Running it would change the program, so its answer is read from where the dynamic
 * loader has stored it. */
#include "client/watch-functions.h"

#include "events/watch.h"
#include "symbols/spelling.h"

#define MAX_LISTED 4

/* 0 unless one of @module's slots for @function has been filled. */
static guint64
read_choice(FwModule *module, const FwNamed *function, int memory_fd)
{
  guint64 resolver = module == function->module ? function->object->address : 0;
  g_autoptr(GArray) slots = NULL;

  if (fw_module_objects(module)->len == 0 && !module->objects)
    return 0;
  slots = fw_objects_slots(module->objects, function->object->symbol, resolver);
  for (guint i = 0; i < slots->len; i++) {
    guint64 slot = g_array_index(slots, guint64, i) + fw_module_bias(module);
    guint64 value = 0;

    if (pread(memory_fd, &value, sizeof value, (off_t)slot) == sizeof value && value != 0 &&
        !fw_objects_is_stub(module->objects, value) &&
        !fw_objects_is_stub(module->objects, value - fw_module_bias(module)))
      return value;
  }
  return 0;
}

/* 0 if it is not chosen yet. */
static guint64
find_entry(FwImage *image, const FwNamed *function)
{
  fw_autofd int memory_fd = -1;
  guint64 entry;

  if (!function->object->is_indirect || !function->module->is_mapped)
    return fw_module_address_of(function->module, function->object);
  memory_fd = fw_image_open_memory(image);
  entry = read_choice(function->module, function, memory_fd);
  for (guint i = 0; entry == 0 && i < fw_image_n_modules(image); i++)
    entry = read_choice(fw_image_module(image, i), function, memory_fd);
  return entry;
}

static gboolean
is_watched(const FwEventSpec *spec, guint64 address)
{
  for (guint i = 0; i < spec->parts->len; i++)
    if (g_array_index(spec->parts, FwEventPart, i).config1 == address)
      return TRUE;
  return FALSE;
}

/* The first few of @names, each once. */
static char *
list_some(const GPtrArray *names)
{
  g_autoptr(GPtrArray) listed = g_ptr_array_new_null_terminated(1, NULL, TRUE);

  for (guint i = 0; i < names->len; i++) {
    if (g_ptr_array_find_with_equal_func(listed, names->pdata[i], g_str_equal, NULL))
      continue;
    g_ptr_array_add(listed, listed->len < MAX_LISTED ? names->pdata[i] : "…");
    if (listed->len > MAX_LISTED)
      break;
  }
  return g_strjoinv(", ", (char **)listed->pdata);
}

static void
note_inlined_calls(const FwLookup *lookup, FwWatch *watch)
{
  const FwNamed *first = &g_array_index(lookup->found, FwNamed, 0);
  g_autoptr(GPtrArray) callers = fw_objects_inlined_calls(first->module->objects, lookup->name);
  g_autofree char *list = list_some(callers);

  if (callers->len > 0)
    fw_caveat_add(&watch->caveat,
                  g_strdup_printf(ngettext("%u call was inlined, and is not watched (in %s).",
                                           "%u calls were inlined, and are not watched (in %s).",
                                           callers->len),
                                  callers->len, list));
}

gboolean
fw_watch_functions(FwImage *image, const FwLookup *lookup, guint most, FwEventSpec *spec,
                   gboolean *has_unchosen, GError **error)
{
  g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *list = NULL;

  for (guint i = 0; i < lookup->found->len; i++) {
    const FwNamed *function = &g_array_index(lookup->found, FwNamed, i);
    guint64 entry = find_entry(image, function);

    if (entry == 0)
      *has_unchosen = TRUE;
    else if (spec->parts->len == 0 && !fw_watch_place(spec, entry, 1, error))
      return FALSE;
    else if (!is_watched(spec, entry) && spec->parts->len < most)
      fw_watch_add_register(spec, entry, sizeof(long));
    else if (!is_watched(spec, entry))
      g_ptr_array_add(left_out, fw_spelling_in_full(function->object->symbol));
  }
  if (spec->parts->len == 0)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is chosen at run time, and the program has not chosen yet. Set "
                     "LD_BIND_NOW=1, watch it with -p once the program runs, or name the variant, "
                     "which nm lists."),
                   lookup->name);
  if (*has_unchosen)
    fw_caveat_add(&spec->watch.caveat,
                  g_strdup(_("A version that is chosen at run time was not chosen yet, and is not "
                             "watched. Set LD_BIND_NOW=1.")));
  list = list_some(left_out);
  if (left_out->len > 0)
    fw_caveat_add(
        &spec->watch.caveat,
        g_strdup_printf(
            ngettext("There is no debug register left for %u more function of that name (%s).",
                     "There is no debug register left for %u more functions of that name (%s).",
                     left_out->len),
            left_out->len, list));
  note_inlined_calls(lookup, &spec->watch);
  return TRUE;
}
