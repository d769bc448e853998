/* A sample has the address of its data in the process, and a binary knows its own addresses. The
 * two differ by the binary's bias, which a session does not store. But any sample that was running
 * in the binary shows it, as the difference between its instruction's address and that of its
 * frame.
 *
 * A process that executes another program has other biases from then on. So each sample goes by the
 * latest that was seen, and a new name is taken only if it agrees with the old one. */
#include "naming/data.h"

#include "base/int-map.h"
#include "model/data-set.h"

/* A bias is a whole number of these. */
#define PAGE_BYTES 4096ULL

struct FwDataRenamer {
  const FwProfile *profile;
  FwBinary *const *binaries;
  GArray *biases;        /* guint64 */
  FwIntMap bias_numbers; /* from a process and a binary to 1 + an index in @biases */
  GHashTable *names;     /* a set of FwData */
};

static gboolean
may_improve(const FwData *data)
{
  return data->kind == FW_DATA_BINARY || (data->kind == FW_DATA_VARIABLE && !data->type);
}

gboolean
fw_data_may_improve(const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_data; id++)
    if (may_improve(&profile->data[id]))
      return TRUE;
  return FALSE;
}

static guint64
bias_key(const FwProfile *profile, guint32 sample, guint32 dso_id)
{
  return fw_pair(fw_profile_task(profile, sample)->pid, dso_id);
}

static void
note_bias(FwDataRenamer *renamer, guint32 sample, gboolean replaces)
{
  const FwProfile *profile = renamer->profile;
  const FwFrame *frame = &profile->frames[profile->stacks[profile->stack[sample]].frame];
  guint64 address, bias;
  guint32 dso_id, number;

  if (profile->stack[sample] == 0 || !frame->symbol->dso ||
      !fw_profile_has(profile, sample, FW_FIELD_IP))
    return;
  dso_id = frame->symbol->dso - profile->dsos;
  if (!renamer->binaries[dso_id])
    return;
  address = frame->address;
  if (!frame->symbol->dso->was_read)
    address = fw_binary_site(renamer->binaries[dso_id], address)->frame.address;
  /* The frame of a trap is one byte before its instruction, which this rounds away. */
  bias = (fw_profile_value(profile, sample, FW_FIELD_IP) - address) / PAGE_BYTES * PAGE_BYTES;

  number = fw_int_map_intern(&renamer->bias_numbers, bias_key(profile, sample, dso_id),
                             renamer->biases->len + 1);
  if (number > renamer->biases->len)
    g_array_append_val(renamer->biases, bias);
  else if (replaces)
    g_array_index(renamer->biases, guint64, number - 1) = bias;
}

FwDataRenamer *
fw_data_renamer_new(const FwProfile *profile, FwBinary *const *binaries)
{
  FwDataRenamer *renamer = g_new(FwDataRenamer, 1);

  *renamer = (FwDataRenamer){
      .profile = profile,
      .binaries = binaries,
      .biases = g_array_new(FALSE, FALSE, sizeof(guint64)),
      .names = fw_data_set_new(),
  };
  /* Another binary's code may use a variable before any of its own binary's has run. */
  for (guint32 sample = 0; sample < profile->n_samples && profile->datum; sample++)
    note_bias(renamer, sample, FALSE);
  return renamer;
}

void
fw_data_renamer_free(FwDataRenamer *renamer)
{
  g_array_unref(renamer->biases);
  fw_int_map_clear(&renamer->bias_numbers);
  g_hash_table_unref(renamer->names);
  g_free(renamer);
}

/* Whether @found, which is from @dso, is the same data as @old, and says more. */
static gboolean
is_better(const FwData *found, const FwDso *dso, const FwData *old)
{
  g_autofree char *placeholder = NULL;

  if (found->kind != FW_DATA_VARIABLE)
    return FALSE;
  if (old->kind == FW_DATA_VARIABLE)
    return found->type && found->size == old->size && strcmp(found->object, old->object) == 0;
  placeholder = g_strdup_printf("[%s]", dso->name);
  return strcmp(placeholder, old->object) == 0;
}

guint32
fw_data_renamer_improve(FwDataRenamer *renamer, guint32 index, FwSample *sample)
{
  const FwProfile *profile = renamer->profile;
  guint64 address = sample->values.slot[FW_FIELD_ADDR];

  if (!sample->data)
    return 0;
  note_bias(renamer, index, TRUE);
  if (!may_improve(sample->data))
    return 0;
  for (guint32 id = 1; id < profile->n_dsos; id++) {
    guint32 number = fw_int_map_get(&renamer->bias_numbers, bias_key(profile, index, id));
    guint64 offset = 0;
    FwData found;

    if (number == 0 ||
        !fw_binary_data(renamer->binaries[id], g_array_index(renamer->biases, guint64, number - 1),
                        address, &found, &offset))
      continue;
    if (is_better(&found, &profile->dsos[id], sample->data)) {
      sample->data = fw_data_set_add(renamer->names, &found);
      fw_values_set(&sample->values, FW_FIELD_DATA_OFFSET, offset);
      return id;
    }
  }
  return 0;
}
