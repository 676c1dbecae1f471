/* Runs another program, with no shell between. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

struct process {
  const char *const *arguments; /* the first is looked up in PATH; ends with NULL */
  const char *folder;           /* to run in, or NULL */
  int input, output, errors;    /* descriptors; 0 for no input, or for our own output or errors */
};

/* Waits, and returns its wait status (0 for success), or -1 with errno set if it did not start. */
int process_run(struct process process);

#endif
