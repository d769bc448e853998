/* One HTML file that shows a selection without a network and without Flamewatch. Any thread. */
#pragma once

#include "views/view.h"

#include <stdio.h>

/* @verdict is that of a gate, or NULL. */
void fw_write_html(FwSelection *selection, const FwViewOptions *options, const char *verdict,
                   FILE *out);
