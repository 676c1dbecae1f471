/* A chip's state is tens of megabytes that are read all over in every window, which is more than
 * the host's TLB covers in small pages. These ask for huge ones behind malloc(), for speed alone.
 */
#ifndef BASE_HUGE_PAGES_H
#define BASE_HUGE_PAGES_H

/* For main(): it changes how the whole process allocates. */
void huge_pages_for_process(void);

/* For each further thread. It does nothing unless the process has asked. */
void huge_pages_for_thread(void);

#endif
