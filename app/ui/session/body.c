#include "ui/session/body.h"

/* The page gets this part of the height, or this many pixels if those are fewer. */
#define USEFUL_PAGE_SHARE 0.55
#define USEFUL_PAGE_HEIGHT 400
/* A lower strip would be little more than its axis. */
#define USEFUL_STRIP_HEIGHT 64

enum { BAR, STRIP, NOTICES, PAGE, N_PARTS };

typedef struct {
  GtkWidget *widget;
  int least, natural; /* heights */
} Part;

struct _FwSessionBody {
  GtkWidget parent;
};

G_DEFINE_FINAL_TYPE(FwSessionBody, fw_session_body, GTK_TYPE_WIDGET)

static void
measure_parts(GtkWidget *body, int width, Part parts[N_PARTS])
{
  GtkWidget *child = gtk_widget_get_first_child(body);

  for (int i = 0; i < N_PARTS; i++) {
    parts[i].widget = child;
    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, width, &parts[i].least, &parts[i].natural,
                       NULL, NULL);
    child = gtk_widget_get_next_sibling(child);
  }
}

/* The builder scrolls, and nothing else in the bar can do with less than it asks for. */
static gboolean
is_builder_open(const Part parts[N_PARTS])
{
  return parts[BAR].natural > parts[BAR].least;
}

static int
find_least_width(GtkWidget *body)
{
  int widest = 0;

  for (GtkWidget *child = gtk_widget_get_first_child(body); child;
       child = gtk_widget_get_next_sibling(child)) {
    int least;

    gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
    widest = MAX(widest, least);
  }
  return widest;
}

static void
measure(GtkWidget *body, GtkOrientation orientation, int for_size, int *minimum, int *natural,
        int *minimum_baseline, int *natural_baseline)
{
  Part parts[N_PARTS];

  /* By asking for no more than it must, it lets the sidebar keep its labels while they fit. */
  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    *minimum = *natural = find_least_width(body);
    return;
  }
  measure_parts(body, for_size, parts);
  *minimum = *natural = 0;
  for (int i = 0; i < N_PARTS; i++) {
    if (i != STRIP || !is_builder_open(parts))
      *minimum += parts[i].least;
    *natural += parts[i].natural;
  }
}

/* A hidden strip gets the height 0. */
static void
share_height(const Part parts[N_PARTS], int total, int heights[N_PARTS])
{
  int useful = MIN((int)(total * USEFUL_PAGE_SHARE), USEFUL_PAGE_HEIGHT);
  int room = total - MAX(useful, parts[PAGE].least) - parts[NOTICES].least;

  heights[NOTICES] = parts[NOTICES].least;
  heights[BAR] = CLAMP(room, parts[BAR].least, parts[BAR].natural);
  room -= heights[BAR];
  heights[STRIP] = CLAMP(room, parts[STRIP].least, parts[STRIP].natural);
  if (is_builder_open(parts) && room < parts[STRIP].natural &&
      room < MAX(USEFUL_STRIP_HEIGHT, parts[STRIP].least))
    heights[STRIP] = 0;
  heights[PAGE] = MAX(total - heights[BAR] - heights[STRIP] - heights[NOTICES], parts[PAGE].least);
}

static void
allocate(GtkWidget *body, int width, int height, int baseline)
{
  Part parts[N_PARTS];
  int heights[N_PARTS];
  GtkAllocation area = {.width = width};

  measure_parts(body, width, parts);
  share_height(parts, height, heights);
  /* A strip that has not yet seen any samples has no height, and must be in sight to get some. */
  gtk_widget_set_child_visible(parts[STRIP].widget,
                               heights[STRIP] > 0 || parts[STRIP].natural == 0);
  for (int i = 0; i < N_PARTS; i++) {
    area.height = heights[i];
    if (gtk_widget_get_child_visible(parts[i].widget))
      gtk_widget_size_allocate(parts[i].widget, &area, -1);
    area.y += area.height;
  }
}

static GtkSizeRequestMode
get_request_mode(GtkWidget *body)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
dispose(GObject *object)
{
  while (gtk_widget_get_first_child(GTK_WIDGET(object)))
    gtk_widget_unparent(gtk_widget_get_first_child(GTK_WIDGET(object)));
  G_OBJECT_CLASS(fw_session_body_parent_class)->dispose(object);
}

static void
fw_session_body_class_init(FwSessionBodyClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  GTK_WIDGET_CLASS(klass)->get_request_mode = get_request_mode;
  GTK_WIDGET_CLASS(klass)->measure = measure;
  GTK_WIDGET_CLASS(klass)->size_allocate = allocate;
}

static void
fw_session_body_init(FwSessionBody *self)
{
}
