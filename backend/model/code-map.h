/* What debug information and symbols say about one function's instructions: their source lines, the
 * calls that were inlined, and the names of what they refer to.
 *
 * A session holds each map as one packed value, which is unpacked only when its function is shown.
 * So the maps add next to nothing to the time that loading takes. One thread at a time. */
#pragma once

#include "base/base.h"

/* No chain of inlined calls is longer. */
#define FW_MAX_INLINE_DEPTH 256

/* In all of these, a file or a name is the number of a text, and a call is an index in `calls`.
 * Number 0 means none. */

/* It holds from @offset in the function up to the offset of the next. */
typedef struct {
  guint32 offset;
  guint32 file, line;
  guint32 call; /* the innermost around these instructions */
} FwCodeLine;

typedef struct {
  guint32 parent;     /* the call that it is in, which comes earlier */
  guint32 name;       /* of the function that is called */
  guint32 file, line; /* of the call */
} FwInlinedCall;

/* What the instruction at @offset calls, jumps to or accesses outside the function. */
typedef struct {
  guint32 offset;
  guint32 name;
} FwCodeLabel;

typedef struct {
  GPtrArray *texts;
  GHashTable *numbers; /* of the texts that were added */
  GArray *lines;       /* FwCodeLine, by offset */
  GArray *calls;       /* FwInlinedCall */
  GArray *labels;      /* FwCodeLabel, by offset */
} FwCodeMap;

FwCodeMap *fw_code_map_new(void);
void fw_code_map_free(FwCodeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwCodeMap, fw_code_map_free)

/* The number of @text, which is valid UTF-8 or NULL. */
guint32 fw_code_map_add_text(FwCodeMap *map, const char *text);

/* NULL for number 0. */
static inline const char *
fw_code_map_text(const FwCodeMap *map, guint32 number)
{
  return number ? map->texts->pdata[number] : NULL;
}

/* NULL if the map says nothing. */
GBytes *fw_code_map_pack(const FwCodeMap *map);

/* @packed is untrusted, and may be NULL. Every number in the result is valid. If one was not, the
 * result is an empty map. */
FwCodeMap *fw_code_map_unpack(GBytes *packed);
