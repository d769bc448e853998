/* The words for one wait. Any thread. */
#pragma once

#include "model/profile.h"

/* These three give printable sentences. The first is such as "clerk (12) waited 50.1 ms for
 * book_lock", the second says when, and the third who ended it or why that is unknown. */
char *fw_wait_headline(const FwProfile *profile, guint32 sample);
char *fw_wait_describe_time(const FwProfile *profile, guint32 sample);
char *fw_wait_describe_waker(const FwProfile *profile, guint32 sample);
