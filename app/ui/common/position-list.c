#include "ui/common/position-list.h"

struct _FwPositionList {
  GObject parent;

  guint length;
};

static GType
get_item_type(GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items(GListModel *model)
{
  return FW_POSITION_LIST(model)->length;
}

static gpointer
get_item(GListModel *model, guint position)
{
  if (position >= get_n_items(model))
    return NULL;
  return g_object_new(G_TYPE_OBJECT, NULL);
}

static void
list_model_init(GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(FwPositionList, fw_position_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

void
fw_position_list_set_length(FwPositionList *self, guint length)
{
  guint old_length = self->length;
  guint kept = MIN(old_length, length);

  if (length == old_length)
    return;
  self->length = length;
  g_list_model_items_changed(G_LIST_MODEL(self), kept, old_length - kept, length - kept);
}

static void
fw_position_list_class_init(FwPositionListClass *klass)
{
}

static void
fw_position_list_init(FwPositionList *self)
{
}
