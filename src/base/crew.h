/* Threads for jobs that last microseconds, thousands of times a second.
 *
 * OpenMP's barriers wait for every thread, and spin meanwhile: on a host with a core less than
 * expected, that made runs several times slower than on one thread. Here the caller takes tasks
 * too, and waits only for those that another thread has begun. */
#ifndef BASE_CREW_H
#define BASE_CREW_H

#include <stdint.h>

enum { MAX_CREW = 64, MAX_TASKS = 256 };

struct crew;
/* `member` is the thread that runs the task, from 0 for the caller. */
typedef void crew_task(void *context, uint32_t index, uint32_t member);

/* `size` counts the caller. The threads start with the first job. */
struct crew *crew_create(uint32_t size);
void crew_destroy(struct crew *crew);

/* Runs each of `count` tasks once. A thread tends to get the same ones in each job, and the last
 * task is begun early. */
void crew_run(struct crew *crew, uint32_t count, crew_task *task, void *context);

/* The same with a crew for this job alone, which takes a millisecond to gather. `size` and `count`
 * are at least 1. */
void crew_run_once(uint32_t size, uint32_t count, crew_task *task, void *context);

#endif
