/* Resolves and completes the name of a watchpoint. One thread at a time for each image.
 *
 * A name has the form [*…|&][QUALIFIER:]OBJECT[PATH][+OFFSET]. The qualifier is a binary or a
 * source file, and the path is a series of ".member", "->member" and "[index]". */
#pragma once

#include "client/watch-names.h"
#include "model/event.h"

/* The way from a variable to the watched bytes. */
typedef struct {
  guint64 start;                    /* the address of the first pointer, or else of the bytes */
  guint64 offsets[FW_MAX_POINTERS]; /* to add to the value of each pointer */
  guint pointer_bytes;
} FwChain;

typedef struct {
  guint most_registers; /* for the copies of a function; set by the caller */
  FwChain chain;
  const char *library;    /* the name of the one that has it, or NULL for the program */
  gboolean is_unfinished; /* the loader may still choose a version of the function */
  FwMiss miss;            /* after a failure */
} FwResolution;

/* Gives a watchpoint from fw_watch_parse_name() its range, type and registers. Behind pointers, the
 * range is only an example. */
gboolean fw_image_resolve(FwImage *image, FwEventSpec *spec, FwResolution *resolution,
                          GError **error);

/* Up to @most of the program's own names, or members, that @typed may be the beginning of. */
GPtrArray *fw_image_complete(FwImage *image, const char *typed, guint most);
