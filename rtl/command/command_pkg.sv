// What the parts of the command processor tell each other.
package command_pkg;
  import heddle_pkg::*;
  import sm_pkg::*;

  // A write by the host, a cycle after it was made.
  typedef struct packed {
    logic        valid;
    logic [11:0] address;
    word_t       data;
  } register_write_t;

  // The registers of a launch that no SM needs.
  typedef struct packed {
    block_index_t grid;
    block_size_t  block_size;
    logic [47:0]  max_cycles;
    word_t        rank;
    logic         keeps_l2;
  } launch_terms_t;

  // What the host can read of a launch.
  typedef struct packed {
    word_t       blocks_done;
    word_t       waited_cycles;  // for its first SM
    logic [47:0] cycles;         // since then
    fault_t      fault;
    logic [3:0]  fault_sm;
    word_t       fault_cycle;
  } launch_status_t;
endpackage
