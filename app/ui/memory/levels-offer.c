#include "ui/memory/levels-offer.h"

#include "analysis/memory/memory.h"
#include "client/plan.h"

struct _FwLevelsOffer {
  AdwBin parent;

  /* Template */
  AdwStatusPage *page;
  GtkButton *button;
};

G_DEFINE_FINAL_TYPE(FwLevelsOffer, fw_levels_offer, ADW_TYPE_BIN)

gboolean
fw_levels_are_known(const FwProfile *profile, const FwEvent *event)
{
  return fw_event_has_levels(event) && FW_HAS(profile->fields, FW_FIELD_DATA_SRC);
}

static const char *
explain_lack(const FwEvent *event)
{
  if (!fw_event_has_addresses(event))
    return _("These samples are not of memory accesses.");
  if (fw_event_has_levels(event))
    return _("The hardware did not record which level served each access.");
  if (g_strcmp0(event->addr_source, "decoded") == 0)
    return _("These addresses were decoded from timer samples, which cannot tell which cache "
             "served an access.");
  return _("These addresses are from page faults, which cannot tell which cache served an access.");
}

static gboolean
has_command(FwDocument *document)
{
  return fw_profile_meta(fw_document_get_selection(document)->profile, FW_META_COMMAND) != NULL;
}

static const char *
explain_offer(FwDocument *document)
{
  if (has_command(document))
    return _("The simulator runs the same command again, and shows which data is served from L1, "
             "L2, L3 and RAM. It needs no password, and the program runs many times slower.");
  return _("The simulator shows which data is served from L1, L2, L3 and RAM, but it has to start "
           "the program, and this session has no command. Give it the one that starts yours.");
}

/* As everywhere, the dots mean that a dialog comes first. */
static const char *
button_label(FwDocument *document)
{
  if (fw_document_get_own_command(document))
    return _("S_imulate Caches");
  if (has_command(document))
    return _("S_imulate Caches…");
  return _("S_imulate a Command…");
}

gboolean
fw_levels_offer_set_up_button(GtkButton *button, FwDocument *document)
{
  gtk_button_set_label(button, button_label(document));
  gtk_button_set_use_underline(button, TRUE);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.simulate");
  gtk_widget_set_tooltip_text(GTK_WIDGET(button), explain_offer(document));
  return fw_plan_can_simulate(NULL);
}

void
fw_levels_offer_explain(FwLevelsOffer *self, FwDocument *document, const FwEvent *event)
{
  g_autoptr(GError) error = NULL;
  gboolean can_simulate = fw_plan_can_simulate(&error);
  g_autofree char *markup = g_markup_printf_escaped(
      "%s\n\n%s", explain_lack(event), can_simulate ? explain_offer(document) : error->message);

  adw_status_page_set_description(self->page, markup);
  fw_levels_offer_set_up_button(self->button, document);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self->button), FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->button), can_simulate);
}

static void
fw_levels_offer_class_init(FwLevelsOfferClass *klass)
{
  FW_TEMPLATE("memory/levels-offer.ui");
  FW_CHILD(FwLevelsOffer, page);
  FW_CHILD(FwLevelsOffer, button);
}

static void
fw_levels_offer_init(FwLevelsOffer *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
