#include "model/code-map.h"

/* A packed map is a GVariant with the texts, the lines, the calls and the labels. Its numbers are
 * little-endian, as every host is. */
#define LINE_TYPE "(uuuu)"
#define CALL_TYPE "(uuuu)"
#define LABEL_TYPE "(uu)"
#define MAP_TYPE "(asa" LINE_TYPE "a" CALL_TYPE "a" LABEL_TYPE ")"
enum { TEXTS, LINES, CALLS, LABELS, N_PARTS };

FwCodeMap *
fw_code_map_new(void)
{
  FwCodeMap *map = g_new(FwCodeMap, 1);

  *map = (FwCodeMap){
      .texts = g_ptr_array_new_with_free_func(g_free),
      .numbers = g_hash_table_new(g_str_hash, g_str_equal),
      .lines = g_array_new(FALSE, TRUE, sizeof(FwCodeLine)),
      .calls = g_array_new(FALSE, TRUE, sizeof(FwInlinedCall)),
      .labels = g_array_new(FALSE, TRUE, sizeof(FwCodeLabel)),
  };
  g_ptr_array_add(map->texts, g_strdup(""));
  g_array_set_size(map->calls, 1);
  return map;
}

void
fw_code_map_free(FwCodeMap *map)
{
  g_hash_table_unref(map->numbers);
  g_ptr_array_unref(map->texts);
  g_array_unref(map->lines);
  g_array_unref(map->calls);
  g_array_unref(map->labels);
  g_free(map);
}

guint32
fw_code_map_add_text(FwCodeMap *map, const char *text)
{
  guint32 number;

  if (!text)
    return 0;
  number = GPOINTER_TO_UINT(g_hash_table_lookup(map->numbers, text));
  if (number == 0) {
    number = map->texts->len;
    g_ptr_array_add(map->texts, g_strdup(text));
    g_hash_table_insert(map->numbers, map->texts->pdata[number], GUINT_TO_POINTER(number));
  }
  return number;
}

static GVariant *
pack_array(const char *type, GArray *array)
{
  return g_variant_new_fixed_array(G_VARIANT_TYPE(type), array->data, array->len,
                                   g_array_get_element_size(array));
}

GBytes *
fw_code_map_pack(const FwCodeMap *map)
{
  g_autoptr(GVariant) whole = NULL;
  GVariant *parts[N_PARTS];

  if (map->lines->len == 0 && map->labels->len == 0)
    return NULL;
  parts[TEXTS] = g_variant_new_strv((const char *const *)map->texts->pdata, map->texts->len);
  parts[LINES] = pack_array(LINE_TYPE, map->lines);
  parts[CALLS] = pack_array(CALL_TYPE, map->calls);
  parts[LABELS] = pack_array(LABEL_TYPE, map->labels);
  whole = g_variant_ref_sink(g_variant_new_tuple(parts, N_PARTS));
  return g_variant_get_data_as_bytes(whole);
}

static void
unpack_array(GVariant *whole, guint part, GArray *array)
{
  g_autoptr(GVariant) packed = g_variant_get_child_value(whole, part);
  gsize length = 0;
  gconstpointer items = g_variant_get_fixed_array(packed, &length, g_array_get_element_size(array));

  g_array_set_size(array, 0);
  g_array_append_vals(array, items, length);
}

static void
unpack_texts(GVariant *whole, GPtrArray *texts)
{
  g_autoptr(GVariant) packed = g_variant_get_child_value(whole, TEXTS);
  g_autofree char **copies = g_variant_dup_strv(packed, NULL);

  g_ptr_array_set_size(texts, 0);
  for (guint i = 0; copies[i]; i++)
    g_ptr_array_add(texts, copies[i]);
}

static gboolean
has_valid_calls(const FwCodeMap *map)
{
  g_autofree guint *depths = g_new0(guint, map->calls->len);

  for (guint i = 1; i < map->calls->len; i++) {
    const FwInlinedCall *call = &g_array_index(map->calls, FwInlinedCall, i);

    if (call->parent >= i || call->file >= map->texts->len)
      return FALSE;
    if (call->name == 0 || call->name >= map->texts->len)
      return FALSE;
    depths[i] = depths[call->parent] + 1;
    if (depths[i] > FW_MAX_INLINE_DEPTH)
      return FALSE;
  }
  return map->calls->len > 0;
}

static gboolean
is_valid(const FwCodeMap *map)
{
  for (guint i = 0; i < map->lines->len; i++) {
    const FwCodeLine *line = &g_array_index(map->lines, FwCodeLine, i);

    if (line->file >= map->texts->len || line->call >= map->calls->len)
      return FALSE;
  }
  for (guint i = 0; i < map->labels->len; i++)
    if (g_array_index(map->labels, FwCodeLabel, i).name >= map->texts->len)
      return FALSE;
  return has_valid_calls(map);
}

FwCodeMap *
fw_code_map_unpack(GBytes *packed)
{
  g_autoptr(FwCodeMap) map = fw_code_map_new();
  g_autoptr(GVariant) whole = NULL;

  if (!packed)
    return g_steal_pointer(&map);
  whole = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(MAP_TYPE), packed, FALSE));
  if (!g_variant_is_normal_form(whole))
    return g_steal_pointer(&map);
  unpack_texts(whole, map->texts);
  unpack_array(whole, LINES, map->lines);
  unpack_array(whole, CALLS, map->calls);
  unpack_array(whole, LABELS, map->labels);
  return is_valid(map) ? g_steal_pointer(&map) : fw_code_map_new();
}
