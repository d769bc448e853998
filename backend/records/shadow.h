/* A copy of one process's watched bytes, as its hits left them. It knows each byte or does not, and
 * a zeroed one knows none. One thread at a time. */
#pragma once

#include "model/watch.h"

/* A longer range has no shadow. */
#define FW_SHADOW_BYTES 64

typedef struct {
  guint8 bytes[FW_SHADOW_BYTES];
  guint64 known;   /* a bit for each byte */
  guint64 skipped; /* the probe's count when this was last discarded */
} FwShadow;

/* Some of the watched bytes, at most a word of them, and what they hold. */
typedef struct {
  guint64 address;
  guint size;
  guint64 bytes;
} FwElement;

void fw_shadow_write(FwShadow *shadow, const FwWatch *watch, const FwElement *element);
void fw_shadow_forget(FwShadow *shadow, const FwWatch *watch, const FwElement *element);

/* Fills in @element's bytes. FALSE unless all of them are known. */
gboolean fw_shadow_read(const FwShadow *shadow, const FwWatch *watch, FwElement *element);
