/* Watchpoints: what is watched, and what its values mean. Any thread. */
#pragma once

#include "base/base.h"
#include "model/values.h"

#define FW_DEBUG_REGISTERS 4

/* The kernel's numbers. */
typedef enum {
  FW_ACCESS_READ = 1,
  FW_ACCESS_WRITE,
  FW_ACCESS_BOTH,
  FW_ACCESS_EXECUTE
} FwAccessKind;

typedef enum { FW_VALUE_HEX, FW_VALUE_SIGNED, FW_VALUE_UNSIGNED, FW_VALUE_REAL } FwValueType;

/* By their numbers, then NULL. */
extern const char *const fw_access_names[], *const fw_value_type_names[];

typedef struct {
  FwAccessKind access; /* 0 if the event is no watchpoint */
  guint64 address, length;
  FwValueType type;
  guint32 value_bytes; /* of the variable, or of each element of an array; 0 for anything else */
  char *object;        /* its name, or NULL */
  char *labels;        /* of an enumeration or a boolean, as " 0=OFF 1=ON "; or NULL */
} FwWatch;

void fw_watch_copy(FwWatch *copy, const FwWatch *watch);
void fw_watch_clear(FwWatch *watch);

static inline gboolean
fw_watch_has_values(const FwWatch *watch)
{
  return watch->access && watch->access != FW_ACCESS_EXECUTE;
}

/* Whether all of it is one number. */
static inline gboolean
fw_watch_is_scalar(const FwWatch *watch)
{
  return fw_watch_has_values(watch) && watch->value_bytes == watch->length;
}

/* Such as "writes to [0x1000, 0x1010), 16 bytes". */
char *fw_watch_describe(const FwWatch *watch);

/* A value is kept in 64 bits that order like a signed number, unless its type is hex or unsigned.
 */
guint64 fw_value_from_bytes(FwValueType type, guint64 bytes, guint n_bytes);
guint64 fw_value_from_real(double real);
double fw_value_to_real(FwValueType type, guint64 value);

/* For people, with its label. It never follows the locale, so that it can be pasted into a filter.
 */
char *fw_value_format(const FwWatch *watch, guint64 value);

/* "instruction", "memory" or "memory, uncertain", translated. */
const char *fw_value_source_describe(guint64 source);
