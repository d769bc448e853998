/* A small shop with eight faults for Flamewatch to find: a slow function, two threads that count on
 * one cache line, a write to the wrong variable, a struct that wastes the caches, a lock that is
 * held for too long, a leak, needless allocations, and a write to a freed block. It runs for about
 * four seconds.
 *
 * With the argument `whole` or `split`, it only prices baskets, with or without the fourth fault,
 * and says how long that took. A second argument is the number of baskets. With `carts`, it only
 * fills carts, which has the eighth fault. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function out of its callers, so that it has a box of its own in the flame graph. */
#define OWN_FRAME __attribute__((noinline, used))
/* Repeats a statement until the thread has used this much more CPU time. */
#define FOR_MILLISECONDS(ms) for (long end = cpu_ms() + (ms); cpu_ms() < end;)

#define PRODUCTS (1 << 18)
#define CUSTOMERS 20000
#define CUSTOMER_NUMBER_STEP 7
#define BASKET_SIZE 100
#define BASKETS 100000
#define LEDGER_ENTRIES (1 << 21)
#define LEDGER_PARTS 32
#define LEDGER_PART_SIZE (LEDGER_ENTRIES / LEDGER_PARTS)
#define CACHE_LINE 64
#define CLERKS 3
#define MICROSECONDS_BETWEEN_SALES 4000
#define PARTS_PER_RECONCILIATION 3
#define PARCELS_PER_ORDER 4
#define LABEL_BYTES 64
#define RECEIPT_BYTES (48 * 1024UL)
#define MICROSECONDS_BETWEEN_RECEIPTS 5000
#define RECEIPTS_PER_PAPER_COPY 4
#define SHOPPERS 6
#define IMPATIENT_SHOPPER 3
#define ITEMS_PER_CART 20
#define MICROSECONDS_BETWEEN_ITEMS 2000

/* So many rounds pass between two looks at the clock, which would otherwise fill the profile. */
#define ORDERS_PER_BATCH 1000
#define UPDATES_PER_BATCH 100000

/* The fourth fault: a basket needs only the price and the discount. Those 5 bytes are far apart,
 * so each product takes two whole cache lines. */
struct product {
  int price;
  long barcode;
  char name[48];
  char supplier[40];
  long added;
  int stock;
  char discount;
  double weight;
} __attribute__((aligned(CACHE_LINE)));

/* The remedy: the hot fields in an array of their own, where eight products share a line. */
struct offer {
  int price;
  char discount;
};

struct product catalog[PRODUCTS];
struct offer offers[PRODUCTS];
long ledger[LEDGER_ENTRIES];
long customers[CUSTOMERS];

struct {
  long sold, returned;
} __attribute__((aligned(CACHE_LINE))) totals;

struct {
  int discounts[4];
  int limit;
} config;

struct cart {
  char owner[24];
  long total;
};

/* The one that is being filled. */
struct cart *volatile cart;

pthread_mutex_t book_lock = PTHREAD_MUTEX_INITIALIZER;

/* Guarded by book_lock. */
static struct {
  double slowest_sale_ms;
  int is_closed;
} books;

/* These are volatile so that the compiler neither drops the work nor sees the third fault. */
static volatile long result;
static volatile int n_discounts = 4;
static void *volatile last_block;

static int is_shop_closed;

static long
cpu_ms(void)
{
  struct timespec now;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static double
wall_ms(void)
{
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A linear congruential generator. Only its high bits are random enough to use. */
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

/* The third fault: the loop goes one too far, and so writes to the variable after the array. */
static OWN_FRAME void
clear_discounts(volatile int *discounts, int count)
{
  for (int i = 0; i <= count; i++)
    discounts[i] = -1;
}

static OWN_FRAME void
fill_catalog(void)
{
  for (int i = 0; i < PRODUCTS; i++) {
    catalog[i].price = 100 + i % 100;
    catalog[i].discount = (char)(i % 10);
  }
}

static OWN_FRAME void
fill_offers(void)
{
  for (int i = 0; i < PRODUCTS; i++)
    offers[i] = (struct offer){.price = 100 + i % 100, .discount = (char)(i % 10)};
}

static OWN_FRAME void
open_shop(void)
{
  fill_catalog();
  for (long i = 0; i < LEDGER_ENTRIES; i++)
    ledger[i] = i;
  for (long i = 0; i < CUSTOMERS; i++)
    customers[i] = CUSTOMER_NUMBER_STEP * i;
}

/* The first fault: the customers are sorted, and yet this looks at them one by one. */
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

  for (int i = 0; i < BASKET_SIZE; i++) {
    const struct product *product = &catalog[next_random(random) % PRODUCTS];

    price += product->price - product->discount;
  }
  return price;
}

static OWN_FRAME long
price_basket_split(unsigned long *random)
{
  long price = 0;

  for (int i = 0; i < BASKET_SIZE; i++) {
    const struct offer *offer = &offers[next_random(random) % PRODUCTS];

    price += offer->price - offer->discount;
  }
  return price;
}

/* Keeps the compiler from dropping a block that nothing reads. */
#define USE(block) (last_block = (block))

/* The seventh fault: a label is thrown away at once, and could as well be on the stack. */
static OWN_FRAME void
label_parcel(long customer)
{
  long *label = malloc(LABEL_BYTES);

  if (!label)
    return;
  *label = customer;
  USE(label);
  free(label);
}

static OWN_FRAME void
take_orders(void)
{
  unsigned long random = 1;

  FOR_MILLISECONDS (2000) {
    for (int order = 0; order < ORDERS_PER_BATCH; order++) {
      long number = CUSTOMER_NUMBER_STEP * (long)(next_random(&random) % CUSTOMERS);

      result = find_customer(number) + price_basket(&random);
      for (int parcel = 0; parcel < PARCELS_PER_ORDER; parcel++)
        label_parcel(number);
    }

    /* The limit climbs from 100 to 139, once a second. */
    set_limit(100 + (int)(cpu_ms() / 25 % 40));
  }
}

/* Returns 0 once the books are closed. */
static OWN_FRAME int
book_sale(void)
{
  double start = wall_ms(), took;
  int is_open;

  pthread_mutex_lock(&book_lock);
  took = wall_ms() - start;
  if (took > books.slowest_sale_ms)
    books.slowest_sale_ms = took;
  is_open = !books.is_closed;
  pthread_mutex_unlock(&book_lock);
  return is_open;
}

static OWN_FRAME void *
serve(void *name)
{
  pthread_setname_np(pthread_self(), name);
  while (book_sale())
    usleep(MICROSECONDS_BETWEEN_SALES);
  return NULL;
}

static OWN_FRAME void
audit_part(long *part, unsigned long *state)
{
  unsigned long random = *state;

  FOR_MILLISECONDS (32) {
    for (int i = 0; i < UPDATES_PER_BATCH; i++)
      part[next_random(&random) % LEDGER_PART_SIZE]++;
  }
  *state = random;
}

/* The fifth fault: the audit does not touch the books, and yet no sale can be booked meanwhile. */
static OWN_FRAME void
reconcile_books(long *part, unsigned long *random)
{
  pthread_mutex_lock(&book_lock);
  audit_part(part, random);
  pthread_mutex_unlock(&book_lock);
  result = *part;
}

static OWN_FRAME long *
back_up_part(const long *part)
{
  long *backup = malloc(LEDGER_PART_SIZE * sizeof *part);

  if (backup)
    memcpy(backup, part, LEDGER_PART_SIZE * sizeof *part);
  return backup;
}

/* Works through the ledger a part at a time, which draws a diagonal in the heatmap. */
static OWN_FRAME void
audit_ledger(void)
{
  unsigned long random = 1;
  long *backups[LEDGER_PARTS];

  for (long i = 0; i < LEDGER_PARTS; i++) {
    backups[i] = back_up_part(&ledger[i * LEDGER_PART_SIZE]);
    USE(backups[i]);
    if (i % PARTS_PER_RECONCILIATION == 1)
      reconcile_books(&ledger[i * LEDGER_PART_SIZE], &random);
    else
      audit_part(&ledger[i * LEDGER_PART_SIZE], &random);
  }
  for (int i = 0; i < LEDGER_PARTS; i++)
    free(backups[i]);
}

static void
audit_while_selling(void)
{
  static char names[CLERKS][sizeof "clerk-1"] = {"clerk-1", "clerk-2", "clerk-3"};
  pthread_t clerks[CLERKS];

  for (int i = 0; i < CLERKS; i++)
    pthread_create(&clerks[i], NULL, serve, names[i]);
  audit_ledger();

  pthread_mutex_lock(&book_lock);
  books.is_closed = 1;
  pthread_mutex_unlock(&book_lock);
  for (int i = 0; i < CLERKS; i++)
    pthread_join(clerks[i], NULL);
}

/* The second fault: each thread has its own field, but both are on one cache line. */
static OWN_FRAME void *
count(void *total)
{
  pthread_setname_np(pthread_self(), total == &totals.sold ? "sales" : "returns");
  FOR_MILLISECONDS (500) {
    for (int i = 0; i < UPDATES_PER_BATCH; i++)
      __atomic_fetch_add((long *)total, 1, __ATOMIC_RELAXED);
  }
  return NULL;
}

/* The sixth fault: a receipt that is only mailed leaves the function early, and is never freed. */
static OWN_FRAME void
issue_receipt(long number)
{
  char *receipt = malloc(RECEIPT_BYTES);

  if (!receipt)
    return;
  memset(receipt, ' ', RECEIPT_BYTES);
  USE(receipt);
  if (number % RECEIPTS_PER_PAPER_COPY != 0)
    return;
  result = (unsigned char)receipt[0];
  free(receipt);
}

static OWN_FRAME void *
issue_receipts(void *unused)
{
  pthread_setname_np(pthread_self(), "receipts");
  for (long number = 0; !__atomic_load_n(&is_shop_closed, __ATOMIC_RELAXED); number++) {
    issue_receipt(number);
    usleep(MICROSECONDS_BETWEEN_RECEIPTS);
  }
  return NULL;
}

static OWN_FRAME void
open_cart(void)
{
  cart = calloc(1, sizeof *cart);
  if (!cart)
    abort();
}

static OWN_FRAME void
add_item(long price)
{
  cart->total += price;
  usleep(MICROSECONDS_BETWEEN_ITEMS);
}

/* The eighth fault: this frees the cart, and leaves the pointer as it is. */
static OWN_FRAME void
abandon_cart(void)
{
  free(cart);
  usleep(MICROSECONDS_BETWEEN_ITEMS);
}

static OWN_FRAME void
grant_discount(void)
{
  cart->total -= 5;
  usleep(MICROSECONDS_BETWEEN_ITEMS);
}

static OWN_FRAME void
fill_carts(void)
{
  struct cart *paid[SHOPPERS] = {0};

  for (int shopper = 0; shopper < SHOPPERS; shopper++) {
    open_cart();
    for (int item = 0; item < ITEMS_PER_CART; item++)
      add_item(item + shopper);
    if (shopper == IMPATIENT_SHOPPER)
      abandon_cart();
    else
      paid[shopper] = cart;
    grant_discount();
  }
  cart = NULL;
  for (int shopper = 0; shopper < SHOPPERS; shopper++)
    free(paid[shopper]);
}

static void
time_baskets(long (*price)(unsigned long *random), long n_baskets)
{
  unsigned long random = 1;
  double start = wall_ms();
  long total = 0;

  for (long i = 0; i < n_baskets; i++)
    total += price(&random);
  printf("%ld baskets cost %ld, and took %.1f ms.\n", n_baskets, total, wall_ms() - start);
}

static void
run_shop(void)
{
  pthread_t receipts, sales, returns;

  open_shop();
  pthread_create(&receipts, NULL, issue_receipts, NULL);
  take_orders();
  clear_discounts(config.discounts, n_discounts);
  audit_while_selling();

  pthread_create(&sales, NULL, count, &totals.sold);
  pthread_create(&returns, NULL, count, &totals.returned);
  pthread_join(sales, NULL);
  pthread_join(returns, NULL);
  __atomic_store_n(&is_shop_closed, 1, __ATOMIC_RELAXED);
  pthread_join(receipts, NULL);

  printf("A sale should take microseconds, and the slowest took %.1f ms.\n", books.slowest_sale_ms);
  printf("The limit should be above 0, and is %d.\n", config.limit);
}

int
main(int argc, char **argv)
{
  long n_baskets = argc > 2 ? strtol(argv[2], NULL, 10) : BASKETS;

  if (argc == 1) {
    run_shop();
  } else if (n_baskets > 0 && strcmp(argv[1], "whole") == 0) {
    fill_catalog();
    time_baskets(price_basket, n_baskets);
  } else if (n_baskets > 0 && strcmp(argv[1], "split") == 0) {
    fill_offers();
    time_baskets(price_basket_split, n_baskets);
  } else if (strcmp(argv[1], "carts") == 0) {
    fill_carts();
  } else {
    fputs("Usage: flamewatch-demo [carts | whole|split [BASKETS]]\n", stderr);
    return 2;
  }
  return 0;
}
