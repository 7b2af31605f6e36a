// Shares the register file's two write ports. An arithmetic result cannot wait, and takes the banks
// that it needs. A loaded one takes those that are left, and stays until all its words are written.
module writeback_stage
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic [1:0]   result_banks_i,
    input destination_t result_destination_i,
    input lane_mask_t   result_lanes_i,
    input lanes_t       result_i,
    input lanes_t       result_high_i,

    input  logic         load_valid_i,
    output logic         load_ready_o,
    input  destination_t load_destination_i,
    input  lane_mask_t   load_lanes_i,
    input  lanes_t       load_i,
    input  lanes_t       load_high_i,
    output tag_event_t   loaded_o,

    output bank_port_t write_even_o,
    output lanes_t     even_o,
    output bank_port_t write_odd_o,
    output lanes_t     odd_o
);
  // A bit for each bank: the result takes it, the load wants it, and the load has written it.
  logic [1:0] taken, wanted, written_q;
  assign taken = result_banks_i;
  assign wanted = load_valid_i ? banks_of(load_destination_i) & ~written_q : '0;
  assign load_ready_o = (wanted & taken) == '0;
  assign loaded_o = '{
          valid: load_valid_i && load_ready_o && load_destination_i.finishes,
          warp: load_destination_i.warp,
          tag: load_destination_i.tag
      };

  function automatic bank_port_t port_of(logic for_result, logic for_load);
    if (for_result)
      return {result_lanes_i, result_destination_i.physical, result_destination_i.thread};
    return {for_load ? load_lanes_i : '0, load_destination_i.physical, load_destination_i.thread};
  endfunction

  always_comb begin
    write_even_o = port_of(taken[0], wanted[0]);
    write_odd_o  = port_of(taken[1], wanted[1]);
  end

  assign even_o = taken[0] ? result_i : load_i;
  assign odd_o = taken[1] ? (result_destination_i.pair ? result_high_i : result_i) :
                            (load_destination_i.pair ? load_high_i : load_i);

  always_ff @(posedge clk_i)
    written_q <= rst_i || load_ready_o ? '0 : written_q | (wanted & ~taken);
endmodule
