/* Finds the objects that the start of a watchpoint's text names. Private to this folder. One thread
 * at a time for each image. */
#pragma once

#include "client/image.h"

/* An object that a name means. */
typedef struct {
  FwModule *module;
  const FwObject *object;
} FwNamed;

/* Why a name was not found. */
typedef enum {
  FW_MISS_FOR_GOOD, /* it is there but cannot be watched, or looks like a slip */
  FW_MISS_UNKNOWN,  /* nothing in the image is like it */
  FW_MISS_LIBRARY,  /* it is said to be in a binary that the image lacks */
} FwMiss;

typedef struct {
  GArray *found; /* FwNamed: one variable, or the copies and overloads of one function */
  char *name;    /* without its qualifier */
  char *rest;    /* the path and the offset */
  FwMiss miss;   /* after a failure */
} FwLookup;

void fw_lookup_clear(FwLookup *lookup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwLookup, fw_lookup_clear)

/* @text is squeezed, and has the form [QUALIFIER:]OBJECT[#NUMBER][PATH][+OFFSET]. */
gboolean fw_image_look_up(FwImage *image, const char *text, FwLookup *lookup, GError **error);
