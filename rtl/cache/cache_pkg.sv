// What the parts of a cache tell each other. cache_tags.sv shows how they fit together.
package cache_pkg;
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;

  localparam int LeastLatency = 4;  // of a hit; any more is spent in the queue of jobs

  typedef logic [19:0] line_place_t;  // a line of the cache: its set, then its way

  // ---- From the tags to the decisions ----

  typedef struct packed {
    sectors_t dirty;
    sectors_t valid;
  } line_state_t;

  typedef struct packed {
    logic        hit;          // the line has a way, though perhaps not every sector
    line_state_t line;         // zeros on a miss
    logic        set_is_full;  // so a miss that takes a way evicts the victim
    logic        bypasses;     // the policy would rather that a load which misses took no way
    line_state_t victim;
  } finding_t;

  // ---- From the decisions to the tags ----

  typedef struct packed {
    logic        writes;   // the way gets this state
    line_state_t line;
    logic        touches;  // the set's history, and which of its ways are taken, are brought up to date
  } tag_change_t;

  // ---- From the decisions to the data stage ----

  typedef struct packed {
    logic         cached;   // it works on a line of the cache
    line_place_t  place;    // that line
    sectors_t     evicted;  // these sectors of the line's last owner are written back
    sectors_t     fetched;  // these come from the next entry of the fill buffer
    sectors_t     changed;  // these are changed, by the next entry of the store buffer
    logic         updates;  // the change is an atomic
    atomic_e      atomic;
    logic         wide;
    logic         replies;
    cache_reply_t reply;
  } cache_job_t;

  // The sectors of which a store writes every byte. They need nothing from below.
  function automatic sectors_t whole_sectors(sectors_t sectors, line_bytes_t bytes);
    sectors_t whole;
    for (int s = 0; s < LineSectors; s++) whole[s] = sectors[s] && bytes[s*SectorWords+:SectorWords] == '1;
    return whole;
  endfunction
endpackage
