#include "export/findings.h"

#include "base/text.h"
#include "views/registry.h"

#define INDENT "   "

static void
write_sentence(const FwFinding *finding, guint index, FILE *out)
{
  g_autofree char *sentence = fw_prose_to_text(finding->sentence);
  const char *basis = fw_basis_title(finding->basis);

  fprintf(out, "%u. %s: %s", index + 1, finding->title, sentence);
  if (basis)
    fprintf(out, " [%s]", basis);
  fputc('\n', out);
}

static void
write_finding(const FwFinding *finding, guint index, FILE *out)
{
  g_autofree char *evidence = fw_prose_to_text(finding->evidence);
  g_autofree char *options = fw_finding_options(finding);
  g_autofree char *printable = fw_printable(options);
  gboolean is_table = fw_view_has_table(fw_view_find(finding->view));

  write_sentence(finding, index, out);
  fprintf(out, INDENT "%s\n" INDENT "%s\n", evidence, finding->advice);
  fprintf(out, INDENT "%s %s %s\n", _("See:"), is_table ? "report" : "export", printable);
}

static void
write_remarks(const FwFindings *findings, FwOutcome outcome, FILE *out)
{
  gboolean has_heading = FALSE;

  for (guint i = 0; i < findings->remarks->len; i++) {
    const FwRemark *remark = &g_array_index(findings->remarks, FwRemark, i);
    g_autofree char *text = NULL;

    if (remark->outcome != outcome)
      continue;
    if (!has_heading)
      fprintf(out, "\n%s:\n", fw_outcome_title(outcome));
    has_heading = TRUE;
    text = fw_prose_to_text(remark->text);
    fprintf(out, INDENT "%s: %s\n", remark->check, text);
  }
}

void
fw_write_findings(const FwFindings *findings, guint max_rows, FILE *out)
{
  guint n_shown = max_rows ? MIN(findings->list->len, max_rows) : findings->list->len;
  guint n_left_out = findings->list->len - n_shown;

  if (n_shown == 0)
    fprintf(out, "%s\n", fw_findings_why_none(findings));
  for (guint i = 0; i < n_shown; i++) {
    if (i > 0)
      fputc('\n', out);
    write_finding(fw_findings_get(findings, i), i, out);
  }
  if (n_left_out > 0) {
    fputc('\n', out);
    fprintf(out, ngettext("… and %u more finding", "… and %u more findings", n_left_out),
            n_left_out);
    fputc('\n', out);
  }
  write_remarks(findings, FW_OUTCOME_CLEAR, out);
  write_remarks(findings, FW_OUTCOME_UNKNOWN, out);
}
