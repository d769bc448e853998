/* The object's type is unfolded into rows, one for each member at any depth, with rows for the
 * holes between them. An array is entered once, for its first element. Each sample then walks the
 * type from its offset in the object, and is added to every member that it overlaps. So an access
 * that spans fields counts for each of them, as does one to bytes that a union or bit fields share.
 *
 * If the user named a part of the object, all rows are still filled, and the others are then cut
 * away. Where cache lines fall is learnt from the samples' addresses. */
#include "analysis/memory/layout.h"

#include "analysis/memory/memory.h"
#include "base/int-map.h"
#include "base/text.h"

#define STRING_CHUNK_BYTES 1024

/* A block of unknown type is cut into at most this many stretches, of at least a word. */
#define MAX_STRETCHES 64
#define LEAST_STRETCH_BYTES 8

/* What a row needs while it is filled. */
typedef struct {
  guint parent;
  guint first_member;  /* where its members start in @member_rows */
  guint32 last_sample; /* 1 + the last that it was given */
  guint32 last_task;
} Links;

typedef struct {
  FwLayout *layout;
  const FwType *type;
  GArray *links;       /* Links, one for each row */
  GArray *member_rows; /* guint: the row of each member of each struct */
  GString *path;
  FwIntMap threads; /* the pairs of a row and a thread that were seen */
  guint32 sample;   /* the one that is being added */
} Builder;

static void
builder_clear(Builder *builder)
{
  g_array_unref(builder->links);
  g_array_unref(builder->member_rows);
  g_string_free(builder->path, TRUE);
  fw_int_map_clear(&builder->threads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static Links *
links_of(const Builder *builder, guint row)
{
  return &g_array_index(builder->links, Links, row);
}

guint
fw_layout_row_end(const FwLayout *layout, guint index)
{
  guint depth = fw_layout_row(layout, index)->depth;
  guint end = index + 1;

  while (end < layout->rows->len && fw_layout_row(layout, end)->depth > depth)
    end++;
  return end;
}

/* Rows */

static FwType *
make_stretches(FwLayout *layout)
{
  static FwType bytes = {.name = ""};
  guint64 size = MIN(layout->object.size, FW_MAX_TYPE_BYTES);
  guint64 step = LEAST_STRETCH_BYTES;
  FwType *type = g_new(FwType, 1);

  while (step * MAX_STRETCHES < size)
    step *= 2;
  *type = (FwType){
      .name = "",
      .kind = FW_TYPE_KIND_STRUCT,
      .size = size,
      .members = g_new(FwMember, MAX_STRETCHES),
      .n_members = (size + step - 1) / step,
  };
  for (guint32 i = 0; i < type->n_members; i++) {
    g_autofree char *name = g_strdup_printf("+%" G_GUINT64_FORMAT, i * step);

    type->members[i] = (FwMember){
        .name = g_string_chunk_insert(layout->strings, name),
        .type = &bytes,
        .offset = i * step,
        .size = MIN(step, size - i * step),
    };
  }
  return type;
}

static guint
add_row(Builder *builder, guint parent, FwLayoutRow row)
{
  GArray *rows = builder->layout->rows;
  Links links = {.parent = parent};

  row.path = g_string_chunk_insert_const(builder->layout->strings, builder->path->str);
  g_array_append_val(rows, row);
  g_array_append_val(builder->links, links);
  return rows->len - 1;
}

/* @start and @end count from the start of the row @parent. */
static void
add_gap(Builder *builder, guint parent, FwLayoutKind kind, guint64 start, guint64 end)
{
  const FwLayoutRow *outer = fw_layout_row(builder->layout, parent);

  if (start < end)
    add_row(builder, parent,
            (FwLayoutRow){
                .kind = kind,
                .depth = outer->depth + 1,
                .offset = outer->offset + start,
                .size = end - start,
            });
}

/* The size of the row, or of one element if it is an array. */
static guint64
element_size(const FwLayoutRow *row)
{
  return row->type->element ? fw_type_innermost(row->type)->size : row->size;
}

static void
add_members(Builder *builder, guint parent)
{
  const FwLayoutRow outer = *fw_layout_row(builder->layout, parent);
  const FwType *type = fw_type_innermost(outer.type);
  guint first_member = builder->member_rows->len;
  gsize path_length = builder->path->len;
  guint64 covered = 0;

  links_of(builder, parent)->first_member = first_member;
  g_array_set_size(builder->member_rows, first_member + type->n_members);
  for (guint32 i = 0; i < type->n_members; i++) {
    const FwMember *member = &type->members[i];
    guint row;

    add_gap(builder, parent, FW_LAYOUT_HOLE, covered, member->offset);
    covered = MAX(covered, member->offset + member->size);
    fw_field_path_append(builder->path, member);
    row = add_row(builder, parent,
                  (FwLayoutRow){
                      .kind = FW_LAYOUT_FIELD,
                      .depth = outer.depth + 1,
                      .member = member,
                      .type = member->type,
                      .offset = outer.offset + member->offset,
                      .size = member->size,
                  });
    g_array_index(builder->member_rows, guint, first_member + i) = row;
    add_members(builder, row);
    g_string_truncate(builder->path, path_length);
  }
  if (type->n_members > 0)
    add_gap(builder, parent, FW_LAYOUT_PADDING, covered, element_size(&outer));
}

/* The part that the user named */

/* Turns ".slots[42].next" into "slots.next". An offset such as "+8" means the object itself. */
static char *
field_path_of(const char *typed)
{
  GString *path = g_string_new(NULL);
  gboolean is_in_index = FALSE;

  for (const char *at = typed; *at && *at != '+'; at++) {
    if (*at == '[' || *at == ']')
      is_in_index = *at == '[';
    else if (!is_in_index && (*at != '.' || path->len > 0))
      g_string_append_c(path, *at);
  }
  return g_string_free(path, FALSE);
}

static gboolean
fail_unknown_field(const FwLayout *layout, const char *path, GError **error)
{
  g_autoptr(GString) names = g_string_new(NULL);
  g_autofree char *object = fw_printable(layout->name);
  g_autofree char *field = fw_printable(path);
  g_autofree char *list = NULL;

  for (guint i = 1; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (row->member && *row->member->name && !strchr(row->path, '.'))
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", row->path);
  }
  if (names->len == 0 || layout->stretches)
    return fw_fail(error, FW_ERROR_EVENT, _("“%s” has no named fields. Leave out “%s”."), object,
                   field);
  list = fw_printable(names->str);
  return fw_fail(error, FW_ERROR_EVENT, _("%s has no field “%s”. Its fields are: %s."), object,
                 field, list);
}

/* Finds the row to show as the whole. A field that has none inside it means the struct around it.
 */
static gboolean
find_whole(const Builder *builder, const char *typed, guint *whole, GError **error)
{
  const FwLayout *layout = builder->layout;
  g_autofree char *path = field_path_of(typed);
  guint found = 0;

  *whole = 0;
  if (*path == '\0')
    return TRUE;
  for (guint i = 1; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (!row->member || *row->member->name == '\0' || g_ascii_strcasecmp(row->path, path) != 0)
      continue;
    if (found == 0 || strcmp(row->path, path) == 0)
      found = i;
  }
  if (found == 0)
    return fail_unknown_field(layout, path, error);
  if (fw_layout_row_end(layout, found) == found + 1)
    found = links_of(builder, found)->parent;
  while (found != 0 && *fw_layout_row(layout, found)->member->name == '\0')
    found = links_of(builder, found)->parent;
  *whole = found;
  return TRUE;
}

/* Keeps only the row @whole and those inside it. */
static void
cut_to(FwLayout *layout, guint whole)
{
  FwLayoutRow outer = *fw_layout_row(layout, whole);

  g_array_set_size(layout->rows, fw_layout_row_end(layout, whole));
  g_array_remove_range(layout->rows, 0, whole);
  for (guint i = 0; i < layout->rows->len; i++) {
    fw_layout_row(layout, i)->depth -= outer.depth;
    fw_layout_row(layout, i)->offset -= outer.offset;
  }
  fw_layout_row(layout, 0)->kind = FW_LAYOUT_WHOLE;
  fw_layout_row(layout, 0)->size = element_size(&outer);
  if (whole != 0) {
    g_autofree char *name = g_strconcat(layout->name, ".", outer.path, NULL);

    layout->name = g_string_chunk_insert(layout->strings, name);
  }
}

/* Samples */

static void
add_to_row(Builder *builder, guint index)
{
  const FwSelection *selection = builder->layout->selection;
  const FwProfile *profile = selection->profile;
  FwLayoutRow *row = fw_layout_row(builder->layout, index);
  Links *links = links_of(builder, index);
  guint32 sample = builder->sample;
  guint64 cost = fw_selection_cost(selection, sample);
  guint32 task = fw_profile_task_id(profile, sample);

  if (links->last_sample == sample + 1)
    return;
  links->last_sample = sample + 1;
  fw_weight_add(&row->all, (FwWeight){.samples = 1, .cost = cost});
  row->costs[fw_access_class(fw_profile_data_src(profile, sample))] += cost;
  fw_level_mix_add(&row->levels, selection, sample);

  if (links->last_task != task) {
    gsize n_known = builder->threads.used;

    links->last_task = task;
    fw_int_map_intern(&builder->threads, fw_pair(index, profile->tasks[task].tid), TRUE);
    if (builder->threads.used > n_known)
      row->n_threads++;
  }
}

static gsize
add_to_member(gsize outer, const FwType *owner, guint32 index, gpointer data)
{
  Builder *builder = data;
  guint slot = links_of(builder, outer)->first_member + index;
  guint row = g_array_index(builder->member_rows, guint, slot);

  add_to_row(builder, row);
  return row;
}

/* Turns an @offset in the object into one in the row @index, or in an element of it. FALSE if it is
 * outside. */
static gboolean
fold_into(const Builder *builder, guint index, guint64 *offset)
{
  const FwLayoutRow *row = fw_layout_row(builder->layout, index);

  if (index != 0) {
    if (!fold_into(builder, links_of(builder, index)->parent, offset))
      return FALSE;
    if (*offset < row->member->offset)
      return FALSE;
    *offset -= row->member->offset;
    if (row->size > 0 && *offset >= row->size)
      return FALSE;
  }
  if (row->type->element)
    *offset %= element_size(row);
  return TRUE;
}

static void
add_samples(Builder *builder, guint whole)
{
  FwLayout *layout = builder->layout;
  const FwSelection *selection = layout->selection;
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    const FwData *data = fw_profile_data(profile, sample);
    guint64 offset, n_bytes;

    /* A profile interns its strings. */
    if (!data || data->object != layout->object.data->object)
      continue;
    if (data->type != layout->object.data->type ||
        !fw_profile_has(profile, sample, FW_FIELD_DATA_OFFSET)) {
      layout->other_cost += fw_selection_cost(selection, sample);
      continue;
    }
    offset = fw_profile_value(profile, sample, FW_FIELD_DATA_OFFSET);
    /* A stretch has the accesses that begin in it, as its filter does. */
    n_bytes = layout->stretches ? 1 : fw_profile_value(profile, sample, FW_FIELD_ACCESS_SIZE);
    builder->sample = sample;
    add_to_row(builder, 0);
    fw_type_visit(builder->type, offset, n_bytes, add_to_member, builder);
    if (fold_into(builder, whole, &offset)) {
      guint64 whole_address = fw_profile_value(profile, sample, FW_FIELD_ADDR) - offset;

      layout->starts |= 1ULL << (whole_address % FW_LINE_BYTES);
    }
  }
  layout->start = layout->starts ? __builtin_ctzll(layout->starts) : 0;
}

/* Verdicts */

static void
mark_tiles(FwLayout *layout)
{
  guint index = 0;

  while (index < layout->rows->len) {
    FwLayoutRow *row = fw_layout_row(layout, index);
    guint end = fw_layout_row_end(layout, index);

    row->is_tile = end == index + 1 || fw_type_innermost(row->type)->kind == FW_TYPE_KIND_UNION;
    index = row->is_tile ? end : index + 1;
  }
}

static void
judge_heat(FwLayout *layout)
{
  guint64 greatest = 0;

  for (guint i = 0; i < layout->rows->len; i++)
    if (fw_layout_row(layout, i)->is_tile)
      greatest = MAX(greatest, fw_layout_row(layout, i)->all.cost);
  for (guint i = 0; i < layout->rows->len; i++) {
    FwLayoutRow *row = fw_layout_row(layout, i);

    if (row->all.samples == 0)
      row->heat = FW_FIELD_IS_UNSAMPLED;
    else if ((double)row->all.cost < FW_HOT_FIELD_PART * (double)greatest)
      row->heat = FW_FIELD_IS_COLD;
    else
      row->heat = FW_FIELD_IS_HOT;
  }
}

static gboolean
fill(FwLayout *layout, const char *path, GError **error)
{
  g_auto(Builder) builder = {
      .layout = layout,
      .type = layout->stretches ? layout->stretches : layout->object.data->type,
      .links = g_array_new(FALSE, FALSE, sizeof(Links)),
      .member_rows = g_array_new(FALSE, TRUE, sizeof(guint)),
      .path = g_string_new(NULL),
  };
  guint whole;

  add_row(&builder, 0, (FwLayoutRow){.type = builder.type, .size = builder.type->size});
  add_members(&builder, 0);
  if (!find_whole(&builder, path, &whole, error))
    return FALSE;
  add_samples(&builder, whole);
  cut_to(layout, whole);
  mark_tiles(layout);
  judge_heat(layout);
  return TRUE;
}

FwLayout *
fw_layout_new(FwSelection *given, FwLayoutOptions options, GError **error)
{
  g_autoptr(FwLayout) layout = g_new0(FwLayout, 1);
  g_autofree char *path = NULL;
  gboolean is_found;

  layout->selection = fw_selection_for_memory(given);
  layout->rows = g_array_new(FALSE, FALSE, sizeof(FwLayoutRow));
  layout->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
  if (!options.object && options.may_choose)
    is_found = fw_layout_object_choose(layout->selection, &layout->object, error);
  else
    is_found =
        fw_layout_object_find(layout->selection, options.object, &layout->object, &path, error);
  if (!is_found)
    return NULL;

  layout->name = layout->object.data->object;
  if (!layout->object.data->type)
    layout->stretches = make_stretches(layout);
  if (!fill(layout, path ? path : "", error))
    return NULL;
  return g_steal_pointer(&layout);
}

void
fw_layout_free(FwLayout *layout)
{
  if (layout->stretches)
    g_free(layout->stretches->members);
  g_free(layout->stretches);
  g_array_unref(layout->rows);
  g_string_chunk_free(layout->strings);
  fw_selection_unref(layout->selection);
  g_free(layout);
}
