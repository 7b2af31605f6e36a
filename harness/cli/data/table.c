// Numbers as text: in columns or as a list, under any titles and headings.
#include "harness/cli/data/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "asm/base/array.h"
#include "asm/base/source_text.h"
#include "harness/cli/commands.h"

// What spreadsheets and libraries write for a value that they do not have.
static bool is_missing_value(const char *text, size_t length) {
  static const char *const words[] = {"na",   "n/a",     "null",    "none",  "-",     "?",
                                      "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strlen(words[i]) == length && strncasecmp(words[i], text, length) == 0) return true;
  return false;
}

static bool is_comma_or_semicolon(const struct row *row, char c) {
  return c == ';' || (c == ',' && row->decimal != DECIMAL_COMMA);
}

bool next_row(const char **text, enum decimal_mark decimal, struct row *row) {
  const char *start = *text;
  const char *end = strchrnul(start, '\n');
  *text = *end ? end + 1 : end;
  const char *comment = memchr(start, '#', (size_t)(end - start));
  if (comment && !is_missing_value(comment, strcspn(comment, ",; \t\n\""))) end = comment;
  *row = (struct row){.at = start, .end = end, .decimal = decimal};
  for (const char *c = start; c < end && !row->skips_tabs; c++)
    row->skips_tabs = is_comma_or_semicolon(row, *c);
  return *start;
}

// Brackets count as blanks, so that a printed list or array can be read back.
static bool is_blank(char c) { return c == ' ' || c == '[' || c == ']' || c == '\f'; }

static const char *skip_blanks(const struct row *row, const char *at, bool and_tabs) {
  while (at < row->end && (is_blank(*at) || (and_tabs && *at == '\t'))) at++;
  return at;
}

// Each tab ends a cell, unless it lies beside a comma or a semicolon, or indents a row of those.
static void pass_separator(struct row *row, const char *at) {
  const char *mark = skip_blanks(row, at, true);
  row->skips_tabs = mark < row->end && is_comma_or_semicolon(row, *mark);
  at = row->skips_tabs ? mark : skip_blanks(row, at, false);
  row->after_separator = row->skips_tabs || (at < row->end && *at == '\t');
  row->at = at + row->after_separator;
}

bool next_cell(struct row *row, struct cell *cell) {
  const char *start = skip_blanks(row, row->at, row->skips_tabs);
  if (start == row->end && !row->after_separator) return false;
  const char *at = start;
  const char *quote =
      at < row->end && *at == '"' ? memchr(at + 1, '"', (size_t)(row->end - at - 1)) : NULL;
  if (quote) {
    at += 1 + strspn(at + 1, " ");
    *cell = (struct cell){at, (size_t)(quote - at), .is_quoted = true};
    while (cell->length && at[cell->length - 1] == ' ') cell->length--;
    at = quote + 1;
  } else {
    while (at < row->end && !is_blank(*at) && *at != '\t' && !is_comma_or_semicolon(row, *at)) at++;
    *cell = (struct cell){.at = start, .length = (size_t)(at - start)};
  }
  pass_separator(row, at);
  return true;
}

static void copy_cell(struct cell cell, enum decimal_mark decimal, char text[CELL_BYTES]) {
  static const char minus_sign[] = "\xe2\x88\x92";
  size_t length = cell.length < CELL_BYTES ? cell.length : 0;
  memcpy(text, cell.at, length);
  text[length] = '\0';
  for (char *minus; (minus = strstr(text, minus_sign));) {
    const char *rest = minus + strlen(minus_sign);
    *minus = '-';
    memmove(minus + 1, rest, strlen(rest) + 1);
  }
  if (decimal != DECIMAL_COMMA) return;
  if (strchr(text, '.')) text[0] = '\0'; // it may group thousands
  char *comma = strchr(text, ',');
  if (comma) *comma = '.';
}

static bool is_number(struct cell cell, enum decimal_mark decimal) {
  char text[CELL_BYTES];
  char *end;
  copy_cell(cell, decimal, text);
  (void)strtod(text, &end);
  return end != text && !*end;
}

// A number gone wrong, such as 1.O, $5 or 12kg, has at least as many digits as letters.
static bool is_nearly_number(struct cell cell) {
  size_t digits = 0;
  size_t letters = 0;
  for (size_t i = 0; i < cell.length; i++) {
    bool is_full_width =
        strncmp(cell.at + i, "\xef\xbc", 2) == 0 && (cell.at[i + 2] & 0xf0) == 0x90;
    digits += is_full_width || isdigit((unsigned char)cell.at[i]);
    letters += isalpha((unsigned char)cell.at[i]) != 0;
  }
  return is_missing_value(cell.at, cell.length) ||
         (digits && digits >= letters && !isalpha((unsigned char)cell.at[0]));
}

struct census {
  size_t numbers, near_numbers, words;
  size_t first_column; // of a cell that is not empty
};

static size_t filled_cells(struct census census) {
  return census.numbers + census.near_numbers + census.words;
}

static struct census take_census(struct row row) {
  struct census census = {0};
  struct cell cell;
  while (next_cell(&row, &cell)) {
    if (!cell.length)
      census.first_column += !filled_cells(census);
    else if (is_number(cell, row.decimal))
      census.numbers++;
    else if (is_nearly_number(cell))
      census.near_numbers++;
    else
      census.words++;
  }
  return census;
}

struct table {
  const char *path, *text;
  struct read_options options;
  struct table_layout layout;
  const char *body;         // what follows the lines of words
  size_t empty_rows;        // of separators alone, above a row of numbers
  const char *last_skipped; // the line of words just above the numbers, or NULL
  struct diagnostic *diagnostic;
};

static bool fail_at(const struct table *table, const char *at, const char *message) {
  return text_error(table->diagnostic, table->path, table->text, at, message);
}

// A title may hold a number too, but not as many as a row, nor below the headings.
static bool is_spoilt_row(struct census line, struct census row, bool follows_words) {
  size_t numbers = line.numbers + line.near_numbers;
  if (numbers >= line.words && filled_cells(line) == filled_cells(row)) return true;
  return numbers >= filled_cells(row) &&
         (numbers > line.words || (follows_words && line.words == 1));
}

// Otherwise such a column would pass for the table's frame.
static bool heads_empty_column(struct row heading, struct row row) {
  bool has_separator = false;
  bool heads_nothing = false;
  struct cell name;
  struct cell cell;
  while (next_cell(&heading, &name)) {
    if (!next_cell(&row, &cell)) return false;
    has_separator |= heading.after_separator;
    heads_nothing |= name.length && !cell.length;
  }
  return has_separator && heads_nothing && !next_cell(&row, &cell);
}

// Skips lines that hold a word, so long as the last of them is not more like a row of numbers.
static bool find_data(struct table *table) {
  struct census above = {0};
  size_t skipped = 0;
  struct row heading = {0};
  struct row row;
  for (const char *text = table->text; next_row(&text, table->options.decimal, &row);) {
    struct census census = take_census(row);
    if (!filled_cells(census)) continue;
    if (census.words) {
      above = census;
      heading = row;
      skipped++;
      table->last_skipped = row.at;
      table->body = text;
      continue;
    }
    table->layout.data = row.at;
    table->layout.header_columns = filled_cells(above);
    if (is_spoilt_row(above, census, skipped > 1))
      return fail_at(table, table->last_skipped,
                     "this line mixes words and numbers; if it is a heading, put # before it");
    if (above.first_column > census.first_column && above.words + 1 == filled_cells(census))
      return fail_at(
          table, table->last_skipped,
          "the first column has no heading, so it may be row numbers; remove or name it");
    if (above.words > filled_cells(census) && heads_empty_column(heading, row))
      return fail_at(table, row.at, "a value is missing in this row, below one of the headings");
    return true;
  }
  if (!table->last_skipped) return diagnose(table->diagnostic, "the file holds no numbers");
  return fail_at(table, table->last_skipped, "no line of the file holds only numbers");
}

static size_t count_filled(struct row row) {
  size_t count = 0;
  for (struct cell cell; next_cell(&row, &cell);) count += cell.length > 0;
  return count;
}

static void measure(struct table_layout *layout, enum decimal_mark decimal) {
  struct row row;
  for (const char *text = layout->data; next_row(&text, decimal, &row);) {
    size_t count = count_filled(row);
    if (!count) continue;
    layout->columns = !layout->rows++ || layout->columns == count ? count : 0;
    layout->count += count;
  }
}

static bool read_cell(const struct table *table, struct cell cell, uint64_t *bits) {
  char text[CELL_BYTES];
  copy_cell(cell, table->options.decimal, text);
  const char *problem = element_parse(text, table->options.type, bits);
  if (!problem) return true;
  struct diagnostic message;
  diagnose(&message, "'%.*s' %s, and the buffer holds %s%s",
           (int)(cell.length < 40 ? cell.length : 40), cell.at, problem,
           number_types[table->options.type].name,
           strchr(text, ',') ? "; if the comma is a decimal point, say --decimal comma" : "");
  return fail_at(table, cell.at, message.text);
}

static size_t count_cells(struct row row) {
  size_t count = 0;
  for (struct cell cell; next_cell(&row, &cell);) count++;
  return count;
}

// Empty columns may frame a table, and a list may end its lines with commas. Any other empty cell
// is a missing value.
static const char *find_gap(struct row row, size_t first_column, bool may_end_early) {
  const char *gap = NULL;
  struct cell cell;
  for (size_t column = 0; next_cell(&row, &cell); column++) {
    if (cell.length && gap) return gap;
    if (!cell.length && !gap && column >= first_column) gap = cell.at;
  }
  return may_end_early ? NULL : gap;
}

// A lone missing value is written "", since an empty line would not be a row. Separators alone are
// a spreadsheet's empty line.
static bool check_empty_rows(struct table *table) {
  size_t empty_rows = 0;
  struct row row;
  for (const char *text = table->body; next_row(&text, table->options.decimal, &row);) {
    const char *quoted = NULL;
    size_t cells = 0;
    struct cell cell = {0};
    for (; next_cell(&row, &cell) && !cell.length; cells++)
      if (cell.is_quoted && !quoted) quoted = cell.at;
    if (cell.length)
      table->empty_rows = empty_rows;
    else if (quoted)
      return fail_at(table, quoted, "a value is missing here");
    else
      empty_rows += cells > 0;
  }
  return true;
}

// With no buffer, it only checks them.
static bool read_cells(const struct table *table, struct buffer *buffer) {
  const struct table_layout *layout = &table->layout;
  size_t first_column = SIZE_MAX;
  size_t most_filled = 0;
  size_t width = 0; // of the fullest row, in cells
  struct row row;
  for (const char *text = layout->data; next_row(&text, table->options.decimal, &row);) {
    size_t filled = count_filled(row);
    size_t column = 0;
    struct cell cell;
    for (struct row rest = row; next_cell(&rest, &cell) && !cell.length;) column++;
    if (filled && column < first_column) first_column = column;
    if (filled > most_filled) width = count_cells(row);
    if (filled > most_filled) most_filled = filled;
  }
  size_t index = 0;
  for (const char *text = layout->data; next_row(&text, table->options.decimal, &row);) {
    size_t filled = count_filled(row);
    bool may_end_early = filled == most_filled || count_cells(row) != width;
    const char *gap = filled ? find_gap(row, first_column, may_end_early) : NULL;
    if (gap)
      return fail_at(table, gap,
                     *gap == '\t' ? "a value is missing here; to line up columns, use spaces"
                                  : "a value is missing here");
    for (struct cell cell; next_cell(&row, &cell);) {
      uint64_t bits = 0;
      if (cell.length && !read_cell(table, cell, &bits)) return false;
      if (cell.length && buffer) buffer_set(buffer, index++, bits);
    }
  }
  return true;
}

bool table_read(const char *path, const char *text, struct read_options options,
                struct buffer *buffer, struct diagnostic *diagnostic) {
  struct table table = {
      .path = path, .text = text, .body = text, .options = options, .diagnostic = diagnostic};
  struct table_layout *layout = &table.layout;
  if (!find_data(&table) || !check_empty_rows(&table)) return false;
  measure(layout, options.decimal);
  struct doubt doubt = find_doubt(layout, options);
  if (doubt.at) return fail_at(&table, doubt.at, doubt.why);
  struct shape shape = {1, {layout->count}};
  if (layout->rows > 1 && layout->columns > 1)
    shape = (struct shape){2, {layout->rows, layout->columns}};
  if (!buffer_make(buffer, options.type, shape, diagnostic) ||
      (buffer_is_large(buffer) && !read_cells(&table, NULL)) || !read_cells(&table, buffer))
    return false;
  if (table.last_skipped && !options.quiet)
    tell(STATUS_OK, "%s: read %zu numbers below the heading '%.*s'", path, layout->count,
         (int)strcspn(table.last_skipped, "\n"), table.last_skipped);
  if (table.empty_rows && !options.quiet)
    tell(STATUS_OK, "%s: skipped %zu row%s of empty cells", path, table.empty_rows,
         table.empty_rows == 1 ? "" : "s");
  return true;
}

void table_write(const struct buffer *buffer, char separator, FILE *stream) {
  const struct shape *shape = &buffer->shape;
  size_t columns = shape->rank > 1 ? shape->sizes[shape->rank - 1] : 1;
  // Two whole numbers with a comma between them could be read back as one.
  bool needs_points = number_types[buffer->type].is_float && columns == 2 && separator == ',';
  for (size_t i = 0; i < buffer->count; i++) {
    char text[NUMBER_TEXT_BYTES];
    element_format(buffer_get(buffer, i), buffer->type, text);
    (void)fprintf(stream, "%s%s%c", text, needs_points && !strpbrk(text, ".en") ? ".0" : "",
                  (i + 1) % columns ? separator : '\n');
  }
}
