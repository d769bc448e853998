/* A profile has lists of mappings, functions, locations and samples, which refer to each other by
 * ids, and to a list of strings by position. The lists are translated in that order, so whatever an
 * id means is known when it is met.
 *
 * A location is one address, with a line for each function that was inlined there. It becomes that
 * many frames. A sample has a value for each of the profile's quantities, such as "cpu" or
 * "inuse_space". Each quantity becomes an event. */
#include "import/pprof/reader.h"

#include "import/pprof/message.h"
#include "model/profile.h"

#define MAX_QUANTITIES 64
#define MAX_COMMENTS 20
#define NS_PER_SECOND 1000000000

typedef struct {
  const char *name;
  const FwPprofMessage *message;
  FwSums *sums;
  const char **strings;
  gboolean has_bad_string; /* some number of a string was beyond the list */
  gboolean has_other_labels;

  /* These are keyed by pointers to the ids in the message. */
  GHashTable *mappings, *functions;
  GHashTable *locations; /* to a GPtrArray of frames, the innermost first */

  FwEvent *events[MAX_QUANTITIES]; /* in the order of the quantities */
} Reader;

static void
clear_reader(Reader *reader)
{
  g_free(reader->strings);
  g_hash_table_unref(reader->mappings);
  g_hash_table_unref(reader->functions);
  g_hash_table_unref(reader->locations);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

gboolean
fw_pprof_is_recognised(const GString *start)
{
  return fw_pprof_message_begins(start);
}

/* NULL for the empty string. */
static const char *
string_at(Reader *reader, gint64 number)
{
  if (number < 0 || (guint64)number >= reader->message->n_strings) {
    reader->has_bad_string = TRUE;
    return NULL;
  }
  return *reader->strings[number] ? reader->strings[number] : NULL;
}

static gboolean
is_hexadecimal(const char *text)
{
  return text && strspn(text, "0123456789abcdef") == strlen(text);
}

/* By the format's rule, the first mapping is the main binary. One that lacks names keeps its build
 * id, by which `names` can find them. */
static FwDso *
dso_of(Reader *reader, const Fw__Pprof__Mapping *mapping)
{
  const char *path = mapping ? string_at(reader, mapping->path) : NULL;
  const char *build_id = mapping ? string_at(reader, mapping->build_id) : NULL;
  FwDso dso = {.path = path, .kind = FW_CODE_PROGRAM};

  if (!path) {
    dso.path = fw_sums_text(reader->sums, "[unknown binary]", -1);
    return fw_sums_dso(reader->sums, dso);
  }
  dso.is_kernel = g_str_has_prefix(path, "[kernel");
  if (dso.is_kernel || mapping != reader->message->mappings[0])
    dso.kind = FW_CODE_UNKNOWN;
  if (!mapping->has_functions && is_hexadecimal(build_id))
    dso.build_id = build_id;
  return fw_sums_dso(reader->sums, dso);
}

static gboolean
add_location(Reader *reader, const Fw__Pprof__Location *location, GError **error)
{
  const Fw__Pprof__Mapping *mapping = g_hash_table_lookup(reader->mappings, &location->mapping);
  FwDso *dso = dso_of(reader, mapping);
  GPtrArray *frames = g_ptr_array_new();
  FwFrame frame = {.address = location->address};

  g_hash_table_insert(reader->locations, (gpointer)&location->id, frames);
  if (mapping)
    frame.address += mapping->file_offset - mapping->start;
  for (gsize i = 0; i < location->n_lines; i++) {
    const Fw__Pprof__Line *line = location->lines[i];
    const Fw__Pprof__Function *function = g_hash_table_lookup(reader->functions, &line->function);
    const char *name;

    if (!function)
      return fw_pprof_fail_damaged(reader->name, _("a location has an unknown function"), error);
    name = string_at(reader, function->name ? function->name : function->system_name);
    if (name)
      frame.symbol = fw_sums_function(reader->sums, name, dso);
    else
      frame.symbol = fw_sums_placeholder(reader->sums, dso);
    frame.file = string_at(reader, function->file);
    frame.line = (guint32)CLAMP(line->line, 0, G_MAXINT32);
    frame.is_inlined = i + 1 < location->n_lines;
    g_ptr_array_add(frames, fw_sums_frame(reader->sums, frame));
  }
  if (location->n_lines == 0) {
    frame.symbol = fw_sums_placeholder(reader->sums, mapping ? dso : NULL);
    g_ptr_array_add(frames, fw_sums_frame(reader->sums, frame));
  }
  return TRUE;
}

static gboolean
read_code(Reader *reader, GError **error)
{
  const FwPprofMessage *message = reader->message;

  reader->strings = g_new(const char *, message->n_strings + 1);
  for (gsize i = 0; i < message->n_strings; i++)
    reader->strings[i] = fw_sums_text(reader->sums, message->strings[i], -1);
  for (gsize i = 0; i < message->n_mappings; i++)
    g_hash_table_insert(reader->mappings, &message->mappings[i]->id, message->mappings[i]);
  for (gsize i = 0; i < message->n_functions; i++)
    g_hash_table_insert(reader->functions, &message->functions[i]->id, message->functions[i]);
  for (gsize i = 0; i < message->n_locations; i++)
    if (!add_location(reader, message->locations[i], error))
      return FALSE;
  return TRUE;
}

/* NULL for a plain count. */
static const char *
translate_unit(const char *unit)
{
  static const struct {
    const char *theirs, *ours;
  } units[] = {
      {.theirs = "nanoseconds", .ours = "ns"},  {.theirs = "microseconds", .ours = "us"},
      {.theirs = "milliseconds", .ours = "ms"}, {.theirs = "seconds", .ours = "s"},
      {.theirs = "count", .ours = NULL},
  };

  for (guint i = 0; i < G_N_ELEMENTS(units); i++)
    if (g_strcmp0(unit, units[i].theirs) == 0)
      return units[i].ours;
  return unit;
}

/* An event with one of our own names would promise times and sizes that the file does not have. */
static char *
choose_event_name(const char *name)
{
  static const char *const taken[] = {FW_WAITS, FW_HEAP, FW_WALL_CLOCK, NULL};

  if (!name)
    return g_strdup("values");
  return g_strv_contains(taken, name) ? g_strconcat(name, "-sums", NULL) : g_strdup(name);
}

/* How much of the quantity one of the original samples stood for, or 0 if that is not known. */
static guint64
period_of(Reader *reader, const Fw__Pprof__Quantity *quantity)
{
  const FwPprofMessage *message = reader->message;
  const Fw__Pprof__Quantity *sampled = message->period_quantity;

  if (g_strcmp0(string_at(reader, quantity->name), "samples") == 0)
    return 1;
  if (sampled && string_at(reader, sampled->unit) == string_at(reader, quantity->unit))
    return MAX(message->period, 0);
  return 0;
}

static void
add_event(Reader *reader, gsize index, GHashTable *names)
{
  const Fw__Pprof__Quantity *quantity = reader->message->quantities[index];
  g_autofree char *name = choose_event_name(string_at(reader, quantity->name));
  const char *unit = translate_unit(string_at(reader, quantity->unit));
  FwEvent *event;

  if (!unit && g_str_has_suffix(name, "_objects"))
    unit = "objects";
  if (!unit && strcmp(name, "goroutine") == 0)
    unit = "goroutines";
  if (!unit && strcmp(name, "samples") == 0)
    unit = "samples";
  fw_event_make_name_unique(names, &name);
  event = fw_writer_add_event(fw_sums_writer(reader->sums), name);
  event->unit = g_strdup(unit);
  event->period = period_of(reader, quantity);
  reader->events[index] = event;
}

/* The one that pprof would show comes first: the one that the file names, or else the last. */
static gboolean
add_events(Reader *reader, GError **error)
{
  const FwPprofMessage *message = reader->message;
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *wanted = string_at(reader, message->default_quantity);
  gsize first = message->n_quantities - 1;

  if (message->n_quantities == 0)
    return fw_pprof_fail_damaged(reader->name, _("it does not say what it measures"), error);
  if (message->n_quantities > MAX_QUANTITIES)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("“%s” has more than %d sample types. Write a profile with fewer."),
                   reader->name, MAX_QUANTITIES);
  for (gsize i = 0; wanted && i < message->n_quantities; i++)
    if (string_at(reader, message->quantities[i]->name) == wanted)
      first = i;
  add_event(reader, first, names);
  for (gsize i = 0; i < message->n_quantities; i++)
    if (i != first)
      add_event(reader, i, names);
  return TRUE;
}

static FwTask *
task_of(Reader *reader, const Fw__Pprof__Sample *sample)
{
  FwTask task = {.pid = -1, .tid = -1, .uid = -1, .gid = -1};

  for (gsize i = 0; i < sample->n_labels; i++) {
    const Fw__Pprof__Label *label = sample->labels[i];
    const char *key = string_at(reader, label->key);
    gint64 id = label->number > 0 && label->number <= G_MAXINT32 ? label->number : -1;

    if (g_strcmp0(key, "thread") == 0)
      task.comm = string_at(reader, label->text);
    else if (g_strcmp0(key, "pid") == 0)
      task.pid = id;
    else if (g_strcmp0(key, "tid") == 0)
      task.tid = id;
    else if (label->text != 0)
      reader->has_other_labels = TRUE;
  }
  return fw_sums_task(reader->sums, task);
}

static gboolean
add_sample(Reader *reader, const Fw__Pprof__Sample *sample, GError **error)
{
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  FwTask *task = task_of(reader, sample);

  if (sample->n_values != reader->message->n_quantities)
    return fw_pprof_fail_damaged(reader->name, _("a sample has the wrong number of values"), error);
  for (gsize i = 0; i < sample->n_locations && frames->len <= FW_MAX_DEPTH; i++) {
    GPtrArray *inlined = g_hash_table_lookup(reader->locations, &sample->locations[i]);

    if (!inlined)
      return fw_pprof_fail_damaged(reader->name, _("a sample has an unknown location"), error);
    g_ptr_array_extend(frames, inlined, NULL, NULL);
  }
  for (gsize i = 0; i < sample->n_values; i++) {
    if (sample->values[i] < 0)
      return fw_fail(error, FW_ERROR_FORMAT,
                     _("“%s” has negative values, so it is the difference of two profiles. Import "
                       "those two, and compare them here."),
                     reader->name);
    if (!fw_sums_add(reader->sums, reader->events[i], task, frames, sample->values[i], error))
      return FALSE;
  }
  return TRUE;
}

static void
add_facts(Reader *reader, GPtrArray *notes)
{
  const FwPprofMessage *message = reader->message;
  FwWriter *writer = fw_sums_writer(reader->sums);
  const char *program = message->n_mappings ? string_at(reader, message->mappings[0]->path) : NULL;

  if (program)
    fw_writer_set_meta(writer, FW_META_TARGET, "%s", program);
  if (message->time_ns > 0) {
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(message->time_ns / NS_PER_SECOND);
    g_autofree char *text = g_date_time_format_iso8601(date);

    fw_writer_set_meta(writer, FW_META_DATE, "%s", text);
  }
  if (message->duration_ns > 0)
    fw_writer_set_meta(writer, FW_META_END, "%" G_GINT64_FORMAT, message->duration_ns);
  for (gsize i = 0; i < message->n_comments; i++) {
    const char *comment = string_at(reader, message->comments[i]);

    if (comment && notes->len < MAX_COMMENTS)
      g_ptr_array_add(notes, g_strdup_printf(_("The file says: %s"), comment));
  }
  if (reader->has_other_labels)
    g_ptr_array_add(notes, g_strdup(_("The samples’ labels were skipped, apart from “thread”, "
                                      "“pid” and “tid”.")));
}

gboolean
fw_pprof_read(const GString *bytes, const char *name, FwSums *sums, FwImportResult *result,
              GError **error)
{
  g_autoptr(FwPprofMessage) message = fw_pprof_message_unpack(bytes, name, error);
  g_auto(Reader) reader = {
      .name = name,
      .message = message,
      .sums = sums,
      .mappings = g_hash_table_new(g_int64_hash, g_int64_equal),
      .functions = g_hash_table_new(g_int64_hash, g_int64_equal),
      .locations = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                         (GDestroyNotify)g_ptr_array_unref),
  };

  if (!message || !read_code(&reader, error) || !add_events(&reader, error))
    return FALSE;
  for (gsize i = 0; i < message->n_samples; i++) {
    if (!add_sample(&reader, message->samples[i], error) ||
        !fw_sums_report(sums, (double)i / (double)message->n_samples, error))
      return FALSE;
  }
  add_facts(&reader, result->notes);
  if (reader.has_bad_string)
    return fw_pprof_fail_damaged(name, _("it refers to a text that it does not have"), error);
  return fw_sums_finish(sums, "pprof", result, error);
}
