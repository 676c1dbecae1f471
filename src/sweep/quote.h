/* Words of a shell command. */
#ifndef SWEEP_QUOTE_H
#define SWEEP_QUOTE_H

#include <stdio.h>

/* Writes a space and the word, in quotes unless a shell leaves it alone. */
void write_shell_word(FILE *stream, const char *word);

#endif
