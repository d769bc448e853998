/* Evaluates a filter over a profile's columns, one comparison at a time. A comparison of text is
 * made once for each task, symbol or stack, and not for each sample. Any thread. */
#pragma once

#include "filter/filter.h"
#include "model/profile.h"

#define FW_MATCH_WORDS(n_samples) (((gsize)(n_samples) + 63) / 64)

/* A bit for each sample. The bits beyond the last sample mean nothing. */
guint64 *fw_match(const FwProfile *profile, const FwFilter *filter);
