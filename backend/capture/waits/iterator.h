/* Runs BPF iterators by reading from them. Private to this folder. */
#pragma once

#include "base/base.h"

/* Runs the iterator @fd until it has yielded a few bytes. Returns whether it has more to do. */
gboolean fw_iterator_step(int fd);

/* Runs it to its end, and closes @fd. Returns FALSE as soon as one step has taken @timeout_us. That
 * step is then left behind in a thread of its own, and no further one is taken. */
gboolean fw_iterator_run(int fd, guint64 timeout_us);
