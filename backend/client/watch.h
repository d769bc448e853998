/* Resolves and completes the name of a watchpoint. One thread at a time for each image.
 *
 * A name has the form [&][QUALIFIER:]OBJECT[PATH][+OFFSET]. The qualifier is a library or a source
 * file, and the path is a series of ".member" and "[index]". */
#pragma once

#include "client/image.h"
#include "model/event.h"

/* Gives a watchpoint from fw_watch_parse_name() its range, type and registers. */
gboolean fw_image_resolve(FwImage *image, FwEventSpec *spec, GError **error);

/* Up to @most of the program's own names, or members, that @typed may be the beginning of. */
GPtrArray *fw_image_complete(FwImage *image, const char *typed, guint most);
