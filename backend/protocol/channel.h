/* The two sockets between a recorder and root: one to the helper, and one to its file broker. Each
 * message is one GVariant of a fixed type, with descriptors. One thread for each socket. */
#pragma once

#include "base/base.h"

#include <gio/gunixfdlist.h>

/* The recorder's standard input leads to the helper, and this descriptor to the broker. */
#define FW_BROKER_FD 3

/* The first message to a recorder or a broker: the grant, the caller and a dictionary. A recorder's
 * dictionary is the request. A broker's has the key "pid" if the target is one process or thread.
 */
#define FW_MESSAGE_START "(u(uuau)a{sv})"
#define FW_MESSAGE_START_FORMAT "(u@(uuau)@a{sv})"
/* To a recorder, later: the options of Stop. */
#define FW_MESSAGE_STOP "a{sv}"
/* From a recorder: whether this is its last message, and an FwStatus. A first message without an
 * error means that the recording has started. */
#define FW_MESSAGE_STATUS "(ba{sv})"
/* To a broker: what to open, a pid, the range of a mapping, and a path. */
#define FW_MESSAGE_OPEN "(uuttay)"
#define FW_MESSAGE_OPEN_FORMAT "(uutt^ay)"
/* From a broker: whether a descriptor comes with it. */
#define FW_MESSAGE_OPENED "b"

typedef enum {
  FW_OPEN_KALLSYMS,
  FW_OPEN_MAPS,
  FW_OPEN_MAPPED_FILE,
  FW_OPEN_ROOT,
  /* These two are only for a caller who is root, whose recorder may run as another user. */
  FW_OPEN_BINARY,  /* by its path */
  FW_OPEN_JIT_MAP, /* by its path, which is /tmp/perf-NUMBER.map */
  FW_N_OPEN_KINDS,
} FwOpenKind;

/* Sinks a floating @message. @fds may be NULL. */
gboolean fw_channel_send(GSocket *channel, GVariant *message, GUnixFDList *fds);

/* Returns NULL once the other end is closed, and for a message that is not of @type. @fds may be
 * NULL; otherwise it always receives a list. */
GVariant *fw_channel_receive(GSocket *channel, const char *type, GUnixFDList **fds);
