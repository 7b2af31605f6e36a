// Turns a memory of whole lines on its side, so that each block RAM holds a few bits of every word
// rather than all of one word. What reads a line picks among its words, a bit at a time, and then
// finds them all in one place.
(* techmap_celltype = "$mem_v2" *)
module lines_by_bit (
    RD_CLK, RD_EN, RD_ARST, RD_SRST, RD_ADDR, RD_DATA, WR_CLK, WR_EN, WR_ADDR, WR_DATA
);
  parameter MEMID = "", SIZE = 0, OFFSET = 0, ABITS = 1, WIDTH = 32, RD_PORTS = 1, WR_PORTS = 1;
  parameter INIT = 0, RD_INIT_VALUE = 0, RD_ARST_VALUE = 0, RD_SRST_VALUE = 0;
  parameter RD_CLK_ENABLE = 0, RD_CLK_POLARITY = 0, RD_CE_OVER_SRST = 0, RD_WIDE_CONTINUATION = 0;
  parameter RD_TRANSPARENCY_MASK = 0, RD_COLLISION_X_MASK = 0;
  parameter WR_CLK_ENABLE = 0, WR_CLK_POLARITY = 0, WR_PRIORITY_MASK = 0, WR_WIDE_CONTINUATION = 0;

  input RD_CLK, RD_EN, RD_ARST, RD_SRST, WR_CLK;
  input [ABITS-1:0] RD_ADDR, WR_ADDR;
  input [WIDTH-1:0] WR_EN, WR_DATA;
  output [WIDTH-1:0] RD_DATA;

  wire _TECHMAP_FAIL_ = RD_PORTS != 1 || WR_PORTS != 1 || WIDTH % 32 != 0;
  wire [WIDTH-1:0] by_bit, enables, read;
  wire [WIDTH-1:0] \_TECHMAP_REPLACE_.by_bit = by_bit;  // floorplan.py goes by this name

  genvar i;
  for (i = 0; i < WIDTH; i = i + 1) begin
    assign by_bit[i%32*(WIDTH/32)+i/32]  = WR_DATA[i];
    assign enables[i%32*(WIDTH/32)+i/32] = WR_EN[i];
    assign RD_DATA[i] = read[i%32*(WIDTH/32)+i/32];
  end

  \$mem_v2 #(
      .MEMID(MEMID), .SIZE(SIZE), .OFFSET(OFFSET), .ABITS(ABITS), .WIDTH(WIDTH), .RD_PORTS(1), .WR_PORTS(1),
      .INIT(INIT), .RD_INIT_VALUE(RD_INIT_VALUE), .RD_ARST_VALUE(RD_ARST_VALUE), .RD_SRST_VALUE(RD_SRST_VALUE),
      .RD_CLK_ENABLE(RD_CLK_ENABLE), .RD_CLK_POLARITY(RD_CLK_POLARITY), .RD_CE_OVER_SRST(RD_CE_OVER_SRST),
      .RD_WIDE_CONTINUATION(RD_WIDE_CONTINUATION), .RD_TRANSPARENCY_MASK(RD_TRANSPARENCY_MASK),
      .RD_COLLISION_X_MASK(RD_COLLISION_X_MASK), .WR_CLK_ENABLE(WR_CLK_ENABLE), .WR_CLK_POLARITY(WR_CLK_POLARITY),
      .WR_PRIORITY_MASK(WR_PRIORITY_MASK), .WR_WIDE_CONTINUATION(WR_WIDE_CONTINUATION)
  ) _TECHMAP_REPLACE_ (
      .RD_CLK(RD_CLK), .RD_EN(RD_EN), .RD_ARST(RD_ARST), .RD_SRST(RD_SRST), .RD_ADDR(RD_ADDR), .RD_DATA(read),
      .WR_CLK(WR_CLK), .WR_EN(enables), .WR_ADDR(WR_ADDR), .WR_DATA(by_bit)
  );
endmodule
