// What is said of a port that is missing, held or lost, and of a stranger on it. Every port here is
// a pseudo-terminal of the test's own.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "harness/devices/board/connection.h"
#include "tests/runtime/fixture.h"

// Answers each request with `reply` and then its sequence number; or babbles; or says nothing.
struct stranger {
  struct far_end far_end;
  int terminal;
  struct frame_parser parser;
  const uint32_t *reply;
  size_t reply_words;
  bool babbles;
};

static bool advance(struct far_end *far_end, struct diagnostic *why) {
  (void)why;
  struct stranger *self = (struct stranger *)far_end;
  far_end->seconds += 20e-6;
  if (self->babbles) assert_int_equal(write(self->terminal, "U~U", 3), 3);
  for (uint8_t byte; read(self->terminal, &byte, 1) == 1;) {
    if (frame_parse(&self->parser, byte) != FRAME_SOUND || !self->reply) continue;
    uint32_t words[8];
    uint8_t bytes[FRAME_MAX_BYTES];
    for (size_t i = 0; i < self->reply_words; i++) words[i] = self->reply[i];
    words[self->reply_words] = self->parser.words[0];
    size_t size = frame_encode(words, self->reply_words + 1, bytes);
    assert_int_equal(write(self->terminal, bytes, size), size);
  }
  return true;
}

static void open_terminal(struct stranger *self) {
  self->far_end.advance = advance;
  self->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  assert_true(self->terminal >= 0 && grantpt(self->terminal) == 0 && unlockpt(self->terminal) == 0);
  assert_int_equal(ptsname_r(self->terminal, self->far_end.path, sizeof self->far_end.path), 0);
}

static void assert_refused(const char *port, const char *text) {
  char device[200];
  (void)snprintf(device, sizeof device, "board:%s", port);
  heddle_gpu *gpu;
  assert_status(heddle_open(&gpu, (const char *[]){"device", device, "config", "", NULL}),
                HEDDLE_DEVICE_ERROR, text);
}

static void names_a_missing_port_and_a_plain_file(void **state) {
  (void)state;
  assert_refused(scratch_path("ttyUSB7"), "there is no port");
  assert_holds(heddle_error(), scratch_path("ttyUSB7"));
  assert_refused(write_scratch("notes", "mine"), "notes is not a serial port");
  assert_string_equal(read_scratch("notes"), "mine");
}

static void names_a_busy_port(void **state) {
  (void)state;
  struct stranger far = {0};
  struct diagnostic why;
  open_terminal(&far);
  struct connection *first = connection_open(far.far_end.path, NULL, &why);
  assert_non_null(first);
  assert_refused(far.far_end.path, "is busy");
  assert_holds(heddle_error(), far.far_end.path);
  connection_close(first);
  assert_refused(far.far_end.path, "no Heddle answers"); // it is free again, and silent
  (void)close(far.terminal);
}

static void names_a_forbidden_port(void **state) {
  (void)state;
  enum { NOBODY = 65534 };
  struct stranger far = {0};
  struct diagnostic why;
  open_terminal(&far);
  assert_int_equal(chmod(far.far_end.path, 0), 0);
  bool is_root = geteuid() == 0; // whom no mode stops
  if (is_root && seteuid(NOBODY) != 0) skip();
  struct connection *connection = connection_open(far.far_end.path, NULL, &why);
  assert_true(!is_root || seteuid(0) == 0);
  assert_null(connection);
  assert_holds(why.text, "you may not open");
  (void)close(far.terminal);
}

static void names_an_unplugged_port(void **state) {
  (void)state;
  struct stranger far = {0};
  struct diagnostic why;
  open_terminal(&far);
  struct connection *connection = connection_open(far.far_end.path, NULL, &why);
  assert_non_null(connection);
  (void)close(far.terminal);
  assert_false(connection_handshake(connection, &why));
  assert_holds(why.text, "was unplugged");
  assert_holds(why.text, far.far_end.path);
  connection_close(connection);
}

static void assert_handshake_fails(struct stranger far, const char *text) {
  static struct connection connection;
  struct diagnostic why;
  open_terminal(&far);
  assert_true(port_open(&connection.link.port, "the port", 3000000, &far.far_end, &why));
  assert_false(connection_handshake(&connection, &why));
  assert_holds(why.text, text);
  port_close(&connection.link.port);
  (void)close(far.terminal);
}

static void tells_strangers_apart(void **state) {
  (void)state;
  const uint32_t old[] = {LINK_MAGIC, LINK_VERSION + 1};
  const uint32_t other[] = {LINK_MAGIC + 1, LINK_VERSION};
  assert_handshake_fails((struct stranger){0}, "no Heddle answers on the port at 3000000 baud:");
  assert_handshake_fails((struct stranger){.babbles = true}, "though bytes arrive");
  assert_handshake_fails((struct stranger){.reply = old, .reply_words = 2}, "of another Heddle");
  assert_handshake_fails((struct stranger){.reply = other, .reply_words = 2}, "is no Heddle");
  assert_handshake_fails((struct stranger){.reply = old, .reply_words = 1}, "is no Heddle");
}

static void refuses_wrong_options(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "name the board's port"},
      {"sim,speed=1", "has no option 'speed'"},
      {"sim,drop=often", "drop cannot be 'often'"},
      {"sim,BOARD=$(id)", "BOARD cannot be"},
      {"sim,BAUD=1;2", "BAUD cannot be"},
      {"port,drop=5", "it takes baud"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(cases[i][0], cases[i][1]);

  struct stranger far = {0};
  char name[100];
  open_terminal(&far);
  (void)snprintf(name, sizeof name, "%s,baud=1234", far.far_end.path);
  assert_refused(name, "baud cannot be 1234: it is 3000000, ");
  (void)close(far.terminal);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_a_missing_port_and_a_plain_file),
      cmocka_unit_test(names_a_busy_port),
      cmocka_unit_test(names_a_forbidden_port),
      cmocka_unit_test(names_an_unplugged_port),
      cmocka_unit_test(tells_strangers_apart),
      cmocka_unit_test(refuses_wrong_options),
  };
  return cmocka_run_group_tests_name("ports", tests, NULL, NULL);
}
