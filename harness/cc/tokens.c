#include "harness/cc/tokens.h"

#include <ctype.h>
#include <string.h>

#include "harness/cli/words.h"

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

char *past_token(char *at) {
  if (starts_with(at, "//")) return strchrnul(at, '\n');
  if (starts_with(at, "/*")) {
    char *end = strstr(at + 2, "*/");
    return end ? end + 2 : strchr(at, 0);
  }
  if (starts_with(at, "R\"")) {
    const char *closing = formatted(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
    char *end = strstr(at, closing);
    return end ? end + strlen(closing) : strchr(at, 0);
  }
  if (starts_with(at, "operator")) return at + 8 + strspn(at + 8, " \t<"); // as in operator<< <T>
  if (!*at) return at;
  char first = *at++;
  if (first == '"' || first == '\'') {
    while (*at && *at != '\n' && *at != first) at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
  }
  bool is_number = isdigit((unsigned char)first); // in which ' groups digits
  while (is_word_character(first) && (is_word_character(*at) || (is_number && *at == '\''))) at++;
  return at;
}

char *past_blanks(char *at) {
  while (isspace((unsigned char)*at) || starts_with(at, "//") || starts_with(at, "/*"))
    at = past_token(at);
  return at;
}

char *past_directive(char *at) {
  while (*at) {
    bool continues = starts_with(at, "\\\n") || starts_with(at, "\\\r\n");
    at = continues ? strchr(at, '\n') + 1 : past_token(at);
    if (!continues && at[-1] == '\n') break;
  }
  return at;
}

char *next_code(char *at) {
  while (*(at = past_blanks(at)) == '#') at = past_directive(at);
  return at;
}

bool is_token(char *at, const char *word) {
  return starts_with(at, word) && past_token(at) == at + strlen(word);
}
