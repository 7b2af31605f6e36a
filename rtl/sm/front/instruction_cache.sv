// A direct-mapped cache of the kernel's code, which answers a read in the next cycle. It fetches
// one missing line at a time, and goes on serving hits meanwhile. A reset empties it at once, but a
// narrow machine saves those flip-flops, and clears a line a cycle.
module instruction_cache
  import isa_pkg::*;
  import heddle_pkg::*;
(
    input logic  clk_i,
    input logic  rst_i,
    input address_t code_base_i,

    // From the fetch stage.
    output logic ready_o,
    input  logic read_i,
    input  pc_t  read_pc_i,

    // In the cycle after a read, for the same PC.
    input  pc_t          pc_i,
    output logic         hit_o,
    output instruction_t instruction_o,
    input  logic         refill_i,     // ignored while another line is on its way
    output logic         refilling_o,

    // To the L2, and back.
    output logic          fetch_valid_o,
    input  logic          fetch_ready_i,
    output line_address_t fetch_address_o,
    input  logic          fetched_i,
    input  line_t         fetched_data_i
);
  localparam int Lines = IcacheKib * 1024 / LineBytes;
  localparam int LineInstructions = LineBytes / 8;
  localparam int PlaceBits = $clog2(LineInstructions);
  localparam int IndexBits = $clog2(Lines);

  typedef struct packed {
    logic [PcBits-IndexBits-PlaceBits-1:0] tag;
    logic [IndexBits-1:0]                  index;
    logic [PlaceBits-1:0]                  place;
  } split_pc_t;

  split_pc_t read_pc, pc, missing_q;
  assign read_pc = read_pc_i;
  assign pc = pc_i;

  logic clearing_q;
  logic [Lines-1:0] filled_q;
  logic [$bits(pc.tag):0] tag;  // with a valid bit on top
  line_t line;

  ram #(
      .Depth(Lines),
      .PartBits($bits(pc.tag) + 1)
  ) tags (
      .clk_i,
      .write_i(clearing_q || fetched_i),
      .write_address_i(missing_q.index),
      .write_data_i({!clearing_q, missing_q.tag}),
      .read_i,
      .read_address_i(read_pc.index),
      .read_data_o(tag)
  );

  ram #(
      .Depth(Lines),
      .PartBits($bits(line_t))
  ) lines (
      .clk_i,
      .write_i(fetched_i),
      .write_address_i(missing_q.index),
      .write_data_i(fetched_data_i),
      .read_i,
      .read_address_i(read_pc.index),
      .read_data_o(line)
  );

  assign ready_o = !clearing_q && !fetched_i;  // a RAM is not read while it is written
  assign hit_o = tag == {1'b1, pc.tag} && (Narrow || filled_q[pc.index]);
  assign instruction_o = {line[{pc.place, 1'b1}], line[{pc.place, 1'b0}]};
  assign fetch_address_o =
      line_address_t'(code_base_i >> LineOffsetBits) +
      line_address_t'({missing_q.tag, missing_q.index});

  always_ff @(posedge clk_i) begin
    if (fetch_ready_i) fetch_valid_o <= 1'b0;
    if (fetched_i) begin
      refilling_o <= 1'b0;
      filled_q[missing_q.index] <= 1'b1;
    end
    if (refill_i && !refilling_o) begin
      missing_q <= pc;
      fetch_valid_o <= 1'b1;
      refilling_o <= 1'b1;
    end
    if (clearing_q) begin
      missing_q.index <= missing_q.index + 1'b1;
      clearing_q <= missing_q.index != '1;
    end
    if (rst_i) begin
      clearing_q <= Narrow;
      filled_q <= '0;
      missing_q <= '0;
      fetch_valid_o <= 1'b0;
      refilling_o <= 1'b0;
    end

    if (!rst_i && fetched_i) assert (refilling_o) else $error("a line of code came that was not asked for");
  end
endmodule
