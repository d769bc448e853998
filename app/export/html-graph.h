/* The flame graph of the HTML page: its controls, and the data that page.js draws. One thread. */
#pragma once

#include "analysis/calls/tree.h"
#include "export/html-markup.h"

void fw_page_add_graph(FwPageText *page, FwSelection *selection, FwTreeOptions options);
