// Yosys's trees of multiplexers, on the two that each ECP5 slice has behind its LUTs. A choice among
// four then takes two LUTs where the mapper would use three, and one among eight takes four.
module wide_mux4 (input A, B, C, D, S, T, output Y);
  wire low, high;
  LUT4 #(.INIT(16'hcaca)) pick_low (.A(A), .B(B), .C(S), .D(1'b0), .Z(low));
  LUT4 #(.INIT(16'hcaca)) pick_high (.A(C), .B(D), .C(S), .D(1'b0), .Z(high));
  PFUMX pick (.BLUT(low), .ALUT(high), .C0(T), .Z(Y));
endmodule

module wide_mux8 (input A, B, C, D, E, F, G, H, S, T, U, output Y);
  wire low, high;
  wide_mux4 pick_low (.A(A), .B(B), .C(C), .D(D), .S(S), .T(T), .Y(low));
  wide_mux4 pick_high (.A(E), .B(F), .C(G), .D(H), .S(S), .T(T), .Y(high));
  L6MUX21 pick (.D0(low), .D1(high), .SD(U), .Z(Y));
endmodule

// A link of a chain that is to stay as it was written.
module chained_mux (input A, B, S, output Y);
  LUT4 #(.INIT(16'hcaca)) pick (.A(A), .B(B), .C(S), .D(1'b0), .Z(Y));
endmodule
