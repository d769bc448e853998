/* A flame graph of a session that is still being recorded or loaded. It takes about the same time
 * for any size of session, and says when it is an estimate. */
#pragma once

#include "analysis/calls/tree.h"
#include "ui/common/ui.h"

typedef struct {
  FwSelection *selection;
  FwTree *tree;
  guint one_in; /* how many samples each of its own stands for */
} FwPreview;

/* Any thread. NULL if the session has no samples, or cannot be read. */
FwPreview *fw_preview_load(const char *path);
void fw_preview_free(FwPreview *preview);

#define FW_TYPE_FLAME_PREVIEW (fw_flame_preview_get_type())
G_DECLARE_FINAL_TYPE(FwFlamePreview, fw_flame_preview, FW, FLAME_PREVIEW, GtkBox)

/* It takes the tree out of @preview. NULL clears the picture. */
void fw_flame_preview_show(FwFlamePreview *self, FwPreview *preview);
