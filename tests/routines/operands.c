#include "tests/routines/operands.h"

typedef __uint128_t wide;

static uint64_t draw(void) {
  static uint64_t state;
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t draw_below(uint64_t limit) { return draw() % limit; }

static uint64_t ones(unsigned bits) { return UINT64_MAX >> (64 - bits); }

uint64_t draw_integer(unsigned bits) {
  uint64_t value = draw() & ones(bits), shift = draw_below(bits);
  switch (draw_below(6)) {
  case 0: value >>= shift; break;
  case 1: value = value >> shift << shift; break;
  case 2: value = (UINT64_C(1) << shift) + draw_below(3) - 1; break;
  case 3: value = draw_below(3); break;
  default: break;
  }
  return (draw_below(2) ? value : -value) & ones(bits);
}

static uint64_t bias(struct format format) { return ones(format.exponent_bits - 1); }

static uint64_t with_exponent(struct format format, uint64_t exponent) {
  uint64_t sign = draw_below(2) << format.exponent_bits;
  return (sign | exponent) << format.fraction_bits | draw_integer(format.fraction_bits);
}

uint64_t draw_ordinary(struct format format) {
  return with_exponent(format, bias(format) + draw_below(41) - 20);
}

uint64_t draw_float(struct format format) {
  uint64_t top = ones(format.exponent_bits), near = draw_below(format.fraction_bits + 4);
  uint64_t exponents[] = {0,
                          draw_below(3),
                          top - draw_below(3),
                          near,
                          top - near,
                          bias(format) / 2 - near / 2, // products underflow
                          bias(format) + draw_below(5) - 2,
                          bias(format) + 2 * near - format.fraction_bits,
                          draw_below(top)};
  return with_exponent(format, exponents[draw_below(sizeof exponents / sizeof *exponents)]);
}

// Modulo 2^64, of an odd number.
static uint64_t inverse(uint64_t odd) {
  uint64_t result = odd;
  for (int step = 0; step < 5; step++) result *= 2 - odd * result;
  return result;
}

static uint64_t as_float(struct format format, uint64_t significand, unsigned exponent) {
  return ((bias(format) + exponent - 1) << format.fraction_bits) + significand;
}

// ---- Products and sums ----

static int exponent_of(struct format format, uint64_t number) {
  return (int)(number >> format.fraction_bits & ones(format.exponent_bits));
}

static uint64_t significand_of(struct format format, uint64_t number) {
  return (number & ones(format.fraction_bits)) | UINT64_C(1) << format.fraction_bits;
}

static int draw_between(int least, int most) {
  return least + (int)draw_below((uint64_t)most - (uint64_t)least + 1);
}

// Of either sign. Below the normal range the significand is shifted, so it keeps its value.
static uint64_t compose(struct format format, int exponent, uint64_t significand) {
  int greatest = 2 * (int)bias(format);
  uint64_t digits = significand_of(format, significand);
  if (exponent < 1) digits >>= 1 - exponent < 64 ? 1 - exponent : 63;
  uint64_t field = exponent < 1 ? 0 : (uint64_t)(exponent > greatest ? greatest : exponent);
  uint64_t sign = draw_below(2) << format.exponent_bits;
  return (sign | field) << format.fraction_bits | (digits & ones(format.fraction_bits));
}

void draw_factors(struct format format, uint64_t *a, uint64_t *b) {
  unsigned bits = format.fraction_bits, cut = (unsigned)draw_below(bits);
  uint64_t x = draw_integer(bits), y = draw_integer(bits);
  switch (draw_below(4)) {
  case 0: // one or two bits too long together, so often a tie
    x = (draw() | 1) << cut;
    y = (draw() | 1) << (bits - 1 - cut);
    break;
  case 1: // what rounding cuts off is within two units of a half, or of nothing
    x = draw() | 1;
    y = inverse(significand_of(format, x)) * ((draw_below(2) << (bits - 1)) + draw_below(5) - 2);
    break;
  case 2: // beside a power of two, where rounding carries into the exponent
    y = (uint64_t)(((wide)2 << 2 * bits) / significand_of(format, x)) + draw_below(3) - 1;
    break;
  default: break;
  }

  int middle = (int)bias(format), top = 2 * middle, reach = (int)bits + 3;
  int products[] = {draw_between(-reach, 3), draw_between(-1, 1), middle + draw_between(-3, 1),
                    top + draw_between(-2, 1), draw_between(1, top)};
  int sum = products[draw_below(sizeof products / sizeof *products)] + middle;
  int first = draw_between(sum > top ? sum - top : -(int)bits, sum < top ? sum : top);
  *a = compose(format, first, x);
  *b = compose(format, sum - first, y);
}

static uint64_t draw_beside(struct format format, int exponent, uint64_t significand) {
  int bits = (int)format.fraction_bits;
  uint64_t other = draw_integer(format.fraction_bits);
  switch (draw_below(4)) {
  case 0: return compose(format, exponent, significand + draw_below(3) - 1);
  case 1: return compose(format, exponent, significand ^ other >> draw_below(format.fraction_bits));
  case 2: // one term is about half a unit in the other's last place
    return compose(format, exponent + (draw_below(2) ? 1 : -1) * draw_between(bits, bits + 2),
                   draw_below(2) ? other : draw_below(3) - 1);
  default: return compose(format, exponent + draw_between(-2 * bits - 8, 2 * bits + 8), other);
  }
}

uint64_t draw_addend(struct format format, uint64_t term) {
  return draw_beside(format, exponent_of(format, term), term);
}

uint64_t draw_fused_addend(struct format format, uint64_t a, uint64_t b) {
  wide product = (wide)significand_of(format, a) * significand_of(format, b);
  unsigned carry = (unsigned)(product >> (2 * format.fraction_bits + 1));
  int exponent = exponent_of(format, a) + exponent_of(format, b) - (int)bias(format) + (int)carry;
  return draw_beside(format, exponent, (uint64_t)(product >> (format.fraction_bits + carry)));
}

uint64_t draw_convertible(struct format format) {
  static const int edges[] = {-149, -137, -126, -24, -19, -14, 0, 9, 15, 23, 31, 52, 63, 127};
  int exponent = edges[draw_below(sizeof edges / sizeof *edges)] + draw_between(-2, 2);
  uint64_t tie = (draw() | 1) << draw_below(format.fraction_bits);
  return compose(format, (int)bias(format) + exponent,
                 draw_below(2) ? tie + draw_below(3) - 1 : draw_integer(format.fraction_bits));
}

// ---- Quotients and roots ----

// Solves dividend * 2^shift = midpoint * divisor + miss, where a midpoint is odd and one bit longer
// than a significand. A divisor with trailing zeros leaves the midpoint's top bits free.
bool hard_dividend(struct format format, uint64_t fraction, int miss, bool below_one,
                   uint64_t *dividend) {
  unsigned bits = format.fraction_bits + 1, shift = bits + below_one;
  uint64_t divisor = UINT64_C(1) << format.fraction_bits | fraction;
  unsigned twos = (unsigned)__builtin_ctzll(divisor);
  if (miss == 0 || (unsigned)__builtin_ctz((unsigned)miss) != twos) return false;

  uint64_t period = UINT64_C(1) << (shift - twos);
  uint64_t midpoint = (uint64_t)(-miss / (1 << twos)) * inverse(divisor >> twos) % period;
  midpoint += period * draw_below(UINT64_C(2) << twos >> below_one);
  midpoint |= UINT64_C(1) << bits;
  wide product = (wide)midpoint * divisor + (wide)miss;
  *dividend = as_float(format, (uint64_t)(product >> shift), 0);
  return product % ((wide)1 << shift) == 0 && product >> shift >> format.fraction_bits == 1;
}

// Solves radicand * 2^shift = midpoint^2 + miss, a bit at a time.
bool hard_radicand(struct format format, int miss, unsigned which, uint64_t *radicand) {
  unsigned bits = format.fraction_bits + 1, octave = which / 2, shift = bits + 1 + octave;
  uint64_t midpoint = 1;
  for (unsigned bit = 3; bit < shift; bit++)
    if ((midpoint * midpoint + (uint64_t)miss) >> bit & 1) midpoint += UINT64_C(1) << (bit - 1);
  if (which % 2) midpoint = -midpoint;
  midpoint = (midpoint & ones(bits + octave)) | UINT64_C(1) << bits;
  wide square = (wide)midpoint * midpoint + (wide)miss;
  *radicand = as_float(format, (uint64_t)(square >> shift), octave);
  return square % ((wide)1 << shift) == 0 && square >> shift >> format.fraction_bits == 1;
}
