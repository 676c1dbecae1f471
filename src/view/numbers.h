/* Writes the views' millions of numbers, several times faster than fprintf() does. */
#ifndef VIEW_NUMBERS_H
#define VIEW_NUMBERS_H

#include <stdint.h>
#include <stdio.h>

/* The digits, then the character `after`. */
static inline void write_number(FILE *stream, uint64_t number, char after) {
  char text[24];
  char *end = text + sizeof text;
  char *first = end;
  *--first = after;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  while (first < end) putc_unlocked(*first++, stream);
}

#endif
