/* A small shop with three faults for Flamewatch to find: a slow function, two threads that count on
 * one cache line, and a write to the wrong variable. It runs for about four seconds. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define OWN_FRAME __attribute__((noinline, used))
#define FOR_MILLISECONDS(ms) for (long end = cpu_ms() + (ms); cpu_ms() < end;)

#define PRODUCTS (1 << 21)
#define CUSTOMERS 20000

struct product {
  long price, stock;
};

struct product catalog[PRODUCTS];
long ledger[PRODUCTS];
long customers[CUSTOMERS];

struct {
  long sold, returned;
} __attribute__((aligned(64))) totals;

struct {
  int discounts[4];
  int limit;
} config;

static volatile long result;
static volatile int n_discounts = 4;

static long
cpu_ms(void)
{
  struct timespec now;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static unsigned long
next_random(unsigned long *state)
{
  *state = *state * 6364136223846793005UL + 1;
  return *state >> 33;
}

static OWN_FRAME void
set_limit(int limit)
{
  config.limit = limit;
}

/* The third fault: there is no fifth discount. */
static OWN_FRAME void
clear_discounts(volatile int *discounts, int count)
{
  for (int i = 0; i <= count; i++)
    discounts[i] = -1;
}

static OWN_FRAME void
open_shop(void)
{
  for (long i = 0; i < PRODUCTS; i++) {
    catalog[i] = (struct product){i % 100, 10};
    ledger[i] = i;
  }
  for (long i = 0; i < CUSTOMERS; i++)
    customers[i] = 7 * i;
}

/* The first fault: the customers are sorted, and yet it looks at each. */
static OWN_FRAME long
find_customer(long number)
{
  for (long i = 0; i < CUSTOMERS; i++)
    if (customers[i] == number)
      return i;
  return -1;
}

static OWN_FRAME long
price_basket(unsigned long *random)
{
  long price = 0;

  for (int i = 0; i < 100; i++)
    price += catalog[next_random(random) % PRODUCTS].price;
  return price;
}

static OWN_FRAME void
take_orders(void)
{
  unsigned long random = 1;

  FOR_MILLISECONDS (2000) {
    for (int order = 0; order < 1000; order++)
      result = find_customer(7 * (long)(next_random(&random) % CUSTOMERS)) + price_basket(&random);
    set_limit(100 + (int)(cpu_ms() / 25 % 40));
  }
}

/* From one end to the other, a part at a time. */
static OWN_FRAME void
audit_ledger(void)
{
  unsigned long random = 1;

  for (long *part = ledger; part < ledger + PRODUCTS; part += PRODUCTS / 64)
    FOR_MILLISECONDS (16)
      for (int i = 0; i < 100000; i++)
        part[next_random(&random) % (PRODUCTS / 64)]++;
}

/* The second fault: each thread has its own field, but both are on one cache line. */
static OWN_FRAME void *
count(void *total)
{
  pthread_setname_np(pthread_self(), total == &totals.sold ? "sales" : "returns");
  FOR_MILLISECONDS (500)
    for (int i = 0; i < 100000; i++)
      __atomic_fetch_add((long *)total, 1, __ATOMIC_RELAXED);
  return NULL;
}

int
main(void)
{
  pthread_t sales, returns;

  open_shop();
  take_orders();
  clear_discounts(config.discounts, n_discounts);
  audit_ledger();
  pthread_create(&sales, NULL, count, &totals.sold);
  pthread_create(&returns, NULL, count, &totals.returned);
  pthread_join(sales, NULL);
  pthread_join(returns, NULL);
  return printf("The limit should be above 0, and is %d.\n", config.limit) < 0;
}
