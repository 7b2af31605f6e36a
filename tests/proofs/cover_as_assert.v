// For techmap. A solver reaches a cover by refuting the claim that it cannot be reached.
module \$cover (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
