/* A real X server with a window manager, for this test program alone. */
#pragma once

#include "tests/support/support.h"

/* The title of a window that shows what it has recorded, for desktop_await(). */
#define RUN_TITLE "Run .* – Flamewatch"

/* Call this after support_init(). */
void desktop_start(void);

/* Waits until the window with this title has the focus and takes keys. */
void desktop_await(const char *title);

/* Waits for the file chooser with this title, and picks @name in the test's folder. */
void desktop_choose_file(const char *title, const char *name);

/* Starts a recording of @command, through the record dialog of the window that has the focus. */
void desktop_record(const char *command);

/* A prefix for a window that will open GTK's file chooser. That leaks, in functions which have no
 * names to suppress them by. */
#define WITHOUT_LEAK_CHECK "env ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "

/* A command that lets a window catch up where nothing shows that it has. The leak check unwinds the
 * stack at every allocation, which makes GTK many times slower. */
#ifdef __SANITIZE_ADDRESS__
#define PAUSE "sleep 3"
#else
#define PAUSE "sleep 0.5"
#endif
