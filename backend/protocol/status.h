/* How a recording stands, as the recorder tells the helper and the helper tells the client. */
#pragma once

#include "model/event.h"

typedef struct {
  guint64 elapsed_ns;
  GPtrArray *events; /* FwEvent, with names and counts only */
  GPtrArray *notes;
  GError *error; /* why it did not start or ended early; or NULL */
} FwStatus;

FwStatus *fw_status_new(void);
void fw_status_free(FwStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwStatus, fw_status_free)

/* A floating a{sv}. */
GVariant *fw_status_write(const FwStatus *status);
/* Skips whatever it does not know. */
FwStatus *fw_status_read(GVariant *dictionary);

/* The counts of all events, added up. */
FwCounts fw_status_total(const FwStatus *status);
