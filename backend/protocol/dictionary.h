/* Copies between a struct and an a{sv}, by a table of its members. Private to this folder. */
#pragma once

#include "base/base.h"

#include <gio/gunixfdlist.h>

typedef enum {
  FW_ENTRY_TEXT, /* left out when NULL */
  FW_ENTRY_BOOLEAN,
  FW_ENTRY_UINT32,
  FW_ENTRY_UINT64,
  FW_ENTRY_DOUBLE,
  FW_ENTRY_FD,     /* left out when -1 */
  FW_ENTRY_CHOICE, /* an enum, as one of @choices */
  FW_ENTRY_OTHER,  /* a known key that the caller reads and writes itself */
} FwEntryType;

/* A table ends with a NULL key. */
typedef struct {
  const char *key;
  FwEntryType type;
  gsize offset;               /* of the member in its struct */
  const char *const *choices; /* the names of an enum's values in order, then NULL */
} FwEntry;

void fw_dictionary_write(GVariantBuilder *builder, const FwEntry *table, gconstpointer source,
                         GUnixFDList *fds);

/* Reports that @key has a wrong value, and returns FALSE. */
gboolean fw_dictionary_refuse(const char *key, GError **error);

/* An unknown key is an error: ignoring it would record something other than what was asked. */
gboolean fw_dictionary_read(GVariant *dictionary, const FwEntry *table, gpointer target,
                            GUnixFDList *fds, GError **error);
