// The GPU as a block of an SoC: AXI4-Lite for its registers, and AXI4 to the system's memory. The
// ports have AXI's own names, by which tools recognize them. docs/porting.md has the register map.
module heddle_axi
  import isa_pkg::*;
#(
    parameter int DataBits    = 32,  // 32, 64, 128 or 256
    parameter int AddressBits = $bits(heddle_pkg::bus_address_t)  // from that, at least 32, to 64
) (
    input  logic aclk,
    input  logic aresetn,  // synchronous; hold it low for 8 cycles
    output logic busy_o,   // falls once a launch has ended and memory has its last store

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [14:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [3:0]  s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [1:0]  s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [14:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [1:0]  s_axil_rresp,

    output logic                   m_axi_awvalid,
    input  logic                   m_axi_awready,
    output logic [0:0]             m_axi_awid,
    output logic [AddressBits-1:0] m_axi_awaddr,
    output logic [7:0]             m_axi_awlen,
    output logic [2:0]             m_axi_awsize,
    output logic [1:0]             m_axi_awburst,
    output logic [3:0]             m_axi_awcache,
    output logic [2:0]             m_axi_awprot,
    output logic                   m_axi_wvalid,
    input  logic                   m_axi_wready,
    output logic [DataBits-1:0]    m_axi_wdata,
    output logic [DataBits/8-1:0]  m_axi_wstrb,
    output logic                   m_axi_wlast,
    input  logic                   m_axi_bvalid,
    output logic                   m_axi_bready,
    input  logic [0:0]             m_axi_bid,
    input  logic [1:0]             m_axi_bresp,
    output logic                   m_axi_arvalid,
    input  logic                   m_axi_arready,
    output logic [0:0]             m_axi_arid,
    output logic [AddressBits-1:0] m_axi_araddr,
    output logic [7:0]             m_axi_arlen,
    output logic [2:0]             m_axi_arsize,
    output logic [1:0]             m_axi_arburst,
    output logic [3:0]             m_axi_arcache,
    output logic [2:0]             m_axi_arprot,
    input  logic                   m_axi_rvalid,
    output logic                   m_axi_rready,
    input  logic [0:0]             m_axi_rid,
    input  logic [DataBits-1:0]    m_axi_rdata,
    input  logic [1:0]             m_axi_rresp,
    input  logic                   m_axi_rlast
);
  if (!(DataBits inside {32, 64, 128, 256}) || AddressBits < $bits(heddle_pkg::bus_address_t) ||
      AddressBits > 64) begin : g_refused
    $error("DataBits is 32, 64, 128 or 256, and AddressBits is from 32 to 64, and covers dram_kib");
  end

  wire clk_i = aclk;
  wire rst_i = !aresetn;

  // ---- Registers: the GPU's, and above them this block's own ----

  localparam logic [12:0] MemoryBase = 13'h1000, MemoryBaseHi = 13'h1001, MemoryError = 13'h1002;

  logic write, gpu_busy, memory_idle, error, error_q;
  logic [12:0] address;
  logic [31:0] written, read, gpu_read;
  logic [63:0] base_q;

  axi_register_port registers (
      .write_o  (write),
      .address_o(address),
      .data_o   (written),
      .data_i   (read),
      .*
  );

  always_ff @(posedge clk_i) begin
    if (write && address == MemoryBase) base_q[31:0] <= written & ~(SectorBytes - 1);
    if (write && address == MemoryBaseHi) base_q[63:32] <= written & ~('1 << (AddressBits - 32));
    error_q <= error || (error_q && !(write && address == MemoryError));
    busy_o  <= gpu_busy || !memory_idle;
    if (rst_i) {base_q, error_q, busy_o} <= '0;
  end

  always_comb
    case (address)
      13'(HostBusy): read = 32'(busy_o);
      MemoryBase: read = base_q[31:0];
      MemoryBaseHi: read = base_q[63:32];
      MemoryError: read = 32'(error_q);
      default: read = address < MemoryBase ? gpu_read : '0;
    endcase

  // ---- The GPU, and its way to memory ----

  logic bus_valid, bus_ready, bus_write, bus_read_valid;
  heddle_pkg::bus_address_t bus_address;
  logic [DataBits-1:0] bus_data, bus_read_data;

  gpu_on_bus #(
      .BusBits(DataBits)
  ) gpu (
      .clk_i,
      .rst_i,
      .host_write_i    (write && address < MemoryBase),
      .host_address_i  (address[11:0]),
      .host_data_i     (written),
      .host_data_o     (gpu_read),
      .busy_o          (gpu_busy),
      .bus_valid_o     (bus_valid),
      .bus_ready_i     (bus_ready),
      .bus_write_o     (bus_write),
      .bus_address_o   (bus_address),
      .bus_data_o      (bus_data),
      .bus_read_valid_i(bus_read_valid),
      .bus_read_data_i (bus_read_data)
  );

  axi_memory_port #(
      .DataBits   (DataBits),
      .AddressBits(AddressBits)
  ) memory (
      .base_i      (base_q[AddressBits-1:0]),
      .idle_o      (memory_idle),
      .error_o     (error),
      .valid_i     (bus_valid),
      .ready_o     (bus_ready),
      .write_i     (bus_write),
      .address_i   (AddressBits'(bus_address)),
      .data_i      (bus_data),
      .read_valid_o(bus_read_valid),
      .read_data_o (bus_read_data),
      .*
  );
endmodule
