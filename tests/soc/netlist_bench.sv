// Asks of gpu_on_bus, or of its netlist, what record_launch.c wrote in the file +launch=FILE, and
// fails at the first answer that differs. Memory stalls at random.
module netlist_bench;
  localparam int MaxCycles = 100_000;
  localparam int HostPortLatency = 4;

  logic clk_i = 1'b0, rst_i = 1'b1, host_write_i = 1'b0, busy_o;
  logic [11:0] host_address_i;
  logic [31:0] host_data_i, host_data_o, bus_address_o, bus_data_o, bus_read_data_i;
  logic bus_valid_o, bus_ready_i, bus_write_o, bus_read_valid_i;

  gpu_on_bus gpu (.*);

  logic [7:0] memory[logic [31:0]];
  int cycles = 0, compared = 0;

  function automatic logic [7:0] byte_at(logic [31:0] address);
    return memory.exists(address) != 0 ? memory[address] : '0;
  endfunction

  task automatic tick(int count);
    repeat (count) begin
      logic moves = bus_valid_o && bus_ready_i && !rst_i;
      logic reads = moves && !bus_write_o;
      logic [3:0][7:0] word = bus_data_o;
      for (int i = 0; moves && i < 4; i++)
        if (reads) word[i] = byte_at(bus_address_o + i);
        else memory[bus_address_o+i] = word[i];
      #1 clk_i = 1'b1;
      #1 clk_i = 1'b0;
      {bus_read_valid_i, bus_read_data_i} = {reads, word};
      bus_ready_i = $urandom % 4 != 0;
      cycles += 1;
      if (cycles > MaxCycles) $fatal(1, "the launch has not ended after %0d cycles", MaxCycles);
    end
  endtask

  task automatic compare(string place, logic [31:0] found, logic [31:0] wanted);
    if (found != wanted) $fatal(1, "%s holds %0h, not %0h", place, found, wanted);
    compared += 1;
  endtask

  task automatic replay(string verb, logic [31:0] where, string digits);
    case (verb)
      "set", "get": begin
        {host_write_i, host_address_i, host_data_i} = {verb == "set", 12'(where), digits.atohex()};
        tick(1);
        host_write_i = 1'b0;
        tick(HostPortLatency);
        if (verb == "get") compare($sformatf("register %0h", where), host_data_o, host_data_i);
      end
      "store", "load":
      for (int i = 0; i < digits.len() / 2; i++) begin
        string pair = digits.substr(2 * i, 2 * i + 1);
        if (verb == "store") memory[where+i] = 8'(pair.atohex());
        else compare($sformatf("byte %0h", where + i), 32'(byte_at(where + i)), pair.atohex());
      end
      default: $fatal(1, "the launch has a line that starts with '%s'", verb);
    endcase
  endtask

  initial begin
    string path, verb, digits;
    logic [31:0] where;
    int file = 0;
    if ($value$plusargs("launch=%s", path)) file = $fopen(path, "r");
    if (file == 0) $fatal(1, "+launch= must name a file that can be read");
    tick(8);
    rst_i = 1'b0;
    tick(HostPortLatency);
    while ($fscanf(file, " %s", verb) == 1)
      if (verb == "wait") while (busy_o) tick(1);
      else if ($fscanf(file, " %h %s", where, digits) == 2) replay(verb, where, digits);
      else $fatal(1, "the launch's last line is cut short");
    if (compared == 0) $fatal(1, "the launch checks nothing");
    $display("The netlist gave all %0d answers right, in %0d cycles", compared, cycles);
    $finish;
  end
endmodule
