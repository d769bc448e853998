/* What the subcommands that read sessions share. */
#pragma once

#include "export/export.h"

/* @filter may be NULL. The event is the one called @event; else one that can be compared with
 * @like; else the first that has matches. */
FwSelection *fw_open_selection(const char *path, const char *filter, const char *event,
                               const FwEvent *like, GError **error);

void fw_print_warnings(const FwSelection *selection);

/* @output may be "-", or a pipe. */
gboolean fw_write_output(const FwExport *export, FwSelection *selection, const char *session,
                         const char *output, gboolean replace, GError **error);
