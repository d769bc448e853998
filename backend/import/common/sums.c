/* The writer tells binaries, functions, frames and tasks apart by their addresses, so each must
 * exist only once. Texts are interned first. Two objects are then equal if the numbers and pointers
 * in them are, and a short list of those serves as the key in one table for all four kinds. */
#include "import/common/sums.h"

#include "base/text.h"
#include "model/profile.h"

#define STRING_CHUNK_BYTES 65536
#define STEPS_PER_REPORT 1024

typedef enum { KIND_DSO, KIND_TASK, KIND_SYMBOL, KIND_FRAME } Kind;

typedef struct {
  guint64 kind;
  guint64 parts[5];
} Key;

struct FwSums {
  const char *name;
  const FwImportOptions *options;
  FwWriter *writer;
  GStringChunk *texts;
  GHashTable *objects; /* from a Key, as GBytes */
  GArray *totals;      /* a guint64 for each event */
  guint64 n_added, n_steps;
};

FwSums *
fw_sums_new(const char *session, const char *name, const FwImportOptions *options, GError **error)
{
  FwWriter *writer = fw_writer_new(session, FALSE, error);
  FwSums *sums;

  if (!writer)
    return NULL;
  sums = g_new(FwSums, 1);
  *sums = (FwSums){
      .name = name,
      .options = options,
      .writer = writer,
      .texts = g_string_chunk_new(STRING_CHUNK_BYTES),
      .objects =
          g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
      .totals = g_array_new(FALSE, TRUE, sizeof(guint64)),
  };
  return sums;
}

void
fw_sums_free(FwSums *sums)
{
  /* The writer's thread borrows the objects, so the writer goes first. */
  fw_writer_free(sums->writer);
  g_hash_table_unref(sums->objects);
  g_string_chunk_free(sums->texts);
  g_array_unref(sums->totals);
  g_free(sums);
}

FwWriter *
fw_sums_writer(const FwSums *sums)
{
  return sums->writer;
}

const char *
fw_sums_text(FwSums *sums, const char *bytes, gssize length)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, length);

  return g_string_chunk_insert_const(sums->texts, valid);
}

static gpointer
intern(FwSums *sums, Key key, gconstpointer model, gsize size)
{
  g_autoptr(GBytes) bytes = g_bytes_new(&key, sizeof key);
  gpointer object = g_hash_table_lookup(sums->objects, bytes);

  if (!object) {
    object = g_memdup2(model, size);
    g_hash_table_insert(sums->objects, g_steal_pointer(&bytes), object);
  }
  return object;
}

FwDso *
fw_sums_dso(FwSums *sums, FwDso model)
{
  Key key = {KIND_DSO, {GPOINTER_TO_SIZE(model.path), GPOINTER_TO_SIZE(model.build_id)}};

  model.name = fw_file_name(model.path);
  return intern(sums, key, &model, sizeof model);
}

FwTask *
fw_sums_task(FwSums *sums, FwTask model)
{
  Key key = {KIND_TASK, {GPOINTER_TO_SIZE(model.comm), model.pid, model.tid}};

  return intern(sums, key, &model, sizeof model);
}

static FwSymbol *
intern_symbol(FwSums *sums, FwSymbol model)
{
  Key key = {KIND_SYMBOL, {GPOINTER_TO_SIZE(model.name), GPOINTER_TO_SIZE(model.dso)}};

  return intern(sums, key, &model, sizeof model);
}

FwSymbol *
fw_sums_function(FwSums *sums, const char *name, FwDso *dso)
{
  static const char *const marks[] = {FW_TRUNCATED, FW_UNCERTAIN, FW_UNKNOWN, NULL};

  if (g_strv_contains(marks, name))
    return intern_symbol(sums, (FwSymbol){.name = name});
  return intern_symbol(sums, (FwSymbol){.name = name, .dso = dso, .is_named = TRUE});
}

FwSymbol *
fw_sums_placeholder(FwSums *sums, FwDso *dso)
{
  g_autofree char *name = NULL;

  if (!dso)
    name = g_strdup(FW_UNKNOWN);
  else if (dso->name[0] == '[')
    name = g_strdup(dso->name);
  else
    name = g_strdup_printf("[%s]", dso->name);
  return intern_symbol(sums, (FwSymbol){.name = fw_sums_text(sums, name, -1), .dso = dso});
}

FwFrame *
fw_sums_frame(FwSums *sums, FwFrame model)
{
  Key key = {KIND_FRAME,
             {GPOINTER_TO_SIZE(model.symbol), model.address, GPOINTER_TO_SIZE(model.file),
              model.line, model.is_inlined}};

  return intern(sums, key, &model, sizeof model);
}

static FwFrame *
mark(FwSums *sums, const char *name)
{
  FwSymbol *symbol = fw_sums_function(sums, fw_sums_text(sums, name, -1), NULL);

  return fw_sums_frame(sums, (FwFrame){.symbol = symbol});
}

static gboolean
add_to_total(FwSums *sums, const FwEvent *event, guint64 sum, GError **error)
{
  guint64 *total;

  if (event->index >= sums->totals->len)
    g_array_set_size(sums->totals, event->index + 1);
  total = &g_array_index(sums->totals, guint64, event->index);
  if (sum > G_MAXINT64 - *total)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The numbers in “%s” add up to more than 63 bits hold. Write them in a larger "
                     "unit."),
                   sums->name);
  *total += sum;
  return TRUE;
}

gboolean
fw_sums_add(FwSums *sums, FwEvent *event, FwTask *task, GPtrArray *frames, guint64 sum,
            GError **error)
{
  FwSink *sink = fw_writer_sink(sums->writer);
  FwSample sample = {.event = event, .task = task};

  if (sum == 0)
    return TRUE;
  if (!add_to_total(sums, event, sum, error))
    return FALSE;
  if (frames->len == 0)
    g_ptr_array_add(frames, mark(sums, FW_UNKNOWN));
  if (frames->len > FW_MAX_DEPTH) {
    g_ptr_array_set_size(frames, FW_MAX_DEPTH - 1);
    g_ptr_array_add(frames, mark(sums, FW_TRUNCATED));
  }
  sample.frames = (FwFrame **)frames->pdata;
  sample.n_frames = frames->len;
  fw_values_set(&sample.values, FW_FIELD_PERIOD, sum);
  sink->add(sink, &sample);
  sums->n_added++;
  return TRUE;
}

gboolean
fw_sums_report(FwSums *sums, double fraction, GError **error)
{
  sums->n_steps++;
  if (sums->n_steps % STEPS_PER_REPORT != 0)
    return TRUE;
  return fw_progress_report(sums->options->progress, fraction, error) &&
         fw_writer_check(sums->writer, error);
}

gboolean
fw_sums_finish(FwSums *sums, const char *format, FwImportResult *result, GError **error)
{
  if (sums->n_added == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” has no stack with a number above zero. Profile the program for longer, "
                     "or while it is busy."),
                   sums->name);
  result->counts.kept = sums->n_added;
  result->is_summed = TRUE;
  for (guint i = 0; i < result->notes->len; i++)
    fw_writer_add_note(sums->writer, "%s", (char *)result->notes->pdata[i]);
  fw_writer_set_meta(sums->writer, FW_META_SOURCE, "import");
  fw_writer_set_meta(sums->writer, FW_META_IMPORTED, "%s", sums->name);
  fw_writer_set_meta(sums->writer, FW_META_SUMMED, "%s", format);
  return fw_writer_finish(sums->writer, error);
}
