// Carries messages from any source to any target. Say that a link moves a sector a cycle, and that
// SM 0 stores sectors 1 and 3 to a slice from which SM 1 loads. The store takes two cycles, since
// parts with no data are skipped, and the load then takes one. Each target takes turns among the
// sources that want it, and moves LinkBytes of data a cycle.
//
// A message leaves its source in the cycle in which its last part moves, and is at its target in
// the next. So the messages of one source arrive in order, even at different targets.
module crossbar
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter int Sources = 1,
    parameter int Targets = 1,
    parameter type header_t = logic,
    localparam int TargetBits = Targets > 1 ? $clog2(Targets) : 1
) (
    input  logic                  clk_i,
    input  logic                  rst_i,

    // From the sources, and back.
    input  logic [Sources-1:0]    valid_i,
    output logic [Sources-1:0]    ready_o,
    input  logic [TargetBits-1:0] target_i [Sources],
    input  header_t [Sources-1:0] header_i,
    input  sectors_t              sectors_i[Sources],  // those that hold data
    input  line_t [Sources-1:0]   data_i,

    // To the targets, and back.
    output logic [Targets-1:0]    valid_o,
    output logic [Targets-1:0]    arrived_o,           // in the first cycle of valid_o
    input  logic [Targets-1:0]    ready_i,
    output header_t [Targets-1:0] header_o,
    output line_t [Targets-1:0]   data_o
);
  localparam int PartSectors = LinkBytes < LineBytes ? LinkBytes / SectorBytes : LineSectors;
  localparam int PartWords = PartSectors * SectorWords;

  typedef logic [(Sources > 1 ? $clog2(Sources) : 1)-1:0] source_t;

  logic clk;

  clock_gate gate (
      .clk_i,
      .enable_i(rst_i || valid_i != '0 || valid_o != '0),
      .clk_o   (clk)
  );

  logic [Sources-1:0] released[Targets];

  for (genvar target = 0; target < Targets; target++) begin : g_target
    source_t last_q, source;  // the one that was served last, and the one that is now
    sectors_t moved_q, left;  // of that source's sectors
    logic [Sources-1:0] wanting;
    logic moves;
    int part;

    always_comb begin
      {wanting, source, left, part} = '0;
      if (valid_i != '0 && (!valid_o[target] || ready_i[target]))
        for (int other = 0; other < Sources; other++)
          wanting[other] = valid_i[other] && target_i[other] == target;
      moves = wanting != '0;
      if (moves) begin
        if (Sources > 1)
          source = moved_q != '0 ? last_q : source_t'(mask_pkg::next_after(64'(wanting), 6'(last_q)));
        left = sectors_i[source] & ~moved_q;
        part = first_sector(left) / PartSectors;
        left &= ~(sectors_t'({PartSectors{1'b1}}) << (part * PartSectors));
      end
    end

    wire completes = moves && left == '0;
    assign released[target] = Sources'(completes) << source;

    always_ff @(posedge clk) begin
      if (ready_i[target]) valid_o[target] <= 1'b0;
      arrived_o[target] <= completes;
      if (moves) begin
        if (sectors_i[source] != '0)
          for (int p = 0; p < Banks / PartWords; p++)
            if (p == part) data_o[target][p*PartWords+:PartWords] <= data_i[source][p*PartWords+:PartWords];
        moved_q <= completes ? '0 : ~left;
        last_q  <= source;
      end
      if (completes) begin
        header_o[target] <= header_i[source];
        valid_o[target]  <= 1'b1;
      end
      if (rst_i) {valid_o[target], arrived_o[target], moved_q, last_q} <= '0;

      if (moves && !rst_i) assert (wanting[source]) else $error("a message is given up half way");
    end
  end

  always_comb begin
    ready_o = '0;
    for (int target = 0; target < Targets; target++) ready_o |= released[target];
  end

  for (genvar source = 0; source < Sources; source++) begin : g_source
    always_ff @(posedge clk)
      if (ready_o[source] && !rst_i)
        assert (released[target_i[source]][source]) else $error("a message goes to the wrong target");
  end
endmodule
