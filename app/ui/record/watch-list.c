#include "ui/record/watch-list.h"

#include "ui/record/watch-card.h"

#define FOR_EACH_CARD(card, self)                                                                  \
  for (gpointer card = gtk_widget_get_first_child(GTK_WIDGET((self)->cards)); card;                \
       (card) = gtk_widget_get_next_sibling(card))

struct _FwWatchList {
  AdwBin parent;

  AdwPreferencesGroup *group;
  GtkBox *cards;

  char *path;
  FwImage *program; /* NULL until it is read */
  gboolean has_bpf;
  GCancellable *reading;
};

G_DEFINE_FINAL_TYPE(FwWatchList, fw_watch_list, ADW_TYPE_BIN)

static void
count_registers(FwWatchList *self)
{
  g_autofree char *text = NULL;
  guint used = 0;

  FOR_EACH_CARD (card, self) {
    used += fw_watch_card_get_registers(card);
  }
  text = used ? g_strdup_printf(used > FW_DEBUG_REGISTERS
                                    ? _("These need %u debug registers, and the CPU has %d.")
                                    : _("%u of %d debug registers in use"),
                                used, FW_DEBUG_REGISTERS)
              : NULL;
  adw_preferences_group_set_description(self->group,
                                        text ? text : _("Who wrote a variable, when, and what"));
}

static void
take_program(gpointer owner, gpointer program, const GError *error)
{
  FwWatchList *self = owner;
  G_GNUC_UNUSED g_autoptr(FwImage) old = self->program;

  self->program = program;
  FOR_EACH_CARD (card, self) {
    fw_watch_card_set_target(card, program, self->has_bpf);
  }
}

static gpointer
read_program(gpointer path, GCancellable *cancellable, GError **error)
{
  FwImage *image = fw_image_of_file(path);

  /* Reads its symbols here, and not at the first key. */
  g_ptr_array_unref(fw_image_complete(image, "", 1));
  return image;
}

static void
refresh(FwWatchList *self)
{
  static const FwWork work = {read_program, take_program, g_free, (GDestroyNotify)fw_image_free};

  fw_work_cancel(&self->reading);
  take_program(self, NULL, NULL);
  if (self->path && gtk_widget_get_first_child(GTK_WIDGET(self->cards)))
    fw_work_start(&self->reading, &work, self, g_strdup(self->path));
}

void
fw_watch_list_set_target(FwWatchList *self, const char *program, gboolean has_bpf)
{
  g_free(self->path);
  self->path = g_strdup(program);
  self->has_bpf = has_bpf;
  refresh(self);
}

void
fw_watch_list_add(FwWatchList *self, const char *name)
{
  GtkWidget *card = g_object_new(FW_TYPE_WATCH_CARD, NULL);

  g_signal_connect_object(card, "changed", G_CALLBACK(count_registers), self, G_CONNECT_SWAPPED);
  gtk_box_append(self->cards, card);
  refresh(self);
  fw_watch_card_set_name(FW_WATCH_CARD(card), name);
  gtk_widget_grab_focus(card);
}

static void
on_add(FwWatchList *self)
{
  fw_watch_list_add(self, "");
}

gboolean
fw_watch_list_fill_plan(FwWatchList *self, FwPlan *plan, GError **error)
{
  FOR_EACH_CARD (card, self) {
    if (!fw_watch_card_fill_plan(card, plan, error))
      return FALSE;
  }
  return TRUE;
}

GVariant *
fw_watch_list_save(FwWatchList *self)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sus)"));

  FOR_EACH_CARD (card, self) {
    g_variant_builder_add_value(&list, fw_watch_card_save(card));
  }
  return g_variant_builder_end(&list);
}

void
fw_watch_list_restore(FwWatchList *self, GVariant *saved)
{
  fw_box_clear(self->cards);
  for (gsize i = 0; i < g_variant_n_children(saved); i++) {
    g_autoptr(GVariant) card = g_variant_get_child_value(saved, i);

    on_add(self);
    fw_watch_card_restore(FW_WATCH_CARD(gtk_widget_get_last_child(GTK_WIDGET(self->cards))), card);
  }
  count_registers(self);
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_WATCH_LIST(object)->reading);
  G_OBJECT_CLASS(fw_watch_list_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_WATCH_LIST(object)->program, fw_image_free);
  g_free(FW_WATCH_LIST(object)->path);
  G_OBJECT_CLASS(fw_watch_list_parent_class)->finalize(object);
}

static void
fw_watch_list_class_init(FwWatchListClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  FW_TEMPLATE("record/watch-list.ui");
  FW_CHILD(FwWatchList, group);
  FW_CHILD(FwWatchList, cards);
  FW_CALLBACK(on_add);
}

static void
fw_watch_list_init(FwWatchList *self)
{
  self->has_bpf = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  count_registers(self);
}
