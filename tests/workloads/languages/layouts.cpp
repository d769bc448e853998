// Classes whose layout, and whose use of each field, is known.
#include <vector>

namespace shop {

struct Empty {};

// A class that derives from this may use its padding.
struct Counted {
  virtual ~Counted() {}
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

Item items[1024];
Shared shared[1024];

} // namespace shop

struct Body {
  double mass;
  volatile double speed;
};

void *volatile escaped;

int
main()
{
  std::vector<Body> bodies(1024);
  shop::Item *single = new shop::Item;

  escaped = single;
  for (int round = 0; round < 200; round++) {
    for (int i = 0; i < 1024; i++) {
      shop::items[i].price = 1;
      shop::shared[i].own = 1;
      bodies[i].speed = 1;
    }
  }
  for (int i = 0; i < 1000000; i++)
    single->price = 1;
}
