/* The phrases that all findings are made of. Any thread. */
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/select/selection.h"

/* A name from the program as prose: printable, of a length that fits a sentence, and marked. */
char *fw_prose_name(const char *name);
/* The same for a function, which also loses the arguments of its templates. */
char *fw_prose_function(const FwSymbol *symbol);
/* The first few of @names as prose, with commas between them. */
char *fw_prose_names(const GPtrArray *names);

/* Whether a filter has left samples out, now or during the recording. A share of the rest must not
 * read as a share of the whole program. */
gboolean fw_is_narrowed(const FwSelection *selection);

/* What a share of the cost of @selection is a share of, such as "of the CPU time". */
char *fw_measure_of(const FwSelection *selection);

/* The same for a share of its accesses to memory. */
char *fw_measure_of_accesses(const FwSelection *selection);

/* Such as "35.6% of the CPU time". */
char *fw_describe_share(const FwSelection *selection, guint64 cost);

/* Such as "Rests on 5,754 of 16,174 samples." It says if a filter has left others out. */
char *fw_describe_evidence(const FwSelection *selection, guint64 n_samples);

/* Appends a sentence to the prose in @text. */
void fw_prose_append(char **text, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A function, with its file and line if they are known. */
char *fw_prose_code(const FwFrame *frame);
