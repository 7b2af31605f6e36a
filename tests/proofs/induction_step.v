// For techmap. Each assertion is assumed in the first cycle, and must then hold in the second.
module \$assert (input A, input EN);
  wire is_first;
  \$initstate first (.Y(is_first));
  \$assume hypothesis (.A(A), .EN(EN && is_first));
  \$assert _TECHMAP_REPLACE_ (.A(A), .EN(EN && !is_first));
endmodule
