/* The user's own named filters, kept in the configuration folder. */
#pragma once

#include "ui/common/ui.h"

/* The presets and the saved filters. Its items activate "builder.use" and "builder.forget". */
GMenuModel *fw_saved_filters_menu(void);

/* A NULL @filter forgets the name. */
gboolean fw_saved_filters_set(const char *name, const char *filter, GError **error);
