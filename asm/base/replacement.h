// A new file that takes a path's place in one step, so that the old one stays until then.
#pragma once
#include <stdbool.h>

struct replacement {
  int file;
  char *target;    // the path, through any links
  char *temporary; // the file's name on its way there
  bool has_name;   // not while it is written, where the file system allows: a kill leaves nothing
};

// These set errno if they fail.
bool replacement_open(struct replacement *, const char *path);
bool replacement_commit(struct replacement *); // it may still be written afterwards

// Removes the file unless it was committed. The caller closes it.
void replacement_release(struct replacement *);

// Where writing to the path would put a file, for the caller to free; or NULL, with errno set.
char *final_path(const char *path);
