/* What the parts of a chart say about themselves. All results are printable. Any thread. */
#pragma once

#include "analysis/waits/chart-wakers.h"

const char *fw_chart_state_label(const FwChart *chart, guint state);

/* What in the chart is not measured, in a few sentences. */
char *fw_chart_caveat(const FwChart *chart);

char *fw_chart_thread_title(const FwChartThread *thread);
/* A filter for the thread, or NULL if it has no id. */
char *fw_chart_thread_clause(const FwChartThread *thread);
/* Its title, and then a line for each state that it was in. */
char *fw_chart_explain_thread(const FwChart *chart, const FwChartThread *thread);

/* Each title is one line, such as "Lock · 50.0 ms · book_lock". The details are a few sentences. */
char *fw_chart_slice_title(const FwChart *chart, const FwSlice *slice);
char *fw_chart_slice_details(const FwChart *chart, const FwSlice *slice);

/* The title without the parts that do not fit, since a number must not be cut. NULL if none fits.
 */
char *fw_chart_fit_title(const FwChart *chart, const FwSlice *slice, glong max_chars);

/* Who ended the wait @slice; or why that is not known. */
char *fw_chart_waker_title(const FwChart *chart, const FwSlice *slice);
/* NULL if there is nothing to add. */
char *fw_chart_waker_details(const FwChart *chart, const FwSlice *slice);

/* For a mark that is at a waker: whom it woke, and what it had waited for before. */
char *fw_chart_wakeup_title(const FwChart *chart, const FwChartMark *mark);
char *fw_chart_wakeup_details(const FwChart *chart, const FwChartMark *mark);
char *fw_chart_earlier_title(const FwChart *chart, const FwChartMark *mark);
char *fw_chart_earlier_details(const FwChart *chart, const FwChartMark *mark);

/* The title, the details, the function and the waker, on a line each. */
char *fw_chart_explain_slice(const FwChart *chart, const FwSlice *slice);
