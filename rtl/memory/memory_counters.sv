// Adds up what the caches and the DRAM controllers did in one launch.
module memory_counters
  import isa_pkg::*;
  import memory_pkg::*;
(
    input  logic            clk_i,
    input  logic            clear_i,
    input  cache_activity_t l1_i  [Sms],
    input  cache_activity_t l2_i  [DramChannels],
    input  cache_activity_t l3_i  [DramChannels],
    input  dram_activity_t  dram_i[DramChannels],
    input  chip_counter_e   counter_i,
    output logic [47:0]     count_o,
    input  logic            record_clk_i,
    output traffic_record_t record_o
);
  // What a counter gains in this cycle.
  function automatic logic [7:0] gain(chip_counter_e counter);
    logic [7:0] sum = '0;
    for (int sm = 0; sm < Sms; sm++)
      case (counter)
        ChipCounterL1Hits: sum += 8'($countones(l1_i[sm].hits));
        ChipCounterL1Misses: sum += 8'($countones(l1_i[sm].misses));
        default: ;
      endcase
    for (int channel = 0; channel < DramChannels; channel++)
      case (counter)
        ChipCounterL2Hits: sum += 8'($countones(l2_i[channel].hits));
        ChipCounterL2Misses: sum += 8'($countones(l2_i[channel].misses));
        ChipCounterL3Hits: sum += 8'($countones(l3_i[channel].hits));
        ChipCounterL3Misses: sum += 8'($countones(l3_i[channel].misses));
        ChipCounterDramReadBytes: sum += 8'(dram_i[channel].read);
        ChipCounterDramWriteBytes: sum += 8'(dram_i[channel].write);
        ChipCounterDramRowHits: sum += 8'(dram_i[channel].row_hit);
        ChipCounterDramRowMisses: sum += 8'(dram_i[channel].row_miss);
        ChipCounterDramTurnarounds: sum += 8'(dram_i[channel].turnaround);
        default: ;
      endcase
    return sum;
  endfunction

  // Gains are in sectors, and some counts in bytes.
  function automatic int shift_of(chip_counter_e counter);
    logic in_bytes = counter == ChipCounterDramReadBytes || counter == ChipCounterDramWriteBytes;
    return in_bytes ? $clog2(SectorBytes) : 0;
  endfunction

  logic [47:0] counts[ChipCounters];
  logic l1_active, shared_active;

  always_comb begin
    {l1_active, shared_active} = '0;
    for (int sm = 0; sm < Sms; sm++) l1_active |= l1_i[sm] != '0;
    for (int c = 0; c < DramChannels; c++) shared_active |= {l2_i[c], l3_i[c], dram_i[c]} != '0;
  end

  for (genvar c = 0; c < ChipCounters; c++) begin : g_counter
    localparam chip_counter_e Counter = chip_counter_e'(c);
    localparam bit IsL1 = Counter == ChipCounterL1Hits || Counter == ChipCounterL1Misses;
    localparam bit IsL3 = Counter == ChipCounterL3Hits || Counter == ChipCounterL3Misses;
    localparam int Shift = shift_of(Counter);

    if (Counter == ChipCounterCycles || (IsL3 && L3 == L3Absent)) begin : g_absent
      assign counts[c] = '0;
    end else begin : g_present
      logic [47:0] count_q;

      always_ff @(posedge clk_i)
        if (clear_i) count_q <= '0;
        else if (IsL1 ? l1_active : shared_active) count_q <= count_q + (48'(gain(Counter)) << Shift);
      assign counts[c] = count_q;
    end
  end

  assign count_o = 32'(counter_i) < ChipCounters ? counts[counter_i] : '0;

  task automatic record();
    for (int c = 0; c < ChipCounters; c++) begin
      automatic chip_counter_e counter = chip_counter_e'(c);
      record_o.gains[c] <= 32'(gain(counter)) << shift_of(counter);
    end
    for (int sm = 0; sm < Sms; sm++) begin
      record_o.l1_hits[sm]   <= $countones(l1_i[sm].hits);
      record_o.l1_misses[sm] <= $countones(l1_i[sm].misses);
    end
  endtask

  always_ff @(posedge record_clk_i) begin
    record_o.valid <= 32'(l1_active || shared_active);
    if (l1_active || shared_active) record();
  end
endmodule
