// Write records: each result is compared with the model's as it arrives.
#include <string.h>

#include "harness/devices/lockstep/checker.h"

static uint32_t owed_threads(const struct flight_state *is) {
  uint32_t owed = is->unwritten_predicate;
  for (unsigned word = 0; word < MAX_OPERAND_WORDS; word++) owed |= is->unwritten[word];
  return owed;
}

static struct flight *find_writer(const struct warp_watch *watch, uint32_t tag) {
  struct flight *flight = watch->flights;
  while (flight && !(flight->is.tag == tag && owed_threads(&flight->is))) flight = flight->is.next;
  return flight;
}

static bool unexpected(struct checker *checker, const struct flight *flight, uint32_t threads,
                       char kind, uint32_t number) {
  return differ_at(checker, flight->is.warp, flight->is.pc,
                   "lane %u: the RTL writes %c%u, and the model does not", lowest_bit(threads),
                   kind, number);
}

static bool check_values(struct checker *checker, struct flight *flight,
                         const struct isa_write_record *write, uint32_t word,
                         const uint32_t *in_rtl) {
  uint32_t *in_model = &flight->d[row(word)];
  size_t beat_bytes = checker->model->config.lanes * sizeof *in_rtl;
  if (!memcmp(in_model + write->first_thread, in_rtl, beat_bytes)) return true;
  EACH_BIT(t, write->threads) {
    uint32_t value = in_rtl[t - write->first_thread];
    if (value == in_model[t]) continue;
    if (!has_thread(flight->is.undefined[word], t) &&
        !may_be_stale(checker, flight, t, word, value))
      return differ_in_value(checker, flight, t, value, in_model[t], "result r%u",
                             flight->is.decoded->in.d + word);
    in_model[t] = value;
  }
  return true;
}

static bool check_register(struct checker *checker, struct flight *flight,
                           const struct isa_write_record *write, uint32_t r,
                           const uint32_t *in_rtl) {
  struct flight_state *is = &flight->is;
  uint32_t threads = write->threads, word = r - is->decoded->in.d;
  uint32_t owed = word < is->decoded->d_words ? is->unwritten[word] : 0;
  owed &= beat_threads(checker, write->first_thread);
  if (threads & ~owed) return unexpected(checker, flight, threads & ~owed, 'r', r);
  is->unwritten[word] &= ~threads;
  if (is->decoded->unit != ISA_UNIT_MEMORY)
    return check_values(checker, flight, write, word, in_rtl);

  if (threads & ~is->performed[word])
    return differ_at(checker, is->warp, is->pc,
                     "lane %u: the RTL writes r%u before the access is performed",
                     lowest_bit(threads & ~is->performed[word]), r);
  if (!check_values(checker, flight, write, word, in_rtl)) return false;
  struct warp_watch *watch = watch_of(checker, is->warp);
  copy_threads(&is->warp->registers[row(r)], &flight->d[row(word)], threads);
  watch->loading[r] &= ~threads;
  watch->defined[r] |= threads;
  return true;
}

static bool check_truth(struct checker *checker, struct flight *flight,
                        const struct isa_write_record *write) {
  struct flight_state *is = &flight->is;
  uint32_t owed = write->predicate == is->decoded->predicate ? is->unwritten_predicate : 0;
  if (write->threads & ~owed)
    return unexpected(checker, flight, write->threads & ~owed, 'p', write->predicate);
  is->unwritten_predicate &= ~write->threads;

  uint32_t differing = (write->truth ^ flight->truth) & write->threads;
  if (!differing) return true;
  unsigned lane = lowest_bit(differing);
  return differ_in_value(checker, flight, lane, has_thread(write->truth, lane),
                         has_thread(flight->truth, lane), "result p%u", write->predicate);
}

static bool check_results(struct checker *checker, struct flight *flight,
                          const struct isa_write_record *write) {
  uint32_t r = write->destination;
  if (write->predicate != ISA_PT && !check_truth(checker, flight, write)) return false;
  return r == ISA_RZ ||
         (check_register(checker, flight, write, r, write->low) &&
          (write->words < 2 || check_register(checker, flight, write, r + 1, write->high)));
}

bool check_write(struct checker *checker, struct warp *warp, const struct isa_write_record *write) {
  struct flight *flight = find_writer(watch_of(checker, warp), write->tag);
  if (!flight)
    return !write->threads ||
           differ_in_warp(checker, warp, "lane %u: the RTL writes a result that nothing owes",
                          lowest_bit(write->threads));
  if (write->threads && !check_results(checker, flight, write)) return false;
  const bool has_failed = flight->is.fault.kind || flight->is.refusal.kind;
  if (write->last && owed_threads(&flight->is) && !has_failed)
    return differ_at(checker, warp, flight->is.pc,
                     "lane %u: the RTL finishes without writing the result",
                     lowest_bit(owed_threads(&flight->is)));
  flight_end_if_done(checker, flight);
  return true;
}
