#include "ui/record/watch-list.h"

#include "ui/record/watch-card.h"

#define FOR_EACH_CARD(card, self)                                                                  \
  for (gpointer card = gtk_widget_get_first_child(GTK_WIDGET((self)->cards)); card;                \
       (card) = gtk_widget_get_next_sibling(card))

struct _FwWatchList {
  AdwBin parent;

  /* Template */
  AdwPreferencesGroup *group;
  GtkBox *cards;

  /* Owned */
  char *path;       /* of the program to be recorded, or NULL */
  FwImage *program; /* NULL until it has been read; the cards borrow it */
  GCancellable *reading;

  gboolean has_bpf;
};

G_DEFINE_FINAL_TYPE(FwWatchList, fw_watch_list, ADW_TYPE_BIN)

static char *
describe_registers(guint used)
{
  if (used == 0)
    return g_strdup(_("Who wrote a variable, when, and what"));
  if (used > FW_DEBUG_REGISTERS)
    return g_strdup_printf(_("These need %u debug registers, and the CPU has %d."), used,
                           FW_DEBUG_REGISTERS);
  return g_strdup_printf(_("%u of %d debug registers in use"), used, FW_DEBUG_REGISTERS);
}

static void
update_description(FwWatchList *self)
{
  g_autofree char *text = NULL;
  guint used = 0;

  FOR_EACH_CARD (card, self) {
    used += fw_watch_card_get_registers(card);
  }
  text = describe_registers(used);
  adw_preferences_group_set_description(self->group, text);
}

/* Takes over @program, which may be NULL. The old one is freed once no card borrows it. */
static void
set_program(FwWatchList *self, FwImage *program)
{
  FOR_EACH_CARD (card, self) {
    fw_watch_card_set_target(card, program, self->has_bpf);
  }
  g_clear_pointer(&self->program, fw_image_free);
  self->program = program;
}

static void
on_program_read(gpointer owner, gpointer program, const GError *error)
{
  set_program(owner, program);
}

static gpointer
read_program(gpointer path, GCancellable *cancellable, GError **error)
{
  FwImage *image = fw_image_of_file(path);

  /* The first completion reads the symbols. Doing one here spares the main thread that wait. */
  g_ptr_array_unref(fw_image_complete(image, "", 1));
  return image;
}

static void
reload_program(FwWatchList *self)
{
  static const FwWork work = {
      .run = read_program,
      .done = on_program_read,
      .free_input = g_free,
      .free_result = (GDestroyNotify)fw_image_free,
  };
  gboolean has_cards = gtk_widget_get_first_child(GTK_WIDGET(self->cards)) != NULL;

  fw_work_cancel(&self->reading);
  set_program(self, NULL);
  if (self->path && has_cards)
    fw_work_start(&self->reading, &work, self, g_strdup(self->path));
}

void
fw_watch_list_set_target(FwWatchList *self, const char *program, gboolean has_bpf)
{
  g_free(self->path);
  self->path = g_strdup(program);
  self->has_bpf = has_bpf;
  reload_program(self);
}

static FwWatchCard *
add_card(FwWatchList *self, const char *name)
{
  GtkWidget *card = g_object_new(FW_TYPE_WATCH_CARD, NULL);

  g_signal_connect_object(card, "changed", G_CALLBACK(update_description), self, G_CONNECT_SWAPPED);
  gtk_box_append(self->cards, card);
  reload_program(self);
  fw_watch_card_set_name(FW_WATCH_CARD(card), name);
  gtk_widget_grab_focus(card);
  return FW_WATCH_CARD(card);
}

void
fw_watch_list_add(FwWatchList *self, const char *name)
{
  add_card(self, name);
}

static void
on_add(FwWatchList *self)
{
  add_card(self, "");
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
    g_autoptr(GVariant) settings = g_variant_get_child_value(saved, i);

    fw_watch_card_restore(add_card(self, ""), settings);
  }
  update_description(self);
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
  FwWatchList *self = FW_WATCH_LIST(object);

  g_clear_pointer(&self->program, fw_image_free);
  g_free(self->path);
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
  update_description(self);
}
