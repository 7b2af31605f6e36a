// Plans an ECP5's PLL. Its oscillator runs at a multiple of the crystal, from 400 to 800 MHz, and an
// output divides that. So not every frequency can be had: this finds the best at or below the wish.
package pll_pkg;
  function automatic int divider_for(int oscillator_mhz, int wanted_mhz);
    return (oscillator_mhz + wanted_mhz - 1) / wanted_mhz;
  endfunction

  function automatic int output_hz(int oscillator_mhz, int wanted_mhz);
    return oscillator_mhz * 1_000_000 / divider_for(oscillator_mhz, wanted_mhz);
  endfunction

  // Of equals, it takes the highest. It keeps clear of the range's ends.
  function automatic int best_oscillator_mhz(int crystal_mhz, int wanted_mhz);
    int best = 0;
    for (int mhz = crystal_mhz; mhz <= 750; mhz += crystal_mhz)
      if (mhz >= 450 && output_hz(mhz, wanted_mhz) >= output_hz(best == 0 ? mhz : best, wanted_mhz))
        best = mhz;
    return best;
  endfunction

  function automatic int pll_hz(int crystal_mhz, int wanted_mhz);
    return output_hz(best_oscillator_mhz(crystal_mhz, wanted_mhz), wanted_mhz);
  endfunction
endpackage
