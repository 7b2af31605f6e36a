// Draws speed-ups as SVG: a group of bars for each workload, and one for the means. Bars start at 1
// on a logarithmic axis, so that half as fast and twice as fast are equally long.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/base/text.h"
#include "harness/cli/sweep/sweep.h"

enum { MARGIN = 16, TOP = 62, BAR = 16, GAP = 12, AXIS = 440, NUMBER = 52, LETTER = 7 };

// The experiments' four and four more, all told apart by colour-blind readers too.
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#56b4e9", "#e69f00", "#555555", "#c8bd2a"};

struct plot {
  const struct sweep *sweep;
  FILE *file;
  double *ratios;   // a row of machines for each workload, and then the means
  double low, high; // the axis, as logarithms
  int left, group_height;
};

static void draw_text(FILE *file, double x, int y, const char *style, const char *text) {
  fprintf(file, "<text x=\"%.1f\" y=\"%d\" %s>", x, y, style);
  for (const char *c = kept(valid_utf8(text)); *c; c++)
    if (strchr("<>&", *c))
      fprintf(file, "&#%d;", *c);
    else
      fputc((unsigned char)*c < ' ' ? ' ' : *c, file);
  fputs("</text>\n", file);
}

static double x_of(const struct plot *plot, double ratio) {
  return plot->left + AXIS * (log2(ratio) - plot->low) / (plot->high - plot->low);
}

static bool is_drawn(const struct sweep *sweep, size_t machine) {
  return machine != sweep->baseline || sweep->suite.machine_count == 1;
}

static void draw_tick(const struct plot *plot, double ratio, int bottom) {
  double x = x_of(plot, ratio);
  fprintf(plot->file, "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n", x, TOP - GAP / 2, bottom,
          ratio == 1 ? "black" : "#ddd");
  draw_text(plot->file, x, TOP - GAP, "text-anchor=\"middle\"", formatted("%.4g", ratio));
}

// Over a narrow range, ticks are a round step apart; over a wide one, at powers of two.
static void draw_axis(const struct plot *plot, int bottom) {
  enum { MOST_TICKS = 8 };
  static const double steps[] = {0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5};
  double least = exp2(plot->low), most = exp2(plot->high);
  bool is_narrow = most <= 4 * least;
  size_t i = 0;
  while (i + 1 < COUNT_OF(steps) && most - least > MOST_TICKS * steps[i]) i++;
  double step = is_narrow ? steps[i] : ceil((plot->high - plot->low) / MOST_TICKS);
  double first = is_narrow ? least - 1 : plot->low, last = is_narrow ? most - 1 : plot->high;
  for (int tick = (int)ceil(first / step); tick * step <= last; tick++)
    draw_tick(plot, is_narrow ? 1 + tick * step : exp2(tick * step), bottom);
}

static void draw_group(const struct plot *plot, size_t group, const char *title) {
  const struct suite *suite = &plot->sweep->suite;
  int y = TOP + (int)group * plot->group_height;
  draw_text(plot->file, MARGIN, y + BAR - 4, "font-weight=\"bold\"", title);
  for (size_t m = 0, drawn = 0; m < suite->machine_count; m++) {
    if (!is_drawn(plot->sweep, m)) continue;
    y += BAR;
    const char *colour = colours[drawn++ % COUNT_OF(colours)];
    draw_text(plot->file, 2 * MARGIN, y + BAR - 4, "", suite->machines[m].is.label);
    double ratio = plot->ratios[group * suite->machine_count + m];
    double start = x_of(plot, 1), end = ratio > 0 ? x_of(plot, ratio) : start;
    fprintf(plot->file, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
            fmin(start, end), y + 1, fabs(end - start), BAR - 2, colour);
    draw_text(plot->file, end < start ? end - 4 : end + 4, y + BAR - 4,
              end < start ? "text-anchor=\"end\"" : "",
              ratio > 0 ? formatted(ratio < 0.1 ? "%.2g" : "%.2f", ratio) : "no result");
  }
}

static int wider(int width, const char *label) {
  int needed = LETTER * (int)strlen(label);
  return needed > width ? needed : width;
}

void write_plot(const struct sweep *sweep, FILE *file) {
  const struct suite *suite = &sweep->suite;
  size_t workloads = suite->workload_count, machines = suite->machine_count;
  struct means means = geometric_means(sweep);
  const char *mean_title =
      means.workload_count == workloads
          ? "geometric mean"
          : formatted("geometric mean of %zu of the %zu", means.workload_count, workloads);
  struct plot plot = {sweep,
                      file,
                      kept(calloc((workloads + 1) * machines, sizeof(double))),
                      .low = log2(0.98),
                      .high = log2(1.02),
                      .group_height = BAR + GAP};
  for (size_t i = 0; i < (workloads + 1) * machines; i++) {
    size_t w = i / machines, m = i % machines;
    plot.ratios[i] = w < workloads ? speedup(sweep, w, m) : means.of_machine[m];
    if (plot.ratios[i] <= 0) continue;
    plot.low = fmin(plot.low, log2(plot.ratios[i]));
    plot.high = fmax(plot.high, log2(plot.ratios[i]));
  }
  int labels = wider(0, mean_title);
  for (size_t w = 0; w < workloads; w++) labels = wider(labels, suite->workloads[w].is.label);
  for (size_t m = 0; m < machines; m++) {
    labels = wider(labels, suite->machines[m].is.label);
    plot.group_height += is_drawn(sweep, m) ? BAR : 0;
  }
  plot.left = 2 * MARGIN + labels + NUMBER;

  int width = plot.left + AXIS + NUMBER + MARGIN;
  int bottom = TOP + (int)(workloads + 1) * plot.group_height;
  fprintf(file,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
          "font-family=\"sans-serif\" font-size=\"12\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
          "<rect y=\"%d\" width=\"100%%\" height=\"%d\" fill=\"#f2f2f2\"/>\n",
          width, bottom, bottom - plot.group_height - GAP / 2, plot.group_height + GAP / 2);
  draw_text(file, MARGIN, 24, "font-size=\"15\" font-weight=\"bold\"",
            formatted("Speed-up over %s", suite->machines[sweep->baseline].is.label));
  draw_axis(&plot, bottom);
  for (size_t w = 0; w < workloads; w++) draw_group(&plot, w, suite->workloads[w].is.label);
  draw_group(&plot, workloads, mean_title);
  fputs("</svg>\n", file);
}
