/* crowd KIND COUNT [FOLDER]: keeps COUNT things of one kind alive, and works among them. The work
 * is the same whatever the count, so a recorder that scales takes the same time for it.
 *
 *   threads    take the page faults between them
 *   code       mappings of code, beside which one more comes and goes
 *   data       the same with mappings of data
 *   libraries  FOLDER/0.so and onwards are copies of crowd-library, and take the faults in turn
 *   forks      mappings of data, which short-lived children inherit
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096L
#define FAULTS 400000
#define FAULTS_IN_A_TURN 20
#define FORKS 1000
#define THREAD_STACK_BYTES (64 * 1024L)

typedef void (*Touch)(char *page);

static pthread_barrier_t all_threads;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static long count;

static void
require(int condition, const char *what)
{
  if (!condition) {
    perror(what);
    _exit(EXIT_FAILURE);
  }
}

static char *
map_page(int protection)
{
  char *page = mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  require(page != MAP_FAILED, "mmap");
  return page;
}

static void
touch_here(char *page)
{
  *(volatile char *)page = 1;
}

static void
take_faults(char *page, long n_faults, Touch touch)
{
  for (long i = 0; i < n_faults; i++) {
    touch(page);
    madvise(page, PAGE, MADV_DONTNEED);
  }
}

/* Neighbours differ in their protection, so that the kernel does not join them. */
static void
map_many(int protection)
{
  for (long i = 0; i < count; i++)
    map_page(i % 2 ? protection | PROT_WRITE : protection);
}

static void
work_among_mappings(int protection)
{
  map_many(protection);
  for (long i = 0; i < FAULTS / FAULTS_IN_A_TURN; i++) {
    char *page = map_page(protection | PROT_WRITE);

    take_faults(page, FAULTS_IN_A_TURN, touch_here);
    munmap(page, PAGE);
  }
}

static void *
run_thread(void *page)
{
  pthread_barrier_wait(&all_threads);
  pthread_mutex_lock(&turn);
  take_faults(page, FAULTS / count, touch_here);
  pthread_mutex_unlock(&turn);
  pthread_barrier_wait(&all_threads);
  return NULL;
}

static void
work_in_threads(void)
{
  pthread_t *threads = calloc(count, sizeof *threads);
  char *page = map_page(PROT_READ | PROT_WRITE);
  pthread_attr_t attributes;

  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
  pthread_barrier_init(&all_threads, NULL, count);
  for (long i = 0; i < count; i++)
    require(pthread_create(&threads[i], &attributes, run_thread, page) == 0, "pthread_create");
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  free(threads);
}

static void
work_in_libraries(const char *folder)
{
  Touch *functions = calloc(count, sizeof *functions);
  char *page = map_page(PROT_READ | PROT_WRITE);

  for (long i = 0; i < count; i++) {
    char *path;
    void *library;

    require(asprintf(&path, "%s/%ld.so", folder, i) > 0, "asprintf");
    library = dlopen(path, RTLD_NOW);
    require(library != NULL, path);
    functions[i] = (Touch)dlsym(library, "touch_in_library");
    free(path);
  }
  for (long i = 0; i < FAULTS / FAULTS_IN_A_TURN; i++)
    take_faults(page, FAULTS_IN_A_TURN, functions[i % count]);
  free(functions);
}

static void
work_in_children(void)
{
  char *page = map_page(PROT_READ | PROT_WRITE);

  map_many(PROT_READ);
  for (long i = 0; i < FORKS; i++) {
    pid_t child = fork();

    require(child >= 0, "fork");
    if (child == 0) {
      take_faults(page, FAULTS / FORKS, touch_here);
      _exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, 0);
  }
}

int
main(int argc, char **argv)
{
  count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
  if (count < 1)
    return EXIT_FAILURE;
  if (strcmp(argv[1], "threads") == 0)
    work_in_threads();
  else if (strcmp(argv[1], "code") == 0)
    work_among_mappings(PROT_READ | PROT_EXEC);
  else if (strcmp(argv[1], "data") == 0)
    work_among_mappings(PROT_READ);
  else if (strcmp(argv[1], "libraries") == 0)
    work_in_libraries(argv[3]);
  else if (strcmp(argv[1], "forks") == 0)
    work_in_children();
  else
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
