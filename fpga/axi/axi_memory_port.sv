// Turns the bus of gpu_on_bus.sv into an AXI4 manager: each 32-byte sector is one burst, with ID 0.
// AXI keeps no order between reads and writes, so before it changes direction it waits until every
// burst so far is answered. Its outputs all come from flip-flops.
module axi_memory_port #(
    parameter int DataBits    = 32,
    parameter int AddressBits = 32
) (
    input logic clk_i,
    input logic rst_i,

    input  logic [AddressBits-1:0] base_i,   // where device memory starts; a multiple of 32
    output logic                   idle_o,   // every burst is answered
    output logic                   error_o,  // a pulse for each answer that is not OKAY

    input  logic                valid_i,
    output logic                ready_o,
    input  logic                write_i,
    input  logic [AddressBits-1:0] address_i,
    input  logic [DataBits-1:0] data_i,
    output logic                read_valid_o,
    output logic [DataBits-1:0] read_data_o,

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
  localparam logic [1:0] Okay = 2'b00;

  logic [5:0] unanswered_q;  // bursts
  logic writing_q;

  wire is_first = address_i[4:0] == '0;
  wire is_last = address_i[4:0] == 5'(32 - DataBits / 8);
  wire may_begin = !m_axi_awvalid && !m_axi_arvalid && unanswered_q != '1 && (idle_o || write_i == writing_q);
  assign ready_o = (may_begin || !is_first) && (!m_axi_wvalid || m_axi_wready);
  assign idle_o = unanswered_q == '0;
  assign m_axi_araddr = m_axi_awaddr;

  wire takes = valid_i && ready_o;
  wire begins = takes && is_first;
  wire ends = m_axi_bvalid || (m_axi_rvalid && m_axi_rlast);

  always_ff @(posedge clk_i) begin
    if (m_axi_awready) m_axi_awvalid <= 1'b0;
    if (m_axi_arready) m_axi_arvalid <= 1'b0;
    if (m_axi_wready) m_axi_wvalid <= 1'b0;
    if (begins) begin
      {m_axi_awvalid, m_axi_arvalid} <= {write_i, !write_i};
      m_axi_awaddr <= base_i + address_i;
      writing_q <= write_i;
    end
    if (takes && write_i) {m_axi_wvalid, m_axi_wdata, m_axi_wlast} <= {1'b1, data_i, is_last};
    unanswered_q <= unanswered_q + 6'(begins) - 6'(ends);

    read_valid_o <= m_axi_rvalid;
    if (m_axi_rvalid) read_data_o <= m_axi_rdata;
    error_o <= (m_axi_bvalid && m_axi_bresp != Okay) || (m_axi_rvalid && m_axi_rresp != Okay);

    if (rst_i) {m_axi_awvalid, m_axi_arvalid, m_axi_wvalid, unanswered_q, read_valid_o, error_o} <= '0;
  end

  // Every burst has one shape. Memory is not bufferable, so a write's answer means that it arrived.
  localparam logic [1:0] Incrementing = 2'b01;
  localparam logic [3:0] NormalUnbuffered = 4'b0010;
  localparam logic [2:0] NonSecureData = 3'b010;

  assign {m_axi_awid, m_axi_arid} = '0;
  assign {m_axi_awlen, m_axi_arlen} = {2{8'(256 / DataBits - 1)}};
  assign {m_axi_awsize, m_axi_arsize} = {2{3'($clog2(DataBits / 8))}};
  assign {m_axi_awburst, m_axi_arburst} = {2{Incrementing}};
  assign {m_axi_awcache, m_axi_arcache} = {2{NormalUnbuffered}};
  assign {m_axi_awprot, m_axi_arprot} = {2{NonSecureData}};
  assign {m_axi_wstrb, m_axi_bready, m_axi_rready} = '1;
  wire unused = m_axi_bid != m_axi_rid;
endmodule
