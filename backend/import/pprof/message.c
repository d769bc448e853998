#include "import/pprof/message.h"

#include <stdlib.h>

/* Two bytes of input can ask for a hundred of memory. */
#define MAX_UNPACKED_BYTES (4ULL << 30)
/* What malloc() needs beside each block, roughly. */
#define BLOCK_OVERHEAD_BYTES 16

#define N_JUDGED_FIELDS 4
#define LAST_FIELD 15
#define WIRE_TYPE_BITS 3
#define WIRE_VARINT 0
#define WIRE_LENGTH 2
#define VARINT_MORE 0x80

gboolean
fw_pprof_fail_damaged(const char *name, const char *cause, GError **error)
{
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” is a damaged pprof profile: %s. Copy it again in binary mode, and check "
                   "that the program finished writing it."),
                 name, cause);
}

static void *
allocate(void *data, size_t size)
{
  guint64 *n_bytes = data;

  *n_bytes += size + BLOCK_OVERHEAD_BYTES;
  return *n_bytes <= MAX_UNPACKED_BYTES ? malloc(size) : NULL;
}

static void
release(void *data, void *block)
{
  free(block);
}

FwPprofMessage *
fw_pprof_message_unpack(const GString *bytes, const char *name, GError **error)
{
  guint64 n_bytes = 0;
  ProtobufCAllocator allocator = {.alloc = allocate, .free = release, .allocator_data = &n_bytes};
  FwPprofMessage *message =
      fw__pprof__profile__unpack(&allocator, bytes->len, (const guint8 *)bytes->str);

  if (!message && n_bytes > MAX_UNPACKED_BYTES)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("“%s” needs more than 4 GiB of memory to unpack. Make it smaller with "
                          "“pprof -proto -nodefraction=0.001”."),
                        name);
  if (!message)
    fw_pprof_fail_damaged(name, _("it is cut short, or has a field that cannot be read"), error);
  return message;
}

/* protobuf-c's own allocator calls free() too. */
void
fw_pprof_message_free(FwPprofMessage *message)
{
  fw__pprof__profile__free_unpacked(message, NULL);
}

static guint64
read_varint(const GString *bytes, gsize *offset)
{
  guint64 number = 0;

  for (guint shift = 0; shift < 64 && *offset < bytes->len; shift += 7) {
    guint8 byte = bytes->str[(*offset)++];

    number |= (guint64)(byte & ~VARINT_MORE) << shift;
    if (!(byte & VARINT_MORE))
      break;
  }
  return number;
}

static gboolean
has_control_character(const GString *bytes, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if ((guint8)bytes->str[i] < '\t')
      return TRUE;
  return FALSE;
}

/* The format has no magic number. But each field starts with a byte that has its number and its
 * type, and then says how long it is. Text can pass for a few of those by chance, but it lacks the
 * small numbers that a profile is full of. */
gboolean
fw_pprof_message_begins(const GString *start)
{
  gsize offset = 0;

  for (guint i = 0; i < N_JUDGED_FIELDS && offset < start->len; i++) {
    guint64 tag = read_varint(start, &offset);
    guint64 field = tag >> WIRE_TYPE_BITS;
    guint type = tag & ((1U << WIRE_TYPE_BITS) - 1);
    guint64 value = read_varint(start, &offset);

    if (field == 0 || field > LAST_FIELD || (type != WIRE_VARINT && type != WIRE_LENGTH))
      return FALSE;
    if (type == WIRE_LENGTH)
      offset += MIN(value, start->len - offset);
  }
  return has_control_character(start, offset);
}
