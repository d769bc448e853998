// Classes whose layout, and whose use of each field, is known.
#include <vector>

#define APART __attribute__((noinline))
#define COUNT 1024
#define ACCESSES 200000

namespace shop
{

struct Empty {
};

// A class that derives from this may use its padding.
struct Counted {
  virtual ~Counted()
  {
  }
  int count;
};

struct Named {
  char name[12];
};

struct Item : Empty, Counted, Named {
  static int made;
  volatile double price;
};

struct Shared : virtual Named {
  volatile long own;
};

Item items[COUNT];
Shared shared[COUNT];

} // namespace shop

struct Body {
  double mass;
  volatile double speed;
};

struct Shape {
  virtual ~Shape()
  {
  }
};

// It is as large as three of its base class.
struct Circle : Shape {
  volatile double x, radius;
};

void *volatile escaped;
void *volatile objects[COUNT];

APART static void
to_vector()
{
  std::vector<Body> bodies(COUNT);
  Body *each = bodies.data();

  for (int i = 0; i < ACCESSES; i++)
    each[i % COUNT].speed = 1;
}

APART static void
to_array()
{
  Body *many = new Body[COUNT];

  escaped = many;
  for (int i = 0; i < ACCESSES; i++)
    many[i % COUNT].speed = 1;
}

APART static void
to_single()
{
  for (int i = 0; i < COUNT; i++) {
    shop::Item *single = new shop::Item;

    objects[i] = single;
  }
  for (int i = 0; i < ACCESSES; i++)
    static_cast<shop::Item *>(objects[i % COUNT])->price = 1;
}

APART static void
to_base()
{
  for (int i = 0; i < COUNT; i++) {
    Shape *shape = new Circle;

    objects[i] = shape;
  }
  for (int i = 0; i < ACCESSES; i++)
    static_cast<Circle *>(objects[i % COUNT])->radius = 1;
}

int
main()
{
  to_single();
  to_base();
  to_vector();
  to_array();
  for (int i = 0; i < ACCESSES; i++) {
    shop::items[i % COUNT].price = 1;
    shop::shared[i % COUNT].own = 1;
  }
}
