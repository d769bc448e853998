/* One HTML file that shows a selection without a network and without Flamewatch. Any thread. */
#pragma once

#include "views/view.h"

#include <stdio.h>

void fw_write_html(FwSelection *selection, const FwViewOptions *options, FILE *out);
