/* The members of a crew, and how they find tasks and sleep. */
#include "base/crew.h"

#include "base/huge_pages.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A thread without work yields its core this often, for a millisecond or so, and then sleeps. */
enum { YIELDS_BEFORE_SLEEP = 4000 };

struct crew {
  crew_task *task;
  void *context;
  atomic_uint count, unfinished;
  atomic_bool is_open[MAX_TASKS];
  atomic_uint job, sleepers;
  atomic_bool is_disbanded;

  pthread_mutex_t lock;
  pthread_cond_t new_job;
  uint32_t size, started;
  struct member {
    struct crew *crew;
    uint32_t index;
    pthread_t thread;
  } members[MAX_CREW];
};

static void take_task(struct crew *crew, uint32_t index, uint32_t member) {
  if (!crew->is_open[index] || !atomic_exchange(&crew->is_open[index], false)) return;
  crew->task(crew->context, index, member);
  crew->unfinished--;
}

/* Tasks are dealt round the members like cards. Each does its own from the last, and then helps
 * with others' from the first. */
static void take_tasks(struct crew *crew, uint32_t member) {
  uint32_t count = crew->count;
  for (uint32_t round = count / crew->size + 1; round-- > 0;)
    if (round * crew->size + member < count) take_task(crew, round * crew->size + member, member);
  for (uint32_t index = 0; index < count; index++) take_task(crew, index, member);
}

static void await_job(struct crew *crew, unsigned last) {
  for (int i = 0; i < YIELDS_BEFORE_SLEEP && crew->job == last; i++) sched_yield();
  if (crew->job != last) return;
  pthread_mutex_lock(&crew->lock);
  crew->sleepers++;
  while (crew->job == last) pthread_cond_wait(&crew->new_job, &crew->lock);
  crew->sleepers--;
  pthread_mutex_unlock(&crew->lock);
}

static void announce_job(struct crew *crew) {
  crew->job++;
  if (crew->sleepers == 0) return;
  pthread_mutex_lock(&crew->lock);
  pthread_cond_broadcast(&crew->new_job);
  pthread_mutex_unlock(&crew->lock);
}

static void *serve(void *argument) {
  const struct member *member = argument;
  struct crew *crew = member->crew;
  huge_pages_for_thread();
  for (;;) {
    unsigned job = crew->job;
    if (crew->is_disbanded) return NULL;
    take_tasks(crew, member->index);
    await_job(crew, job);
  }
}

struct crew *crew_create(uint32_t size) {
  struct crew *crew = allocate(1, sizeof *crew);
  crew->size = size;
  crew->started = 1;
  pthread_mutex_init(&crew->lock, NULL);
  pthread_cond_init(&crew->new_job, NULL);
  return crew;
}

void crew_destroy(struct crew *crew) {
  crew->is_disbanded = true;
  announce_job(crew);
  for (uint32_t i = 1; i < crew->started; i++) pthread_join(crew->members[i].thread, NULL);
  pthread_cond_destroy(&crew->new_job);
  pthread_mutex_destroy(&crew->lock);
  free(crew);
}

void crew_run(struct crew *crew, uint32_t count, crew_task *task, void *context) {
  crew->task = task;
  crew->context = context;
  crew->count = count;
  crew->unfinished = count;
  for (uint32_t i = 0; i < count; i++) crew->is_open[i] = true;
  announce_job(crew);
  /* If the host refuses a thread, the others do its share. */
  for (; crew->started < crew->size; crew->started++) {
    struct member *member = &crew->members[crew->started];
    *member = (struct member){.crew = crew, .index = crew->started};
    if (pthread_create(&member->thread, NULL, serve, member) != 0) break;
  }
  take_tasks(crew, 0);
  while (crew->unfinished) sched_yield();
}

void crew_run_once(uint32_t size, uint32_t count, crew_task *task, void *context) {
  struct crew *crew = crew_create(size < count ? size : count);
  crew_run(crew, count, task, context);
  crew_destroy(crew);
}
