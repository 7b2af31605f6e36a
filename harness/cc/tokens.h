// Steps through C++ source that has not been preprocessed. No function passes the final NUL.
#pragma once
#include <stdbool.h>

char *past_token(char *at);     // the comment, literal, word or character at `at`
char *past_blanks(char *at);    // any white space and comments
char *past_directive(char *at); // the rest of its line, and any lines that continue it
char *next_code(char *at);      // past any blanks and directives

bool is_token(char *at, const char *word);
