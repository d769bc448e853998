#include <ctime>
#include <map>
#include <string>

namespace shop {
template <typename Stock> struct Till {
  __attribute__((noinline)) static void count()
  {
    for (volatile long i = 0; i % 1000000 || std::clock() < CLOCKS_PER_SEC / 10;)
      i = i + 1;
  }
};
} // namespace shop

int main()
{
  shop::Till<std::map<std::string, int>>::count();
}
