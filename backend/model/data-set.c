#include "model/data-set.h"

/* Text is interned, so its pointers can be compared and hashed. */
static gboolean
data_equal(gconstpointer first, gconstpointer second)
{
  const FwData *a = first;
  const FwData *b = second;

  return a->object == b->object && a->path == b->path && a->rest == b->rest && a->base == b->base &&
         a->stride == b->stride && a->size == b->size && a->kind == b->kind && a->type == b->type;
}

static guint
hash_data(gconstpointer key)
{
  const FwData *data = key;
  guint hash = g_direct_hash(data->object);

  hash = hash * 31 + g_direct_hash(data->path);
  hash = hash * 31 + g_direct_hash(data->rest);
  return hash + g_int64_hash(&data->base) + g_int64_hash(&data->size);
}

GHashTable *
fw_data_set_new(void)
{
  return g_hash_table_new_full(hash_data, data_equal, g_free, NULL);
}

FwData *
fw_data_set_add(GHashTable *set, const FwData *data)
{
  FwData *shared = g_hash_table_lookup(set, data);

  if (!shared) {
    shared = g_memdup2(data, sizeof *data);
    g_hash_table_add(set, shared);
  }
  return shared;
}
