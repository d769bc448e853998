/* The sessions that are meant when the user names none. */
#pragma once

#include "base/base.h"

/* A name in the current folder that no file has, after @program, which may be NULL. */
char *fw_unused_session_name(const char *program);

/* The session in the current folder that was changed last, or NULL. */
char *fw_newest_session(void);
