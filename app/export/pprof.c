/* Protocol buffers merge when they are joined, so each row is written as a profile of its own, and
 * the whole is never in memory. */
#include "analysis/calls/stack-groups.h"
#include "analysis/summary/summary.h"
#include "base/int-map.h"
#include "base/text.h"
#include "export/formats.h"
#include "export/pprof.pb-c.h"

#include <math.h>
#include <zlib.h>

typedef struct {
  ProtobufCBuffer buffer;
  z_stream gzip;
  FILE *out;
  const FwProfile *profile;
  GHashTable *strings; /* to their index */
  guint8 *has_frame, *has_dso;
  FwIntMap functions; /* a symbol and a file's string to the id */
} Writer;

static void
compress_bytes(Writer *writer, const guint8 *bytes, gsize length, int flush)
{
  guint8 packed[16384];

  writer->gzip.next_in = (guint8 *)bytes;
  writer->gzip.avail_in = length;
  do {
    writer->gzip.next_out = packed;
    writer->gzip.avail_out = sizeof packed;
    deflate(&writer->gzip, flush);
    fwrite(packed, 1, sizeof packed - writer->gzip.avail_out, writer->out);
  } while (writer->gzip.avail_out == 0);
}

static void
append(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
  compress_bytes((Writer *)buffer, bytes, length, Z_NO_FLUSH);
}

#define MESSAGE(type, ...)                                                                         \
  (&(Fw__Pprof__##type){PROTOBUF_C_MESSAGE_INIT(&DESCRIPTOR_##type), __VA_ARGS__})
#define DESCRIPTOR_Profile fw__pprof__profile__descriptor
#define DESCRIPTOR_Quantity fw__pprof__quantity__descriptor
#define DESCRIPTOR_Sample fw__pprof__sample__descriptor
#define DESCRIPTOR_Label fw__pprof__label__descriptor
#define DESCRIPTOR_Mapping fw__pprof__mapping__descriptor
#define DESCRIPTOR_Location fw__pprof__location__descriptor
#define DESCRIPTOR_Line fw__pprof__line__descriptor
#define DESCRIPTOR_Function fw__pprof__function__descriptor

#define WRITE(writer, ...)                                                                         \
  fw__pprof__profile__pack_to_buffer(MESSAGE(Profile, __VA_ARGS__), &(writer)->buffer)

static gint64
string(Writer *writer, const char *text)
{
  g_autofree char *printable = NULL;
  gpointer index;

  text = text ? text : "";
  if (g_hash_table_lookup_extended(writer->strings, text, NULL, &index))
    return GPOINTER_TO_UINT(index);
  /* pprof prints names to a terminal as they are. */
  printable = fw_printable(text);
  WRITE(writer, .n_strings = 1, .strings = &printable);
  g_hash_table_insert(writer->strings, g_strdup(text),
                      GUINT_TO_POINTER(g_hash_table_size(writer->strings)));
  return g_hash_table_size(writer->strings) - 1;
}

static void
write_frame(Writer *writer, const FwFrame *frame)
{
  const FwDso *dso = frame->symbol->dso;
  guint32 file = string(writer, frame->file), next = writer->functions.used + 1;
  guint32 id = fw_int_map_intern(&writer->functions, fw_pair(frame->symbol->id, file), next);
  Fw__Pprof__Line *line = MESSAGE(Line, .function = id, .line = frame->line);
  Fw__Pprof__Location *location = MESSAGE(Location, .id = frame->id, .mapping = dso ? dso->id : 0,
                                          .address = frame->address, .n_lines = 1, .lines = &line);

  if (id == next) {
    Fw__Pprof__Function *function =
        MESSAGE(Function, .id = id, .name = string(writer, frame->symbol->name), .file = file);

    WRITE(writer, .n_functions = 1, .functions = &function);
  }
  if (dso && !writer->has_dso[dso->id]) {
    Fw__Pprof__Mapping *mapping =
        MESSAGE(Mapping, .id = dso->id, .end = G_MAXUINT64, .path = string(writer, dso->path),
                .build_id = string(writer, dso->build_id), .has_functions = TRUE, .has_files = TRUE,
                .has_lines = TRUE);

    writer->has_dso[dso->id] = TRUE;
    WRITE(writer, .n_mappings = 1, .mappings = &mapping);
  }
  writer->has_frame[frame->id] = TRUE;
  WRITE(writer, .n_locations = 1, .locations = &location);
}

static void
write_bundle(Writer *writer, const FwStackGroup *bundle, FwWeight weight, double factor)
{
  const FwProfile *profile = writer->profile;
  const FwTask *task = &profile->tasks[bundle->group];
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint64));
  gint64 values[] = {(gint64)weight.samples,
                     factor == 1 ? (gint64)weight.cost : llround((double)weight.cost * factor)};
  Fw__Pprof__Label *labels[] = {
      MESSAGE(Label, .key = string(writer, "thread"),
              .text = string(writer, task->comm ? task->comm : FW_UNKNOWN)),
      MESSAGE(Label, .key = string(writer, "pid"), .number = task->pid),
      MESSAGE(Label, .key = string(writer, "tid"), .number = task->tid),
  };
  Fw__Pprof__Sample *sample = MESSAGE(Sample, .n_values = 2, .values = values,
                                      .n_labels = task->tid < 0 ? 1 : 3, .labels = labels);

  for (guint32 stack = bundle->stack; stack; stack = profile->stacks[stack].parent) {
    guint64 frame = profile->stacks[stack].frame;

    if (!writer->has_frame[frame])
      write_frame(writer, &profile->frames[frame]);
    g_array_append_val(frames, frame);
  }
  sample->n_locations = frames->len;
  sample->locations = (guint64 *)frames->data;
  WRITE(writer, .n_samples = 1, .samples = &sample);
}

/* Returns what a period is worth in the unit that it chose. pprof has only whole numbers. */
static double
write_heading(Writer *writer, const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  const char *date = fw_profile_meta(selection->profile, FW_META_DATE);
  g_autoptr(GDateTime) when = date ? g_date_time_new_from_iso8601(date, NULL) : NULL;
  g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection);
  double ns = fw_event_nanoseconds(event);
  gboolean is_fraction = !ns && event->scale != floor(event->scale);
  g_autofree char *unit =
      ns ? g_strdup("nanoseconds")
         : g_strconcat(is_fraction ? "nano" : "", event->unit ? event->unit : "count", NULL);
  Fw__Pprof__Quantity *quantities[] = {
      MESSAGE(Quantity, .name = string(writer, "samples"), .unit = string(writer, "count")),
      MESSAGE(Quantity, .name = string(writer, event->name), .unit = string(writer, unit)),
  };

  WRITE(writer, .n_quantities = 2, .quantities = quantities,
        .time_ns = when ? (gint64)((guint64)g_date_time_to_unix(when) * 1000000000) : 0,
        .duration_ns = (gint64)(selection->profile->end_ns - selection->profile->start_ns));
  if (*selection->filter)
    g_ptr_array_add(warnings, g_strconcat("filter: ", selection->filter, NULL));
  for (guint i = 0; i < warnings->len; i++) {
    gint64 comment = string(writer, warnings->pdata[i]);

    WRITE(writer, .n_comments = 1, .comments = &comment);
  }
  return ns ? ns : event->scale * (is_fraction ? 1e9 : 1);
}

void
fw_write_pprof(const FwSelection *selection, FILE *out)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint8 *has_frame = g_new0(guint8, profile->n_frames);
  g_autofree guint8 *has_dso = g_new0(guint8, profile->n_dsos);
  g_autofree guint32 *tasks = g_new(guint32, profile->n_tasks);
  Writer writer = {{append}, .out = out, profile, strings, has_frame, has_dso};
  g_auto(FwStackGroups) bundles = {NULL};
  g_autofree FwWeight *weights = NULL;
  double factor;

  for (guint32 id = 0; id < profile->n_tasks; id++)
    tasks[id] = id;
  bundles = fw_stack_groups_find(profile, tasks);
  weights = fw_selection_weigh(selection, bundles.of_sample, bundles.list->len);
  /* 16 more window bits ask for gzip's framing. */
  deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
               Z_DEFAULT_STRATEGY);
  string(&writer, "");
  factor = write_heading(&writer, selection);
  for (guint i = 0; i < bundles.list->len; i++)
    if (weights[i].samples)
      write_bundle(&writer, &g_array_index(bundles.list, FwStackGroup, i), weights[i], factor);
  compress_bytes(&writer, NULL, 0, Z_FINISH);
  deflateEnd(&writer.gzip);
  fw_int_map_clear(&writer.functions);
}
