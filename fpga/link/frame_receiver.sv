// Gathers a request in a block RAM, and offers its words only once its checksum has proved it sound.
// What arrives while it holds one is lost, and the host sends that again.
module frame_receiver
  import link_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic       byte_valid_i,
    input logic [7:0] byte_i,

    output logic        holds_o,    // a request, until release_i
    input  logic        release_i,
    output logic        valid_o,    // its next word is on word_o
    output logic        ended_o,    // it has no more
    output logic [31:0] word_o,
    input  logic        take_i,
    output logic        damaged_o   // a pulse
);
  localparam int Bits = $clog2(LinkFrameWords);

  // What the CRC comes to over any frame that ends in its own.
  localparam logic [31:0] Residue = 32'hdebb20e3;

  // ---- Bytes ----

  logic escaped_q, adds_q, closes_q;
  logic [7:0] byte_q;

  always_ff @(posedge clk_i) begin
    automatic logic is_flag = byte_i == 8'(LinkFlagByte);
    automatic logic is_escape = byte_i == 8'(LinkEscapeByte);
    adds_q   <= byte_valid_i && !is_flag && !is_escape && !holds_o;
    closes_q <= byte_valid_i && is_flag && !holds_o;
    if (byte_valid_i) begin
      escaped_q <= is_escape;
      byte_q <= escaped_q ? byte_i ^ 8'(LinkEscapeFlip) : byte_i;
    end
  end

  // ---- The frame ----

  logic [31:0] crc;
  logic [Bits-1:0] tail_q, head_q, last_q;
  logic [1:0] part_q;
  logic full_q, too_long_q, sound_q, settled_q;
  logic [31:0] word;

  wire restarts = rst_i || closes_q;

  frame_checksum checksum (
      .clk_i,
      .clear_i(restarts),
      .add_i  (adds_q),
      .byte_i (byte_q),
      .crc_o  (crc)
  );

  ram #(
      .Depth   (LinkFrameWords),
      .Parts   (4),
      .PartBits(8)
  ) buffer (
      .clk_i,
      .write_i        (4'(adds_q) << part_q),
      .write_address_i(tail_q),
      .write_data_i   ({4{byte_q}}),
      .read_i         (holds_o),
      .read_address_i (head_q),
      .read_data_o    (word)
  );

  always_ff @(posedge clk_i) begin
    if (adds_q) begin
      {full_q, tail_q, part_q} <= {full_q, tail_q, part_q} + 1'b1;
      last_q <= tail_q;
      if (full_q) too_long_q <= 1'b1;
    end
    sound_q <= crc == Residue && part_q == '0 && !too_long_q && last_q != '0;
    if (restarts) {too_long_q, full_q, tail_q, part_q} <= '0;

    damaged_o <= closes_q && !sound_q && {tail_q, part_q} != '0;
    if (closes_q) holds_o <= sound_q;
    if (rst_i || release_i) holds_o <= 1'b0;
  end

  // ---- Its words, but for the checksum ----

  always_ff @(posedge clk_i) begin
    automatic logic steady = holds_o && !take_i && !release_i;
    if (!holds_o) head_q <= '0;
    else if (take_i) head_q <= head_q + 1'b1;
    settled_q <= steady;
    word_o <= word;
    valid_o <= steady && settled_q && head_q != last_q;
    ended_o <= steady && settled_q && head_q == last_q;
  end
endmodule
