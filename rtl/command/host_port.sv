// The way to the host's own memory, for addresses that are not the GPU's. Nothing here is cached.
// It shows the host one SM's request at a time, which that SM holds steady until the host takes it.
// The host performs or refuses a request as it takes it, so all SMs see one order. Replies come
// later, in that order, and many may be on their way.
module host_port
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter bit HostKeepsReply = 1'b0  // until the port has room again, so it needs no copy
) (
    input  logic clk_i,
    input  logic rst_i,
    output sms_t idle_o,  // nothing of that SM's is on the link

    // From each SM's load-store unit, and back.
    input  logic [Sms-1:0] valid_i,
    output logic [Sms-1:0] ready_o,
    output logic           refuses_o,
    input  host_address_t  address_i[Sms],
    input  line_request_t  request_i[Sms],
    input  line_bytes_t    bytes_i  [Sms],
    input  line_t          data_i   [Sms],
    output logic [Sms-1:0] reply_valid_o,
    input  logic [Sms-1:0] reply_ready_i,
    output line_t          reply_data_o,

    // To the host, and back: isa/memory.def.
    output host_out_record_t host_o,
    input  host_in_record_t  host_i
);
  logic asking_q;
  sm_index_t sm_q;

  always_comb begin
    host_o.valid = 32'(asking_q);
    host_o.has_room = 32'(reply_valid_o == '0);
    host_o.sm = 32'(sm_q);
    host_o.reads = 32'(request_i[sm_q].access != AccessStore);
    host_o.writes = 32'(request_i[sm_q].access != AccessLoad);
    host_o.atomic = 32'(request_i[sm_q].atomic);
    host_o.wide = 32'(request_i[sm_q].wide);
    host_o.address = 64'(address_i[sm_q]) & -64'(LineBytes);
    host_o.bytes = $bits(host_o.bytes)'(bytes_i[sm_q]);
    host_o.data = $bits(host_o.data)'(data_i[sm_q]);
  end

  always_ff @(posedge clk_i) begin
    ready_o <= '0;
    if (asking_q && host_i.takes[0]) begin
      asking_q  <= 1'b0;
      ready_o   <= Sms'(1) << sm_q;
      refuses_o <= host_i.refuses[0];
    end
    if (!asking_q && ready_o == '0 && valid_i != '0) begin
      asking_q <= 1'b1;
      if (Sms > 1) sm_q <= sm_index_t'(mask_pkg::next_after(64'(valid_i), 6'(sm_q)));
    end

    reply_valid_o <= reply_valid_o & ~reply_ready_i;
    if (host_i.replies[0]) reply_valid_o <= Sms'(1) << sm_index_t'(host_i.sm);
    idle_o <= ~sms_t'(host_i.busy);

    if (rst_i) begin
      asking_q <= 1'b0;
      sm_q <= '0;
      ready_o <= '0;
      reply_valid_o <= '0;
    end

    if (asking_q && !rst_i) assert (valid_i[sm_q]) else $error("a request is withdrawn while the host looks");
    if (host_i.replies[0] && !rst_i)
      assert (reply_valid_o == '0) else $error("the host replies while the port has no room");
  end

  if (HostKeepsReply) begin : g_kept
    assign reply_data_o = host_i.data[Banks-1:0];
  end else begin : g_copied
    always_ff @(posedge clk_i) if (host_i.replies[0]) reply_data_o <= host_i.data[Banks-1:0];
  end
endmodule
