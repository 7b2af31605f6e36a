// Heddle with the host on a serial port, and memory in block RAM. board.mk has the settings.
module block_ram_top
  import isa_pkg::*;
  import heddle_pkg::*;
(
    input  logic       crystal_i,
    input  logic       reset_button_i,
    input  logic       serial_i,
    output logic       serial_o,
    output logic [7:0] leds_o,
    // verilator lint_off UNUSEDSIGNAL
    input  logic [1:0] esp32_i          // only pulled up, which lets the ESP32 boot as usual
    // verilator lint_on UNUSEDSIGNAL
);
  localparam int CrystalMhz = 25;
  localparam int ClockHz = pll_pkg::pll_hz(CrystalMhz, `BOARD_CLOCK_MHZ);

  if (DramKib > 256) begin : g_refused
    $error("the configuration's dram_kib is more than this FPGA's block RAM");
  end

  logic clk, locked, rst;

  ecp5_pll #(
      .CrystalMhz(CrystalMhz),
      .Mhz       (`BOARD_CLOCK_MHZ)
  ) pll (
      .crystal_i,
      .clk_o        (clk),
      .lagging_clk_o(),
      .locked_o     (locked)
  );

  reset_synchronizer reset (
      .clk_i(clk),
      .run_i(locked && !reset_button_i),
      .rst_o(rst)
  );

  logic bus_valid, bus_ready, bus_write, bus_read_valid;
  word_t bus_address, bus_data, bus_read_data;

  linked_gpu #(
      .ClockHz(ClockHz),
      .Baud   (`BOARD_BAUD)
  ) system (
      .clk_i           (clk),
      .rst_i           (rst),
      .rx_i            (serial_i),
      .tx_o            (serial_o),
      .lights_o        (leds_o[5:0]),
      .bus_valid_o     (bus_valid),
      .bus_ready_i     (bus_ready),
      .bus_write_o     (bus_write),
      .bus_address_o   (bus_address),
      .bus_data_o      (bus_data),
      .bus_read_valid_i(bus_read_valid),
      .bus_read_data_i (bus_read_data)
  );

  assign leds_o[7:6] = {!locked, 1'b0};

  block_memory memory (
      .clk_i       (clk),
      .rst_i       (rst),
      .valid_i     (bus_valid),
      .ready_o     (bus_ready),
      .write_i     (bus_write),
      .address_i   (bus_address),
      .data_i      (bus_data),
      .read_valid_o(bus_read_valid),
      .read_data_o (bus_read_data)
  );
endmodule
