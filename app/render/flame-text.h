/* What a box of a flame graph says about itself. All of it is printable, and has several lines. */
#pragma once

#include "render/flame-items.h"

/* Its costs. */
char *fw_flame_figures(const FwTree *tree, guint32 item);

/* Its whole name, its binary and its costs. */
char *fw_flame_explain(const FwTree *tree, guint32 item);

/* The same within a few hundred characters, for a tooltip that must fit on the screen. */
char *fw_flame_explain_briefly(const FwTree *tree, guint32 item);

/* What to write of the function @name in @width pixels. It is one line of untrusted text. */
char *fw_flame_fit_label(const char *name, double width);

/* A printable line, or NULL unless the tree is a comparison with a change beyond the noise. */
char *fw_flame_describe_largest_change(const FwTree *tree);
