/* What the simulator uses of Valgrind. It is a Valgrind tool: a static program without a C library
 * or GLib, which is linked with Valgrind's core and runs the user's program inside itself.
 *
 * Valgrind runs one thread at a time, so nothing in this folder takes a lock. */
#pragma once

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "simulator/messages.h"

/* Valgrind's core has this, but does not declare it for tools. It moves a descriptor above the
 * limit that the program is told of. */
extern Int VG_(safe_fd)(Int fd);

#define FW_LINE_SHIFT 6
#define FW_PAGE_SHIFT 12

#define FW_N_ELEMENTS(array) (sizeof(array) / sizeof((array)[0]))
#define FW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FW_MAX(a, b) ((a) > (b) ? (a) : (b))
