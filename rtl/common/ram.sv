// A block RAM: one write port with an enable for each part of a word, and read ports that answer in
// the next cycle and then hold their data. A read of a part that is being written is undefined,
// so no read that is used may meet a write.
module ram #(
    parameter  int Depth       = 2,
    parameter  int Parts       = 1,
    parameter  int PartBits    = 32,
    parameter  int Readers     = 1,
    localparam int AddressBits = $clog2(Depth)
) (
    input  logic                                        clk_i,
    input  logic [Parts-1:0]                            write_i,
    input  logic [AddressBits-1:0]                      write_address_i,
    input  logic [Parts-1:0][PartBits-1:0]              write_data_i,
    input  logic [Readers-1:0]                          read_i,
    input  logic [Readers-1:0][AddressBits-1:0]         read_address_i,
    output logic [Readers-1:0][Parts-1:0][PartBits-1:0] read_data_o
);
  typedef logic [Parts-1:0][PartBits-1:0] row_t;

  (* no_rw_check, ram_style = "block" *) row_t words[Depth];

  // The other parts get their old values back. Synthesis turns that into write enables, and a
  // simulator has one write to schedule rather than one for each part.
  function automatic row_t merged(row_t old, row_t written, logic [Parts-1:0] parts);
    if (Parts == 1) return written;
    for (int part = 0; part < Parts; part++) old[part] = parts[part] ? written[part] : old[part];
    return old;
  endfunction

  always_ff @(posedge clk_i)
    if (write_i != '0)
      words[write_address_i] <= merged(words[write_address_i], write_data_i, write_i);

  for (genvar reader = 0; reader < Readers; reader++) begin : g_read
    always_ff @(posedge clk_i)
      if (read_i[reader]) begin
        read_data_o[reader] <= words[read_address_i[reader]];
`ifdef HEDDLE_CHECKED
        // Only the owner knows what it uses, so this spoils those parts, for lockstep to notice.
        if (write_i != '0 && read_address_i[reader] == write_address_i)
          read_data_o[reader] <= merged(words[write_address_i], ~words[write_address_i], write_i);
`endif
      end
  end

  // The files of registers and predicates, with their several ports, also read what they then ignore.
  always_ff @(posedge clk_i)
    if (Readers == 1 && read_i[0] && write_i != '0)
      assert (read_address_i[0] != write_address_i) else $error("a RAM's row is read while it is written");
endmodule
