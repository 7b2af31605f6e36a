// Splits a text file's lines into cells.
#pragma once
#include "harness/cli/data/buffer.h"

enum { CELL_BYTES = 400 }; // a double written out in full fits

struct cell {
  const char *at;
  size_t length; // 0 for an empty cell
  bool is_quoted;
};

// The part of a line that is still to be read.
struct row {
  const char *at, *end;
  enum decimal_mark decimal;
  bool after_separator; // so a cell is due, even an empty one
  bool skips_tabs;      // before the next cell, where they only line it up
};

// Takes the next line, less any comment.
bool next_row(const char **text, enum decimal_mark decimal, struct row *row);
bool next_cell(struct row *row, struct cell *cell);

// A comma or space between digits that may not separate two numbers.
struct doubt {
  const char *at; // NULL where there is none
  const char *why;
};

struct table_layout {
  const char *data;      // the first line of numbers
  size_t header_columns; // in the last line of words above it; 0 if there is none
  size_t rows, count;
  size_t columns; // 0 where rows differ in length
};

struct doubt find_doubt(const struct table_layout *layout, struct read_options options);
