// Finds streams among a channel's loads, and names the lines that they will soon want.
//
// A stream is a run of whole lines that rises through memory, in rough order, and skips fewer than
// one in five. The longer it has run, the further it is read ahead, so little is wasted at its end.
// Nothing is read ahead unless stores share the bus, since only then are loads moved in batches.
module dram_streams
  import heddle_pkg::*;
#(
    parameter int Lines = 64  // that a lone stream may be read ahead
) (
    input logic clk_i,
    input logic rst_i,

    // From dram_read_ahead: what the cache asks.
    input logic          store_i,
    input logic          load_i,    // of a whole line
    input line_address_t address_i,

    // To dram_read_ahead, and back: the next line to read ahead.
    output logic          valid_o,
    input  logic          taken_i,   // never with load_i
    output line_address_t address_o
);
  localparam int Streams = 4;
  localparam int Behind = 64, Beyond = 32;  // how far from its front a stream's load may fall
  localparam int Proof = 128;  // the score from which a stream is believed
  localparam int ScorePerLine = 8;  // of reading ahead
  localparam int TopScore = Proof + ScorePerLine * Lines;

  typedef logic [$clog2(Lines+1)-1:0] lines_t;
  typedef logic [6:0] silence_t;  // loads since something last happened; all ones is long ago

  typedef struct packed {
    line_address_t                 front;  // the highest line that was asked for
    logic [$clog2(TopScore+1)-1:0] score;
    lines_t                        lead;   // lines after the front that have been read
    lines_t                        goal;   // and how many should be
    silence_t                      silence;
  } stream_t;

  stream_t streams_q[Streams];
  silence_t store_silence_q;
  logic [$clog2(Streams)-1:0] served;

  function automatic int clamped(int value, int most);
    return value < 0 ? 0 : value > most ? most : value;
  endfunction

  function automatic int distance(line_address_t front);
    return int'(address_i) - int'(front);
  endfunction

  // A load gains 5, and each line that the front moves costs 4. So the score rises only while more
  // than four lines in five are asked for.
  function automatic stream_t followed(stream_t stream, int share);
    int step = clamped(distance(stream.front), Beyond);
    int score = clamped(int'(stream.score) + 5 - 4 * step, TopScore);
    return '{
        front: stream.front + line_address_t'(step),
        score: $bits(stream.score)'(score),
        lead: lines_t'(clamped(int'(stream.lead) - step, Lines)),
        goal: store_silence_q == '1 ? '0 : lines_t'(clamped((score - Proof) >>> $clog2(ScorePerLine), share)),
        silence: '0
    };
  endfunction

  task automatic follow_load();
    logic [Streams-1:0] near, dead, believed, takers;
    int share;
    for (int s = 0; s < Streams; s++) begin
      dead[s] = streams_q[s].silence == '1;
      near[s] = !dead[s] && distance(streams_q[s].front) >= -Behind && distance(streams_q[s].front) <= Beyond;
      believed[s] = !dead[s] && 32'(streams_q[s].score) > Proof;
    end
    // Each stream also keeps lines behind its front, for the warps that lag.
    share = $countones(believed) > 2 ? Lines / 6 : $countones(believed) == 2 ? Lines / 3 : Lines;
    takers = near != '0 ? near : dead;
    for (int s = 0; s < Streams; s++)
      if (!takers[s] || s != 32'(mask_pkg::lowest(64'(takers))))
        streams_q[s].silence <= streams_q[s].silence + silence_t'(!dead[s]);
      else if (near[s]) streams_q[s] <= followed(streams_q[s], share);
      else streams_q[s] <= '{front: address_i, default: '0};
    if (store_silence_q != '1) store_silence_q <= store_silence_q + 1'b1;
  endtask

  always_comb begin
    {valid_o, served} = '0;
    for (int s = 0; s < Streams; s++)
      if (streams_q[s].lead < streams_q[s].goal) {valid_o, served} = {1'b1, $bits(served)'(s)};
  end

  assign address_o = streams_q[served].front + line_address_t'(streams_q[served].lead) + 1'b1;

  always_ff @(posedge clk_i) begin
    if (load_i) follow_load();
    if (store_i) store_silence_q <= '0;
    if (taken_i) streams_q[served].lead <= streams_q[served].lead + 1'b1;
    if (rst_i) begin
      for (int s = 0; s < Streams; s++) streams_q[s] <= '{silence: '1, default: '0};
      store_silence_q <= '1;
    end

    if (taken_i && !rst_i) assert (valid_o && !load_i) else $error("a line is read ahead out of turn");
  end
endmodule
