// What the LUT mapper needs to know of the multiplexers in wide_muxes.v: their delays, in picoseconds.
(* abc9_box, lib_whitebox *)
module wide_mux4 (input A, B, C, D, S, T, output Y);
  assign Y = T ? (S ? D : C) : (S ? B : A);
  specify
    (A => Y) = 800; (B => Y) = 800; (C => Y) = 800; (D => Y) = 800; (S => Y) = 1100; (T => Y) = 900;
  endspecify
endmodule

(* abc9_box, lib_whitebox *)
module wide_mux8 (input A, B, C, D, E, F, G, H, S, T, U, output Y);
  assign Y = U ? (T ? (S ? H : G) : (S ? F : E)) : (T ? (S ? D : C) : (S ? B : A));
  specify
    (A => Y) = 1000; (B => Y) = 1000; (C => Y) = 1000; (D => Y) = 1000;
    (E => Y) = 1000; (F => Y) = 1000; (G => Y) = 1000; (H => Y) = 1000;
    (S => Y) = 1300; (T => Y) = 1100; (U => Y) = 900;
  endspecify
endmodule

(* abc9_box, lib_whitebox *)
module chained_mux (input A, B, S, output Y);
  assign Y = S ? B : A;
  specify
    (A => Y) = 1200; (B => Y) = 600; (S => Y) = 1200;
  endspecify
endmodule
